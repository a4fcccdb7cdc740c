"""One search of what a caller named as `docs`, which goes on past a damaged index."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

from local_websearch.deadline import Deadline
from local_websearch.docsets.cached_index import delete_index, indexes_folder
from local_websearch.docsets.narrowing import narrowed
from local_websearch.docsets.resolve import Resolver
from local_websearch.docsets.targets import Target
from local_websearch.errors import TimedOutError, WebToolError
from local_websearch.settings.load import Config
from local_websearch.settings.model import Settings
from local_websearch.store.docsets import explained

T = TypeVar("T")
# From the query, the targets and the notices about what was passed over, to a result.
Search = Callable[[str, list[Target], list[str]], T]
_DAMAGE = (sqlite3.Error, zlib.error)


class _DeletedIndexError(WebToolError):
    """A cached index was damaged, so it has been deleted."""


def _check_alone(target: Target, search: Callable[[], object], settings: Settings) -> None:
    """Raises WebToolError if the target is damaged. A docset is never deleted, but a cached index is."""
    paths = [docset.path for docset in target.docsets if docset.path]
    cached = [path for path in paths if path.parent == indexes_folder(settings)]
    with explained(target.name):
        try:
            search()
        except _DAMAGE:
            if not cached:
                raise
            for path in cached:
                delete_index(path)
            raise _DeletedIndexError(
                f"The index of {target.name} can't be used. The user can run `local-websearch cache clear`."
            ) from None


def _skipping_damage(search: Search[T], query: str, targets: list[Target], notices: list[str], settings: Settings) -> T:
    """If the search fails on a damaged file, each target is tried alone, and the docsets that fail are left out."""
    with suppress(*_DAMAGE):
        return search(query, targets, notices)
    for target in list(targets):
        try:
            _check_alone(target, partial(search, query, [target], []), settings)
        except WebToolError as error:
            if isinstance(error, (TimedOutError, _DeletedIndexError)) or len(targets) == 1:
                raise
            targets.remove(target)
            notices.append(f"Not searched: {target.name}. {error.message}")
    with explained(", ".join(target.name for target in targets)):
        return search(query, targets, notices)


def search_docs(
    search: Search[T], query: str, docs: str, config: Config, deadline: Deadline, progress: Callable[[str], None]
) -> tuple[T, list[Target]]:
    """The result, and the targets that were searched, which are closed by then."""

    def open_and_search() -> tuple[T, list[Target]]:
        with ExitStack() as stack:
            resolver = Resolver(query, config, deadline, progress, stack)
            targets, terms = narrowed(resolver.targets(docs), query)
            opened = stack.pop_all()

        # This thread may outlast the deadline. Closing a SQLite connection under it would crash the process.
        def search_and_close() -> T:
            with opened:
                return _skipping_damage(search, terms, targets, resolver.notices, config.settings)

        return deadline.run(search_and_close, "searching"), targets

    # The second try builds the deleted index again.
    with suppress(_DeletedIndexError):
        return open_and_search()
    return open_and_search()
