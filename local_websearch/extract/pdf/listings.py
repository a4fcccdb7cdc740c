"""Code with line numbers, which would otherwise pass for a table or a list."""

from collections.abc import Sequence
from itertools import groupby

from local_websearch.extract.pdf.lines import Frame, Line

_FEWEST_LINES = 3


def _offset(place: int, line: Line) -> int | None:
    """The same for lines that are numbered one after the other, and have code or nothing after their numbers."""
    number, *rest = line.runs
    if not (number.text.isdecimal() and len(number.text) < 6) or (rest and not rest[0].is_fixed):
        return None
    return int(number.text) - place


def _stretches(lines: Sequence[Line]) -> list[range]:
    groups = groupby(range(len(lines)), lambda place: _offset(place, lines[place]))
    found = [list(places) for offset, places in groups if offset is not None]
    return [
        range(places[0], places[-1] + 1)
        for places in found
        if len(places) >= _FEWEST_LINES and sum(lines[place].fixed_share > 0.6 for place in places) > len(places) / 2
    ]


def is_listing(lines: Sequence[Line]) -> bool:
    return _stretches(lines) == [range(len(lines))]


def adopt_line_numbers(frame: Frame) -> None:
    """Sets them in the code's own pitch, so that they stay with it and shift no line against another."""
    for places in _stretches(frame.lines):
        runs = [run for place in places for run in frame.lines[place].runs if run.is_fixed]
        widest = max(runs, key=lambda run: len(run.text))
        pitch = (widest.right - widest.left) / len(widest.text)
        starts = [frame.lines[place].runs[1].left for place in places if len(frame.lines[place].runs) > 1]
        right = min(starts, default=0) - pitch
        for place in places:
            number, *rest = frame.lines[place].runs
            if not number.is_fixed:
                left = right - pitch * len(number.text)
                frame.lines[place] = Line(
                    [number._replace(left=left, right=right, size=widest.size, is_fixed=True), *rest]
                )
                frame.lines[place].frame = frame
