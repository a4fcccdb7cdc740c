"""Train the HTML reader's model on a WCXB folder, and write it into the package.

    python -m scripts.training.train_reader WCXB/dev --work DIR [--tuning-only]

Needs the `train` extra. Whatever one stage hands to the next is predicted for sites that the stage never saw,
so the next stage learns how far to trust it on new sites.
"""

import argparse
import json
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from catboost import CatBoostClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from local_websearch.extract.document import ExtractOptions
from local_websearch.extract.html.choose.features import Features, words_of
from local_websearch.extract.html.choose.model import LEAF_SCALE, LEAF_ZERO, MODEL_PATH, Model, Tree, predict
from local_websearch.extract.html.dom import Role
from local_websearch.extract.html.reader import lay_out
from local_websearch.extract.html.shells import ScriptSigns
from local_websearch.extract.html.split.blocks import Block
from scripts.training.wcxb import Sample, load_samples, opinions

Fitted = TypeVar("Fitted")

FOLDS = 5
PHRASE = 4
# A term must be in use on this many sites, so that no weight belongs to one site.
FEWEST_SITES = {"names": 10, "words": 20}
REGULARISATION = {"names": 0.02, "words": 0.2}
TREES = {"first": 100, "second": 200}
BOOSTING = {
    "loss_function": "CrossEntropy",
    "depth": 6,
    "rsm": 0.3,
    "border_count": 32,
    "l2_leaf_reg": 200,
    "leaf_estimation_iterations": 1,
    "thread_count": 1,
    "verbose": 0,
    "allow_writing_files": False,
}
# The learning rate times the number of trees.
TOTAL_STEP = 14
# Blocks lighter than this are sampled, which saves two thirds of the time.
LIGHT = 0.8


@dataclass
class Example:
    sample: Sample
    features: Features
    votes: bytes
    labels: list[float]
    weights: list[float]
    columns: list[bytes]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.sample.site[::-1].encode()) % FOLDS


def phrases(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1)]


