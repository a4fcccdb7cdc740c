"""The one analyser: from text in any script to the terms that a query and a passage are compared by."""

import functools
import re
import threading
import unicodedata
from collections.abc import Callable
from itertools import chain, pairwise

# Scripts written without spaces: kana, Han, Hangul and Thai. They are compared by pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_ACCENTS = "\u0300-\u036f"


# Compiled on first use: these wide classes take tens of milliseconds, which a plain fetch should not pay.
@functools.cache
def word_pattern() -> re.Pattern[str]:
    return re.compile(rf"[^\W_{UNSPACED}]++(?:[{_ACCENTS}]++[^\W_{UNSPACED}]*+)*+")


@functools.cache
def unspaced_pattern() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]+")


STOP_WORDS = frozenset(
    """a about an and are as at be by can could did do does for from get has have how i if in into is it
    its me my of on or should so that the their them then there these this to use used using was we
    were what when where which who why will with would you your""".split()
)
_ASCII_WORD = re.compile(r"[a-z0-9]+")
# A one-letter flag; or a word, with those that dots and hyphens join to it.
_TOKEN = re.compile(rf"(?<![\w-])-[A-Za-z]\b|\w[\w{_ACCENTS}]{{0,99}}+(?:[.-]\w[\w{_ACCENTS}]{{0,99}}+){{0,9}}+")
_JOINT = re.compile(r"[._-]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_STEMMED = 40
# A stemmer keeps state while it works.
_STEMMING = threading.Lock()


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return re.sub(f"[{_ACCENTS}]", "", unicodedata.normalize("NFKD", word)).casefold()


def lowered(text: str) -> str:
    """In lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def words(text: str) -> list[str]:
    """Without case or accents. Identifiers split at `_` and `.`."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    spaced = [fold(word) for word in word_pattern().findall(text)]
    runs = unspaced_pattern().findall(text)
    return spaced + [run[index : index + 2] for run in runs for index in range(max(1, len(run) - 1))]


def key_words(query: str) -> list[str]:
    everything = list(dict.fromkeys(words(query)))
    return [word for word in everything if word not in STOP_WORDS] or everything


@functools.cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    stem_word: Callable[[str], str] = Stemmer(language, 0).stemWord
    return stem_word


def stem(word: str) -> str:
    """Folded, by Snowball. The script tells Russian and Greek apart; every other word is taken for English."""
    if len(word) > _LONGEST_STEMMED:
        return fold(word)
    with _STEMMING:
        if "\u0400" <= word[:1] <= "\u04ff":
            return fold(_stemmer("russian")(word.casefold()))
        word = fold(word)
        return _stemmer("greek" if "\u0370" <= word[:1] <= "\u03ff" else "english")(word) or word


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def parts(token: str) -> list[str]:
    """`os.readFile_sync` is `os`, `read`, `File` and `sync`."""
    return [part for word in _JOINT.split(token) for part in _HUMP.split(word) if part]


def _wholes(token: str) -> list[str]:
    """Each identifier in a dotted name, and each two that a dot joins. `readFile` and `read_file` are one."""
    names = ["".join(parts(name)) for name in token.split(".")]
    joined = [name for name, written in zip(names, token.split("."), strict=True) if len(parts(written)) > 1]
    return [*map(stem, joined), *(f"{fold(owner)}.{stem(name)}" for owner, name in pairwise(names))]


@functools.lru_cache(maxsize=50_000)
def token_terms(token: str) -> tuple[str, ...]:
    if token.isascii() and token.isalnum() and (token.islower() or not _HUMP.search(token)):
        return (stem(token),)
    if token[0] == "-":
        # Case matters in a flag, and SQLite would fold it.
        return (token.lower() + "." * token.isupper(),)
    pairs: list[str] = []
    if not token.isascii():
        token = unicodedata.normalize("NFKC", token)
        # A run's last character stands alone, so that every character begins a term.
        pairs = [run[at : at + 2] for run in unspaced_pattern().findall(token) for at in range(len(run))]
        token = unspaced_pattern().sub("_", token)
    found = (*map(stem, parts(token)), *(pairs or _wholes(token)))
    return tuple(term for term in found if term and " " not in term)


def terms(text: str) -> list[str]:
    """Stems without case or accents. An identifier gives its parts and itself."""
    return list(chain.from_iterable(map(token_terms, _TOKEN.findall(text))))
