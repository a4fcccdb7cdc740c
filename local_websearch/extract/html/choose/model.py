"""The learned judge of blocks: two word lists and three forests of boosted trees, read from `model.json`.

`scripts/training/train_reader.py` writes that file. The first forest judges each block by itself and its surroundings.
The second judges again, knowing the first verdicts on the whole page and trafilatura's; the third stands in for
the second when trafilatura has no opinion.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import TypedDict

from local_websearch.extract.html.choose.features import Features

MODEL_PATH = Path(__file__).with_name("model.json")
# A leaf is one byte: its log-odds times the scale, plus the zero.
LEAF_SCALE = 400
LEAF_ZERO = 128


class Tree(TypedDict):
    """An oblivious tree: it asks every block the same questions, and the answers are the bits of a leaf's number."""

    columns: list[int]
    thresholds: list[int]
    # In hexadecimal.
    leaves: str


class Model(TypedDict):
    names: dict[str, float]
    words: dict[str, float]
    first: list[Tree]
    with_opinion: list[Tree]
    alone: list[Tree]


@cache
def load_model() -> Model:
    model: Model = json.loads(MODEL_PATH.read_bytes())
    return model


def judge(features: Features, opinion: Callable[[], str | None]) -> bytes:
    """For each block, the chance in percent that it is main content."""
    model = load_model()
    columns = [*features.of_structure(), *features.of_vocabulary(model["names"], model["words"])]
    first = predict(model["first"], columns)
    columns += features.of_verdicts(first)
    xml = opinion()
    if xml is None:
        return predict(model["alone"], columns)
    return predict(model["with_opinion"], [*columns, *features.of_opinion(features.votes(xml), first)])


def predict(forest: list[Tree], columns: Sequence[bytes]) -> bytes:
    """Each step treats all blocks at once, as bytes, which is many times faster than a loop over them."""
    count = len(columns[0])
    leaves = []
    for tree in forest:
        # One byte for each block. Shifting moves every block's answers along within its own byte.
        numbers = 0
        for column, threshold in zip(tree["columns"], tree["thresholds"], strict=True):
            numbers = numbers << 1 | int.from_bytes(columns[column].translate(_is_above(threshold)))
        leaves.append(numbers.to_bytes(count).translate(bytes.fromhex(tree["leaves"]).ljust(256)))
    zero = LEAF_ZERO * len(forest)
    return bytes(int(100 / (1 + exp((zero - total) / LEAF_SCALE))) for total in map(sum, zip(*leaves, strict=True)))


@cache
def _is_above(threshold: int) -> bytes:
    return bytes(threshold + 1).ljust(256, b"\1")
