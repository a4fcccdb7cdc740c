"""A question's terms, and the other terms that match them: synonyms, compounds and stems of other languages."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from local_websearch.passages.tokeniser import (
    ENGLISH,
    STOP_WORDS,
    is_unspaced,
    parts,
    stem,
    terms,
    token_terms,
    tokens,
    word_lists,
)

# The weights of a synonym; of two of the question's words written as one; and of a word in a longer one (`copytree`).
_SYNONYM_WEIGHT, _JOINED_WEIGHT, _SUBSTRING_WEIGHT = 0.5, 0.8, 0.25
_SHORTEST_SUBSTRING, _SHORTEST_SURE_SUBSTRING = 4, 6
# Of a weak word, and of a part of an identifier, which is a term whole as well.
_LESSER_IMPORTANCE = 0.6
_ASKS_FOR_HISTORY = re.compile(
    r"\d\.\d|\b(?:release|changelog|changed|added|removed|renamed|deprecated|migrat|upgrad)|what.s new", re.I
)


@cache
def _synonyms() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for line in word_lists()["synonyms"].splitlines():
        group = list(map(stem, line.split()))
        for term in group:
            found[term] += group
    return dict(found)


@cache
def _weak_terms() -> frozenset[str]:
    return frozenset(map(stem, word_lists()["weak_words"].split()))


def _key_terms(token: str) -> list[str]:
    stop_terms = {stem(part) for part in parts(token) if part.lower() in STOP_WORDS}
    found = [term for term in token_terms(token, ENGLISH) if term not in stop_terms]
    return [term for term in found if not is_character(term)] or found


def is_character(term: str) -> bool:
    """Whether it is one character of a script without spaces. It then matches every bigram that it starts."""
    return len(term) == 1 and is_unspaced(term)


class Question:
    def __init__(self, text: str, languages: Iterable[str] = ()) -> None:
        """`languages` are those of the pages to be searched."""
        self.text = text
        self.asks_for_history = bool(_ASKS_FOR_HISTORY.search(text))
        self.tokens = tokens(f" {text} ") or tokens(f"`{text}`")
        found = [term for token in self.tokens for term in _key_terms(token)]
        self.terms = list(dict.fromkeys(found or (term for token in self.tokens for term in token_terms(token))))
        # The terms that say what it is about.
        self.subject = set(self.terms) - _weak_terms() or set(self.terms)
        self.required = self._required()
        # Each two adjacent terms, stop words included.
        self.pairs = set(pairwise(terms(text)))
        self._lesser = _weak_terms().union(*(map(stem, each) for each in map(parts, self.tokens) if len(each) > 1))
        self._substrings = [term for term in self.terms if len(term) >= _SHORTEST_SUBSTRING]
        self._characters = set(filter(is_character, self.terms))
        # Each term, with the stems that its word has in the pages' languages.
        self.spellings = {term: {term} for term in self.terms}
        for language in languages:
            for token in self.tokens:
                for term, other in zip(token_terms(token, ENGLISH), token_terms(token, language), strict=False):
                    self.spellings.get(term, set()).add(other)
        self.related = self._related()
        self._matches: dict[str, list[tuple[str, float]]] = {}

    def _required(self) -> set[str]:
        """The parts of a lone identifier: a passage with only some of them is not about it."""
        if len(self.tokens) != 1 or len(parts(name := self.tokens[0])) < 2:
            return set()
        own_parts = parts(name if name[0].isdigit() else name.rpartition(".")[2])
        return set(self.terms).intersection(map(stem, own_parts))

    def _related(self) -> dict[str, dict[str, float]]:
        """Terms that the question lacks, each with those of its own that it matches, and their weights."""
        related: dict[str, dict[str, float]] = defaultdict(dict)
        for term in self.terms:
            for other in _synonyms().get(term, ()):
                related[other][term] = _SYNONYM_WEIGHT
            for other in self.spellings[term]:
                related[other][term] = 1.0
        for first, second in pairwise(self.tokens):
            if f"{first}{second}".isalpha() and {stem(first), stem(second)} <= set(self.terms):
                related[stem(first + second)] |= dict.fromkeys(map(stem, (first, second)), _JOINED_WEIGHT)
        return {other: own for other, own in related.items() if other not in self.terms}

    def importance(self, term: str) -> float:
        return _LESSER_IMPORTANCE if term in self._lesser else 1.0

    def weights(self, term: str) -> list[tuple[str, float]]:
        """The question's terms that this term of a text matches, each with a weight of up to 1."""
        if term in self._matches:
            return self._matches[term]
        if term in self.spellings:
            found = [(term, 1.0)]
        elif term[:1] in self._characters:
            found = [(term[0], 1.0)]
        elif term in self.related:
            found = list(self.related[term].items())
        else:
            found = [(part, _SUBSTRING_WEIGHT) for part in self._substrings if part in term and term.isalpha()]
        self._matches[term] = found
        return found

    def matched_subject(self) -> set[str]:
        """The subject's terms that were matched in calls of `weights`, other than as a chance substring."""
        return {
            term
            for matches in self._matches.values()
            for term, weight in matches
            if term in self.subject and (weight > _SUBSTRING_WEIGHT or len(term) >= _SHORTEST_SURE_SUBSTRING)
        }
