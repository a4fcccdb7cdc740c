"""Pages and small memos, bounded in size and searchable. No failure here ever fails a call."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable
from typing import Any, TypeVar

from local_websearch.deadline import Deadline
from local_websearch.extract.document import Document, Markup, Span
from local_websearch.extract.scanner import scan
from local_websearch.net.guard import Hop
from local_websearch.settings.files import cache_folder
from local_websearch.settings.model import Settings
from local_websearch.store import database
from local_websearch.store.snapshot import Snapshot

T = TypeVar("T")

_MAX_MEMOS = 500
_MAX_INDEXED_CHARS = 1_000_000
_LONGEST_WAIT_SECONDS = 3
_DOCUMENT_FACTS = ("title", "is_markdown", "anchors", "notices", "metadata", "spans")
_SNAPSHOT_FACTS = ("url", "status", "media_type", "fragment", "via", "hops", "validators")
_COLUMNS = "fetched_at, facts, pages.content, left_out, xml"


def key_for(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=sorted).encode()).hexdigest()[:32]


def _snapshot(fetched_at: float, facts_json: str, content: str, left_out: str, xml: str | None) -> Snapshot:
    facts = json.loads(facts_json)
    spans = facts.get("spans")
    facts["spans"] = [Span(Markup(kind), *rest) for kind, *rest in spans or ()]
    if spans is None and facts["is_markdown"]:
        facts["spans"] = scan(content)
    document = Document(content, left_out=left_out, xml=xml, **{name: facts.pop(name) for name in _DOCUMENT_FACTS})
    facts["hops"] = [Hop(host, port, tuple(addresses)) for host, port, addresses in facts["hops"]]
    return Snapshot(document, fetched_at=fetched_at, **facts)


def _indexable(text: str) -> str:
    """SQLite takes a run of CJK for one word. Spaced out, any part of the run matches as a phrase."""
    text = text[:_MAX_INDEXED_CHARS]
    if text.isascii():
        return text
    spaced = {
        ord(char): f" {char} " for char in set(text) if char >= "\u0e00" and char.isalpha() and not char.islower()
    }
    return text.translate(spaced) if spaced else text


def _shrink(connection: sqlite3.Connection, capacity: int) -> None:
    """Drop the oldest quarter until the file fits. In bulk, since the index frees space only when rebuilt."""
    used = """SELECT (page_count - freelist_count) * page_size
              FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    oldest = """DELETE FROM pages WHERE id IN (SELECT id FROM
                (SELECT id, sum(size) OVER (ORDER BY fetched_at) - size AS older FROM pages)
                WHERE older < (SELECT sum(size) FROM pages) / 4)"""
    while connection.execute(used).fetchone()[0] > capacity and connection.execute(oldest).rowcount:
        connection.execute("INSERT INTO page_words (page_words) VALUES ('optimize')")


