"""Scoring passages: a linear model over BM25 of a passage, its entry and its page, and the kind of its text."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from local_websearch.deadline import cancellable
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.question import Question
from local_websearch.passages.tokeniser import stop_terms, terms

# BM25F's weights for a passage's own label and for the labels above it. Its text has 1.
_LABEL_WEIGHT, _PATH_WEIGHT, _PAGE_PATH_WEIGHT = 1.5, 1.0, 3.0
# Under 1, since the pages are all on the question's topic, which makes its main words look common.
_IDF_POWER = 0.8
# In terms and in characters. Text with no headings is one long entry, whose end must not lose to its start.
_LONG_ENTRY, _FAR_OFFSET = 1000, 4000

Counts = dict[str, float]


class Signals(NamedTuple):
    """About one passage. Those that are scores are shares of the best passage's."""

    own: float
    entry: float
    page: float
    # The share of its label that the question has.
    label: float
    # Whether its entry defines an identifier of the question.
    is_named: float
    # The share of the question's pairs of adjacent words that it has, stop words included.
    phrasing: float
    is_opening: float
    # Logarithms: of its length and its entry's, of how far into its entry it starts, and of its path's length.
    length: float
    entry_length: float
    offset: float
    path_length: float
    # The shares of it that are stop words, which mark prose; that are code; and that are links.
    prose: float
    code: float
    linked: float
    is_history: float


# Log odds that a passage holds the answer, fitted by `python -m scripts.training.train_ranker`.
WEIGHTS = Signals(4.9, 2.2, 2.0, 1.1, 0.9, 1.9, 0.5, 0.3, 0.5, -0.5, -0.9, 4.0, -0.9, -2.4, -2.1)


class DocumentFrequencies(NamedTuple):
    """How many passages there are, and how many hold each of a question's terms."""

    passages: int
    by_term: Mapping[str, float]


class Scored(NamedTuple):
    # The chance that it holds the answer, as a share of the best passage's.
    score: float
    page: int
    start: int
    end: int
    # About the characters that it takes to show.
    size: int
    # Equal for passages with the same terms and label.
    text_hash: int


class _Bm25(NamedTuple):
    """The parameters for one kind of text."""

    k1: float
    b: float
    average_length: int

    def score(self, counts: Counts, length: int, idf: Counts) -> float:
        damping = self.k1 * (1 - self.b + self.b * length / self.average_length)
        return sum(idf[term] * count / (count + damping) for term, count in counts.items())


PASSAGE_BM25, _ENTRY_BM25, _PAGE_BM25 = _Bm25(1.2, 0.6, 60), _Bm25(1.2, 0.6, 150), _Bm25(2.0, 0.8, 1500)


def _added(counts: Counts, more: Counts, factor: float = 1.0) -> Counts:
    """Adds to `counts` in place, and returns it."""
    for term, count in more.items():
        counts[term] = counts.get(term, 0) + factor * count
    return counts


def term_counts(question: Question, text: str) -> Counts:
    """How often a text of terms matches each of the question's, by weight."""
    counts: Counts = {}
    for matches in filter(None, map(question.weights, text.split())):
        for term, weight in matches:
            counts[term] = counts.get(term, 0) + weight
    return counts


def _label_counts(question: Question, label: str) -> tuple[Counts, float]:
    """Returns its counts, capped at 1, and the share of its terms that the question has."""
    found = [question.weights(term) for term in label.split() if not term[0].isdigit()]
    share = sum(matches[0][1] for matches in found if matches) / max(1, len(found))
    return {term: min(1, count) for term, count in term_counts(question, label).items()}, share


