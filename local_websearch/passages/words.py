"""Splitting text into comparable words, in any script."""

import functools
import re
import unicodedata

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
_INFLECTION = re.compile(r"(?<=...)(?:ings?|ies|ied|ed|es|ly|(?<![su])s)$")
_DERIVATION = re.compile(r"(?<=....)(?:ications?|ation|ion|ment|able|er|at(?:e|or)?)$|(?<=...)[ey]$")
_DOUBLED = re.compile(r"(?<=..)([b-df-hj-np-tv-z])\1$")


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


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Crude, for English: enough to bring `installing`, `installed` and `installation` together."""
    return _DOUBLED.sub(r"\1", _DERIVATION.sub("", _INFLECTION.sub("", word))) if len(word) < 30 else word
