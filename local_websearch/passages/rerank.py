"""Rescoring the best passages by their similarity in meaning to the query, where the ranking model is installed."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

from local_websearch.deadline import running_deadline
from local_websearch.errors import TimedOutError, WebToolError
from local_websearch.passages.embedding import is_installed, load_encoder
from local_websearch.passages.scoring import Scored
from local_websearch.passages.split import Passage
from local_websearch.passages.tokeniser import ENGLISH, language_of

# Twice as many find the answer to one more question in a hundred.
CANDIDATES = 40
# The new log odds. These and the next weights are fitted by `python -m scripts.training.train_reranker`.
_LEXICAL_WEIGHT, _SIMILARITY_WEIGHT = 0.7, 12
# What the highest similarity among the first passages adds to the log odds of a miss.
DOUBT_PASSAGES, _NEUTRAL_SIMILARITY, _DOUBT_WEIGHT = 8, 0.54, -10
# The model may take this share of the time that is left. Loading it can't be interrupted, so it needs the minimum.
_TIME_SHARE, _MIN_SECONDS = 0.6, 1.0
_FALLBACK = "Passages were ranked by their words alone."
_NO_TIME = f"{_FALLBACK} Too little time was left for the ranking model."

# Each punctuation mark would cost a token, so only those that end a clause are kept.
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?(?:[.,](?=\s))?")
_SECTION_NUMBER, _SITE_NAME = re.compile(r"^[\d. ]+"), re.compile(r" [—|–-] .*")
_HEADING_WORDS, _MAX_CHARS = 8, 1000

# Common in English, and no words of other languages. At least this share of an English text's words are among them.
_ENGLISH_WORDS = frozenset("the and that this with are you from which when not can if it or".split())
_MIN_ENGLISH_SHARE, _MAX_NON_ASCII_SHARE, _LANGUAGE_PASSAGES = 0.03, 0.05, 10


class Reranked(NamedTuple):
    ranked: list[Scored]
    # To be added to the log odds that no passage answers.
    doubt: float = 0.0
    # Why the model was not used, where it should have been.
    notices: tuple[str, ...] = ()


def _may_be_english(text: str) -> bool:
    letters = [char for char in text if char.isalpha()]
    non_ascii = sum(not char.isascii() for char in letters)
    return non_ascii <= _MAX_NON_ASCII_SHARE * len(letters) and language_of(text) == ENGLISH


def _is_english(text: str) -> bool:
    """For a long text. `language_of` alone gives English for any language that it doesn't know."""
    words = text.lower().split()
    return _may_be_english(text) and sum(word in _ENGLISH_WORDS for word in words) >= _MIN_ENGLISH_SHARE * len(words)


def text_to_embed(passage: Passage) -> str:
    """The page's title, the last two headings and the entry's label, none of them twice; then the passage."""
    structure, entry = passage.structure, passage.entry
    labels = [_SITE_NAME.sub("", structure.document.title), *passage.heading_path[-2:]]
    if entry.labels and not entry.is_section:
        labels.append(structure.plain(*entry.labels[0]))
    if passage.start < entry.body and len(labels) > 1:
        labels.pop()
    labels = [" ".join(_WORD.findall(_SECTION_NUMBER.sub("", each[:_MAX_CHARS]))[:_HEADING_WORDS]) for each in labels]
    context = [each for at, each in enumerate(labels) if each and not any(each in later for later in labels[at + 1 :])]
    return f"{'. '.join(context)}: {' '.join(_WORD.findall(passage.plain[:_MAX_CHARS]))}"


def _rescored(ranked: list[Scored], similarities: list[float]) -> list[Scored]:
    """Best first. A passage that the model has not read is given the median similarity."""
    usual = median(similarities)
    similarities = similarities + [usual] * (len(ranked) - len(similarities))
    odds = [
        (each.score**_LEXICAL_WEIGHT * math.exp(_SIMILARITY_WEIGHT * similarity), each)
        for each, similarity in zip(ranked, similarities, strict=True)
    ]
    odds.sort(key=lambda pair: -pair[0])
    return [each._replace(score=value / odds[0][0]) for value, each in odds]


def rerank(query: str, ranked: list[Scored], locate: Callable[[Sequence[Scored]], Iterable[Passage]]) -> Reranked:
    """The order is unchanged unless the model is installed, and both the query and the best passages are English."""
    if len(ranked) < 2 or not is_installed() or not _may_be_english(query[:_MAX_CHARS]):
        return Reranked(ranked)
    passages = list(locate(ranked[:CANDIDATES]))
    is_page_gone = len(passages) < len(ranked[:CANDIDATES])
    if is_page_gone or not _is_english(" ".join(each.plain[:_MAX_CHARS] for each in passages[:_LANGUAGE_PASSAGES])):
        return Reranked(ranked)
    deadline, texts = running_deadline(), list(map(text_to_embed, passages))
    if deadline.remaining() < _MIN_SECONDS:
        return Reranked(ranked, notices=(_NO_TIME,))
    try:
        similarities = deadline.share(_TIME_SHARE).run(lambda: load_encoder().similarities(query, texts), "ranking")
    except TimedOutError:
        return Reranked(ranked, notices=(_NO_TIME,))
    except WebToolError as error:
        return Reranked(ranked, notices=(f"{_FALLBACK} {error.message}",))
    doubt = _DOUBT_WEIGHT * (max(similarities[:DOUBT_PASSAGES]) - _NEUTRAL_SIMILARITY)
    return Reranked(_rescored(ranked, similarities), doubt)
