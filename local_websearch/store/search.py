"""Searching passage indexes: SQLite finds candidates, and the one ranker orders them."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from local_websearch.deadline import checkpoint, paced
from local_websearch.extract.document import Document
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.focus import best, defining, located
from local_websearch.passages.lookup import Defined, definitions
from local_websearch.passages.names import Name, asked_name, is_code_like, key
from local_websearch.passages.rank import Census, rank
from local_websearch.passages.split import Passage
from local_websearch.passages.structure import Structure
from local_websearch.passages.terms import Question, is_character
from local_websearch.store.index import PAGE_BITS

_CANDIDATES, _FEWEST_CANDIDATES = 300, 100
# Scoring a row costs SQLite microseconds. Past this many, the commonest terms count, but bring no rows of their own.
_MAX_SCORED_ROWS = 20_000
_MAX_TERMS, _MAX_NAMES = 60, 500


class Shelf(NamedTuple):
    """One index, with its owner's Documents by page id."""

    connection: sqlite3.Connection
    load: Callable[[int], Document | None]
    # Whether a page, by id and URL, may be found. Limits apply only to those that may.
    accepts: Callable[[int, str], bool] = lambda page_id, url: True


class PageMatch(NamedTuple):
    shelf: int
    page_id: int
    url: str
    title: str


def _any_of(terms: Sequence[str]) -> str:
    # A term holds no quotation mark, and in them it is never taken for FTS5's syntax.
    return " OR ".join(f'"{term}"' + "*" * is_character(term) for term in terms)


def _holders(connection: sqlite3.Connection, term: str) -> int:
    checkpoint()
    select = "SELECT total(doc) FROM index_terms WHERE term >= ? AND term <= ?"
    return int(connection.execute(select, (term, term + "\U0010ffff" * is_character(term))).fetchone()[0])


def _expressions(holders: dict[str, int]) -> Iterator[str]:
    """The second is for when a filter leaves too little of the first."""
    terms = sorted(filter(holders.__getitem__, holders), key=holders.__getitem__)
    rows, rare = 0, 0
    while rare < len(terms) and ((rows := rows + holders[terms[rare]]) <= _MAX_SCORED_ROWS or not rare):
        rare += 1
    if terms:
        yield _any_of(terms[:rare])
    if terms[rare:]:
        yield _any_of(terms)


class Matches:
    """To be used while the shelves' connections are open."""

    def __init__(self, shelves: Sequence[Shelf], query: str) -> None:
        self._shelves, self._query = shelves, query
        # The ranker knows a page by its place in this list.
        self._pages: list[PageMatch] = []
        self._urls: set[str] = set()
        self._number, self._structure = cache(self._admit), cache(self._load)
        question = Question(query)
        terms = question.terms[:_MAX_TERMS]
        holders = [{term: _holders(shelf.connection, term) for term in terms} for shelf in shelves]
        count = "SELECT total(passages) FROM index_pages"
        census = Census(
            int(sum(shelf.connection.execute(count).fetchone()[0] for shelf in shelves)),
            sum(map(Counter, holders), Counter()),
        )
        found = chain.from_iterable(self._candidates(shelf, held) for shelf, held in enumerate(holders))
        self._ranked = rank(found, question, census)
        self._defined = definitions(query, self._lookup, self._ranked)

    def _admit(self, shelf: int, page_id: int) -> int | None:
        select = "SELECT url, title FROM index_pages WHERE id = ?"
        url, title = self._shelves[shelf].connection.execute(select, (page_id,)).fetchone()
        if url in self._urls or not self._shelves[shelf].accepts(page_id, url):
            return None
        self._urls.add(url)
        self._pages.append(PageMatch(shelf, page_id, url, title))
        return len(self._pages) - 1

    def _load(self, number: int) -> Structure | None:
        checkpoint()
        page = self._pages[number]
        document = self._shelves[page.shelf].load(page.page_id)
        return Structure(document, page.url) if document else None

    def _candidates(self, shelf: int, holders: dict[str, int]) -> Iterator[Candidate]:
        connection, wanted = self._shelves[shelf].connection, max(_FEWEST_CANDIDATES, _CANDIDATES // len(self._shelves))
        ranking = """SELECT rowid FROM index_passages WHERE index_passages MATCH ?
                     ORDER BY bm25(index_passages, 0, 0, 0, 1, 1.5, 0.5)"""
        rows: dict[int, int] = {}
        for expression in _expressions(holders):
            if len(rows) < _FEWEST_CANDIDATES:
                ranked = paced(connection.execute(ranking, (expression,)))
                numbered = ((row, self._number(shelf, row >> PAGE_BITS)) for (row,) in ranked)
                rows.update(islice(((row, page) for row, page in numbered if page is not None), wanted))
        for row, page in sorted(rows.items()):
            yield Candidate(
                page, *connection.execute("SELECT * FROM index_passages WHERE rowid = ?", (row,)).fetchone()
            )

    def _lookup(self, asked: str) -> Iterator[Defined]:
        select = "SELECT id, name, start, stop, is_item FROM index_names WHERE key = ? ORDER BY is_item"
        for shelf, (connection, _, _) in enumerate(self._shelves):
            found = (
                Defined(page, Name(text, start, end, bool(is_item)), self._pages[page].title)
                for row, text, start, end, is_item in paced(connection.execute(select, (key(asked),)))
                if (page := self._number(shelf, row >> PAGE_BITS)) is not None
            )
            yield from islice(found, _MAX_NAMES)

    def __bool__(self) -> bool:
        return bool(self._defined or self._ranked)

    def passages(self) -> Iterator[Passage]:
        """In the order in which they deserve room. Each page is loaded when its first passage is reached."""
        yield from defining(self._defined, self._structure)
        # Across a site, plain words that are some entry's name are as likely to be a topic.
        if not (self._defined and any(is_code_like(asked_name(word)) for word in self._query.split())):
            yield from best(self._ranked, self._structure)

    def pages(self) -> list[PageMatch]:
        """Best first."""
        numbers = chain((each.page for each in self._defined), (each.page for each in self._ranked))
        return [self._pages[number] for number in dict.fromkeys(numbers)]

    def best(self, page: PageMatch) -> Passage | None:
        number = self._pages.index(page)
        defined = defining((each for each in self._defined if each.page == number), self._structure)
        ranked = located((each for each in self._ranked if each.page == number), self._structure)
        return next(chain(defined, ranked), None)


def search(shelves: Sequence[Shelf], query: str) -> Matches:
    """One ranking over them all. Of pages with one URL, the first that is found counts."""
    return Matches(shelves, query)
