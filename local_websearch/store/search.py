"""Passage indexes as a corpus: SQLite's full-text search finds the candidates that a Ranking scores."""

import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

from local_websearch.deadline import cancellable, checkpoint
from local_websearch.extract.document import Document
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.corpus import Page
from local_websearch.passages.lookup import Definition
from local_websearch.passages.names import Name, key
from local_websearch.passages.question import Question, is_character
from local_websearch.passages.ranking import Ranking
from local_websearch.passages.scoring import DocumentFrequencies
from local_websearch.passages.slices import SLICE_CHARS, sparse_page
from local_websearch.passages.structure import Structure
from local_websearch.store.index import PAGE_BITS

_CANDIDATES, _FEWEST_CANDIDATES = 300, 100
# Scoring a row costs SQLite microseconds. Past this many, the commonest terms count, but bring no rows of their own.
_MAX_SCORED_ROWS = 20_000
_MAX_TERMS, _MAX_NAMES = 60, 1000


class Index(NamedTuple):
    """One index, with its owner's Documents by page id."""

    connection: sqlite3.Connection
    load: Callable[[int], Document | None]
    # Whether a page, by id and URL, may be found. Limits apply only to those that may.
    accepts: Callable[[int, str], bool] = lambda page_id, url: True
    # A page's age in seconds, by its id, where that is known.
    age: Callable[[int], float | None] = lambda page_id: None
    # How many of the owner's pages there was no time to index.
    unindexed: int = 0
    # Indexes with different names may hold different pages at one URL, as two versions of a package do.
    name: str = ""


def _any_of(terms: Iterable[str]) -> str:
    # A term holds no quotation mark, and in them it is never taken for FTS5's syntax.
    return " OR ".join(f'"{term}"*' if is_character(term) else f'"{term}"' for term in terms)


def _frequency(connection: sqlite3.Connection, term: str) -> int:
    checkpoint()
    select = "SELECT total(doc) FROM index_terms WHERE term >= ? AND term <= ?"
    return int(connection.execute(select, (term, f"{term}\U0010ffff" if is_character(term) else term)).fetchone()[0])


def _fts_queries(frequencies: dict[str, int], related: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Yields (query, n). Run the query only if fewer than n rows have been found."""
    terms = sorted(filter(frequencies.__getitem__, frequencies), key=frequencies.__getitem__)
    rare = bisect_right(list(accumulate(map(frequencies.__getitem__, terms))), _MAX_SCORED_ROWS)
    everything = _any_of([*terms, *related])
    if terms:
        required = _any_of(terms[:rare]) if rare else f"label : ({_any_of(terms[:2])})"
        yield f"({required}) AND ({everything})", 1
    # This misses no row, but is slow where some terms are common.
    if terms[rare:] or related:
        yield everything, 1 if terms[rare:] else _FEWEST_CANDIDATES


class IndexCorpus:
    """To be used while the indexes' connections are open. Of copies of one page, the first that is found counts."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self._indexes = indexes
        self.pages: list[Page] = []
        self._seen: set[tuple[str, str]] = set()
        self._numbers: dict[tuple[int, int], int | None] = {}
        select = "SELECT language, total(passages) FROM index_pages GROUP BY language"
        counts = [row for index in indexes for row in index.connection.execute(select)]
        self.languages = [language for language, _ in counts]
        self._passage_count = int(sum(count for _, count in counts))

    def _page_number(self, source: int, row: int) -> int | None:
        """The position in `pages` of that row's page, or None if it may not be found."""
        index, page_id = self._indexes[source], row >> PAGE_BITS
        if (source, page_id) not in self._numbers:
            select = "SELECT url, title FROM index_pages WHERE id = ?"
            url, title = index.connection.execute(select, (page_id,)).fetchone()
            self._numbers[source, page_id] = None
            if (index.name, url) not in self._seen and index.accepts(page_id, url):
                self._numbers[source, page_id] = len(self.pages)
                self._seen.add((index.name, url))
                self.pages.append(Page(url, title, source, page_id))
        return self._numbers[source, page_id]

    def _candidates(self, source: int, queries: Iterable[tuple[str, int]]) -> Iterator[Candidate]:
        connection = self._indexes[source].connection
        wanted = max(_FEWEST_CANDIDATES, _CANDIDATES // len(self._indexes))
        ranking = """SELECT rowid FROM index_passages WHERE index_passages MATCH ?
                     ORDER BY bm25(index_passages, 1, 1.5, 1)"""
        rows: dict[int, int] = {}
        for query, enough in queries:
            if len(rows) < enough:
                ranked = cancellable(connection.execute(ranking, (query,)))
                numbered = ((row, self._page_number(source, row)) for (row,) in ranked)
                rows.update(islice(((row, page) for row, page in numbered if page is not None), wanted))
        select = f"SELECT rowid, * FROM index_passages WHERE rowid IN ({','.join(map(str, rows))}) ORDER BY rowid"
        for row, *values in connection.execute(select):
            yield Candidate(*values)._replace(page=rows[row])

    def retrieve(self, question: Question) -> tuple[list[Candidate], DocumentFrequencies]:
        spellings = dict(islice(question.spellings.items(), _MAX_TERMS))
        related = list(question.related)[:_MAX_TERMS]
        found: list[Candidate] = []
        by_term = Counter[str]()
        for source, index in enumerate(self._indexes):
            frequencies = {each: _frequency(index.connection, each) for each in chain(*spellings.values())}
            by_term.update({term: sum(map(frequencies.__getitem__, own)) for term, own in spellings.items()})
            found += self._candidates(source, _fts_queries(frequencies, related))
        return found, DocumentFrequencies(self._passage_count, by_term)

    def lookup(self, name: str) -> Iterator[Definition]:
        select = "SELECT * FROM index_names WHERE key = ? ORDER BY is_history, is_item, length(name)"
        for source, index in enumerate(self._indexes):
            found = (
                Definition(page, Name(*fields), self.pages[page].title)
                for row, _, *fields in cancellable(index.connection.execute(select, (key(name),)))
                if (page := self._page_number(source, row)) is not None
            )
            yield from islice(found, _MAX_NAMES)

    def name_keys(self) -> list[str]:
        select = "SELECT DISTINCT key FROM index_names"
        return [spelling for index in self._indexes for (spelling,) in cancellable(index.connection.execute(select))]

    def having(self, terms: Sequence[str]) -> Iterator[Candidate]:
        select = "SELECT rowid, * FROM index_passages WHERE index_passages MATCH ?"
        query = " AND ".join(f'"{term}"' for term in terms) or '""'
        for source, index in enumerate(self._indexes):
            for row, *values in cancellable(index.connection.execute(select, (query,))):
                if (page := self._page_number(source, row)) is not None:
                    yield Candidate(*values)._replace(page=page)

    def load(self, page: int, ranges: Sequence[range]) -> Structure | None:
        checkpoint()
        url, title, source, page_id = self.pages[page]
        index, first = self._indexes[source], page_id << PAGE_BITS
        rows = {first + at for each in ranges for at in range(each.start // SLICE_CHARS, each.stop // SLICE_CHARS + 1)}
        select = f"SELECT data FROM index_slices WHERE id IN ({','.join(map(str, rows))})"
        if packed := [data for (data,) in index.connection.execute(select)]:
            return sparse_page(packed, title, url)
        document = index.load(page_id)
        return Structure(document, url) if document else None


def search(indexes: Sequence[Index], query: str) -> Ranking:
    return Ranking(IndexCorpus(indexes), query)