def label_blocks(blocks: list[Block], truth: str) -> list[float]:
    """The share of each block's words that lie in a phrase or a whole line of the truth, each of those used once."""
    unused = Counter(phrases(words_of(truth)))
    lines = Counter(tuple(words_of(line)) for line in truth.splitlines())
    words = [words_of(block.text) for block in blocks]
    stream = [word for own in words for word in own]
    everywhere = phrases(stream)
    in_truth = [phrase in unused for phrase in everywhere]
    # Of a phrase's copies on the page, those amid other true phrases are the ones that the truth means.
    support = np.convolve([*in_truth, 0], np.ones(81))[40:]
    covered = np.zeros(len(stream))
    for start in sorted(np.flatnonzero(in_truth), key=lambda start: -support[start] // 20):
        if unused[everywhere[start]]:
            unused[everywhere[start]] -= 1
            covered[start : start + PHRASE] = 1
    ends = np.cumsum([len(own) for own in words])
    labels = [float(covered[end - len(own) : end].mean()) if own else 0.0 for own, end in zip(words, ends, strict=True)]
    lines.subtract(tuple(own) for own, label in zip(words, labels, strict=True) if label > 0.5)
    for number, own in enumerate(words):
        if 0 < len(own) < PHRASE and labels[number] <= 0.5 and lines[tuple(own)] > 0:
            lines[tuple(own)] -= 1
            labels[number] = 1.0
    return labels


def make_example(sample: Sample, xml: str | None) -> Example | None:
    page = sample.page()
    ScriptSigns.of(page.body)
    layout = lay_out(page, ExtractOptions())
    if not layout.blocks or not sample.truth:
        return None
    features = Features(layout, page)
    labels = label_blocks(layout.blocks, sample.truth)
    # A block weighs what it can change its page's F1 by. Rules, not the model, decide on posts and comments.
    page_words = len(words_of(sample.truth)) + 150
    weights = [
        0.0
        if block.box.region not in (None, Role.FOOTNOTE)
        else 100 * min((len(words_of(block.text)) + 2) / page_words, 0.15)
        for block in layout.blocks
    ]
    return Example(sample, features, features.votes(xml or ""), labels, weights, list(features.of_structure()))


def name_rows(example: Example) -> Iterator[dict[str, float]]:
    return (dict.fromkeys(terms, 1.0) for terms in example.features.name_terms())


def word_rows(example: Example) -> Iterator[dict[str, float]]:
    return (dict.fromkeys(words, (len(set(words)) or 1) ** -0.5) for words in example.features.words)


def fit_terms(examples: list[Example], kind: str) -> dict[str, float]:
    rows_of = name_rows if kind == "names" else word_rows
    sites = defaultdict(set)
    rows = []
    for example in examples:
        own = list(rows_of(example))
        rows += own
        for term in set().union(*own):
            sites[term].add(example.sample.site)
    vectorizer = DictVectorizer().fit([{term: 1 for term, users in sites.items() if len(users) >= FEWEST_SITES[kind]}])
    labels, weights = targets(examples)
    fitted = LogisticRegression(C=REGULARISATION[kind], max_iter=300)
    fitted.fit(vectorizer.transform(rows), labels > 0.5, sample_weight=weights)
    pairs = zip(vectorizer.feature_names_, fitted.coef_[0], strict=True)
    return {term: round(float(weight), 2) for term, weight in pairs if abs(weight) >= 0.02}


def targets(examples: list[Example]) -> tuple[Any, Any]:
    return np.concatenate([e.labels for e in examples]), np.concatenate([e.weights for e in examples])


def fit_forest(examples: list[Example], size: int) -> list[Tree]:
    matrix = np.vstack([np.frombuffer(b"".join(e.columns), np.uint8).reshape(len(e.columns), -1).T for e in examples])
    labels, weights = targets(examples)
    rows = np.random.default_rng(0).random(len(weights)) < weights / LIGHT
    booster = CatBoostClassifier(iterations=size, learning_rate=TOTAL_STEP / size, **BOOSTING)
    booster.fit(matrix[rows], labels[rows], sample_weight=np.maximum(weights[rows], LIGHT))
    with tempfile.NamedTemporaryFile() as file:
        booster.save_model(file.name, format="json")
        return [export(tree) for tree in json.loads(Path(file.name).read_bytes())["oblivious_trees"]]


def export(tree: dict[str, Any]) -> Tree:
    # CatBoost's first split is the lowest bit of a leaf's number; ours is the highest.
    splits = tree["splits"][::-1]
    leaves = np.clip(np.round(np.array(tree["leaf_values"]) * LEAF_SCALE) + LEAF_ZERO, 0, 255)
    return Tree(
        columns=[split["float_feature_index"] for split in splits],
        thresholds=[int(split["border"]) for split in splits],
        leaves=leaves.astype(np.uint8).tobytes().hex(),
    )


def out_of_fold(examples: list[Example], fit: Callable[[list[Example]], Fitted]) -> Iterator[tuple[Example, Fitted]]:
    """Each example with a fit on the other folds."""
    fits = [fit([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    return ((example, fits[example.fold]) for example in examples)


def fit_vocabulary(examples: list[Example]) -> tuple[dict[str, float], dict[str, float]]:
    return fit_terms(examples, "names"), fit_terms(examples, "words")


def train(examples: list[Example]) -> Model:
    names, words = fit_vocabulary(examples)
    for example, vocabulary in out_of_fold(examples, fit_vocabulary):
        example.columns += example.features.of_vocabulary(*vocabulary)
    first = fit_forest(examples, TREES["first"])
    verdicts = []
    for example, forest in out_of_fold(examples, lambda part: fit_forest(part, TREES["first"])):
        verdicts.append(predict(forest, example.columns))
        example.columns += example.features.of_verdicts(verdicts[-1])
    alone = fit_forest(examples, TREES["second"])
    for example, verdict in zip(examples, verdicts, strict=True):
        example.columns += example.features.of_opinion(example.votes, verdict)
    return Model(names=names, words=words, first=first, with_opinion=fit_forest(examples, TREES["second"]), alone=alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds html/ and ground-truth/")
    parser.add_argument("--work", type=Path, required=True, help="where trafilatura's output is kept between runs")
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites, to measure on them")
    parser.add_argument("--output", type=Path, default=MODEL_PATH)
    arguments = parser.parse_args()
    samples = load_samples(arguments.folder)
    xml = opinions(samples, arguments.work)
    chosen = (sample for sample in samples if not (arguments.tuning_only and sample.held_out))
    examples = [example for sample in chosen if (example := make_example(sample, xml.get(sample.name)))]
    arguments.output.write_text(json.dumps(train(examples), separators=(",", ":")) + "\n")
    print(f"Trained on {len(examples)} pages; wrote {arguments.output}")


if __name__ == "__main__":
    main()
