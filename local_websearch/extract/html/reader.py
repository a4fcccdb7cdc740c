"""A page to a Document: clean the tree, split it into blocks, choose among them, render."""

from collections.abc import Callable
from itertools import pairwise

from local_websearch.errors import BlockedError, NeedsJavaScriptError, UnreadableError
from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.html.choose import notices
from local_websearch.extract.html.choose.features import Features, words_of
from local_websearch.extract.html.choose.model import judge
from local_websearch.extract.html.choose.rules import choose, outside_landmarks
from local_websearch.extract.html.clean import passes, threads
from local_websearch.extract.html.clean.selection import set_apart
from local_websearch.extract.html.dom import Role
from local_websearch.extract.html.json_ld import declared_content
from local_websearch.extract.html.page import Page
from local_websearch.extract.html.render.inline import Links
from local_websearch.extract.html.render.markdown import render
from local_websearch.extract.html.split.blocks import Kind, Layout
from local_websearch.extract.html.split.walk import split
from local_websearch.extract.html.walls import ScriptSigns

_SHORTEST_DECLARED_CONTENT = 80
# A longer page is a book or a specification: nearly all content, and far from what the model learned on.
_MOST_BLOCKS_TO_JUDGE = 15_000


def read_page(page: Page, options: ExtractOptions, opinion: Callable[[], str | None]) -> Document:
    """This changes the page's tree. `opinion` gives trafilatura's XML; it is called late, and only for `auto`."""
    if wall := page.bot_wall(200):
        raise BlockedError(f"The site answered with a bot check ({wall}), not the page.", bot_check=wall)
    if options.selector:
        return _read_selection(page, options)
    signs = ScriptSigns.of(page.body)
    declared = declared_content(page.tree, comments=options.include_comments)
    layout = lay_out(page, options)
    if recovered := _recovered(page, declared, layout, options):
        return recovered
    if signs.is_shell(layout.blocks):
        raise NeedsJavaScriptError("The page needs JavaScript to show its content.")
    if not layout.blocks:
        raise UnreadableError("The page has no readable text.")
    if options.extractor == "full":
        kept = [True] * len(layout.blocks)
    else:
        kept = choose(layout, _chances(page, layout, opinion), comments=options.include_comments)
    document = _document(page, options, layout, kept)
    document.notices += notices.about_omissions(layout, kept)
    if signs.may_be_incomplete(layout.blocks):
        document.notices.append("The page asks for JavaScript, so some of its content may be missing.")
    return document


def lay_out(page: Page, options: ExtractOptions) -> Layout:
    """The page's visible blocks, with its posts or comments marked."""
    passes.assemble(page.body)
    passes.clean(page.body)
    if options.extractor != "full":
        threads.mark_posts(page.body, page.declared_types)
    return split(page.body, images=options.include_images)


def read_fragment(html: str, url: str) -> Document:
    """All of an HTML fragment, such as an answer that an API returned."""
    page = Page(f"<body>{html}".encode(errors="replace"), url=url, charset="utf-8")
    layout = lay_out(page, ExtractOptions(extractor="full"))
    return render(layout, [True] * len(layout.blocks), Links(url, page.base_url))


def _chances(page: Page, layout: Layout, opinion: Callable[[], str | None]) -> bytes:
    if len(layout.blocks) <= _MOST_BLOCKS_TO_JUDGE:
        return judge(Features(layout, page), opinion)
    return outside_landmarks(layout)


def _read_selection(page: Page, options: ExtractOptions) -> Document:
    passes.assemble(page.body)
    matches = set_apart(page, options.selector or "")
    passes.clean(page.body)
    layout = split(page.body, images=options.include_images)
    kept = [block.box.region == Role.SELECTED for block in layout.blocks]
    if not any(kept):
        raise UnreadableError(f"The selector matches {matches} element(s), but they hold no visible text.")
    return _document(page, options, layout, kept)


def _recovered(page: Page, declared: str, layout: Layout, options: ExtractOptions) -> Document | None:
    """The page's JSON-LD stands in when it holds more prose than the page shows, and mostly other prose."""
    shown = sum(len(block.text) - block.linked_characters for block in layout.blocks if len(block.text) > 80)
    if len(declared) < max(shown, _SHORTEST_DECLARED_CONTENT):
        return None
    stand_in = Page(f"<body>{declared}".encode(errors="replace"), url=page.url, charset="utf-8")
    recovered = lay_out(stand_in, ExtractOptions(extractor="full", include_images=options.include_images))
    words = words_of(" ".join(block.text for block in recovered.blocks))
    visible = " ".join(block.text for block in layout.blocks)
    pairs, visible_pairs = set(pairwise(words)), set(pairwise(words_of(visible)))
    if sum(len(block.text) for block in recovered.blocks) < shown or 2 * len(pairs & visible_pairs) >= len(pairs):
        return None
    if any(block.kind in (Kind.CODE, Kind.TABLE) for block in layout.blocks):
        return None
    document = _document(page, options, recovered, [True] * len(recovered.blocks))
    document.left_out = "\n\n".join(block.text for block in layout.blocks)
    document.notices.append("The page shows little text; this is the text that it declares in JSON-LD.")
    return document


def _document(page: Page, options: ExtractOptions, layout: Layout, kept: list[bool]) -> Document:
    if not options.include_tables:
        kept = [keep and block.kind is not Kind.TABLE for keep, block in zip(kept, layout.blocks, strict=True)]
    links = Links(page.url, page.base_url, options.include_links, options.abs_links)
    document = render(layout, kept, links, page.title)
    if not document.content:
        raise UnreadableError("The page has no readable text with these options.")
    document.left_out = "\n\n".join(
        block.text for keep, block in zip(kept, layout.blocks, strict=True) if not keep and block.text
    )
    document.notices = notices.about_hidden(layout, kept)
    return document
