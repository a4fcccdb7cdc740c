"""Which blocks define a term, so that a name or a fragment can return just its entry."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from local_websearch.extract.html.split.blocks import Box, Kind, Layout


def definitions(layout: Layout, kept: list[bool]) -> Iterator[tuple[list[int], int]]:
    """The numbers of each entry's terms, and of its last block. Only kept blocks count."""
    shown = [number for number, keep in enumerate(kept) if keep]
    for terms, end in (*_listed(layout), *_signed(layout)):
        if terms := [number for number in terms if kept[number]]:
            yield terms, shown[bisect_left(shown, end) - 1]


def _listed(layout: Layout) -> Iterator[tuple[list[int], int]]:
    """In a definition list, a run of terms shares the descriptions after it."""
    lists: dict[Box | None, list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.tag in ("dt", "dd"):
            lists[box.parent].append(box)
    for items in lists.values():
        runs = [list(run) for _, run in groupby(items, key=lambda box: box.tag)]
        for terms, descriptions in pairwise([*runs, runs[-1]]):
            # A term with no description is a caption, unless it is a signature.
            if terms[0].tag == "dt" and (
                descriptions is not terms or layout.blocks[terms[0].start].kind is Kind.SIGNATURE
            ):
                yield [term.start for term in terms], descriptions[-1].end


def _signed(layout: Layout) -> Iterator[tuple[list[int], int]]:
    """Any other signature is described by the rest of what holds it, up to the next one."""
    blocks = layout.blocks
    numbers = [number for number, block in enumerate(blocks) if block.kind is Kind.SIGNATURE]
    for number, following in pairwise([*numbers, len(blocks)]):
        holder = blocks[number].box
        if holder.tag != "dt":
            while holder.parent and (holder.end <= number + 1 or "summary" in (holder.tag, holder.parent.tag)):
                holder = holder.parent
            yield [number], min(holder.end, following)
