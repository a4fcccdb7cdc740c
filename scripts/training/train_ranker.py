"""Fit the weights of passages/scoring.py and passages/answerability.py, and write the latter's background.json.

    python -m scripts.training.train_ranker DOCSETS

Needs the `train` extra and the manuals of scripts.bench.finding, whose docsets are kept in the folder DOCSETS. Each
tuning question is put to its manual and to its own page and, as one with no answer, to other manuals and another page.
"""

import argparse
import json
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from local_websearch.passages.answerability import BACKGROUND, HIGHEST_RARITY, Evidence
from local_websearch.passages.corpus import MemoryCorpus
from local_websearch.passages.ranking import Ranking
from local_websearch.passages.scoring import Signals
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import terms
from local_websearch.settings.load import load_config
from local_websearch.store.docset import Docset
from local_websearch.store.docset_index import index_of, indexing_limit
from local_websearch.store.search import Index, search
from scripts.bench import deep_search
from scripts.bench.docsets import MANUALS, QUESTIONS
from scripts.bench.finding import add_docsets
from scripts.bench.misses import ALL_MANUALS, misplaced
from scripts.bench.rig import isolated

# L2 regularisation draws the ranker's weights, this hard, towards plain BM25 with this weight.
REGULARISATION, BM25_WEIGHT = 0.3, 6
# The shares of answerable questions that may be called a weak match or worse, and that may be said to have no answer.
# Most tuning questions are in plain words, so a mix with more names has fewer of both.
WEAK_MATCHES, FALSE_ALARMS = 0.145, 0.025
# In the fit, answerable questions count more, and those put to a page less.
ANSWERABLE_WEIGHT, PAGE_WEIGHT = 4, 0.2


def write_background(indexes: list[Index]) -> None:
    """A term's mean share of a manual's passages, leaving out the manual that has most of it."""
    shares = defaultdict(list)
    for index in indexes:
        (total,) = index.connection.execute("SELECT total(passages) FROM index_pages").fetchone()
        for term, count in index.connection.execute("SELECT term, doc FROM index_terms"):
            shares[term].append(count / total)
    by_rarity = defaultdict(list)
    for term, own in sorted(shares.items()):
        if mean := (sum(own) - max(own)) / (len(indexes) - 1):
            by_rarity[round(-2 * math.log2(mean))].append(term)
    listed = {rarity: " ".join(by_rarity[rarity]) for rarity in sorted(by_rarity) if rarity < HIGHEST_RARITY}
    BACKGROUND.write_text(json.dumps(listed, indent=0) + "\n")


def tuning_questions() -> list[dict[str, Any]]:
    path = Path(deep_search.__file__).with_name(deep_search.QUESTIONS["tune"])
    more = [json.loads(line) for line in path.read_text().splitlines()]
    own = [each for each in QUESTIONS if each["split"] == "tune"]
    return own + [{"manual": "python", "question": each["question"], "phrases": each["fingerprints"]} for each in more]


def rankings(docsets: dict[str, Docset], indexes: dict[str, Index]) -> Iterator[tuple[Ranking, list[str], bool]]:
    """Yields each with the phrases of its answer, if it has one, and whether it is of one page."""

    @cache
    def page(manual: str, path: str) -> MemoryCorpus:
        docset = docsets[manual]
        return MemoryCorpus([Structure(docset.document(docset.find(f"https://{manual}.example/{path}")))])

    questions, chance = tuning_questions(), random.Random(0)
    for question in questions:
        for each in [question, *misplaced(question)] if "kind" in question else [question]:
            yield search([indexes[each["manual"]]], each["question"]), each["phrases"], False
        # Agents often start with the library's name. The product drops it only if those are the docs searched.
        if question.get("kind") in ("agent", "keywords"):
            other_manual = misplaced(question)[0]["manual"]
            yield search([indexes[other_manual]], f"{question['manual']} {question['question']}"), [], False
        if "page" in question and question["manual"] in MANUALS:
            corpus = page(question["manual"], question["page"])
            other = chance.choice([each for each in questions if each["manual"] != question["manual"]])
            yield Ranking(corpus, question["question"], is_one_page=True), question["phrases"], True
            yield Ranking(corpus, other["question"], is_one_page=True), [], True


def fit_signals(examples: list[tuple[np.ndarray, list[bool]]]) -> Signals:
    """The weights under which a softmax over each question's candidates gives its answers the most chance."""
    values, answers = (np.concatenate(each) for each in zip(*examples, strict=True))
    group = np.repeat(np.arange(len(examples)), [len(each) for _, each in examples])
    plain = BM25_WEIGHT * (np.array(Signals._fields) == "own")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, distance = np.exp(values @ weights - BM25_WEIGHT), weights - plain
        total, right = np.bincount(group, odds), np.bincount(group, odds * answers)
        slope = values.T @ (odds / total[group] - odds * answers / right[group]) + 2 * REGULARISATION * distance
        return np.log(total / right).sum() + REGULARISATION * (distance**2).sum(), slope

    return Signals(*minimize(loss, plain, jac=True, method="L-BFGS-B").x.round(1).tolist())


def fit_evidence(examples: list[tuple[Evidence, bool, bool]]) -> tuple[Evidence, float]:
    """Logistic regression. Returns the weights, and the doubt over which to say that there is no answer.

    Each example has whether there is an answer, and whether it is of one page.
    """
    values, has_answer, is_page = map(np.array, zip(*examples, strict=True))
    sign = np.where(has_answer, 1, -1)
    importance = np.where(has_answer, ANSWERABLE_WEIGHT, 1) * np.where(is_page, PAGE_WEIGHT, 1)

    def loss(weights: np.ndarray) -> float:
        return importance @ np.logaddexp(0, sign * (values @ weights))

    weights = minimize(loss, np.zeros(len(Evidence._fields))).x.round(2)
    weak, high = np.quantile((values @ weights)[has_answer & ~is_page], [1 - WEAK_MATCHES, 1 - FALSE_ALARMS])
    weights[-1] -= weak
    return Evidence(*weights.round(2).tolist()), round(high - weak, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("docsets", type=Path)
    folder = parser.parse_args().docsets.resolve()
    with isolated():
        add_docsets(folder, ALL_MANUALS)
        docsets = {name: Docset(folder / f"{name}.sqlite3") for name in ALL_MANUALS}
        indexes = {name: index_of(docset, load_config().settings, indexing_limit()) for name, docset in docsets.items()}
    write_background(list(indexes.values()))
    passages, questions = [], []
    for ranking, phrases, is_page in rankings(docsets, indexes):
        wanted = [" ".join(terms(phrase)) for phrase in phrases]
        answers = [any(phrase in each.body for phrase in wanted) for each, _ in ranking.signals]
        if any(answers):
            passages.append((np.array([values for _, values in ranking.signals]), answers))
        # A missing name is reported whatever the model says.
        if (evidence := ranking.answerability.evidence()) and not (ranking.miss and ranking.miss.names):
            questions.append((evidence, bool(phrases), is_page))
    evidence_weights, high_doubt = fit_evidence(questions)
    print(fit_signals(passages), evidence_weights, f"The high doubt of passages/misses.py: {high_doubt}", sep="\n")


if __name__ == "__main__":
    main()
