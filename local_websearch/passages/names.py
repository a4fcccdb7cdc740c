"""The names that a Document defines, and how well a query spells one: flags, keys, versions and API names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from local_websearch.deadline import cancellable
from local_websearch.extract.document import Markup
from local_websearch.passages.entries import Entry
from local_websearch.passages.labels import OPERATOR, VERSION, asked_name, item_label, label_names, lesser_names
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import fold

# A name that is spelled right has a higher closeness, and one with a typo a lower.
SPELLED, _TYPO_PENALTY = 0.8, 0.25
_MAX_SEGMENTS, _LONGEST_LABEL, _SHORT_DEFINITION = 10, 300, 250
_NOT_WORD = re.compile(r"\W+")
_SEPARATOR = re.compile(r"[.#]|::?|->")
_RUSTDOC_MEMBER = re.compile(r"(?:(?:ty)?method|variant|structfield|associated(?:type|constant))\.(\w+)(?:-\d+)?")
# The title or a heading of release notes or of a migration guide. Django's "Migrations" are neither.
_HISTORY = re.compile(
    r"(?<![\w.:])(?:release (?:notes|history|\d)|what.s new|change ?log|breaking changes|v?\d+ migration"
    r"|(?:migration|upgrade) guide|(?:migrat|upgrad)(?:e|ing) (?:from|to) (?:\w+ )?v?\d)"
    r"|^changes\b|^(?:history|news|migration|migrating|upgrading)(?:\.\w+)?(?:$| [-|—–·] )"
    r"|^\[?v?\d+\.\d+\S*(?:$| [(–-] ?\d{4})",
    re.I,
)


class Name(NamedTuple):
    text: str
    start: int
    end: int
    # A list item, a row or a label with other words says less than a section or a definition of the same name.
    is_item: bool = False
    # Whether it is in release notes or a migration guide.
    is_history: bool = False
    # A name of the entry that holds it, such as its class.
    parent: str = ""
    # The entry's further full names, between spaces. They are kept only under the key of their last segment.
    aliases: str = ""
    # Whether the entry has it as an anchor, as an API reference's entries do.
    is_anchor: bool = False

    @property
    def is_short(self) -> bool:
        """Whether its definition may be a mere mention, or a signature with no description."""
        return self.end - self.start < _SHORT_DEFINITION


class EntryNames(NamedTuple):
    main: list[str]
    # Further full names, of re-exports and of inheriting classes, by the key of their last segment.
    aliases: dict[str, list[str]]
    # Those that its label has among other words.
    lesser: list[str]


def is_literal(name: str) -> bool:
    """Every character matters in a flag, an escape, an operator and a version."""
    return name.startswith(("-", "\\", "%")) or bool(OPERATOR.fullmatch(name) or VERSION.fullmatch(name))


@lru_cache(maxsize=5000)
def key(name: str) -> str:
    """The normal form of a name: without case or punctuation, unless it is literal."""
    return name if is_literal(name) else _NOT_WORD.sub("", fold(name))


def segments(name: str) -> list[str]:
    """`a::b.c` is `a`, `b` and `c`."""
    return [name] if is_literal(name) else list(filter(None, _SEPARATOR.split(name)))[-_MAX_SEGMENTS:]


def keys(name: str) -> list[str]:
    """The keys of the name and of its shorter forms: its endings, a flag without dashes, a version's series."""
    if VERSION.fullmatch(name):
        return list(dict.fromkeys([name, ".".join(name.split(".")[:2])]))
    if is_literal(name):
        return [name, key(name[2:])] if name[:2] == "--" and name[2:3].isalnum() else [name]
    pieces = [_NOT_WORD.sub("", piece) for piece in _SEPARATOR.split(fold(name))[-_MAX_SEGMENTS:]]
    return [spelling for first in range(len(pieces)) if (spelling := "".join(pieces[first:]))]


def closeness(asked: str, name: Name) -> float:
    """Over SPELLED and up to 1. A whole name beats an ending, and the query's own case beats another."""
    wanted = segments(asked)
    is_verbatim = segments(name.text)[-len(wanted) :] == wanted
    bonuses = {0.07: is_verbatim, 0.05: not name.is_item, 0.03: key(name.text) == key(asked)}
    return 0.85 + sum(bonus for bonus, applies in bonuses.items() if applies)


def _label(structure: Structure, entry: Entry, start: int, end: int) -> str:
    stop = min(end, start + 5 * _LONGEST_LABEL)
    # A line break in a cell separates two words.
    breaks = [span.end for span in structure.within(Markup.BREAK, start, stop)] if entry.kind is Markup.ROW else []
    text = " ".join(structure.unmarked(*part) for part in pairwise([start, *breaks, stop]))
    label = " ".join(text[:_LONGEST_LABEL].split())
    return item_label(label) if entry.kind is Markup.TERM else label


