"""The one ranker: BM25, helped by headings, names and cross-references."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from local_websearch.deadline import paced
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.terms import Question
from local_websearch.passages.words import terms

# BM25's k1 and b, and the terms in a usual passage.
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.5, 60
# What a term of its own label, and of the labels above, counts for. One of its text counts 1.
_LABEL_WEIGHT, _PATH_WEIGHT = 1.5, 0.5
# Under 1, since the pages are all on the question's topic, which makes its main words look common.
_RARITY_POWER = 0.6
# An entry's first passage says what it is for.
_OPENING_FACTOR = 1.1
# The entries that this many of the best passages refer to by name gain this share of their score.
_REFERRERS, _REFERENCE_SHARE = 12, 0.3


class Census(NamedTuple):
    """How many passages there are, and how many hold each of a question's terms."""

    passages: int
    holders: Mapping[str, float]


class Scored(NamedTuple):
    score: float
    page: int
    start: int
    end: int


def _counts(candidate: Candidate, question: Question) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for text, factor in ((candidate.body, 1), (candidate.label, _LABEL_WEIGHT), (candidate.path, _PATH_WEIGHT)):
        for found in filter(question.__getitem__, text.split()):
            for term, weight in question[found]:
                counts[term] += factor * weight
    return counts


def rank(
    candidates: Iterable[Candidate],
    question: Question,
    census: Census | None = None,
    standing: Callable[[int], float] = lambda page: 1.0,
) -> list[Scored]:
    """Those that have anything to do with the question, best first. With no census, they are all that there are."""
    counted = [(each._replace(body=""), _counts(each, question), each.body.count(" ")) for each in paced(candidates)]
    holders: dict[str, float] = defaultdict(float)
    for _, counts, _ in counted:
        for term, count in counts.items():
            holders[term] += min(1, count)
    census = census or Census(len(counted), holders)
    rarity = {
        term: math.log((census.passages + 1) / (min(census.passages, census.holders[term]) + 0.5)) ** _RARITY_POWER
        for term in holders
    }
    scores = []
    for _, counts, length in paced(counted):
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / _USUAL_LENGTH)
        scores.append(sum(rarity[term] * count / (count + damping) for term, count in counts.items()))
    referred: dict[str, float] = {}
    for index in nlargest(_REFERRERS, range(len(scores)), key=scores.__getitem__):
        for name in set(counted[index][0].refers.split()) - set(counted[index][0].names.split()):
            referred.setdefault(name, scores[index])
    ranked = []
    for (each, _, _), score in paced(zip(counted, scores, strict=True)):
        if each.start == each.entry:
            best = max((referred.get(name, 0) for name in each.names.split()), default=0)
            score = (score + _REFERENCE_SHARE * best) * _OPENING_FACTOR
        if score:
            ranked.append(Scored(score * standing(each.page), each.page, each.start, each.end))
    return sorted(ranked, key=lambda each: -each.score)


def rank_texts(texts: Iterable[tuple[str, str, str]], query: str) -> list[tuple[int, float]]:
    """For what is not a passage. Each text comes with its label and its path; returns places and scores."""
    analysed = ([" ".join(terms(part)) for part in parts] for parts in texts)
    found = (Candidate(0, at, at, -1, body, label, path, "", "") for at, (body, label, path) in enumerate(analysed))
    return [(each.start, each.score) for each in rank(found, Question(query))]
