"""The names that a Document defines, and how well a query spells one: flags, keys, versions and API names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from local_websearch.deadline import paced
from local_websearch.extract.document import Markup
from local_websearch.passages.entries import Entry
from local_websearch.passages.structure import Structure
from local_websearch.passages.words import fold

# The closeness that parts a name spelled right from one with a typo.
SPELLED = 0.8
_MAX_PARTS, _LONGEST_LABEL, _LONGEST_NAME = 6, 300, 80
_NOT_WORD = re.compile(r"\W+")
_SEPARATOR = re.compile(r"\.|::?|->")
_FLAG = re.compile(r"(?<![\w<=-])--?(?:\[no-\])?[A-Za-z0-9?][\w-]*")
VERSION = re.compile(r"(?<![\w.])[vV]?(\d+(?:\.\d+)+(?:-?[a-z]+\.?\d*)?)(?![\w]|\.\d)")
_ASKED_FLAG = re.compile(r"(--?[\w?][\w-]*)(?:[=<\[]\S*| <\S+>)?")
_ASKED_VERSION = re.compile(rf"(?i:version |release )?{VERSION.pattern}")
_NAME = r"[\w$@][\w$.:<>*/-]*"
# A signature: what comes before the name is a keyword or a type.
_CALL = re.compile(rf"(?:[\w:*&]+[ *&]+){{0,5}}?({_NAME})(?:\(| \( | \(\))")
_DECLARATION = re.compile(
    rf"(?:(?:class|exception|event|static|const|type|struct|enum|def|fn|func|property):? +)*['\"]?({_NAME})['\"]?"
    r"(?:$| *[=(\[{<]| *[:—–-] )",
    re.I,
)
# Part of the name, as in CMake's `string(REPLACE ...)`.
_KEYWORDS = re.compile(r"[A-Z_]{2,}(?: [A-Z_]{2,})?\b")
_STATEMENT = re.compile(r"([A-Z]{2,}) (?:\w+\.)?([a-z]\w*) ?[;=]")
_NUMBERING = re.compile(r"^(?:\d+|[A-Z])(?:\.\d+)*\.\s+")
_ITEM_LABEL = re.compile(
    rf"(?:[-*+>]|\d+[.)])?\s*((?:-[^\s:]+(?:[ =][A-Z_<\[][^\s:]*)?(?:,? +(?:[|/] |or )?)?)+|{_NAME})"
)
# What only code spells: a flag, or a word with a digit, a capital or punctuation inside it.
_CODE_LIKE = re.compile(r"--?\w.*|[@$]?\w.*?(?:[._:/-]\w|\(|(?<=[a-z])[A-Z]|\d).*|_\w+")


class Name(NamedTuple):
    text: str
    start: int
    end: int
    # A list item or a row says less than a section or a definition of the same name.
    is_item: bool = False


def is_code_like(word: str) -> bool:
    return " " not in word and bool(_CODE_LIKE.fullmatch(word))


@lru_cache(maxsize=5000)
def asked_name(query: str) -> str:
    """A name as people type it: perhaps in backticks or quotes, with its arguments or its value."""
    name = query.strip(" \t\r\n`'\"")
    if flag := _ASKED_FLAG.fullmatch(name):
        return flag[1]
    if version := _ASKED_VERSION.fullmatch(name):
        return version[1]
    if "(" not in name or not (call := re.fullmatch(r"(\S+?)\((?:[^()]*\)[;:]?|\S*)", name)):
        return name
    return f"{call[1]}.{keywords[0]}" if (keywords := _KEYWORDS.match(name, call.end(1) + 1)) else call[1]


def identifiers(query: str) -> list[str]:
    return list(filter(is_code_like, (asked_name(word.rstrip("?,.")) for word in query.split())))


@lru_cache(maxsize=5000)
def key(name: str) -> str:
    """What must be equal in two spellings of a name. Case matters in a flag, and dots in a version."""
    return name if name[:1] == "-" or VERSION.fullmatch(name) else _NOT_WORD.sub("", fold(name))


def keys(name: str) -> list[str]:
    """Of the name, and of each shorter way to ask for it: its dotted endings, or a long flag without dashes."""
    if name[:1] == "-":
        return [name, key(name[2:])] if name[:2] == "--" else [name]
    if VERSION.fullmatch(name):
        return [name]
    pieces = list(map(key, _SEPARATOR.split(name)[-_MAX_PARTS:]))
    return [spelling for first in range(len(pieces)) if (spelling := "".join(pieces[first:]))]


def closeness(asked: str, name: Name) -> float:
    """Over SPELLED and up to 1. A whole name beats an ending, and the query's own case beats another."""
    is_verbatim = name.text == asked or name.text.endswith((f".{asked}", f":{asked}"))
    return 0.85 + 0.03 * (key(name.text) == key(asked)) + 0.07 * is_verbatim + 0.05 * (not name.is_item)


