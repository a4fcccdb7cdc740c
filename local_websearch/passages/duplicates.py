"""Dropping passages that repeat a better one: mirrors, versions of one manual, quoted answers."""

from collections.abc import Iterable, Iterator

from local_websearch.passages.split import Passage
from local_websearch.passages.words import words

_OVERLAP = 0.8


def distinct(ranked: Iterable[Passage]) -> Iterator[Passage]:
    """Those whose three-word runs are not mostly in one earlier passage."""
    kept: list[set[tuple[str, ...]]] = []
    for passage in ranked:
        text = words(passage.plain)
        runs = {tuple(text[index : index + 3]) for index in range(max(1, len(text) - 2))}
        if not any(len(runs & earlier) >= _OVERLAP * len(runs) for earlier in kept):
            kept.append(runs)
            yield passage
