"""The surroundings of each block, at several scales, and averages over them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from operator import itemgetter, mul

from local_websearch.extract.html.split.blocks import Box, Kind, Layout

Span = tuple[int, int]
# One long block must not drown out its neighbours.
_HEAVIEST_BLOCK = 1000
_WINDOW = 4


class Scopes:
    """Each scope gives every block a span of blocks. Averages are weighted by the blocks' lengths."""

    def __init__(self, layout: Layout) -> None:
        blocks = layout.blocks
        self.count = count = len(blocks)
        self.weights = [min(len(block.text), _HEAVIEST_BLOCK) + 1 for block in blocks]
        self.reach = list(accumulate(self.weights, initial=0))
        wider = _wider_boxes(layout.boxes)
        parent = [block.box if block.box.end - block.box.start > 1 else wider[block.box] for block in blocks]
        grandparent = [wider[box] for box in parent]
        containers = (
            parent,
            grandparent,
            [wider[box] for box in grandparent],
            self._holding_share(layout, 0.1),
            self._holding_share(layout, 0.35),
        )
        self.containers = _Spans(
            [*([(box.start, box.end) for box in boxes] for boxes in containers), _sections(layout)]
        )
        before = [(max(number - _WINDOW, 0), number) for number in range(count)]
        after = [(number + 1, min(number + 1 + _WINDOW, count)) for number in range(count)]
        self._windows = _Spans([before, after])
        self._totals = [
            [self.reach[end] - self.reach[start] or 1 for start, end in spans.distinct]
            for spans in (self.containers, self._windows)
        ]
        self.paths = _paths(layout)
        self.path_totals = self.sum_by_path(self.weights)

    def _holding_share(self, layout: Layout, share: float) -> list[Box]:
        """For each block, the innermost box round it that holds this share of the page's text."""
        least = share * self.reach[-1]
        found: dict[Box, Box] = {}
        for box in layout.boxes:
            enough = self.reach[box.end] - self.reach[box.start] >= least
            found[box] = box if enough or box.parent is None else found[box.parent]
        return [found[block.box] for block in layout.blocks]

    def running_sums(self, values: Sequence[int]) -> list[int]:
        return list(accumulate(map(mul, values, self.weights), initial=0))

    def averages(self, values: Sequence[int]) -> Iterator[bytes]:
        """Of byte-sized values: over each scope, over blocks marked up alike, and over the page."""
        sums = self.running_sums(values)
        for spans, totals in zip((self.containers, self._windows), self._totals, strict=True):
            yield from spans.columns(
                [(sums[end] - sums[start]) // total for (start, end), total in zip(spans.distinct, totals, strict=True)]
            )
        by_path = [
            part // total
            for part, total in zip(
                self.sum_by_path(list(map(mul, values, self.weights))), self.path_totals, strict=True
            )
        ]
        yield bytes(map(by_path.__getitem__, self.paths))
        yield bytes([sums[-1] // self.reach[-1]]) * self.count

    def shares(self, values: Sequence[int]) -> Iterator[bytes]:
        """How much of the page's total lies in each container, before the block and after it, in percent."""
        sums = self.running_sums(values)
        total = sums[-1] or 1
        yield from self.containers.columns(
            [100 * (sums[end] - sums[start]) // total for start, end in self.containers.distinct]
        )
        reached = bytes([100 * before // total for before in sums])
        yield from (reached[:-1], reached[1:])

    def sum_by_path(self, values: Sequence[int]) -> list[int]:
        sums = [0] * (max(self.paths) + 1)
        for path, value in zip(self.paths, values, strict=True):
            sums[path] += value
        return sums


class _Spans:
    """Several scopes. Many blocks share a span, so a value is worked out once for each distinct span."""

    def __init__(self, scopes: list[list[Span]]) -> None:
        self.scopes = scopes
        numbers: dict[Span, int] = {}
        self._spread = itemgetter(*[numbers.setdefault(span, len(numbers)) for span in chain(*scopes)])
        self.distinct = list(numbers)

    def columns(self, values: Sequence[int]) -> list[bytes]:
        """From a value for each distinct span to a column for each scope."""
        joined, count = bytes(self._spread(values)), len(self.scopes[0])
        return [joined[start : start + count] for start in range(0, len(joined), count)]


def _wider_boxes(boxes: list[Box]) -> dict[Box, Box]:
    """For each box, the nearest one round it that holds more blocks."""
    wider: dict[Box, Box] = {}
    for box in boxes:
        parent = box.parent or box
        same = parent is not box and parent.start == box.start and parent.end == box.end
        wider[box] = wider[parent] if same else parent
    return wider


def _sections(layout: Layout) -> list[Span]:
    """From each heading to the next."""
    starts = sorted({0, *(number for number, block in enumerate(layout.blocks) if block.kind is Kind.HEADING)})
    starts.append(len(layout.blocks))
    following = (bisect_left(starts, number + 1) for number in range(len(layout.blocks)))
    return [(starts[after - 1], starts[after]) for after in following]


def _paths(layout: Layout) -> list[int]:
    """A number that blocks share when the same tags lead to them, and their own elements have one class."""
    steps: dict[tuple[int, str], int] = {}
    path: dict[Box | None, int] = {None: -1}
    for box in layout.boxes:
        path[box] = steps.setdefault((path[box.parent], box.tag), len(steps))
    numbers: dict[tuple[int, str], int] = {}
    keys = ((path[block.box], (block.box.element.attr("class") or "")[:20]) for block in layout.blocks)
    return [numbers.setdefault(key, len(numbers)) for key in keys]