def label_names(label: str, *, is_heading: bool = False) -> Iterator[str]:
    if label[:1] == "-":
        for flag in _FLAG.findall(label):
            yield from dict.fromkeys([flag.replace("[no-]", ""), flag.replace("[no-]", "no-")])
        return
    label = _NUMBERING.sub("", label)
    if is_heading or VERSION.match(label):
        yield from VERSION.findall(label)
    if call := _CALL.match(label):
        yield call[1]
        if keywords := _KEYWORDS.match(label, call.end()):
            yield f"{call[1]}.{keywords[0]}"
        return
    declared = [found[1].rstrip(":") for part in label.split(", ") if (found := _DECLARATION.match(part))]
    yield from declared
    # A statement, such as `PRAGMA busy_timeout;`.
    if statement := _STATEMENT.match(label):
        yield f"{statement[1]}.{statement[2]}"
    if len(label) <= _LONGEST_NAME and label not in declared:
        yield label


def entry_names(structure: Structure, entry: Entry) -> list[str]:
    """An API page's anchors hold the full names that its text shortens."""
    names: list[str] = []
    for start, end in entry.labels:
        label = " ".join(structure.unmarked(start, min(end, start + 5 * _LONGEST_LABEL))[:_LONGEST_LABEL].split())
        if entry.kind is Markup.TERM:
            label = found[1].rstrip(":.") if (found := _ITEM_LABEL.match(label)) else ""
        written = list(label_names(label, is_heading=entry.is_section))
        # Other anchors are slugs and counters, which nobody asks for.
        if dotted := [anchor[-200:] for anchor in structure.anchors_by_offset.get(start, ()) if "." in anchor]:
            own = {spelling for name in written for spelling in keys(name)}
            names += [anchor for anchor in dotted if own.intersection(keys(anchor))]
        names += written
    return list(dict.fromkeys(filter(None, names)))


class Names:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._known: dict[Entry, list[str]] = {}

    def __iter__(self) -> Iterator[Name]:
        entries = self._structure.entries
        for is_item, some in ((False, entries.blocks), (True, entries.items)):
            for entry in paced(some):
                if texts := self.of(entry):
                    end = entries.reach(entry)
                    yield from (Name(text, entry.start, end, is_item) for text in texts)

    def of(self, entry: Entry) -> list[str]:
        if entry not in self._known:
            self._known[entry] = entry_names(self._structure, entry)
        return self._known[entry]

    @cached_property
    def _spellings(self) -> dict[str, list[Name]]:
        spellings = defaultdict(list)
        for name in self:
            for spelling in keys(name.text):
                spellings[spelling].append(name)
        return dict(spellings)

    def spelled(self, spelling: str) -> list[Name]:
        return self._spellings.get(spelling, [])

    def named(self, query: str, *, typos: int = 0) -> dict[Name, float]:
        """What the query spells, each with its closeness."""
        asked = asked_name(query)
        wanted = key(asked)
        found = [wanted] if wanted in self._spellings else []
        # One letter or digit more, and a short flag or a version is another.
        if not found and typos and len(wanted) > 1 + 2 * (wanted[:1] == "-") and not VERSION.fullmatch(wanted):
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            near = process.extract(wanted, list(self._spellings), scorer=OSA.distance, score_cutoff=typos, limit=50)
            found = [spelling for spelling, _, _ in near if len(spelling) > 2]
        return {
            name: closeness(asked, name) - 0.25 * (spelling != wanted)
            for spelling in found
            for name in self._spellings[spelling]
        }
