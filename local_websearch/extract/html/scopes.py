"""The surroundings of each block, at several scales, and averages over them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from local_websearch.extract.html.blocks import Box, Kind, Layout

Span = tuple[int, int]
# One long block must not drown out its neighbours.
_HEAVIEST_BLOCK = 1000


class Scopes:
    """Each scope gives every block a span of blocks. Averages are weighted by the blocks' lengths."""

    def __init__(self, layout: Layout) -> None:
        blocks = layout.blocks
        count = len(blocks)
        self.weights = [min(len(block.text), _HEAVIEST_BLOCK) + 1 for block in blocks]
        self.reach = list(accumulate(self.weights, initial=0))
        wider = _wider_boxes(layout.boxes)
        parent = [block.box if block.box.end - block.box.start > 1 else wider[block.box] for block in blocks]
        grandparent = [wider[box] for box in parent]
        self.containers = [
            parent,
            grandparent,
            [wider[box] for box in grandparent],
            self._holding_share(layout, 0.1),
            self._holding_share(layout, 0.35),
        ]
        self.spans: list[list[Span]] = [[(box.start, box.end) for box in boxes] for boxes in self.containers]
        self.sections = _sections(layout)
        self.spans += (
            self.sections,
            [(max(number - 4, 0), number) for number in range(count)],
            [(number + 1, min(number + 5, count)) for number in range(count)],
        )
        self._totals = [[self.reach[end] - self.reach[start] or 1 for start, end in spans] for spans in self.spans]
        self.paths = _paths(layout)

    def _holding_share(self, layout: Layout, share: float) -> list[Box]:
        """For each block, the innermost box round it that holds this share of the page's text."""
        least = share * self.reach[-1]
        found: dict[Box, Box] = {}
        for box in layout.boxes:
            enough = self.reach[box.end] - self.reach[box.start] >= least
            found[box] = box if enough or box.parent is None else found[box.parent]
        return [found[block.box] for block in layout.blocks]

    def averages(self, values: Sequence[int]) -> Iterator[bytes]:
        """Of byte-sized values: over each scope, over blocks marked up alike, and over the page."""
        weighted = [value * weight for value, weight in zip(values, self.weights, strict=True)]
        sums = list(accumulate(weighted, initial=0))
        for spans, totals in zip(self.spans, self._totals, strict=True):
            yield bytes([(sums[end] - sums[start]) // total for (start, end), total in zip(spans, totals, strict=True)])
        path_sums, path_totals = self.sum_by_path(weighted), self.sum_by_path(self.weights)
        yield bytes([path_sums[path] // path_totals[path] for path in self.paths])
        yield bytes([sums[-1] // self.reach[-1]]) * len(values)

    def shares(self, values: Sequence[int]) -> Iterator[bytes]:
        """How much of the page's total lies in each container, and before the block, in percent."""
        sums = list(accumulate((value * weight for value, weight in zip(values, self.weights, strict=True)), initial=0))
        total = sums[-1] or 1
        for spans in self.spans[: len(self.containers)]:
            yield bytes([100 * (sums[end] - sums[start]) // total for start, end in spans])
        yield bytes([100 * before // total for before in sums[:-1]])
        yield bytes([100 * (total - through) // total for through in sums[1:]])

    def sum_by_path(self, values: Sequence[int]) -> Counter[int]:
        sums: Counter[int] = Counter()
        for path, value in zip(self.paths, values, strict=True):
            sums[path] += value
        return sums


def _wider_boxes(boxes: list[Box]) -> dict[Box, Box]:
    """For each box, the nearest one round it that holds more blocks."""
    wider: dict[Box, Box] = {}
    for box in boxes:
        parent = box.parent or box
        same = parent is not box and (parent.start, parent.end) == (box.start, box.end)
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
    numbers: dict[tuple[int, str], int] = {}
    path: dict[Box | None, int] = {None: -1}
    for box in layout.boxes:
        path[box] = numbers.setdefault((path[box.parent], box.tag), len(numbers))
    keys = ((path[block.box], f".{(block.box.element.attr('class') or '')[:20]}") for block in layout.blocks)
    return [numbers.setdefault(key, len(numbers)) for key in keys]
