"""Fitting ranked passages into a budget, verbatim."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from local_websearch.passages.focus import Passage
from local_websearch.passages.window import Budget, Window, window

_SMALLEST_USEFUL = 80
_MAX_MISFITS = 20


class Excerpt(NamedTuple):
    passage: Passage
    window: Window


def strongest(ranked: Sequence[Passage], share: float) -> list[Passage]:
    return [passage for passage in ranked if passage.score >= share * ranked[0].score]


def _merged(passages: list[Passage]) -> list[Passage]:
    """Neighbours in one section become one passage, in the place of the better."""
    runs: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: (id(passage.structure), passage.start)):
        last = runs[-1] if runs else None
        if last and (last.structure, last.entry, last.end) == (passage.structure, passage.entry, passage.start):
            runs[-1] = replace(last, end=passage.end, score=max(last.score, passage.score))
        else:
            runs.append(passage)
    return sorted(runs, key=lambda passage: -passage.score)


def fit(ranked: Sequence[Passage], budget: Budget, label: Callable[[Passage], str]) -> list[Excerpt]:
    """The best passages that fit with their labels. Only the very best is ever cut short."""
    chosen: list[Passage] = []
    left, misfits = budget, 0
    for passage in ranked:
        after = left.less(f"{label(passage)}\n{_whole(passage).text}\n")
        if after.least >= 0:
            chosen.append(passage)
            left = after
        elif not chosen:
            # Under a tiny cap the text matters more than its label, which the byte limit still counts.
            room = budget.less(label(passage))._replace(chars=budget.chars)
            return [Excerpt(passage, window(passage.structure, passage.start, room, passage.end))]
        elif (misfits := misfits + 1) > _MAX_MISFITS or left.least < _SMALLEST_USEFUL:
            break
    return [Excerpt(passage, _whole(passage)) for passage in _merged(chosen)]


def _whole(passage: Passage) -> Window:
    return window(passage.structure, passage.start, Budget(passage.end - passage.start + 4000), passage.end)
