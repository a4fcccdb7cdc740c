"""A passage index, in tables of its own inside its owner's SQLite file and transaction."""

import sqlite3
from typing import NamedTuple

from local_websearch.extract.document import Document
from local_websearch.passages.candidates import Candidate, candidates
from local_websearch.passages.names import Name, Names
from local_websearch.passages.slices import slices
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import language_of
from local_websearch.text import one_line, printable

# Raise it with any change to the tables, or to what `analyse` gives: the terms, the passages or the names.
VERSION = 9
# A row's id is its page's id and then its number in the page, so that a search tells the page without reading the row.
PAGE_BITS = 20
# A shorter page is quick enough to load whole from the index's owner.
_SHORTEST_SLICED = 24_000
_TABLES = {
    "index_version": "TABLE {} (version INTEGER NOT NULL)",
    "index_pages": """TABLE {} (id INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL,
        language TEXT NOT NULL, passages INT NOT NULL)""",
    # The terms come analysed, so SQLite only splits them at spaces.
    "index_passages": f"""VIRTUAL TABLE {{}} USING fts5(body, label, path,
        {", ".join(f'"{name}" UNINDEXED' for name in Candidate._fields[3:])}, tokenize = "ascii tokenchars '.-'")""",
    "index_terms": "VIRTUAL TABLE {} USING fts5vocab(index_passages, row)",
    "index_names": """TABLE {} (id INTEGER PRIMARY KEY, key TEXT NOT NULL, name TEXT NOT NULL,
        start INT NOT NULL, stop INT NOT NULL, is_item INT NOT NULL, is_history INT NOT NULL, parent TEXT NOT NULL,
        aliases TEXT NOT NULL, is_anchor INT NOT NULL)""",
    "index_slices": "TABLE {} (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
}


class Analysis(NamedTuple):
    title: str
    language: str
    passages: list[Candidate]
    # Each after its key.
    names: list[tuple[str, Name]]
    slices: list[bytes]

    @property
    def size(self) -> int:
        """About the bytes that it takes in the file."""
        terms = sum(len(each.body) + len(each.label) + len(each.path) + 60 for each in self.passages)
        return terms * 3 // 2 + 90 * len(self.names) + sum(map(len, self.slices))


def is_current(connection: sqlite3.Connection) -> bool:
    """If not, the owner is to `reset` it and add its Documents again."""
    present = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return present >= _TABLES.keys() and connection.execute("SELECT * FROM index_version").fetchall() == [(VERSION,)]


def reset(connection: sqlite3.Connection) -> None:
    for name in reversed(_TABLES):
        connection.execute(f"DROP TABLE IF EXISTS {name}")
    for name, definition in _TABLES.items():
        connection.execute(f"CREATE {definition.format(name)}")
    connection.execute("CREATE INDEX index_names_by_key ON index_names (key)")
    connection.execute("INSERT INTO index_version VALUES (?)", (VERSION,))


def prepare(connection: sqlite3.Connection) -> None:
    """Replaces a missing or outdated index with an empty one, in a transaction of its own."""
    if not is_current(connection):
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # Another process may have got here first.
            if not is_current(connection):
                reset(connection)


def analyse(document: Document, max_chars: int | None = None) -> Analysis:
    """All the computation, which needs no connection."""
    structure, end = Structure(document), min(len(document.content), max_chars or len(document.content))
    names, language, max_rows = Names(structure), language_of(document.content), 1 << PAGE_BITS
    keyed = [
        (
            spelling,
            name._replace(text=printable(name.text), parent=printable(name.parent), aliases=printable(name.aliases)),
        )
        for spelling, name in names.keyed()
        if name.start < end
    ]
    return Analysis(
        title=one_line(document.title),
        language=language,
        passages=list(candidates(structure, names, language, 0, end))[:max_rows],
        names=keyed[:max_rows],
        slices=list(slices(structure)) if len(document.content) >= _SHORTEST_SLICED else [],
    )


def remove(connection: sqlite3.Connection, page_id: int) -> None:
    if connection.execute("DELETE FROM index_pages WHERE id = ?", (page_id,)).rowcount:
        for table in ("index_passages", "index_names", "index_slices"):
            rows = page_id << PAGE_BITS, (page_id + 1) << PAGE_BITS
            connection.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", rows)


def add(connection: sqlite3.Connection, page_id: int, url: str, analysis: Analysis) -> None:
    remove(connection, page_id)
    first = page_id << PAGE_BITS
    page = page_id, url, analysis.title, analysis.language, len(analysis.passages)
    connection.execute("INSERT INTO index_pages VALUES (?, ?, ?, ?, ?)", page)
    columns = ", ".join(f'"{name}"' for name in Candidate._fields)
    connection.executemany(
        f"INSERT INTO index_passages (rowid, {columns}) VALUES (?{', ?' * len(Candidate._fields)})",
        ((row, *passage) for row, passage in enumerate(analysis.passages, first)),
    )
    connection.executemany(
        f"INSERT INTO index_names VALUES (?, ?{', ?' * len(Name._fields)})",
        ((row, spelling, *name) for row, (spelling, name) in enumerate(analysis.names, first)),
    )
    connection.executemany("INSERT INTO index_slices VALUES (?, ?)", enumerate(analysis.slices, first))


def page_ids(connection: sqlite3.Connection) -> set[int]:
    return {page_id for (page_id,) in connection.execute("SELECT id FROM index_pages")}


def compact(connection: sqlite3.Connection) -> None:
    """Speeds up searches after many additions, and frees the space of removed pages."""
    connection.execute("INSERT INTO index_passages (index_passages) VALUES ('optimize')")
