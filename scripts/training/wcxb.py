"""WCXB's pages and their scores. WCXB is by Murrough Foley, under CC BY 4.0."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from scripts.training.pages import SavedPage

PHRASE = 4


@dataclass(frozen=True)
class Sample(SavedPage):
    page_type: str
    truth: str


def load_samples(folder: Path) -> list[Sample]:
    """`folder` holds `html/N.html.gz` and `ground-truth/N.json`."""
    samples = []
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        page_type = record.get("_internal", {}).get("page_type", {}).get("primary", "unknown")
        truth = record["ground_truth"].get("main_content") or ""
        # Every page is stored as UTF-8, whatever its <meta> says.
        html = folder / "html" / f"{path.stem}.html.gz"
        samples.append(Sample(path.stem, record["url"], html, "utf-8", page_type, truth))
    return samples


def word_bag(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def f1(text: str, truth: str) -> float:
    found, wanted = word_bag(text), word_bag(truth)
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1.0


def phrases(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1)]


def phrase_precision_and_recall(text: str, truth: str) -> tuple[float, float]:
    """By runs of four words, which text from elsewhere on the page seldom shares with the truth."""
    found, wanted = (Counter(phrases(re.findall(r"\w+", each.lower()))) for each in (text, truth))
    shared = (found & wanted).total()
    return shared / (found.total() or 1), shared / (wanted.total() or 1)
