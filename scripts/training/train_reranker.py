"""Fit the weights of passages/rerank.py, which combine the ranking model's similarities with the order by words.

    python -m scripts.training.train_reranker DOCSETS [--every N]

Run it after scripts.training.train_ranker, with the same folder, and after `local-websearch model install`.
"""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from local_websearch.passages.embedding import Encoder, load_encoder
from local_websearch.passages.ranking import Ranking
from local_websearch.passages.rerank import CANDIDATES, DOUBT_PASSAGES, text_to_embed
from local_websearch.passages.scoring import rank
from local_websearch.settings.load import load_config
from local_websearch.store.docset import Docset
from local_websearch.store.docset_index import index_of, indexing_limit
from local_websearch.store.search import search
from scripts.bench.docsets import QUESTIONS
from scripts.bench.misses import ALL_MANUALS, misplaced
from scripts.bench.python_docs import letters
from scripts.bench.rig import isolated
from scripts.training.train_ranker import ANSWERABLE_WEIGHT


class Example(NamedTuple):
    # For each candidate: its log odds by words and its similarity; and whether it answers.
    values: np.ndarray
    answers: np.ndarray
    has_answer: bool
    # Not finite if the model has no say in whether this is a miss.
    doubt: float


def example(ranking: Ranking, phrases: list[str], encoder: Encoder) -> Example:
    passages = list(ranking.located(rank(ranking.signals)[: CANDIDATES if phrases else DOUBT_PASSAGES]))
    similarities = encoder.similarities(ranking.query, list(map(text_to_embed, passages)))
    values = np.array([[math.log(each.score) for each in passages], similarities]).T
    answers = np.array([any(letters(phrase) in letters(each.text) for phrase in phrases) for each in passages])
    has_missing_name = ranking.miss and ranking.miss.names
    return Example(values, answers, bool(phrases), math.nan if has_missing_name else ranking.answerability.doubt())


def fit_order(examples: list[Example]) -> np.ndarray:
    """A softmax regression over each question's candidates."""
    answered = [each for each in examples if each.answers.any()]

    def loss(weights: np.ndarray) -> float:
        return sum(
            logsumexp(each.values @ weights) - logsumexp(each.values[each.answers] @ weights) for each in answered
        )

    return minimize(loss, [1, 10]).x


def fit_doubt(examples: list[Example]) -> tuple[float, float]:
    """A logistic regression. Returns the neutral similarity, at which as many answerable questions are flagged as
    without the model, and the weight.
    """
    judged = [each for each in examples if math.isfinite(each.doubt)]
    doubts, has_answer = np.array([each.doubt for each in judged]), np.array([each.has_answer for each in judged])
    best = np.array([each.values[:DOUBT_PASSAGES, 1].max() for each in judged])
    sign, importance = np.where(has_answer, 1, -1), np.where(has_answer, ANSWERABLE_WEIGHT / 2, 1)

    def loss(weights: np.ndarray) -> float:
        return importance @ np.logaddexp(0, sign * (weights[0] * doubts + weights[1] * best + weights[2]))

    by_words, by_similarity, _ = minimize(loss, [1, 0, 0]).x
    weight = by_similarity / by_words
    shift = np.quantile((doubts + weight * best)[has_answer], np.mean(doubts[has_answer] <= 0))
    return shift / weight, weight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("docsets", type=Path)
    parser.add_argument("--every", type=int, default=2, help="ask every Nth tuning question")
    options, examples = parser.parse_args(), []
    folder, encoder = options.docsets.resolve(), load_encoder()
    # No model is installed in there, so the rankings are by words alone.
    with isolated():
        settings = load_config().settings
        indexes = {
            name: index_of(Docset(folder / f"{name}.sqlite3"), settings, indexing_limit()) for name in ALL_MANUALS
        }
        for question in [each for each in QUESTIONS if each["split"] == "tune"][:: options.every]:
            for each in (question, misplaced(question)[0]):
                ranking = search([indexes[each["manual"]]], each["question"])
                if ranking.signals and not ranking.is_lookup:
                    examples.append(example(ranking, each["phrases"], encoder))
    print("Lexical and similarity weights: {:.1f}, {:.0f}".format(*fit_order(examples)))
    print("Neutral similarity and doubt weight: {:.2f}, {:.0f}".format(*fit_doubt(examples)))


if __name__ == "__main__":
    main()
