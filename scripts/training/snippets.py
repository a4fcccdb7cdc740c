"""trafilatura's multilingual evaluation set: pages with snippets that the main text must hold, and must not.

It is labelled by Adrien Barbaresi and the contributors to adbar/trafilatura, under Apache-2.0.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scripts.training.pages import SavedPage


@dataclass(frozen=True)
class SnippetSample(SavedPage):
    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]


class Found(NamedTuple):
    right: int
    wrong: int
    missed: int


def load_snippet_samples(folder: Path) -> list[SnippetSample]:
    """`folder` holds `multilingual.json` and `multilingual/N.html`."""
    records = json.loads((folder / "multilingual.json").read_bytes())
    return [
        SnippetSample(
            name,
            record["url"],
            folder / "multilingual" / f"{name}.html",
            None,
            tuple(map(collapsed, record["with"])),
            tuple(map(collapsed, record["without"])),
        )
        for name, record in records.items()
    ]


def collapsed(text: str) -> str:
    return " ".join(text.split())


def found_in(text: str, sample: SnippetSample) -> Found:
    text = collapsed(text)
    right = sum(snippet in text for snippet in sample.wanted)
    return Found(right, sum(snippet in text for snippet in sample.unwanted), len(sample.wanted) - right)


def precision_and_recall(pages: Iterable[Found]) -> tuple[float, float]:
    right, wrong, missed = map(sum, zip(*pages, strict=True))
    return right / (right + wrong), right / (right + missed)
