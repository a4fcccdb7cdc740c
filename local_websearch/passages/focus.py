"""Splitting Documents into passages, and ranking those for a question with BM25."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from local_websearch.passages.names import named_offsets
from local_websearch.passages.structure import Structure, without_links
from local_websearch.passages.words import key_words, stem, words

_TARGET_CHARS = 1200
_LONGEST_TERM = 600
# BM25's usual constants, and how many words of the text a word of its heading or signature is worth.
_SATURATION, _LENGTH_WEIGHT, _LABEL_WEIGHT = 1.2, 0.6, 2.0


@dataclass(frozen=True)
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
    def heading_path(self) -> list[str]:
        heading = self.structure.heading_at(self.start)
        return heading.path() if heading else []

    @property
    def anchor(self) -> str:
        return self.structure.anchor_at(self.start)


def _blocks(structure: Structure) -> Iterator[tuple[int, int]]:
    """Blocks, with overlong ones split at lines or else at spaces."""
    content = structure.content
    edges = {0, *structure.block_starts(), *(heading.start for heading in structure.headings), len(content)}
    for start, end in pairwise(sorted(edges)):
        while end - start > 2 * _TARGET_CHARS:
            low, high = start + _TARGET_CHARS // 2, start + _TARGET_CHARS
            cut = content.rfind("\n", low, high) + 1 or content.rfind(" ", low, high) + 1 or high
            yield start, cut
            start = cut
        yield start, end


def split(structure: Structure) -> list[Passage]:
    """A passage starts at a heading or an anchored term, such as a signature, or where the last one is full."""
    headings = {heading.start for heading in structure.headings}
    anchored = set(structure.anchors.values())
    passages: list[Passage] = []
    first = entry = 0
    has_body = False
    for start, end in _blocks(structure):
        is_label = start in headings or (start in anchored and end - start < _LONGEST_TERM)
        is_full = end - first > (_TARGET_CHARS if has_body else 3 * _TARGET_CHARS)
        if start > first and (is_full or (is_label and has_body) or start in headings):
            passages.append(Passage(structure, first, start, entry))
            first, has_body = start, False
            entry = start if is_label else entry
        has_body = has_body or not is_label
    return [*passages, Passage(structure, first, len(structure.content), entry)]


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def _term_counts(passage: Passage, terms: set[str]) -> tuple[dict[str, float], int]:
    body = _stems(without_links(passage.text))
    counts: dict[str, float] = dict(Counter(term for term in body if term in terms))
    *above, nearest = passage.heading_path or [""]
    anchor = passage.structure.anchor_at(passage.entry)
    for label, weight in ((f"{nearest} {anchor}", _LABEL_WEIGHT), (" ".join(above), _LABEL_WEIGHT / 4)):
        for term in terms.intersection(_stems(label)):
            counts[term] = counts.get(term, 0) + weight
    return counts, len(body)


def _bm25(passages: Sequence[Passage], query: str) -> list[float]:
    terms = {stem(word) for word in key_words(query)}
    counted = [_term_counts(passage, terms) for passage in passages]
    holders = Counter(term for counts, _ in counted for term in counts)
    rarity = {term: math.log(1 + (len(passages) - held + 0.5) / (held + 0.5)) for term, held in holders.items()}
    average = max(1.0, sum(length for _, length in counted) / len(passages))
    scores = []
    for counts, length in counted:
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / average)
        scores.append(sum(rarity[term] * count / (count + damping) for term, count in counts.items()))
    return scores


def rank(structures: Sequence[Structure], query: str) -> list[Passage]:
    """The passages that have anything to do with the query, best first."""
    passages = [passage for structure in structures for passage in split(structure)]
    if not passages:
        return []
    scores = _bm25(passages, query)
    best = max(scores) or 1.0
    named = {structure: named_offsets(structure, query) for structure in structures}
    bonuses: dict[tuple[Structure, int], float] = {}
    ranked = []
    for passage, score in zip(passages, scores, strict=True):
        own = [close for at, close in named[passage.structure].items() if passage.start <= at < passage.end]
        if own:
            # The rest of a named entry follows its start.
            bonuses[passage.structure, passage.entry] = max(own) * best
        total = score + (10 * max(own) * best if own else 4 * bonuses.get((passage.structure, passage.entry), 0))
        if total > 0:
            ranked.append(replace(passage, score=total))
    return sorted(ranked, key=lambda passage: -passage.score)
