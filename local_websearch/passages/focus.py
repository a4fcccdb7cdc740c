"""Ranking passages for a question: BM25, helped by headings, cross-references and the names in anchors."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest

from local_websearch.passages.names import Names
from local_websearch.passages.split import Passage, split
from local_websearch.passages.structure import Structure
from local_websearch.passages.terms import Terms
from local_websearch.passages.words import words

# BM25's k1 and b.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
# What a word of its own heading or anchor, and of the headings above, counts for. One of its text counts 1.
_LABEL_WEIGHT, _PATH_WEIGHT = 1.5, 0.5
# Under 1, since the pages are all on the question's topic, which makes its main words look common.
_RARITY_POWER = 0.6
# An entry's first passage says what it is for.
_OPENING_FACTOR = 1.1
# The entries that this many of the best passages refer to by name gain this share of their score.
_REFERRERS, _REFERENCE_SHARE = 12, 0.3
# A passage of an entry whose name the question uses gains this share of the best score.
_IDENTIFIER_SHARE = 0.25
# For each step down the search results.
_SOURCE_FACTOR = 0.96
# In multiples of the best score: the start of an entry that the query names, and the rest of it.
_NAMED_START, _NAMED_REST = 10, 6
# Under this share of the best score, a passage of one page is not worth its tokens.
_RELEVANT_SHARE = 0.5
# This many of the best passages bring the rest of a short entry along, or else their neighbours.
_WIDENED, _SHORT_ENTRY = 3, 1500
# A word that only code would spell so: with a dot, an underscore or a capital inside it.
_IDENTIFIER = re.compile(r"\b\w+?[._A-Z]\w+(?:\.\w+)*")
_REFERENCE = re.compile(r"`(?:\w++\.)*+(\w++)(?:\(\))?`")


def _term_counts(passage: Passage, terms: Terms) -> tuple[dict[str, float], int]:
    body = words(passage.plain)
    counts: dict[str, float] = defaultdict(float)
    for word in filter(terms.__getitem__, body):
        for term, weight in terms[word]:
            counts[term] += weight
    *above, nearest = passage.heading_path or [""]
    for label, factor in ((f"{nearest} {passage.anchor[:200]}", _LABEL_WEIGHT), (" ".join(above), _PATH_WEIGHT)):
        for term, weight in {match for word in words(label) for match in terms[word]}:
            counts[term] += factor * weight
    return counts, len(body)


def _bm25(passages: Sequence[Passage], query: str) -> list[float]:
    terms = Terms(query)
    counted = [_term_counts(passage, terms) for passage in passages]
    holders: dict[str, float] = defaultdict(float)
    for counts, _ in counted:
        for term, count in counts.items():
            holders[term] += min(1, count)
    rarity = {term: math.log((len(passages) + 1) / (held + 0.5)) ** _RARITY_POWER for term, held in holders.items()}
    average = max(1.0, sum(length for _, length in counted) / len(passages))
    scores = []
    for counts, length in counted:
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / average)
        scores.append(sum(rarity[term] * count / (count + damping) for term, count in counts.items()))
    return scores


def _own_name(passage: Passage) -> str:
    return passage.anchor[-200:].rpartition(".")[2]


def _references(passages: Sequence[Passage], scores: list[float]) -> dict[str, float]:
    """Name -> the best score among the passages that refer to it. They often use the asker's words, and it doesn't."""
    referred: dict[str, float] = {}
    for index in nlargest(_REFERRERS, range(len(scores)), key=scores.__getitem__):
        for name in set(_REFERENCE.findall(passages[index].text)) - {_own_name(passages[index])}:
            referred.setdefault(name, scores[index])
    return referred


def _name_bonuses(passages: Sequence[Passage], query: str) -> list[float]:
    """For each passage of one Document, in multiples of the best score."""
    waiting = sorted(Names(passages[0].structure).named(query).items(), reverse=True)
    bonuses = []
    entry, closeness = -1, 0.0
    for passage in passages:
        bonus = _NAMED_REST * closeness if passage.entry == entry else 0
        while waiting and waiting[-1][0] < passage.end:
            entry, closeness = passage.entry, waiting.pop()[1]
            bonus = max(bonus, _NAMED_START * closeness)
        bonuses.append(bonus)
    return bonuses


def rank(structures: Sequence[Structure], query: str) -> list[Passage]:
    """The passages that have anything to do with the query, best first. Earlier Documents are favoured."""
    return rank_passages([split(structure) for structure in structures], query)


def rank_passages(pages: Sequence[list[Passage]], query: str) -> list[Passage]:
    if not (passages := [passage for page in pages for passage in page]):
        return []
    scores = _bm25(passages, query)
    best, referred = max(scores) or 1.0, _references(passages, scores)
    bonuses = [bonus for page in pages for bonus in _name_bonuses(page, query)]
    standing = {page[0].structure: _SOURCE_FACTOR**place for place, page in enumerate(pages)}
    ranked = []
    identifiers = tuple(f".{name}" for name in _IDENTIFIER.findall(query))
    for passage, score, bonus in zip(passages, scores, bonuses, strict=True):
        if score and identifiers and f".{passage.anchor[-200:]}".endswith(identifiers):
            score += _IDENTIFIER_SHARE * best
        if passage.start == passage.entry:
            score = (score + _REFERENCE_SHARE * referred.get(_own_name(passage), 0)) * _OPENING_FACTOR
        if score or bonus:
            ranked.append(replace(passage, score=(score + bonus * best) * standing[passage.structure]))
    return sorted(ranked, key=lambda passage: -passage.score)


def strongest(ranked: Sequence[Passage], share: float) -> list[Passage]:
    return [passage for passage in ranked if passage.score >= share * ranked[0].score]


def _context(passage: Passage, page: list[Passage]) -> list[Passage]:
    entry = [other for other in page if other.entry == passage.entry]
    if entry[-1].end - entry[0].start <= _SHORT_ENTRY:
        return entry
    return [other for other in entry if passage.end == other.start or other.end == passage.start]


def focus(structure: Structure, query: str) -> list[Passage]:
    """What to show of one page for a query, in the order in which it deserves room."""
    page = split(structure)
    ranked = strongest(rank_passages([page], query), _RELEVANT_SHARE)
    context = [other for passage in ranked[:_WIDENED] for other in _context(passage, page)]
    return list({passage.start: passage for passage in [*ranked[:_WIDENED], *context, *ranked[_WIDENED:]]}.values())
