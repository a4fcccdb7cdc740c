"""Splitting a Document into passages: a paragraph or a few, never across a heading or a definition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from local_websearch.deadline import cancellable
from local_websearch.passages.entries import Entry
from local_websearch.passages.names import Name, anchor_name, segments
from local_websearch.passages.structure import Structure

_LINE = re.compile(r"[^\n]+\n?")
_TARGET_CHARS = 200
_LONGEST_LIST, _LONGEST_BLOCK, _SHORTEST_REST = 900, 1600, 100


@dataclass(frozen=True, slots=True)
class Passage:
    structure: Structure
    start: int
    end: int
    # The section or definition that it is part of.
    entry: Entry
    # 0 for one that only gives context to another.
    score: float = 0.0
    # The definition that it is part of, where the query is that definition's name.
    name: Name | None = None

    @property
    def text(self) -> str:
        return self.structure.content[self.start : self.end]

    @property
    def plain(self) -> str:
        return self.structure.plain(self.start, self.end)

    @property
    def heading_path(self) -> list[str]:
        sections = [entry for entry in self.entry.lineage() if entry.is_section]
        return [heading.title for entry in sections if (heading := self.structure.heading_at(entry.start))]

    @property
    def alias(self) -> str:
        """The name that it was found by, if its anchor has another: an inherited member's, or a re-export's."""
        if not self.name:
            return ""
        found, own = segments(self.name.text), segments(anchor_name(self.anchor, self.structure))
        return self.name.text if len(found) > 1 and found[-1:] == own[-1:] and own[-len(found) :] != found else ""

    @property
    def anchor(self) -> str:
        """The anchor of its entry or of the closest ancestor that has one; or else the last above it in its entry."""
        anchors = self.structure.anchors_by_offset
        if self.structure.page_starts:
            return self.structure.anchor_at(self.start)[1]
        for entry in reversed(self.entry.lineage()):
            for start in [entry.start, *(start for start, _ in entry.labels)]:
                if start in anchors:
                    return anchors[start][0]
        offset, nearest = self.structure.anchor_at(self.start)
        return nearest if offset >= self.entry.start else ""


def _blocks(structure: Structure, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Blocks, with overlong ones split at lines or else at spaces."""
    content = structure.content
    for first, last in pairwise([start, *structure.block_starts(start, end), end]):
        # A list or a table divides well at any line. Code and a paragraph are kept whole for longer.
        while last - first > _LONGEST_LIST and (last - first > _LONGEST_BLOCK or not structure.fence_at(first + 1)):
            cut = content.find("\n", first + _TARGET_CHARS, min(first + _LONGEST_BLOCK, last - _SHORTEST_REST)) + 1
            # A CSV row may hold line breaks.
            if cut and (row := structure.row_at(cut - 1)):
                cut = content.find("\n", row.end, min(first + _LONGEST_BLOCK, last)) + 1
            if not cut and last - first <= _LONGEST_BLOCK:
                break
            middle = first + _LONGEST_BLOCK // 2
            cut = cut or content.rfind(" ", first + _TARGET_CHARS, middle) + 1 or middle
            yield first, cut
            first = cut
        if first < last:
            yield first, last


def split(structure: Structure, start: int = 0, end: int | None = None) -> list[Passage]:
    """A passage starts where an entry starts or ends, or where the last one is full."""
    content, entries = structure.content, structure.entries
    end = len(content) if end is None else end
    if structure.document.is_list:
        lines = cancellable(_LINE.finditer(content, start, end))
        return [Passage(structure, *line.span(), entries.page) for line in lines]
    # A PDF's page starts a passage, unless it begins inside a paragraph.
    edges = {start, end, *(at for at in structure.page_starts if start < at < end and content[at - 2 : at] == "\n\n")}
    for entry in cancellable(entries.between(start, end)):
        edges |= {entry.start, min(end, entry.end)}
    passages: list[Passage] = []
    for first, last in cancellable(pairwise(sorted(edges))):
        # The blank lines after a definition are its last passage's.
        lead = content[first : min(last, first + 20)]
        if passages and (blank := len(lead) - len(lead.lstrip("\r\n"))):
            first += blank
            passages[-1] = replace(passages[-1], end=first)
        entry, size, is_introduction = entries.at(first), 0, False
        for block_start, block_end in cancellable(_blocks(structure, first, last)):
            block = structure.plain(block_start, block_end)
            # A label stays with its text, and a signature or a sentence that ends in a colon with what follows.
            if size and size + len(block) > (_LONGEST_BLOCK if is_introduction else _TARGET_CHARS):
                passages.append(Passage(structure, first, block_start, entry))
                first, size = block_start, 0
            size += len(block) if block_start >= entry.body else 0
            is_signature = entry.is_section and block_start <= entry.body + 2 and structure.fence_at(block_start + 1)
            is_introduction = bool(is_signature) or block.rstrip().endswith(":")
        if first < last:
            passages.append(Passage(structure, first, last, entry))
    return passages
