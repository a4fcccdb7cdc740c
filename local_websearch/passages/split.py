"""Splitting a Document into passages: a paragraph or a few, never across a heading or a definition."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from local_websearch.passages.structure import Structure
from local_websearch.passages.words import words

_TARGET_CHARS = 350
_LONGEST_BLOCK = 1600
_LONGEST_TERM = 1000


@dataclass(frozen=True, slots=True)
class Passage:
    structure: Structure
    start: int
    end: int
    # Where its section or definition starts.
    entry: int
    score: float = 0.0

    @property
    def text(self) -> str:
        return self.structure.content[self.start : self.end]

    @property
    def plain(self) -> str:
        return self.structure.plain(self.start, self.end)

    @property
    def heading_path(self) -> list[str]:
        heading = self.structure.heading_at(self.start)
        return heading.path() if heading else []

    @property
    def anchor(self) -> str:
        """Its entry's, which says what the passage is about; failing that, the nearest above."""
        offset, name = self.structure.anchor_at(self.entry)
        return name if name and offset == self.entry else self.structure.anchor_at(self.start)[1]


def _blocks(structure: Structure) -> Iterator[tuple[int, int]]:
    """Blocks, with overlong ones split at lines or else at spaces."""
    content = structure.content
    edges = {0, *structure.block_starts(), *(heading.start for heading in structure.headings), len(content)}
    for start, end in pairwise(sorted(edges)):
        while end - start > _LONGEST_BLOCK:
            low, high = start + _LONGEST_BLOCK // 8, start + _LONGEST_BLOCK // 2
            cut = content.rfind("\n", low, high) + 1 or content.rfind(" ", low, high) + 1 or high
            yield start, cut
            start = cut
        yield start, end


def _is_term(anchor: str, block: str) -> bool:
    """A signature or a glossary term holds the name in its anchor. Prose under `index-4` doesn't."""
    names = [word for word in words(anchor[-200:]) if not word.isdigit()]
    return bool(names) and len(block) < _LONGEST_TERM and names[-1] in words(block)


def split(structure: Structure) -> list[Passage]:
    """A passage starts at a heading or an anchored term, or where the last one is full."""
    headings = {heading.start for heading in structure.headings}
    anchors = dict(structure.anchor_starts)
    passages: list[Passage] = []
    first = entry = size = 0
    has_body = leads_on = False
    for start, end in _blocks(structure):
        block = structure.plain(start, end)
        is_label = start in headings or (start in anchors and _is_term(anchors[start], block))
        # A label stays with its text, and a sentence that ends in a colon with what it introduces.
        is_full = size + len(block) > (_TARGET_CHARS if has_body and not leads_on else _LONGEST_BLOCK)
        if start > first and (is_full or (is_label and (has_body or first in headings)) or start in headings):
            passages.append(Passage(structure, first, start, entry))
            first, size, has_body = start, 0, False
            entry = start if is_label else entry
        size += len(block)
        has_body, leads_on = has_body or not is_label, block.rstrip().endswith(":")
    return [*passages, Passage(structure, first, len(structure.content), entry)]
