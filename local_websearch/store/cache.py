"""Bodies, their readings and small memos, bounded in size and searchable. No failure here ever fails a call."""

import hashlib
import json
import sqlite3
import time
import warnings
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from local_websearch.deadline import Deadline
from local_websearch.extract.body import Body
from local_websearch.extract.document import Document
from local_websearch.settings.files import cache_folder
from local_websearch.settings.model import Settings
from local_websearch.store import database
from local_websearch.store.cache_schema import MIGRATIONS
from local_websearch.store.rows import document_from, document_row, origin_facts, origin_from
from local_websearch.store.snapshot import Fetched, Origin, Snapshot

T = TypeVar("T")

FILE_NAME = "cache.sqlite3"
_MAX_MEMOS = 500
_MAX_INDEXED_CHARS = 1_000_000
_LONGEST_WAIT_SECONDS = 3
_BODY_FACTS = ("url", "media_type", "charset", "name", "title")
_TEXT_COLUMNS = "texts.facts, texts.content, texts.left_out, texts.xml"


class UnreadableRowWarning(RuntimeWarning):
    """A row that no longer parses is passed over and replaced. The tests make this an error."""


@dataclass(frozen=True)
class Kept:
    """A page in the cache."""

    id: int
    key: str
    origin: Origin
    # What is known of its body, without the bytes. None for a row of version 1, which has just one reading.
    body: Body | None


class KeptReading(NamedTuple):
    document: Document
    # The version of the readers that made it.
    reader: str


def key_for(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=sorted).encode()).hexdigest()[:32]


