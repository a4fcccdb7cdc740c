"""From the model's chances to the blocks that are kept.

The model is tuned for the average page. The rules after it protect what an agent can't afford to lose.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from local_websearch.extract.html.dom import HEADINGS, Role, class_of
from local_websearch.extract.html.split.blocks import Block, Box, Kind, Layout

_EXACT = (Kind.CODE, Kind.SIGNATURE, Kind.MATH)
_PROSE_TAGS = frozenset({"p", "li", "dd", "dt", "blockquote", "summary", "table", "caption", *HEADINGS})
_CHROME_TAGS = frozenset({"nav", "footer", "aside", "dialog", "menu"})
_CHROME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog", "search", "toolbar"})
_CHROME_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|menu|sidebar|footer|breadcrumbs?|cookies?|consent|share|social|related|newsletter"
    r"|subscribe|promo|ads?|advert\w*|toc|pagination|signature)(?:$|[\s_-])",
    re.I,
)
_NOTE_NAME = re.compile(r"note|topic|tip|warning")
# On a page this short, showing too much costs little, and the model has little to go by.
_SHORT_PAGE = 2500
_SHORT_SECTION = 15
_SHORT_LABEL = 20
_FEW_LINKS = 8
_LONG_TEXT = 200
_LOWEST_CUT = 25
_HIGHEST_CUT = 50
_UNLIKELY = 15


def choose(layout: Layout, chances: bytes, *, comments: bool) -> list[bool]:
    choice = _Choice(layout, chances)
    for rule in (
        choice.all_of_a_short_page,
        choice.exact_material,
        choice.reference_text,
        choice.prose_among_kept_prose,
        choice.whole_lists,
        choice.images,
        choice.text_of_kept_headings,
        choice.headings_of_kept_text,
        choice.title,
        choice.footnotes,
    ):
        for number in list(rule()):
            choice.kept[number] = True
    return choice.with_discussion(comments)


def outside_landmarks(layout: Layout) -> bytes:
    """Chances without the model: everything is content but navigation and footers."""
    chances: dict[Box | None, int] = {None: 100}
    for box in layout.boxes:
        chances[box] = 0 if box.tag in ("nav", "footer") else chances[box.parent]
    return bytes(chances[block.box] for block in layout.blocks)


def _cut(blocks: list[Block], chances: bytes) -> int:
    """The threshold with the best expected F1. It is lower on a page where the model is unsure."""
    sizes = [0] * 101
    for block, chance in zip(blocks, chances, strict=True):
        sizes[100 if block.box.region == Role.POST else chance] += len(block.text)
    expected = [size * chance / 100 for chance, size in enumerate(sizes)]
    wanted = sum(expected) + 1
    return max(range(_LOWEST_CUT, _HIGHEST_CUT + 1), key=lambda cut: sum(expected[cut:]) / (sum(sizes[cut:]) + wanted))


def _is_mostly_links(block: Block) -> bool:
    return 2 * (block.linked_characters + block.button_characters) > len(block.text)


def _holder_of_what_follows(box: Box) -> Box:
    holder = box
    while holder.parent and holder.end == box.end:
        holder = holder.parent
    return holder


def _holder_of_text(box: Box) -> Box:
    """The element whose running text a block is part of: the one round its lists and sections."""
    holder = box if box.end - box.start > 1 else box.parent or box
    while holder.parent and (holder.tag in ("ul", "ol", "dl", "dd", "details", "section") or holder.marker):
        holder = holder.parent
    return holder


class _Choice:
    """Each rule yields the numbers of further blocks to keep."""

    def __init__(self, layout: Layout, chances: bytes) -> None:
        self.boxes, self.blocks, self.chances = layout.boxes, layout.blocks, chances
        # Where nothing is likely, the likeliest blocks stand in.
        cut = min(_cut(self.blocks, chances), max(chances) * 2 // 3)
        self.kept = [chance >= cut for chance in chances]
        self.reach = list(accumulate((len(block.text) for block in self.blocks), initial=0))
        lengths = (len(block.text) * keep for block, keep in zip(self.blocks, self.kept, strict=True))
        self.kept_reach = list(accumulate(lengths, initial=0))
        self.posts = [number for number, block in enumerate(self.blocks) if block.box.region == Role.POST]
        self.chrome: dict[Box | None, bool] = {None: False}

    def kept_length(self, box: Box) -> int:
        """By the model alone."""
        return self.kept_reach[box.end] - self.kept_reach[box.start]

    def kept_share(self, box: Box) -> float:
        return self.kept_length(box) / (self.reach[box.end] - self.reach[box.start] or 1)

    def dropped(self) -> Iterator[tuple[int, Block]]:
        return ((number, block) for number, block in enumerate(self.blocks) if not self.kept[number])

    def is_chrome(self, box: Box | None) -> bool:
        """Named as navigation or the like. A wrapper such as `has-sidebar` is not, since the content is in it."""
        if box is not None and box not in self.chrome:
            element = box.element
            named = (
                box.tag in _CHROME_TAGS
                or (box.tag == "header" and box.parent is self.boxes[0] and not element.select_one("h1"))
                or element.attr("role") in _CHROME_ROLES
                or _CHROME_NAME.search(class_of(element)) is not None
                or (box.tag == "div" and _CHROME_NAME.fullmatch(element.attr("id") or "") is not None)
            )
            holds_content = 2 * self.kept_length(box) > self.kept_reach[-1]
            is_aside_note = box.tag == "aside" and (
                bool(box.marker) or _NOTE_NAME.search(class_of(element)) is not None
            )
            self.chrome[box] = self.is_chrome(box.parent) or (
                named and box.parent is not None and not holds_content and not is_aside_note
            )
        return self.chrome[box]

    def all_of_a_short_page(self) -> Iterator[int]:
        content = [number for number, block in enumerate(self.blocks) if not _is_mostly_links(block)]
        if self.posts or sum(len(self.blocks[number].text) for number in content) >= _SHORT_PAGE:
            return
        landmarks = (box for box in reversed(self.boxes) if box.tag in ("main", "article"))
        main = next((box for box in landmarks if self.kept_length(box) > 0.8 * self.kept_reach[-1]), self.boxes[0])
        # A few links are part of the text; many are a menu that nothing names as one.
        has_few_links = sum(map(_is_mostly_links, self.blocks[main.start : main.end])) <= _FEW_LINKS
        for number in range(main.start, main.end):
            block = self.blocks[number]
            is_text = not _is_mostly_links(block) or (has_few_links and not block.button_characters)
            if is_text and not self.is_chrome(block.box):
                yield number

    def exact_material(self) -> Iterator[int]:
        """Code, signatures and formulas anywhere; tables of data outside the page's chrome."""
        for number, block in self.dropped():
            is_data = block.kind is Kind.TABLE and (not _is_mostly_links(block) or self.is_amid_content(block.box))
            if block.kind in _EXACT or (is_data and not self.is_chrome(block.box)):
                yield number

    def reference_text(self) -> Iterator[int]:
        """What lies between a page's pieces of code explains them, and so does a signature's description."""
        exact = [
            number for number, block in enumerate(self.blocks) if block.kind in _EXACT and not self.is_chrome(block.box)
        ]
        if not exact:
            return
        last = self.blocks[exact[-1]]
        end = _holder_of_what_follows(last.box).end if last.kind is Kind.SIGNATURE else exact[-1]
        start = max(exact[0] - 1, 0)
        # Where the element that holds all the code is the page's text, so are its opening and closing paragraphs.
        holder = _holder_of_text(
            next(box for box in reversed(self.boxes) if box.start <= exact[0] and exact[-1] < box.end)
        )
        if self.kept_share(holder) > 0.75 and holder.parent:
            start, end = min(start, holder.start), max(end, holder.end)
        for number in range(start, end):
            block = self.blocks[number]
            is_text = block.box.tag in _PROSE_TAGS or self.chances[number] >= _UNLIKELY or len(block.text) > 60
            describes = self.blocks[number - 1].kind is Kind.SIGNATURE
            if (is_text or describes) and block.button_characters < len(block.text) and not self.is_chrome(block.box):
                yield number

    def is_amid_content(self, box: Box) -> bool:
        return self.kept_share(_holder_of_text(box)) > 0.6

    def prose_among_kept_prose(self) -> Iterator[int]:
        """The model's doubt alone doesn't drop a plain paragraph or list from the middle of the text."""
        for number, block in self.dropped():
            box, plausible = block.box, self.chances[number] >= _UNLIKELY
            if block.kind is Kind.HEADING or (not plausible and _is_mostly_links(block)):
                continue
            is_loose_text = box.end - box.start > 1
            if (is_loose_text or box.tag in _PROSE_TAGS) and self.is_amid_content(box) and not self.is_chrome(box):
                holder = _holder_of_text(box)
                inside = self.kept_reach[holder.start] < self.kept_reach[number] < self.kept_reach[holder.end]
                if plausible or inside or is_loose_text:
                    yield number

    def text_of_kept_headings(self) -> Iterator[int]:
        """Such as the links under "See also"."""
        headings = [number for number, block in enumerate(self.blocks) if block.kind is Kind.HEADING]
        for start, end in pairwise([*headings, len(self.blocks)]):
            section = range(start + 1, min(end, _holder_of_what_follows(self.blocks[start].box).end))
            if self.kept[start] and len(section) < _SHORT_SECTION and not any(self.kept[start + 1 : end]):
                yield from (number for number in section if not self.is_chrome(self.blocks[number].box))

    def whole_lists(self) -> Iterator[int]:
        """A list, quote or admonition with a hole in it misleads."""
        for number, block in self.dropped():
            if block.box.nesting:
                item = block.box.nesting[-1]
                whole = item.parent if item.tag == "li" and item.parent else item
                is_text = block.box is item or block.box.tag in _PROSE_TAGS
                if is_text and self.kept_share(whole) > 0.5 and not self.is_chrome(block.box):
                    yield number

    def images(self) -> Iterator[int]:
        """The model reads text, so a block that is only an image goes with the text round it."""
        for number, block in self.dropped():
            if not block.text and not self.is_chrome(block.box):
                around = self.kept_reach[max(number - 2, 0)] < self.kept_reach[min(number + 3, len(self.blocks))]
                if around or self.is_amid_content(block.box):
                    yield number

    def headings_of_kept_text(self) -> Iterator[int]:
        follows = False
        for number in reversed(range(len(self.blocks))):
            block = self.blocks[number]
            if self.kept[number]:
                follows = True
            elif follows := follows and block.kind in (Kind.HEADING, Kind.TERM) and not self.is_chrome(block.box):
                yield number

    def title(self) -> Iterator[int]:
        """The first top heading. One that is a link is the site's name, except over a thread."""
        titles = [number for number, block in enumerate(self.blocks) if block.box.tag == "h1"]
        if self.posts:
            yield from [number for number in titles if number < self.posts[0]][-1:]
        else:
            plain = [number for number in titles if not _is_mostly_links(self.blocks[number])]
            yield from (number for number in plain[:1] if not any(self.kept[:number]))

    def footnotes(self) -> Iterator[int]:
        notes = [(number, block) for number, block in self.dropped() if block.box.region == Role.FOOTNOTE]
        if notes:
            text = " ".join(block.text for block, keep in zip(self.blocks, self.kept, strict=True) if keep)
            cited = {f"{mark}: " for mark in re.findall(r"\[\^[\w-]+\]", text)}
            yield from (number for number, block in notes if block.box.nesting[0].marker in cited)

    def with_discussion(self, comments: bool) -> list[bool]:
        """Structure, not the model, decides on posts and comments."""
        has_comments = any(block.box.region == Role.COMMENT for block in self.blocks)
        for number, block in enumerate(self.blocks):
            # Round a recognised body there are only buttons and bylines, unless the body was mistaken.
            substantial = (
                block.kind in _EXACT or block.box.tag == "h1" or len(block.text) - block.linked_characters > _LONG_TEXT
            )
            match block.box.region:
                case Role.POST:
                    self.kept[number] = True
                case Role.POST_FRAME:
                    self.kept[number] = substantial and not self.is_chrome(block.box)
                case None if self.posts and number > self.posts[0] and block.kind not in (*_EXACT, Kind.TABLE):
                    self.kept[number] &= len(block.text) > _SHORT_LABEL
                case Role.COMMENT:
                    self.kept[number] = comments
                case Role.COMMENTS:
                    self.kept[number] = comments and (substantial or not (has_comments or _is_mostly_links(block)))
        return self.kept if any(self.kept) else [True] * len(self.blocks)
