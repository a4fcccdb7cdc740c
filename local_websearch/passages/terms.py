"""A question's terms, and the terms of a text that count for each: synonyms and compounds too."""

from functools import cache
from itertools import pairwise

from local_websearch.passages.words import STOP_WORDS, parts, stem, token_terms, tokens, unspaced_pattern

_SYNONYM_WEIGHT = 0.6
# What a word counts for inside a longer one, as `tree` is in `copytree`.
_COMPOUND_WEIGHT, _SHORTEST_PART = 0.2, 4
# What programmers say, and what manuals write.
_SYNONYMS = """
    folder directory dir, delete remove, throw raise, error exception, create make build construct,
    argument parameter, option flag switch, run execute, start launch begin, stop terminate exit quit,
    find search locate, show display print, hide suppress, ignore skip, check test verify, change modify,
    convert turn transform, join concatenate, list array, dict dictionary mapping, string str text,
    integer int, number count, size length, big large, fast quick, several multiple many, pick choose select,
    keep preserve retain, save write store, load read, send transmit, disable off, allow permit, prevent avoid,
    configuration config setting, checksum digest hash, bug issue problem, package library module,
    maximum max largest, minimum min smallest, safe secure, hang block freeze, old previous, program process
"""


@cache
def _synonym_groups() -> list[set[str]]:
    return [set(map(stem, group.split())) for group in _SYNONYMS.split(",")]


def _key_terms(token: str) -> list[str]:
    fillers = {stem(part) for part in parts(token) if part.lower() in STOP_WORDS}
    found = [term for term in token_terms(token) if term not in fillers]
    # A character stands alone only where it has no pair.
    return [term for term in found if not is_character(term)] or found


def is_character(term: str) -> bool:
    """In a script without spaces, where it is looked for at the start of every pair."""
    return len(term) == 1 and not term.isascii() and bool(unspaced_pattern().match(term))


class Question(dict[str, list[tuple[str, float]]]):
    """A term of a text -> the question's terms that it stands for, each with a weight of up to 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        written = tokens(text)
        found = [term for token in written for term in _key_terms(token)]
        self.terms = list(dict.fromkeys(found or (term for token in written for term in token_terms(token))))
        self._parts = [term for term in self.terms if len(term) >= _SHORTEST_PART]
        self._characters = set(filter(is_character, self.terms))
        # Terms that the question lacks, and that are as good as some of its own.
        self.stand_ins: dict[str, list[tuple[str, float]]] = {}
        for term in self.terms:
            for other in (other for group in _synonym_groups() if term in group for other in group):
                self.stand_ins[other] = [(term, _SYNONYM_WEIGHT)]
        for first, second in pairwise(written):
            if f"{first}{second}".isalpha() and (both := {stem(first), stem(second)}) <= set(self.terms):
                self.stand_ins[stem(first + second)] = [(term, _SYNONYM_WEIGHT) for term in sorted(both)]

    def weights(self, term: str) -> list[tuple[str, float]]:
        return self[term]

    def __missing__(self, term: str) -> list[tuple[str, float]]:
        if term in self.terms:
            self[term] = [(term, 1.0)]
        elif term[:1] in self._characters:
            self[term] = [(term[0], 1.0)]
        else:
            self[term] = self.stand_ins.get(term) or [(part, _COMPOUND_WEIGHT) for part in self._parts if part in term]
        return self[term]
