"""The outline of a Document's text: fences, headings, blocks and anchors, by offset."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from local_websearch.extract.document import Document
from local_websearch.text import one_line

# Inside a list item or a quote, a fence comes after that container's marks.
_FENCE_LINE = re.compile(r"^((?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,80}+)(`{3,}+|~{3,}+)([^\n]*)", re.MULTILINE)
_HEADING = re.compile(r"^(#{1,6}) +(\S[^\n]*)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*+\n)++")
# A code span, which is kept as it is; or a link, whose text may hold code spans.
_CODE_OR_LINK = re.compile(
    r"((?<!`)(`{1,9}+)(?!`)[^\n]{1,300}?(?<!`)\2(?!`))"
    r"|!?\[((?:[^\[\]`\n]|`[^`\n]{0,99}+`){0,300}+)\]\((?:[^()\s]++|\([^()\s]*+\))*+\)"
)
_TABLE_HEAD = re.compile(r"^[ >]*+\|[^\n]*+\n[ >]*+\|[ :|]*+-[ :|-]*+\r?\n", re.MULTILINE)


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


def without_links(markdown: str) -> str:
    return _CODE_OR_LINK.sub(r"\1\3", markdown) if "](" in markdown else markdown


def slug(title: str) -> str:
    """The anchor that GitHub, and most generators after it, give a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).strip().replace(" ", "-")


class Structure:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.content = document.content

    @cached_property
    def fences(self) -> list[Fence]:
        fences: list[Fence] = []
        opened: Fence | None = None
        indent = mark = ""
        for line in _FENCE_LINE.finditer(self.content if self.document.is_markdown else ""):
            if not opened and "`" not in line[3]:
                indent, mark = re.sub(r"[^>\t]", " ", line[1]), line[2]
                opened = Fence(line.start(), line.end() + 1, len(self.content), indent + mark + line[3], indent + mark)
            elif opened and line[2].startswith(mark) and not line[3].strip() and len(line[1]) < len(indent) + 4:
                fences.append(opened._replace(end=line.end()))
                opened = None
        return [*fences, opened] if opened else fences

    def fence_at(self, offset: int) -> Fence | None:
        """The fence that a cut at this offset would split."""
        index = bisect_right(self.fences, offset - 1, key=lambda fence: fence.start)
        return self.fences[index - 1] if index and offset < self.fences[index - 1].end else None

    def plain(self, start: int, end: int) -> str:
        """That part of the content without its links' targets. Code is untouched."""
        if not self.document.is_markdown:
            return self.content[start:end]
        pieces = []
        index = bisect_right(self.fences, start, key=lambda fence: fence.end)
        while index < len(self.fences) and (fence := self.fences[index]).start < end:
            code_start, code_end = max(start, fence.start), min(end, fence.end)
            pieces += [without_links(self.content[start:code_start]), self.content[code_start:code_end]]
            start, index = code_end, index + 1
        return "".join([*pieces, without_links(self.content[start:end])])

    @cached_property
    def headings(self) -> list[Heading]:
        headings: list[Heading] = []
        for line in _HEADING.finditer(self.content if self.document.is_markdown else ""):
            if not self.fence_at(line.start()):
                parent = headings[-1] if headings else None
                while parent and parent.level >= len(line[1]):
                    parent = parent.parent
                headings.append(
                    Heading(line.start(), len(line[1]), one_line(without_links(line[2][:999]), 100), parent)
                )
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
        if not self.document.is_markdown or self.content[offset - 1 : offset] != "\n":
            return ""
        if not self.content[offset : offset + 100].lstrip(" >").startswith("|"):
            return ""
        block = self.content.rfind("\n\n", 0, offset) + 1
        heads = list(_TABLE_HEAD.finditer(self.content, block, min(offset, block + 20000)))
        return heads[-1][0] if heads else ""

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
