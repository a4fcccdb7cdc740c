"""Passages as the ranker sees them, and as an index keeps them: terms, with no Document."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from local_websearch.deadline import paced
from local_websearch.extract.document import Markup
from local_websearch.passages.entries import Entry
from local_websearch.passages.names import Names, asked_name, key, keys
from local_websearch.passages.split import split
from local_websearch.passages.structure import Structure
from local_websearch.passages.words import terms

_LONGEST_LABEL, _LONGEST_REFERENCE = 200, 80


class Candidate(NamedTuple):
    """Each text is terms or names' keys, between spaces."""

    page: int
    start: int
    end: int
    # Where its entry starts.
    entry: int
    body: str
    # Its entry's heading or names; and those of the entries round that, with the page's title.
    label: str
    path: str
    # What its entry is called, in the entry's first passage; and the names in its code spans.
    names: str
    refers: str


def _joined(text: str) -> str:
    return " ".join(dict.fromkeys(terms(text)))


def candidates(structure: Structure, names: Names, page: int = 0, end: int | None = None) -> Iterator[Candidate]:
    content, title = structure.content, structure.document.title[:_LONGEST_LABEL]

    @cache
    def label(entry: Entry) -> str:
        heading = structure.plain(entry.start, min(entry.body, entry.start + 5 * _LONGEST_LABEL)) * entry.is_section
        return _joined(" ".join([heading[:_LONGEST_LABEL], *names.of(entry)[:8]]))

    @cache
    def path(entry: Entry) -> str:
        if not entry.parent:
            return _joined(title)
        return " ".join(dict.fromkeys(f"{path(entry.parent)} {label(entry.parent)}".split()))

    for passage in paced(split(structure, 0, end)):
        start, stop, entry = passage.start, passage.end, passage.entry
        # A heading with nothing under it but the next one says nothing.
        if stop > entry.body + 2 or not entry.is_section or stop == len(content):
            called = {spelling for name in names.of(entry) for spelling in keys(name)} if start == entry.start else ()
            spans = structure.within(Markup.CODE, max(start, entry.body), stop)
            codes = {content[span.inner_start : span.inner_end] for span in spans}
            refers = {key(asked_name(code)) for code in codes if len(code) < _LONGEST_REFERENCE and " " not in code}
            texts = " ".join(terms(passage.plain)), label(entry), path(entry)
            yield Candidate(page, start, stop, entry.start, *texts, " ".join(sorted(called)), " ".join(sorted(refers)))
