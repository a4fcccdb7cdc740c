"""The learned judge of blocks: two word lists and three small forests of boosted trees, read from `model.json`.

`scripts/train_reader.py` writes that file. The first forest judges each block by itself and its surroundings.
The second judges again, knowing the first verdicts on the whole page and trafilatura's; the third stands in for
the second when trafilatura has no opinion.
"""

import json
import struct
from collections.abc import Callable, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import TypedDict

from local_websearch.extract.html.features import Features

MODEL_PATH = Path(__file__).with_name("model.json")
# A leaf holds its log-odds times this, as an integer.
LEAF_SCALE = 1000
_LANE_BYTES = 4
_LANE_ZERO = 1 << 30
# Long pages are judged in runs of this many blocks, which keeps every number small enough for the processor's cache.
_RUN = 2048

# A tree in preorder: a split is its column and threshold, then the subtrees for "at most" and "above"; a leaf is
# -1 and its value.
Forest = list[list[int]]


class Model(TypedDict):
    names: dict[str, float]
    words: dict[str, float]
    first: Forest
    with_opinion: Forest
    alone: Forest


@cache
def load_model() -> Model:
    model: Model = json.loads(MODEL_PATH.read_bytes())
    return model


def judge(features: Features, opinion: Callable[[], str | None]) -> bytes:
    """For each block, the chance in percent that it is main content."""
    model = load_model()
    columns = [*features.of_structure(), *features.of_vocabulary(model["names"], model["words"])]
    columns += features.of_verdicts(predict(model["first"], columns))
    xml = opinion()
    if xml is None:
        return predict(model["alone"], columns)
    return predict(model["with_opinion"], [*columns, *features.of_verdicts(features.votes(xml))])


def predict(forest: Forest, columns: Sequence[bytes]) -> bytes:
    runs = ([column[start : start + _RUN] for column in columns] for start in range(0, len(columns[0]), _RUN))
    return bytes(int(100 / (1 + exp(-score / LEAF_SCALE))) for run in runs for score in _scores(forest, run))


def _scores(forest: Forest, columns: list[bytes]) -> list[int]:
    """Walks each tree once for all blocks: every block has a 32-bit lane in one long integer.

    A set of blocks is an integer with 1 in their lanes, so a split is a mask and a leaf a multiplication.
    This is many times faster than a Python loop over blocks.
    """
    count = len(columns[0])
    everyone = _lanes(b"\1" * count)
    lanes = [_lanes(column) for column in columns]
    above: dict[tuple[int, int], int] = {}
    total = everyone * _LANE_ZERO
    for tree in forest:
        waiting = [everyone]
        steps = iter(tree)
        for step in zip(steps, steps, strict=True):
            column, value = step
            here = waiting.pop()
            if column < 0:
                if here:
                    total += here * value
            elif here:
                if step not in above:
                    # The sum carries into a lane's ninth bit just where its byte exceeds the threshold.
                    above[step] = (lanes[column] + everyone * (255 - value)) >> 8
                high = here & above[step]
                waiting += (high, here ^ high)
            else:
                waiting += (0, 0)
    return [lane - _LANE_ZERO for lane in struct.unpack(f"<{count}I", total.to_bytes(count * _LANE_BYTES, "little"))]


def _lanes(column: bytes) -> int:
    spaced = bytearray(len(column) * _LANE_BYTES)
    spaced[::_LANE_BYTES] = column
    return int.from_bytes(spaced, "little")