def _kept(page_id: int, key: str, fetched_at: float, facts_json: str) -> Kept:
    facts = json.loads(facts_json)
    return Kept(page_id, key, origin_from(facts, fetched_at), Body(b"", **facts["body"]) if "body" in facts else None)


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
        self.path = self.folder / FILE_NAME
        self._capacity = settings.cache_max_mb << 20
        # Why the last operation failed, for the commands that report on the cache itself.
        self.problem = ""

    def _attempt(self, work: Callable[[sqlite3.Connection], T], *, writing: bool = False) -> T | None:
        if not self._settings.cache:
            return None
        wait = max(0.1, min(_LONGEST_WAIT_SECONDS, self._deadline.remaining() / 4))
        for is_last_try in (False, True):
            try:
                # Losing the last writes to a power cut costs a download. Syncing would cost every fetch.
                with database.connect(self.path, MIGRATIONS, wait, writing=writing, durable=False) as connection:
                    return work(connection)
            except (sqlite3.Error, OSError, UnicodeEncodeError) as error:
                if is_last_try or not self._is_replaced_after(error):
                    self.problem = str(error)
                    break
            except (ValueError, LookupError, TypeError, zlib.error) as error:
                self.problem = f"a row can't be read ({type(error).__name__})"
                warnings.warn(f"In {self.path}, {self.problem}.", UnreadableRowWarning, stacklevel=1)
                break
        return None

    def _is_replaced_after(self, error: Exception) -> bool:
        if not (isinstance(error, sqlite3.Error) and database.is_damaged(self.path, MIGRATIONS, error)):
            return False
        with suppress(OSError):
            database.delete(self.path)
        return True

    def _change(self, statement: str, *values: object) -> None:
        self._attempt(lambda connection: connection.execute(statement, values).rowcount, writing=True)

    def pages(self, keys: Sequence[str]) -> list[Kept]:
        """Those that are here, newest first."""
        query = """SELECT id, key, fetched_at, facts FROM pages WHERE key IN (SELECT value FROM json_each(?))
                   ORDER BY fetched_at DESC"""
        return self._attempt(lambda db: [_kept(*row) for row in db.execute(query, (json.dumps(keys),))]) or []

    def body(self, page: Kept) -> Body | None:
        def read(connection: sqlite3.Connection) -> Body | None:
            row = connection.execute("SELECT data FROM bodies WHERE page = ?", (page.id,)).fetchone()
            return replace(page.body, data=zlib.decompress(row[0])) if row and page.body else None

        return self._attempt(read)

    def reading(self, page: Kept, options: str) -> KeptReading | None:
        def read(connection: sqlite3.Connection) -> KeptReading | None:
            query = f"SELECT reader, {_TEXT_COLUMNS} FROM readings JOIN texts USING (id) WHERE page = ? AND options = ?"
            row = connection.execute(query, (page.id, options if page.body else "")).fetchone()
            return KeptReading(document_from(*row[1:]), row[0]) if row else None

        return self._attempt(read)

    def keep_page(self, key: str, url: str, fetched: Fetched, outdated: Sequence[str]) -> Kept | None:
        """`url` is the one that was asked for. The pages under the `outdated` keys go."""
        if not self._settings.cache:
            return None
        body = {name: getattr(fetched.body, name) for name in _BODY_FACTS} | {"known_kind": fetched.body.kind}
        facts, data = json.dumps(origin_facts(fetched) | {"body": body}), zlib.compress(fetched.body.data, 1)
        size = 1000 + len(facts) + len(data)

        def write(connection: sqlite3.Connection) -> Kept | None:
            connection.executemany("DELETE FROM pages WHERE key = ?", [(each,) for each in (key, *outdated)])
            if size > self._capacity // 2:
                return None
            row = key, url, fetched.fetched_at, size, facts
            page_id = connection.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
            connection.execute("INSERT INTO bodies VALUES (?, ?)", (page_id, data))
            _shrink(connection, self._capacity)
            return _kept(page_id, key, fetched.fetched_at, facts)

        return self._attempt(write, writing=True)

    def keep_reading(self, page: Kept, options: str, reading: KeptReading, *, searchable: bool) -> None:
        texts = document_row(reading.document)
        indexed = _indexable(reading.document.content) if searchable else ""
        # The index holds a copy of the text, and about as much again in words.
        size = sum(len(text.encode(errors="replace")) for text in (*texts, indexed, indexed) if text)

        def write(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM readings WHERE page = ? AND options = ?", (page.id, options))
            grow = "UPDATE pages SET size = size + ?1 WHERE id = ?2 AND size + ?1 <= ?3"
            if not connection.execute(grow, (size, page.id, self._capacity * 3 // 4)).rowcount:
                return
            row = f"{page.id} {options}", time.time(), size, *texts
            text_id = connection.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            facts = text_id, page.id, options, reading.reader, searchable
            connection.execute("INSERT INTO readings VALUES (?, ?, ?, ?, ?)", facts)
            if searchable:
                words = text_id, _indexable(reading.document.title), indexed
                connection.execute("INSERT INTO page_words (rowid, title, content) VALUES (?, ?, ?)", words)
            _shrink(connection, self._capacity)

        self._attempt(write, writing=True)

    def renew_page(self, page: Kept) -> None:
        self._change("UPDATE pages SET fetched_at = ? WHERE id = ?", time.time(), page.id)

    def drop_pages(self, keys: Sequence[str], url: str = "") -> None:
        """Those under these keys, and every copy of `url`."""
        statement = "DELETE FROM pages WHERE key IN (SELECT value FROM json_each(?)) OR url = ?"
        self._change(statement, json.dumps(keys), url)

    def search(self, words: list[str], accept: Callable[[Snapshot], bool], limit: int) -> list[Snapshot]:
        """The best pages that hold any of the words and that `accept` takes, one for each URL."""
        # Quoted, a word is never taken for FTS5 syntax.
        query = " OR ".join('"{}"'.format(_indexable(word).replace('"', '""')) for word in words)

        def read(connection: sqlite3.Connection) -> list[Snapshot]:
            found: dict[str, Snapshot] = {}
            ranking = "SELECT rowid FROM page_words WHERE page_words MATCH ? ORDER BY bm25(page_words, 5, 1) LIMIT 500"
            for page_id in connection.execute(ranking, (query,)).fetchall():
                row = connection.execute(
                    f"""SELECT pages.facts, pages.fetched_at, {_TEXT_COLUMNS}
                        FROM readings JOIN texts USING (id) JOIN pages ON pages.id = page WHERE readings.id = ?""",
                    page_id,
                ).fetchone()
                snapshot = Snapshot(document=document_from(*row[2:]), **origin_from(json.loads(row[0]), row[1]).facts())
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
                (_MAX_MEMOS, self._capacity // 50),
            )

        self._attempt(write, writing=True)

    def urls_under(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT url FROM pages WHERE url >= ?1 AND url < ?1 || x'ff'"
        return self._attempt(lambda connection: [url for (url,) in connection.execute(query, (prefix,))]) or []

    def page_count(self) -> int | None:
        return self._attempt(lambda connection: int(connection.execute("SELECT count() FROM pages").fetchone()[0]))