class Cache:
    def __init__(self, settings: Settings, deadline: Deadline) -> None:
        self._settings = settings
        self._deadline = deadline
        self.folder = cache_folder(settings)
        # Why the last operation failed, for the commands that report on the cache itself.
        self.problem = ""

    def _attempt(self, work: Callable[[sqlite3.Connection], T], *, writing: bool = False) -> T | None:
        if not self._settings.cache:
            return None
        wait = max(0.1, min(_LONGEST_WAIT_SECONDS, self._deadline.remaining() / 4))
        try:
            with database.connect(self.folder, wait, writing=writing) as connection:
                return work(connection)
        except (sqlite3.Error, OSError, ValueError, KeyError, TypeError) as error:
            self.problem = str(error)
            return None

    def page(self, key: str) -> Snapshot | None:
        def read(connection: sqlite3.Connection) -> Snapshot | None:
            row = connection.execute(f"SELECT {_COLUMNS} FROM pages WHERE key = ?", (key,)).fetchone()
            return _snapshot(*row) if row else None

        return self._attempt(read)

    def keep_page(self, key: str, snapshot: Snapshot, *, searchable: bool) -> bool:
        document = snapshot.document
        facts = {name: getattr(document, name) for name in _DOCUMENT_FACTS}
        facts |= {name: getattr(snapshot, name) for name in _SNAPSHOT_FACTS}
        texts = json.dumps(facts), document.content, document.left_out, document.xml
        indexed = _indexable(document.content) if searchable else ""
        # The index holds a copy of the text, and about as much again in words.
        size = 1000 + sum(len(text.encode(errors="replace")) for text in (*texts, indexed, indexed) if text)
        capacity = self._settings.cache_max_mb << 20

        def write(connection: sqlite3.Connection) -> bool:
            connection.execute("DELETE FROM pages WHERE key = ?", (key,))
            if size > capacity:
                return False
            row = (key, snapshot.fetched_at, size, *texts)
            page_id = connection.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            if searchable:
                words = page_id, _indexable(document.title), indexed
                connection.execute("INSERT INTO page_words (rowid, title, content) VALUES (?, ?, ?)", words)
            _shrink(connection, capacity)
            return True

        return bool(self._attempt(write, writing=True))

    def renew_page(self, key: str) -> None:
        statement = "UPDATE pages SET fetched_at = ? WHERE key = ?"
        self._attempt(lambda connection: connection.execute(statement, (time.time(), key)).rowcount, writing=True)

    def drop_page(self, key: str) -> None:
        statement = "DELETE FROM pages WHERE key = ?"
        self._attempt(lambda connection: connection.execute(statement, (key,)).rowcount, writing=True)

    def search(self, words: list[str], accept: Callable[[Snapshot], bool], limit: int) -> list[Snapshot]:
        """The best pages that hold any of the words and that `accept` takes, one for each URL."""
        # Quoted, a word is never taken for FTS5 syntax.
        query = " OR ".join('"{}"'.format(_indexable(word).replace('"', '""')) for word in words)

        def read(connection: sqlite3.Connection) -> list[Snapshot]:
            found: dict[str, Snapshot] = {}
            ranking = "SELECT rowid FROM page_words WHERE page_words MATCH ? ORDER BY bm25(page_words, 5, 1) LIMIT 500"
            for page_id in connection.execute(ranking, (query,)).fetchall():
                snapshot = _snapshot(
                    *connection.execute(f"SELECT {_COLUMNS} FROM pages WHERE id = ?", page_id).fetchone()
                )
                if snapshot.url not in found and accept(snapshot):
                    found[snapshot.url] = snapshot
                if len(found) >= limit:
                    break
            return list(found.values())

        return (self._attempt(read) if words else None) or []

    def memo(self, key: str) -> tuple[Any, float] | None:
        """The value and its age in seconds."""

        def read(connection: sqlite3.Connection) -> tuple[Any, float] | None:
            row = connection.execute("SELECT value, saved_at FROM memos WHERE key = ?", (key,)).fetchone()
            return (json.loads(row[0]), max(0.0, time.time() - row[1])) if row else None

        return self._attempt(read)

    def keep_memo(self, key: str, value: Any) -> None:
        def write(connection: sqlite3.Connection) -> None:
            connection.execute("REPLACE INTO memos VALUES (?, ?, ?)", (key, time.time(), json.dumps(value)))
            connection.execute(
                """DELETE FROM memos WHERE key IN (SELECT key FROM (SELECT key, count() OVER newer AS place,
                   sum(length(value)) OVER newer AS total FROM memos WINDOW newer AS (ORDER BY saved_at DESC))
                   WHERE place > ? OR total > ?)""",
                (_MAX_MEMOS, (self._settings.cache_max_mb << 20) // 50),
            )

        self._attempt(write, writing=True)

    def page_count(self) -> int | None:
        return self._attempt(lambda connection: int(connection.execute("SELECT count() FROM pages").fetchone()[0]))
