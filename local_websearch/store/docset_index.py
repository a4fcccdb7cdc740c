"""A docset's passage index, which is rebuilt from the stored pages when another release wrote it."""

import os
import sqlite3
from collections.abc import Callable
from functools import cache, partial

from local_websearch.deadline import Deadline, running_deadline
from local_websearch.errors import TimedOutError
from local_websearch.net.guard import refusal
from local_websearch.settings.model import Settings
from local_websearch.store import index
from local_websearch.store.docset import Docset
from local_websearch.store.search import Index

# The rest of the time is kept for the search itself.
_INDEXING_SHARE = 0.8


def indexing_limit() -> Deadline:
    """The time that one search may spend on indexing, for all of its docsets together."""
    return running_deadline().share(_INDEXING_SHARE)


def _unindexed(docset: Docset, connection: sqlite3.Connection) -> list[int]:
    stored = {page_id for (page_id,) in docset.connection.execute("SELECT id FROM pages")}
    return sorted(stored - index.page_ids(connection))


def _update(docset: Docset, connection: sqlite3.Connection, limit: Deadline) -> None:
    """Adds the pages that the index in `connection` lacks, while there is time.

    Each page is committed alone, so the next call goes on, and several processes can work at once.
    """
    index.prepare(connection)
    if not limit.remaining():
        return
    for position, page_id in enumerate(_unindexed(docset, connection)):
        is_done = connection.execute("SELECT 1 FROM index_pages WHERE id = ?", (page_id,)).fetchone()
        if is_done or not (page := docset.snapshot(page_id)):
            continue
        try:
            # The first page has all the time, so that every call makes progress.
            own_limit = limit if position else running_deadline()
            analysis = own_limit.run(partial(index.analyse, page.document), "indexing the docs")
        except TimedOutError:
            return
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # An update may have replaced the page meanwhile, and indexed the new one.
            if (origin := docset.origin(page_id)) and origin.fetched_at == page.fetched_at:
                index.add(connection, page_id, page.url, analysis)


def index_of(docset: Docset, settings: Settings, limit: Deadline, wanted: Callable[[str], bool] = bool) -> Index:
    """Its pages whose URL is `wanted` and whose host the guard still allows, as they are at this moment."""
    connection, path = docset.connection, docset.path
    # Ends the transaction of an earlier search.
    connection.rollback()
    is_read_only = path and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
    # Even dropping a large old index takes a while.
    if (is_read_only or not limit.remaining()) and not index.is_current(connection):
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _update(docset, connection, limit)
    docset.connection.execute("BEGIN")
    is_allowed = cache(lambda hops: not refusal(hops, settings))
    origin_of = cache(docset.origin)

    def accepts(page_id: int, url: str) -> bool:
        origin = origin_of(page_id) if wanted(url) else None
        return bool(origin and is_allowed(tuple(origin.hops)))

    def age(page_id: int) -> float | None:
        return origin.age if (origin := origin_of(page_id)) else None

    return Index(connection, docset.document, accepts, age, len(_unindexed(docset, connection)))
