"""Fuzzy search: paragraphs scored by how much of the query's words they hold, allowing for typos.

Only the text's distinct words are compared with the query, and then located, so megabytes stay fast.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from local_websearch.passages.words import fold, key_words, unspaced_pattern, word_pattern, words

MAX_MATCHES = 1000
_MIN_COVERAGE = 0.66
_LONGEST_CHUNK = 2000
_TYPO_CREDIT = 0.8


class Match(NamedTuple):
    start: int
    end: int
    spans: tuple[tuple[int, int], ...]
    # 1 for the query as typed; over 0.9 for all of its words; over 2 for a definition that it names.
    score: float


class _Hit(NamedTuple):
    start: int
    end: int
    word: str
    credit: float


def _weight(word: str) -> int:
    return min(len(word), 8) + 2


class FuzzyIndex:
    def __init__(self, content: str) -> None:
        self._content = content

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Folded word -> the ways in which the text writes it."""
        spellings = defaultdict(list)
        for word in set(word_pattern().findall(" ".join(set(self._content.split())))):
            spellings[fold(word)].append(word)
        return dict(spellings)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(self._spellings)

    @cached_property
    def _chunk_starts(self) -> list[int]:
        starts = [0]
        for edge in [*(gap.end() for gap in re.finditer(r"\n[ \t\r]*\n", self._content)), len(self._content)]:
            while edge - starts[-1] > _LONGEST_CHUNK:
                low, high = starts[-1] + _LONGEST_CHUNK // 2, starts[-1] + _LONGEST_CHUNK
                starts.append(self._content.rfind("\n", low, high) + 1 or high)
            starts.append(edge)
        return starts

    def _near(self, word: str) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        is_known = word in self._spellings
        if word.isdigit() or len(word) < (5 if is_known else 3):
            return []
        edits = 2 if len(word) >= 9 and not is_known else 1
        found = process.extract(word, self._vocabulary, scorer=OSA.distance, score_cutoff=edits, limit=12)
        return [other for other, distance, _ in found if distance]

    def _repaired(self, query: str) -> list[str]:
        """The query's words, after undoing a typo that joined two words or split one."""
        known = self._spellings
        written = words(query)
        for first, second in pairwise(written):
            if first + second in known and not (first in known and second in known):
                written = [first + second if word in (first, second) else word for word in written]
        repaired: list[str] = []
        for word in written:
            cuts = range(2, len(word) - 1) if word not in known and not self._near(word) else ()
            pairs = ((word[:cut], word[cut + skip :]) for cut in cuts for skip in (0, 1))
            repaired += next((pair for pair in pairs if pair[0] in known and pair[1] in known), (word,))
        return key_words(" ".join(repaired))

    def _hits(self, wanted: list[str]) -> list[_Hit]:
        content, hits = self._content, []
        for word in wanted:
            if not word.isascii() and unspaced_pattern().match(word):
                hits += [_Hit(*found.span(), word, 1.0) for found in re.finditer(re.escape(word), content)]
                continue
            for variant, credit in [(word, 1.0), *((near, _TYPO_CREDIT) for near in self._near(word))]:
                for spelling in self._spellings.get(variant, ()):
                    # The spelling comes first in the pattern, so the engine can skip ahead to it.
                    pattern = rf"{re.escape(spelling)}(?![a-zA-Z0-9À-ԯ])(?<![a-zA-Z0-9À-ԯ].{{{len(spelling)}}})"
                    hits += [_Hit(*found.span(), word, credit) for found in re.finditer(pattern, content)]
        return hits

    def search(self, query: str) -> list[Match]:
        wanted = self._repaired(query)
        weights = {word: _weight(word) for word in wanted}
        total = sum(weights.values())
        chunks: dict[int, list[_Hit]] = defaultdict(list)
        for hit in self._hits(wanted):
            chunks[bisect_right(self._chunk_starts, hit.start)].append(hit)
        matches = [
            _tightest(sorted(hits), weights)
            for _, hits in sorted(chunks.items())
            if sum(weights[word] for word in {hit.word for hit in hits}) >= _MIN_COVERAGE * total
        ]
        best = max((match.score for match in matches), default=0)
        return sorted((match for match in matches if match.score > best - 0.12), key=lambda match: -match.score)


def _tightest(hits: list[_Hit], weights: dict[str, int]) -> Match:
    """The shortest stretch of a chunk that has the best spelling of each word found there."""
    credits: dict[str, float] = {}
    for hit in hits:
        credits[hit.word] = max(hit.credit, credits.get(hit.word, 0))
    latest: dict[str, _Hit] = {}
    stretches = []
    for hit in hits:
        if hit.credit == credits[hit.word]:
            latest[hit.word] = hit
            if len(latest) == len(credits):
                start = min(other.start for other in latest.values())
                stretches.append((hit.end - start, start, tuple(sorted(other[:2] for other in latest.values()))))
    length, start, spans = min(stretches)
    coverage = sum(weights[word] * credit for word, credit in credits.items()) / sum(weights.values())
    closeness = min(1.0, sum(end - begin + 1 for begin, end in spans) / length)
    return Match(start, start + length, spans, coverage * (0.9 + 0.09 * closeness))
