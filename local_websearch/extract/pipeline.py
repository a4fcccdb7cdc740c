"""From a body of any kind to a Document in the format asked for."""

import html
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from local_websearch.deadline import Deadline, Task
from local_websearch.errors import TimedOutError, TooLargeError, UnreadableError, UsageError
from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.kinds import Kind, kind_of
from local_websearch.extract.text import decode, markdown_document
from local_websearch.programs.trafilatura import Options, Trafilatura

if TYPE_CHECKING:
    from local_websearch.extract.html import Page

# Past these, trafilatura needs many seconds and hundreds of megabytes, too much for a second opinion.
_MAX_OPINION_BYTES, _MAX_OPINION_TAGS = 5 << 20, 120_000
# The rest of the time is kept for answering without it.
_TRAFILATURA_SHARE = 0.6
_SECONDS_TO_SEND = 0.004
# Not `url`, which is the page's claim, nor `filedate`, which is today. `date` is a guess.
_METADATA = {"author": "author", "sitename": "site_name", "description": "description", "date": "date_guess"}


@dataclass
class Source:
    body: bytes
    url: str = ""
    media_type: str = ""
    charset: str | None = None
    # A local file's name, which says more than the URL given as its base.
    name: str = ""

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.body, self.media_type, self.charset, self.name or urlsplit(self.url).path)

    @cached_property
    def page(self) -> "Page":
        from local_websearch.extract.html import Page

        return Page(self.body, url=self.url, charset=self.charset)


def xml_run(options: ExtractOptions) -> Options | None:
    """How trafilatura is run for the XML of an HTML page, if it is."""
    is_needed = options.extractor == "trafilatura" or options.format == "xml"
    if options.format == "html" or (options.fast and not is_needed):
        return None
    return Options(
        "xml",
        options.include_links,
        options.include_images,
        options.include_tables,
        options.include_comments,
        options.fast,
    )


class _Opinion:
    """trafilatura's output, worked out in the background. Its failure is a fact to report, not an error."""

    def __init__(self, page: "Page", run: Options, trafilatura: Trafilatura, deadline: Deadline) -> None:
        self.problem = ""
        self._deadline = deadline
        self._limit = deadline.within(deadline.remaining() * _TRAFILATURA_SHARE)
        body = page.for_trafilatura()
        self._task = Task(lambda: trafilatura.run(body, run, self._limit))
        # Our own reading would hold up the thread that sends the page, and trafilatura has further to go.
        self._task.is_done_within(_SECONDS_TO_SEND)

    def __call__(self) -> str | None:
        try:
            return self._task.result(self._deadline, "running trafilatura")
        except TimedOutError:
            self.problem = "trafilatura ran out of time"
        except (UnreadableError, TooLargeError) as error:
            self.problem = error.message.rstrip(".")
        return None


def _metadata(xml: str) -> dict[str, str]:
    written = dict(re.findall(r'(\w+)="([^"]*)"', xml[: min(xml.find(">"), 20000)]))
    return {ours: html.unescape(written[theirs]) for theirs, ours in _METADATA.items() if written.get(theirs)}


def _page_source(page: "Page", selector: str | None) -> Document:
    if not selector:
        return Document(page.source, page.title, is_markdown=False)
    from turbohtml import SelectorSyntaxError

    try:
        matches = page.tree.select(selector)
    except SelectorSyntaxError as error:
        raise UsageError(f"The selector is not valid CSS: {error}") from None
    if not matches:
        raise UnreadableError("The selector matches nothing on the page. Fetch without it to see the source.")
    outermost = [match for match in matches if not (match.parent and match.parent.closest(selector))]
    return Document("\n".join(match.html for match in outermost), page.title, is_markdown=False)


def _html_document(source: Source, options: ExtractOptions, trafilatura: Trafilatura, deadline: Deadline) -> Document:
    from local_websearch.extract.html import read_page

    page, run = source.page, xml_run(options)
    if options.format == "html":
        return _page_source(page, options.selector)
    is_optional = options.extractor != "trafilatura" and options.format != "xml"
    is_huge = len(source.body) > _MAX_OPINION_BYTES or source.body.count(b"<") > _MAX_OPINION_TAGS
    if not run or (is_optional and is_huge):
        document = read_page(page, options, lambda: None)
        document.notices += ["The page is very large, so it was read without trafilatura (no XML)."] if run else []
        return _formatted(document, options)

    xml = _Opinion(page, run, trafilatura, deadline)
    text = xml
    if not is_optional and options.format != "xml":
        text = _Opinion(page, run._replace(output=options.format), trafilatura, deadline)
    if not is_optional and (content := text()):
        is_markdown = options.format == "markdown"
        document = markdown_document(content, page.title) if is_markdown else Document(content, page.title, False)
    elif options.format == "xml":
        raise UnreadableError(f"There is no XML: {xml.problem}. Use format: markdown.")
    else:
        document = _formatted(read_page(page, options, xml), options)
    document.xml = xml()
    document.metadata = _metadata(document.xml or "")
    if text.problem:
        document.notices.append(f"{text.problem}, so the page was read without it.")
    return document


def _formatted(document: Document, options: ExtractOptions) -> Document:
    from local_websearch.extract.plain import as_text

    return as_text(document) if options.format == "text" and document.is_markdown else document


def finish_markdown(document: Document, options: ExtractOptions) -> Document:
    """For Markdown that came ready-made: the format is applied, and options that need HTML are reported."""
    unmet = {"include_links": not options.include_links, "include_tables": not options.include_tables}
    if options.format != "text" and (names := [name for name, is_unmet in unmet.items() if is_unmet]):
        document.notices.append(f"Not honoured, since the text came ready-made: {', '.join(names)}.")
    return _formatted(document, options)


def extract(source: Source, options: ExtractOptions, trafilatura: Trafilatura, deadline: Deadline) -> Document:
    """Binary bodies are the caller's to save."""
    if source.kind == "html":
        return deadline.run(lambda: _html_document(source, options, trafilatura, deadline), "extracting the page")
    if options.selector:
        raise UnreadableError(f"selector needs HTML, but this is {source.media_type or source.kind}. Leave it out.")
    if source.kind == "text":
        return Document(decode(source.body, source.charset), is_markdown=False)
    if source.kind == "pdf":
        from local_websearch.extract.pdf import pdf_document

        document = pdf_document(source.body, deadline)
    else:
        document = markdown_document(decode(source.body, source.charset))
    if options.format in ("html", "xml"):
        document.notices.append(f"Not HTML, so format: {options.format} does not apply.")
    return finish_markdown(document, options)
