"""One docset: a versioned SQLite file of pages, their index, and what is left to crawl."""

import json
import os
import sqlite3
import time
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from local_websearch.extract.document import Document
from local_websearch.net.guard import Hop
from local_websearch.store import database, index
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docset_links import Links, State
from local_websearch.store.rows import document_from, document_row, origin_facts, origin_from
from local_websearch.store.snapshot import Origin, Snapshot

# `marks` holds a page's shingles. `is_doubtful` says that its URL or canonical link suggests a copy of another page.
MIGRATIONS: database.Migrations = (
    (
        "CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE pages (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, fetched_at REAL NOT NULL, origin TEXT NOT NULL,
            fingerprint BLOB NOT NULL, is_doubtful INTEGER NOT NULL)""",
        "CREATE INDEX pages_by_fingerprint ON pages (fingerprint)",
        "CREATE TABLE texts (page INTEGER PRIMARY KEY, marks BLOB NOT NULL, document BLOB NOT NULL)",
        """CREATE TABLE links (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, address TEXT NOT NULL, rank INTEGER NOT NULL,
            chain INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL, note TEXT NOT NULL)""",
        "CREATE INDEX links_by_state ON links (state, rank)",
    ),
)
_WAIT_SECONDS = 10
_DAMAGED = "a row can't be read"


@dataclass
class DocsetInfo:
    # A URL as the user gave it, a folder's absolute path, or a package's name.
    source: str = ""
    # A folder's public address.
    base_url: str = ""
    # What every page's URL starts with.
    root: str = ""
    max_pages: int = 0
    state: Literal["unfinished", "limited", "complete"] = "unfinished"
    # When the oldest of the pages that the last crawl confirmed was read.
    updated_at: float = 0.0
    # When the latest update began.
    drafted_at: float = 0.0
    # The release that read the pages.
    release: str = ""
    # Where a folder's path led when the user named it.
    real_folder: str = ""
    kind: Literal["site", "folder", "repository", "package"] = "site"
    # Globs, as in .gitignore, of the paths below the root that are left out.
    exclude: list[str] = field(default_factory=list)
    # The source's own facts, as JSON values.
    details: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A file of version 0.2.0 records no kind.
        if self.kind == "site" and self.source.startswith("/"):
            self.kind = "folder"

    @property
    def is_folder(self) -> bool:
        return self.kind == "folder"

    @property
    def age(self) -> float:
        return time.time() - self.updated_at


class PackedPage(NamedTuple):
    """A page's text, ready to store. Making one is CPU-bound, so worker processes do that."""

    document: bytes
    analysis: index.Analysis
    fingerprint: bytes
    shingles: bytes

    @classmethod
    def of(cls, document: Document, fingerprint: bytes, shingles: bytes) -> "PackedPage":
        stored = zlib.compress(json.dumps(document_row(document)).encode(), 3)
        return cls(stored, index.analyse(document), fingerprint, shingles)


class Docset:
    """Raises sqlite3.Error or OSError. With no path, it is in memory."""

    def __init__(self, path: Path | None = None, *, create: bool = False) -> None:
        self.path = path
        self.name = path.stem if path else ""
        if path and create:
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        self.connection = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=rw" if path else ":memory:",
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        self.links = Links(self.connection)
        try:
            database.migrate(self.connection, MIGRATIONS)
            self.about = self._read_about()
        except sqlite3.Error:
            self.close()
            raise

    def _read_about(self) -> DocsetInfo:
        stored, values = dict(self.connection.execute("SELECT name, value FROM about")), asdict(DocsetInfo())
        for name in values.keys() & stored.keys():
            with self._decoding():
                value = json.loads(stored[name])
            if not isinstance(value, (int, float) if isinstance(values[name], float) else type(values[name])):
                raise sqlite3.DatabaseError(_DAMAGED)
            values[name] = value
        if "source" not in stored and self.page_count():
            raise sqlite3.DatabaseError(_DAMAGED)
        return DocsetInfo(**values)

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    @contextmanager
    def writing_pages(self) -> Iterator[None]:
        """With a write-ahead log, searches go on beside the crawl. Afterwards the docset is one file again."""
        self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute("PRAGMA synchronous = NORMAL")
        try:
            index.prepare(self.connection)
            # So that no page is ever stored without its source, even if the crawl is killed at once.
            if not self.page_count():
                with self.transaction():
                    self.save_about()
            yield
        finally:
            with suppress(sqlite3.Error):
                self.connection.execute("PRAGMA journal_mode = DELETE")

    def save_about(self) -> None:
        rows = [(name, json.dumps(value)) for name, value in asdict(self.about).items()]
        self.connection.executemany("REPLACE INTO about VALUES (?, ?)", rows)

    def page_count(self, prefix: str = "") -> int:
        if not prefix:
            return int(self.connection.execute("SELECT count() FROM pages").fetchone()[0])
        query = "SELECT count() FROM pages WHERE key >= ?1 AND key < ?1 || char(127)"
        return int(self.connection.execute(query, (prefix,)).fetchone()[0])

    def has_page_like(self, glob: str) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM pages WHERE key GLOB ?", (glob,)).fetchone())

    def size(self) -> int:
        """In bytes, with what a crawl still has in its log."""
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self.connection.execute(query).fetchone()[0])

    def page_times(self, state: State | None = None) -> dict[str, float]:
        """When each page was read or confirmed, by its key. With `state`, only the pages whose link is in it."""
        if not state:
            return dict(self.connection.execute("SELECT key, fetched_at FROM pages"))
        query = "SELECT key, fetched_at FROM links JOIN pages USING (key) WHERE state = ?"
        return dict(self.connection.execute(query, (state,)))

    def fingerprints(self) -> dict[str, bytes]:
        return dict(self.connection.execute("SELECT key, fingerprint FROM pages"))

    def route_notices(self) -> list[str]:
        """A few of the notices about how its pages were fetched."""
        query = "SELECT DISTINCT value FROM pages, json_each(origin, '$.route_notices') LIMIT 4"
        return [notice for (notice,) in self.connection.execute(query)]

    def hops(self) -> list[Hop]:
        """Those of its last page, which stands for the others, since all are of one origin."""
        origin = self.origin(self.connection.execute("SELECT max(id) FROM pages").fetchone()[0])
        return origin.hops[-1:] if origin else []

    def page_id(self, key: str) -> int | None:
        row = self.connection.execute("SELECT id FROM pages WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def find(self, url: str) -> int | None:
        """The page at this URL, or the one that it was found to lead to or to repeat."""
        key = page_key(url)
        index_pages = [f"{key}index.{ending}" for ending in ("htm", "xhtml", "php") if key.endswith("/")]
        return next(filter(None, map(self.page_id, [key, self.links.same_as(key), *index_pages])), None)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, zlib.error) as error:
            raise sqlite3.DatabaseError(_DAMAGED) from error

    def origin(self, page_id: int) -> Origin | None:
        row = self.connection.execute("SELECT origin, fetched_at FROM pages WHERE id = ?", (page_id,)).fetchone()
        with self._decoding():
            return origin_from(json.loads(row[0]), float(row[1])) if row else None

    def document(self, page_id: int) -> Document | None:
        row = self.connection.execute("SELECT document FROM texts WHERE page = ?", (page_id,)).fetchone()
        with self._decoding():
            return document_from(*json.loads(zlib.decompress(row[0]))) if row else None

    def check_pages(self) -> None:
        """Raises if a stored page is damaged. zlib's checksum shows that, without parsing each document."""
        query = "SELECT id, marks, document FROM pages LEFT JOIN texts ON page = id"
        for page_id, shingles, document in self.connection.execute(query):
            self.origin(page_id)
            with self._decoding():
                array("I", shingles)
                zlib.decompress(document)

    def snapshot(self, page_id: int) -> Snapshot | None:
        origin, document = self.origin(page_id), self.document(page_id)
        return Snapshot(document=document, **origin.facts()) if origin and document else None

    def keep(self, key: str, origin: Origin, packed: PackedPage, *, may_be_copy: bool) -> None:
        row = self.page_id(key), key, origin.fetched_at, json.dumps(origin_facts(origin)), packed.fingerprint
        page_id = self.connection.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", (*row, may_be_copy)).lastrowid
        assert page_id
        self.connection.execute("REPLACE INTO texts VALUES (?, ?, ?)", (page_id, packed.shingles, packed.document))
        index.add(self.connection, page_id, origin.url, packed.analysis)

    def copy_page(self, key: str, source: "Docset") -> None:
        query = "SELECT id, fingerprint, is_doubtful FROM pages WHERE key = ?"
        for page_id, fingerprint, may_be_copy in source.connection.execute(query, (key,)).fetchall():
            if page := source.snapshot(page_id):
                packed = PackedPage.of(page.document, fingerprint, source.shingles_of(key))
                self.keep(key, page, packed, may_be_copy=may_be_copy)

    def renew(self, key: str) -> None:
        self.connection.execute("UPDATE pages SET fetched_at = ? WHERE key = ?", (time.time(), key))

    def forget_validators(self) -> None:
        self.connection.execute("UPDATE pages SET origin = json_remove(origin, '$.validators')")

    def _drop_page(self, key: str) -> None:
        if page_id := self.page_id(key):
            self.connection.execute("DELETE FROM pages WHERE id = ?", (page_id,))
            self.connection.execute("DELETE FROM texts WHERE page = ?", (page_id,))
            index.remove(self.connection, page_id)

    def leave_out(self, key: str, state: State, reason: str, note: str = "") -> None:
        """Drops any stored page, and records why."""
        self._drop_page(key)
        self.links.set_state(key, state, reason, note)

    def forget(self, key: str) -> None:
        self._drop_page(key)
        self.links.remove(key)

    def pages_with(self, fingerprint: bytes) -> list[tuple[str, bool]]:
        """Each page's key, and whether it may be a copy."""
        query = "SELECT key, is_doubtful FROM pages WHERE fingerprint = ?"
        return self.connection.execute(query, (fingerprint,)).fetchall()

    def shingles(self, *, may_be_copy: bool | None = None) -> Iterator[tuple[str, bytes]]:
        query = "SELECT key, marks FROM pages JOIN texts ON page = id WHERE is_doubtful = coalesce(?, is_doubtful)"
        return self.connection.execute(query, (may_be_copy,))

    def shingles_of(self, key: str) -> bytes:
        query = "SELECT marks FROM pages JOIN texts ON page = id WHERE key = ?"
        return bytes(self.connection.execute(query, (key,)).fetchone()[0])

    def largest_shingles(self, count: int) -> dict[str, bytes]:
        query = """SELECT key, marks FROM pages JOIN texts ON page = id
                   WHERE id IN (SELECT page FROM texts ORDER BY length(marks) DESC LIMIT ?)"""
        return dict(self.connection.execute(query, (count,)))
