"""The tokeniser, for text in any script: `words` for matching text as written, and `terms` for ranking."""

import functools
import re
import threading
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any

ENGLISH = "english"
STOP_WORDS = frozenset(
    """a about an and are as at be by can could did do does for from get has have how i if in into is it
    its me my of on or should so that the their them then there these this to use used using was we
    were what when where which who why will with would you your""".split()
)
# Scripts written without spaces: kana, Han, Hangul and Thai. They are compared by character bigrams.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
# Marks that writers often leave out: accents, Hebrew points, and Arabic vowel signs and tatweel.
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670"
# `\w` does not match the vowel signs of Indic scripts.
_LETTER = rf"[\w{_ACCENTS}\u0900-\u0963\u0980-\u0dff]"
OPERATOR_CHARACTERS = "-+*/<>=~!@#%^&|?$"
_OPERATOR = f"[{OPERATOR_CHARACTERS}]"
# A word or a long flag, with what dots and hyphens join to it; a short flag; or an operator, in backticks or spaces.
_TOKEN = re.compile(
    rf"(?:(?<![\w-])--(?=[A-Za-z]))?\w{_LETTER}{{0,99}}+(?:[.-]\w{_LETTER}{{0,99}}+){{0,9}}+|(?<![\w-])-[A-Za-z\d]\b"
    rf"|(?<=`){_OPERATOR}{{1,4}}(?=`)|(?<= )(?!--|##){_OPERATOR}{{2,3}}(?= )"
)
_JOINT = re.compile(r"[._-]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Scripts that name a stemmer by themselves, with their code points.
_SCRIPTS = {"greek": range(0x370, 0x400), "russian": range(0x400, 0x500), "arabic": range(0x600, 0x700)}
_LONGEST_STEMMED, _LANGUAGE_SAMPLE_CHARS = 40, 20_000
# A stemmer keeps state while it works.
_STEMMING = threading.Lock()


# Compiled on first use: this wide class takes tens of milliseconds, which a plain fetch should not pay.
@functools.cache
def _unspaced_pattern() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]+")


def is_unspaced(word: str) -> bool:
    """Whether it starts in a script that is written without spaces."""
    return not word.isascii() and bool(_unspaced_pattern().match(word))


@functools.cache
def word_lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("word_lists.toml").read_text(encoding="utf-8"))


def fold(word: str) -> str:
    """Without case or accents."""
    if word.isascii():
        return word.lower()
    return re.sub(f"[{_ACCENTS}]", "", unicodedata.normalize("NFKD", word)).casefold()


def lowered(text: str) -> str:
    """In lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


class _Normalisation(dict[int, str]):
    """A table for str.translate, filled on demand."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if is_unspaced(character):
            self[code] = f" {character} "
        else:
            self[code] = "".join(part if part.isalnum() else " " for part in fold(character))
        return self[code]


_NORMALISATION = _Normalisation()


def normalised(text: str) -> str:
    """Folded, with spaces for punctuation, and round each character of a script that has no spaces."""
    return text.translate(_NORMALISATION)


def words(text: str) -> list[str]:
    return normalised(text).split()


def located_words(text: str, offset: int) -> list[tuple[int, int, str]]:
    """Each of `words(text)`, after its start and end in the content that has `text` at `offset`."""
    origins = [place for place, character in enumerate(text, offset) for _ in _NORMALISATION[ord(character)]]
    found = re.finditer(r"\S+", normalised(text))
    return [(origins[word.start()], origins[word.end() - 1] + 1, word[0]) for word in found]


def key_words(query: str) -> list[str]:
    everything = list(dict.fromkeys(words(query)))
    return [word for word in everything if word not in STOP_WORDS] or everything


def language_of(text: str) -> str:
    """The language with most function words in the text's opening. One such word alone may be chance."""
    counts = Counter(text[:_LANGUAGE_SAMPLE_CHARS].lower().split())
    scores = {ENGLISH: max(1, sum(counts[word] for word in STOP_WORDS if len(word) > 1))}
    for language, function_words in word_lists()["function_words"].items():
        scores[language] = sum(counts[word] for word in function_words.split())
    return max(scores, key=scores.__getitem__)


@functools.cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    stem_word: Callable[[str], str] = Stemmer(language, 0).stemWord
    return stem_word


@functools.lru_cache(maxsize=50_000)
def stem(word: str, language: str = ENGLISH) -> str:
    """Its folded Snowball stem. `language` applies to Latin letters: other scripts choose their own stemmer."""
    if len(word) > _LONGEST_STEMMED:
        return fold(word)
    if not word.isascii():
        language = next((name for name, codes in _SCRIPTS.items() if ord(word[0]) in codes), language)
    # Folding would turn й into и, which the Russian stemmer tells apart.
    word = word.casefold() if language == "russian" else fold(word)
    with _STEMMING:
        return fold(_stemmer(language)(word) or word)


@functools.cache
def stop_terms() -> frozenset[str]:
    return frozenset(map(stem, STOP_WORDS))


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def parts(token: str) -> list[str]:
    """`os.readFile_sync` is `os`, `read`, `File` and `sync`."""
    return [part for word in _JOINT.split(token) for part in _CAMEL_CASE_BOUNDARY.split(word) if part]


def compound_terms(token: str) -> list[str]:
    """A term for each identifier of several parts, and for each two that a dot joins: `readfil` and `os.readfil`."""
    identifiers = list(map(parts, token.split(".")))
    joined = [stem("".join(each)) for each in identifiers if len(each) > 1]
    return joined + [f"{fold(''.join(owner))}.{stem(''.join(name))}" for owner, name in pairwise(identifiers)]


@functools.lru_cache(maxsize=50_000)
def token_terms(token: str, language: str = ENGLISH) -> tuple[str, ...]:
    if token.isascii() and token.isalnum() and (token.islower() or not _CAMEL_CASE_BOUNDARY.search(token)):
        return (stem(token, language),)
    # SQLite would drop an operator's punctuation, and fold a flag's case.
    if token[-1] in OPERATOR_CHARACTERS:
        return (f".{token.encode().hex()}",)
    if token.startswith("--"):
        return (*token_terms(token[2:], language), token.lower().partition(".")[0])
    if token[0] == "-":
        return (f"{token.lower()}." if token.isupper() else token,)
    bigrams: list[str] = []
    if not token.isascii():
        token = unicodedata.normalize("NFKC", token)
        # A run's last character stands alone, so that every character begins a term.
        bigrams = [run[at : at + 2] for run in _unspaced_pattern().findall(token) for at in range(len(run))]
        token = _unspaced_pattern().sub("_", token)
    found = [stem(part, language) for part in parts(token)] + (bigrams or compound_terms(token))
    return tuple(term for term in found if term and " " not in term)


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """Folded stems. An identifier gives its parts and itself."""
    return list(chain.from_iterable(map(token_terms, tokens(text), repeat(language))))