def _idf(counts: Sequence[Counts], question: Question, frequencies: DocumentFrequencies | None) -> Counts:
    """The inverse document frequencies of the terms that were matched, scaled to add up to 1."""
    seen: Counts = defaultdict(float)
    for each in cancellable(counts):
        for term, count in each.items():
            seen[term] += min(1, count)
    total, known = frequencies or (len(counts), seen)
    weights = {}
    for term in seen:
        frequency = min(total, max(seen[term], known.get(term, 0)))
        weights[term] = question.importance(term) * math.log((total + 1) / (frequency + 0.5)) ** _IDF_POWER
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def signals(
    candidates: Iterable[Candidate],
    question: Question,
    frequencies: DocumentFrequencies | None = None,
    named: Container[tuple[int, int]] = (),
) -> Iterator[tuple[Candidate, Signals]]:
    """Yields the candidates that match the question at all, with their signals.

    With no `frequencies`, the candidates are the whole corpus. `named` has the page and start of each entry that
    defines an identifier of the question.
    """
    label_counts = cache(partial(_label_counts, question))
    found, counts = list(cancellable(candidates)), list[Counts]()
    entries: dict[tuple[int, int], Counts] = {}
    pages: dict[int, Counts] = {}
    for each in cancellable(found):
        body, path = term_counts(question, each.body), label_counts(each.path)[0]
        labels = _added(_added({}, label_counts(each.label)[0], _LABEL_WEIGHT), path, _PATH_WEIGHT)
        _added(entries.setdefault((each.page, each.entry), dict(labels)), body)
        _added(pages.setdefault(each.page, {}), body)
        counts.append(_added(labels, body))
    idf = _idf(counts, question, frequencies)
    lengths = [each.body.count(" ") + 1 for each in found]
    own = [PASSAGE_BM25.score(each, length, idf) for each, length in cancellable(zip(counts, lengths, strict=True))]
    if not (best := max(own, default=0)) or not question.matched_subject():
        return
    stop_words = stop_terms()
    for index, each in enumerate(cancellable(found)):
        if own[index] and question.required <= counts[index].keys():
            words = each.body.split()
            page = _added(dict(pages[each.page]), label_counts(each.path)[0], _PAGE_PATH_WEIGHT)
            yield (
                each,
                Signals(
                    own=own[index] / best,
                    entry=_ENTRY_BM25.score(entries[each.page, each.entry], each.entry_size, idf) / best,
                    page=_PAGE_BM25.score(page, each.page_size, idf) / best,
                    label=label_counts(each.label)[1],
                    is_named=(each.page, each.entry) in named,
                    phrasing=len(question.pairs.intersection(pairwise(words))) / (len(question.pairs) + 1),
                    is_opening=each.start == each.entry,
                    length=math.log(lengths[index] + 10),
                    entry_length=math.log(min(_LONG_ENTRY, each.entry_size) + 10),
                    offset=math.log(min(_FAR_OFFSET, each.start - each.entry) / 300 + 1),
                    path_length=math.log(len(each.path.split()) + 1),
                    prose=sum(word in stop_words for word in words) / (len(words) + 5),
                    code=each.code / 100,
                    linked=each.linked / 100,
                    is_history=each.is_history and not question.asks_for_history,
                ),
            )


def log_odds(values: Signals) -> float:
    return float(sum(map(mul, WEIGHTS, values)))


def scored(candidate: Candidate, score: float) -> Scored:
    text_hash = hash((candidate.body, candidate.label))
    return Scored(score, candidate.page, candidate.start, candidate.end, candidate.size, text_hash)


def rank(found: Iterable[tuple[Candidate, Signals]], priors: Sequence[float] = ()) -> list[Scored]:
    """Best first. `priors` has a factor for each page's odds."""
    odds = [(log_odds(values) + (math.log(priors[each.page]) if priors else 0), each) for each, values in found]
    odds.sort(key=lambda pair: -pair[0])
    return [scored(each, math.exp(value - odds[0][0])) for value, each in odds]


def rank_texts(texts: Iterable[tuple[str, str, str]], query: str) -> list[tuple[int, float]]:
    """Takes each text with its label and its path. Returns (index, BM25 as a share of the best), best first."""
    analysed = ([" ".join(terms(part)) for part in parts] for parts in texts)
    found = (Candidate(body, label, path, 0, at, at, at) for at, (body, label, path) in enumerate(analysed))
    scores = [(each.start, values.own) for each, values in signals(found, Question(query))]
    return sorted(scores, key=lambda pair: -pair[1])
