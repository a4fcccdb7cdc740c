"""The words of a text that count for each word of a question: its forms, its synonyms and its compounds."""

from local_websearch.passages.words import key_words, stem

_SYNONYM_WEIGHT = 0.6
# What a word counts for inside a longer one, as `raise` is in `assertRaises`.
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


class Terms(dict[str, list[tuple[str, float]]]):
    """A word of the text -> the question's stems that it stands for, each with a weight of up to 1."""

    def __init__(self, question: str) -> None:
        self._stems = list(dict.fromkeys(map(stem, key_words(question))))
        self._parts = [term for term in self._stems if len(term) >= _SHORTEST_PART]
        groups = [set(map(stem, group.split())) for group in _SYNONYMS.split(",")]
        self._synonyms = {other: term for group in groups for term in self._stems if term in group for other in group}

    def __missing__(self, word: str) -> list[tuple[str, float]]:
        if (root := stem(word)) in self._stems:
            self[word] = [(root, 1.0)]
        elif root in self._synonyms:
            self[word] = [(self._synonyms[root], _SYNONYM_WEIGHT)]
        else:
            self[word] = [(part, _COMPOUND_WEIGHT) for part in self._parts if part in word]
        return self[word]
