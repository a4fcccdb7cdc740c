"""Whether the best passages are likely to answer an English question: a logistic regression on its terms."""

import json
import math
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from itertools import pairwise
from operator import mul
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from local_websearch.passages.candidates import Candidate
from local_websearch.passages.question import Question
from local_websearch.passages.scoring import PASSAGE_BM25, Counts, DocumentFrequencies, Signals, log_odds, term_counts
from local_websearch.passages.tokeniser import stem

# For each rarity, the terms that have it in software manuals in general. A rarity is -2 log2 of a share of passages.
BACKGROUND = Path(__file__).with_name("background.json")
# Of a term that is not listed there.
HIGHEST_RARITY = 25
# Dirichlet smoothing: a corpus's frequencies are mixed with this many passages of the background.
_PRIOR_PASSAGES = 200
# The share of a question's words that come from no manual in particular. It bounds what one word can count against.
_GENERAL_SHARE = 0.2
_BEST_PASSAGES, _GOOD_PASSAGES, _RARE_PASSAGES = 5, 20, 3
_LOW_COVERAGE = 0.35
# What another library's name adds to the doubt, and the least that it leaves.
_FOREIGN_NAME_DOUBT, _WEAK_DOUBT = 3.0, 1.0


class Evidence(NamedTuple):
    """About the terms of a question's subject."""

    # Whether this is what the corpus is about: their log likelihood ratios, corpus to background; and the highest one.
    topicality: float
    most_topical: float
    # The share of them that the corpus has in hardly any passage. A question's own words often are so.
    rare: float
    # The mean BM25 of the best passages, by the background's frequencies, which compare across corpora.
    bm25: float
    # The highest `phrasing` of the best passages, and the share of the subject's adjacent pairs that any good one has.
    phrasing: float
    key_pairs: float
    # A pasted error has many words that its explanation lacks.
    is_error: float
    constant: float = 1.0


# Fitted by `python -m scripts.training.train_ranker`.
WEIGHTS = Evidence(-1.26, -0.22, -1.85, -1.85, -2.3, -1.02, 1.14, 4.11)


@cache
def _background() -> dict[str, int]:
    listed = json.loads(BACKGROUND.read_text(encoding="utf-8"))
    return {term: int(rarity) for rarity, terms in listed.items() for term in terms.split()}


class Answerability:
    """How well a corpus and its best passages match a question's subject."""

    def __init__(
        self,
        question: Question,
        ignored: set[str],
        frequencies: DocumentFrequencies,
        found: Sequence[tuple[Candidate, Signals]],
        *,
        is_error: bool,
    ) -> None:
        """`ignored` has the terms of wrong guesses at names."""
        self._question, self._total, self._is_error = question, frequencies.passages, is_error
        self._weights = {term: question.importance(term) for term in question.subject - ignored}
        self._frequencies = {term: min(self._total, frequencies.by_term.get(term, 0)) for term in self._weights}
        self._usual = {term: 2 ** (-_background().get(term, HIGHEST_RARITY) / 2) for term in self._weights}
        self._good = nlargest(_GOOD_PASSAGES, found, key=lambda pair: log_odds(pair[1]))
        self._best = [(each, self._counts(each)) for each, _ in self._good[:_BEST_PASSAGES]]

    def _counts(self, passage: Candidate) -> Counts:
        counts = term_counts(self._question, f"{passage.body} {passage.label} {passage.path}")
        return {term: count for term, count in counts.items() if term in self._weights}

    def _share(self, counts: Counts) -> float:
        return sum(self._weights[term] * min(1, count) for term, count in counts.items()) / sum(self._weights.values())

    def _likelihood_ratio(self, term: str) -> float:
        usual = self._usual[term]
        return (self._frequencies[term] + _PRIOR_PASSAGES * usual) / (self._total + _PRIOR_PASSAGES) / usual

    def foreign_name(self) -> str:
        """The first word, if it may name another library: rare here and elsewhere, and not in the best passage."""
        word = "" if self._is_error else "".join(self._question.tokens[:1])
        term = stem(word)
        is_rare = term in self._weights and term not in _background() and self._frequencies[term] <= _RARE_PASSAGES
        return word if is_rare and self._best and term not in self._best[0][1] else ""

    def evidence(self) -> Evidence | None:
        """None if there is nothing to judge by."""
        weights = self._weights
        if not (self._best and weights and all(map(str.isascii, weights))):
            return None
        ratios = {term: self._likelihood_ratio(term) for term in weights}
        mixed = {term: math.log(_GENERAL_SHARE + (1 - _GENERAL_SHARE) * ratios[term]) for term in weights}
        idf = {term: -weights[term] * math.log(self._usual[term]) for term in weights}
        bm25 = fmean(PASSAGE_BM25.score(counts, each.body.count(" ") + 1, idf) for each, counts in self._best)
        key_pairs = {pair for pair in self._question.pairs if weights.keys() >= set(pair)}
        found_pairs = key_pairs.intersection(pair for each, _ in self._good for pair in pairwise(each.body.split()))
        return Evidence(
            topicality=sum(weights[term] * mixed[term] for term in weights) / math.sqrt(len(weights)),
            most_topical=math.log(max(ratios.values())),
            rare=self._share({term: count <= _RARE_PASSAGES for term, count in self._frequencies.items()}),
            bm25=bm25 / math.sqrt(sum(idf.values())),
            phrasing=max(values.phrasing for _, values in self._good[:_BEST_PASSAGES]),
            key_pairs=len(found_pairs) / (len(key_pairs) + 1),
            is_error=self._is_error,
        )

    def doubt(self) -> float:
        """The log odds that there is no answer, shifted so that a weak match starts at 0."""
        if not (found := self.evidence()):
            return -math.inf
        coverage = max(self._share(counts) for _, counts in self._best)
        if math.isclose(coverage, 1):
            return -math.inf
        # A small corpus tells the model too little, but plainly lacks words.
        absent = list(self._frequencies.values()).count(0)
        if absent > 1 and 2 * absent >= len(self._weights) and coverage < _LOW_COVERAGE:
            return math.inf
        doubt = float(sum(map(mul, WEIGHTS, found)))
        # The other words may well be here, but in another library's sense.
        return max(doubt + _FOREIGN_NAME_DOUBT, _WEAK_DOUBT) if self.foreign_name() else doubt
