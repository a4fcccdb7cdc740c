"""Looking up, by offset, the structure that a Document's reader recorded."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from local_websearch.extract.document import Document, Markup, Span
from local_websearch.text import one_line

_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*+\n)++")


class Fence(NamedTuple):
    start: int
    body_start: int
    end: int
    opening: str
    closing: str


class Heading(NamedTuple):
    start: int
    level: int
    title: str
    parent: "Heading | None"

    def path(self) -> list[str]:
        return [*self.parent.path(), self.title] if self.parent else [self.title]


def slug(title: str) -> str:
    """The anchor that GitHub, and most generators after it, give a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).strip().replace(" ", "-")


class Structure:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.content = document.content

    @cached_property
    def spans(self) -> dict[Markup, list[Span]]:
        by_kind = defaultdict(list)
        for span in self.document.spans:
            by_kind[span.kind].append(span)
        return by_kind

    def _fence(self, span: Span) -> Fence:
        line = self.content[span.start : span.inner_start].rstrip()
        margin = len(line) - len(line.lstrip(" \t>-*+.)0123456789"))
        opening = re.sub(r"[^>\t]", " ", line[:margin]) + line[margin:]
        closing = self.content[span.inner_end : span.end].lstrip("\r\n") or opening[: margin + 3]
        return Fence(span.start, span.inner_start, span.end, opening, closing)

    @cached_property
    def fences(self) -> list[Fence]:
        return list(map(self._fence, self.spans[Markup.CODE_BLOCK]))

    def fence_at(self, offset: int) -> Fence | None:
        """The fence that a cut at this offset would split."""
        index = bisect_right(self.fences, offset - 1, key=lambda fence: fence.start)
        return self.fences[index - 1] if index and offset < self.fences[index - 1].end else None

    def plain(self, start: int, end: int) -> str:
        """That part of the content without its links' targets."""
        links = self.spans[Markup.LINK]
        first, last = (bisect_left(links, edge, key=lambda link: link.start) for edge in (start, end))
        cuts = [(link.start, link.inner_start) for link in links[first:last] if link.end <= end]
        cuts += [(link.inner_end, link.end) for link in links[first:last] if link.end <= end]
        pieces = []
        for cut_start, cut_end in sorted(cuts):
            pieces.append(self.content[start:cut_start])
            start = cut_end
        return "".join([*pieces, self.content[start:end]])

    @cached_property
    def headings(self) -> list[Heading]:
        headings: list[Heading] = []
        for span in self.document.spans:
            if span.kind <= Markup.H6:
                parent = headings[-1] if headings else None
                while parent and parent.level >= span.kind:
                    parent = parent.parent
                title = one_line(self.plain(span.inner_start, span.inner_end), 100)
                headings.append(Heading(span.start, int(span.kind), title, parent))
        return headings

    def heading_at(self, offset: int) -> Heading | None:
        index = bisect_right(self.headings, offset, key=lambda heading: heading.start)
        return self.headings[index - 1] if index else None

    def block_starts(self, start: int = 0, stop: int | None = None) -> Iterator[int]:
        """Where blocks begin, after `start` and up to `stop`."""
        for gap in _BLANK_LINES.finditer(self.content, start, len(self.content) if stop is None else stop):
            if not self.fence_at(gap.end()):
                yield gap.end()

    def table_head_at(self, offset: int) -> str:
        """The header and delimiter rows of the table in whose body this line starts."""
        tables = self.spans[Markup.TABLE]
        index = bisect_right(tables, offset, key=lambda table: table.start) - 1
        if index < 0 or offset >= tables[index].end or self.content[offset - 1 : offset] != "\n":
            return ""
        head = self.spans[Markup.TABLE_HEAD][index]
        return f"{self.content[head.start : head.end]}\n" if offset > head.end else ""

    @cached_property
    def anchors(self) -> dict[str, int]:
        """The page's own, or for Markdown that has none, its headings'."""
        if self.document.anchors:
            return self.document.anchors
        anchors: dict[str, int] = {}
        seen: Counter[str] = Counter()
        for heading in self.headings:
            name = slug(heading.title)
            anchors.setdefault(f"{name}-{seen[name]}" if seen[name] else name, heading.start)
            seen[name] += 1
        return anchors

    @cached_property
    def anchor_starts(self) -> list[tuple[int, str]]:
        return sorted({offset: name for name, offset in reversed(self.anchors.items())}.items())

    def anchor_at(self, offset: int) -> tuple[int, str]:
        """The nearest anchor at or above the offset, and where it is."""
        index = bisect_right(self.anchor_starts, offset, key=lambda entry: entry[0])
        return self.anchor_starts[index - 1] if index else (0, "")
