"""The cache's SQLite file: private, versioned, and replaced when it is corrupt."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

FILE_NAME = "cache.sqlite3"
SCHEMA_VERSION = 1
_SCHEMA = (
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, fetched_at REAL NOT NULL, size INTEGER NOT NULL,
        facts TEXT NOT NULL, content TEXT NOT NULL, left_out TEXT NOT NULL, xml TEXT)""",
    "CREATE INDEX pages_by_age ON pages (fetched_at, size)",
    "CREATE VIRTUAL TABLE page_words USING fts5(title, content, tokenize = 'porter unicode61 remove_diacritics 2')",
    "CREATE TRIGGER pages_deleted AFTER DELETE ON pages BEGIN DELETE FROM page_words WHERE rowid = old.id; END",
    "CREATE TABLE memos (key TEXT PRIMARY KEY, saved_at REAL NOT NULL, value TEXT NOT NULL)",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


def _prepare(connection: sqlite3.Connection) -> None:
    # Losing the last writes to a power cut costs a download. Syncing would cost every fetch.
    connection.execute("PRAGMA synchronous = OFF")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        raise sqlite3.OperationalError("it was written by a newer local-websearch")
    if version == 0:
        connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("PRAGMA user_version").fetchone()[0] == 0:
            for statement in _SCHEMA:
                connection.execute(statement)
        connection.commit()


@contextmanager
def connect(folder: Path, wait_seconds: float, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction. Raises sqlite3.Error or OSError."""
    path = folder / FILE_NAME
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only when new: closing any descriptor of the file would drop the locks of this process's other threads.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        with closing(sqlite3.connect(path, timeout=wait_seconds, isolation_level=None)) as connection:
            _prepare(connection)
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
            connection.commit()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            delete(folder)
        raise


def delete(folder: Path) -> None:
    for name in (FILE_NAME, f"{FILE_NAME}-journal"):
        (folder / name).unlink(missing_ok=True)