def anchor_name(anchor: str, structure: Structure) -> str:
    """The full name that an anchor gives. rustdoc's `method.new` lacks the type, which begins the page's title."""
    member = _RUSTDOC_MEMBER.fullmatch(anchor)
    return f"{structure.document.title[:_LONGEST_LABEL].partition(' ')[0]}::{member[1]}" if member else anchor


def _entry_names(structure: Structure, entry: Entry) -> EntryNames:
    main, aliases, lesser = list[str](), defaultdict[str, list[str]](list), list[str]()
    for start, end in entry.labels:
        label = _label(structure, entry, start, end)
        written = list(label_names(label, is_heading=entry.is_section))
        lesser += lesser_names(label, is_cell=entry.kind is Markup.ROW)
        # An API page's anchors hold the full names that its text shortens. Other anchors are slugs and counters.
        anchors = [each[-200:] for each in structure.anchors_by_offset.get(start, ()) if "." in each or "::" in each]
        anchors = [anchor_name(each, structure) for each in anchors]
        if anchors:
            # In C the name comes after a type, and has no brackets to tell it by.
            own = {spelling for name in [*written, label.rpartition(" ")[2]] for spelling in keys(name)}
            endings = ((key(_SEPARATOR.split(anchor)[-1]), anchor) for anchor in cancellable(anchors))
            full_names = [(last, anchor) for last, anchor in endings if last in own]
            main += [anchor for _, anchor in full_names[:1]]
            for last, anchor in full_names[1:]:
                aliases[last].append(anchor)
        main += written
    return EntryNames(list(dict.fromkeys(filter(None, main))), aliases, lesser)


class Names:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._names: dict[Entry, EntryNames] = {}
        self._is_history = {structure.entries.page: bool(_HISTORY.search(structure.document.title[:_LONGEST_LABEL]))}

    def of(self, entry: Entry) -> EntryNames:
        if entry not in self._names:
            self._names[entry] = _entry_names(self._structure, entry)
        return self._names[entry]

    def is_history(self, entry: Entry) -> bool:
        """Whether the entry is part of release notes or of a migration guide."""
        if entry.parent and entry not in self._is_history:
            heading = _label(self._structure, entry, *entry.labels[0]) if entry.is_section else ""
            self._is_history[entry] = self.is_history(entry.parent) or bool(_HISTORY.search(heading))
        return self._is_history[entry]

    def keyed(self) -> Iterator[tuple[str, Name]]:
        """Yields each key of each entry once, with the entry's first name that has that key."""
        entries = self._structure.entries
        for entry in cancellable([*entries.blocks, *entries.items]):
            main, aliases, lesser = self.of(entry)
            # One line may be both a section's heading and an item in that section.
            parent = (
                "".join(self.of(entry.parent).main[:1]) if entry.parent and entry.parent.start < entry.start else ""
            )
            end, is_history, seen = entries.text_end(entry), self.is_history(entry), set[str]()
            for text, is_item in [*((text, entry.is_item) for text in main), *((text, True) for text in lesser)]:
                for spelling in keys(text):
                    if spelling not in seen:
                        seen.add(spelling)
                        others, is_anchor = (
                            " ".join(aliases.get(spelling, ())),
                            text in self._structure.document.anchors,
                        )
                        yield spelling, Name(text, entry.start, end, is_item, is_history, parent, others, is_anchor)

    @cached_property
    def by_key(self) -> dict[str, list[Name]]:
        spellings = defaultdict(list)
        for spelling, name in self.keyed():
            spellings[spelling].append(name)
        return dict(spellings)

    def named(self, query: str, *, typos: int = 0) -> dict[Name, float]:
        """What the query spells, each with its closeness."""
        asked = asked_name(query)
        wanted = key(asked)
        found = [wanted] if wanted in self.by_key else []
        # A typo in a short flag or a version makes another one.
        shortest = 4 if wanted.startswith("-") else 2
        if not found and typos and len(wanted) >= shortest and not VERSION.fullmatch(wanted):
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            near = process.extract(wanted, list(self.by_key), scorer=OSA.distance, score_cutoff=typos, limit=50)
            found = [spelling for spelling, _, _ in near if len(spelling) > 2]
        return {
            name: closeness(asked, name) - (0 if spelling == wanted else _TYPO_PENALTY)
            for spelling in found
            for name in self.by_key[spelling]
        }
