"""Fitting ranked passages into a budget, verbatim."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from local_websearch.passages.split import Passage
from local_websearch.passages.window import Budget, Window, framed, window

_MAX_MISFITS = 20


class Excerpt(NamedTuple):
    passage: Passage
    window: Window


def _merged(passages: list[Passage]) -> list[Passage]:
    """Neighbours in one entry become one passage, in the place of the better."""
    runs: list[tuple[int, Passage]] = []
    for place, passage in sorted(enumerate(passages), key=lambda each: (id(each[1].structure), each[1].start)):
        last = runs[-1][1] if runs else None
        if last and (last.structure, last.entry, last.end) == (passage.structure, passage.entry, passage.start):
            runs[-1] = min(place, runs[-1][0]), replace(last, end=passage.end)
        else:
            runs.append((place, passage))
    return [passage for _, passage in sorted(runs, key=lambda run: run[0])]


def fit(ranked: Iterable[Passage], budget: Budget, label: Callable[[Passage], str], *, links: bool) -> list[Excerpt]:
    """The best passages that fit with their labels. Only the very best is ever cut short."""

    def excerpt(passage: Passage) -> Excerpt:
        return Excerpt(passage, framed(passage.structure, passage.start, passage.end, links=links))

    chosen: list[Passage] = []
    # Where the chosen passages start and end. One that touches another will share its label.
    edges: set[tuple[object, int, int]] = set()
    left, misfits = budget, 0
    for passage in ranked:
        own_edges = {(passage.structure, passage.entry, edge) for edge in (passage.start, passage.end)}
        # The spare characters allow for a longer offset or anchor in a shared label.
        heading = " " * 8 if own_edges & edges else label(passage)
        after = left.less(f"{heading}\n{excerpt(passage).window.text}\n")
        if after.least >= 0:
            chosen.append(passage)
            left = after
            edges |= own_edges
        elif not chosen:
            # Under a tiny cap the text matters more than its label, which the byte limit still counts.
            room = budget.less(label(passage))._replace(chars=budget.chars)
            return [Excerpt(passage, window(passage.structure, passage.start, room, passage.end))]
        elif (misfits := misfits + 1) > _MAX_MISFITS:
            break
    return [excerpt(passage) for passage in _merged(chosen)]
