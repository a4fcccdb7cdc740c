"""Search of the passages that are on this machine."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from local_websearch.errors import WebToolError
from local_websearch.net.guard import is_permitted
from local_websearch.net.service import Service
from local_websearch.providers.base import Hit, Provider, Query, SearchReply, is_on_sites
from local_websearch.store.cache import Cache
from local_websearch.store.snapshot import Origin, Snapshot
from local_websearch.text import counted, duration, quoted

if TYPE_CHECKING:
    from local_websearch.store.search import Index


class _Source(NamedTuple):
    passages: "Index"
    snapshot: Callable[[int], Snapshot | None]
    docset: str = ""


def _snippet(passage: str, query: Query) -> str:
    """The passage, from the sentence that has the most of the query's terms."""
    from local_websearch.passages.question import Question
    from local_websearch.passages.tokeniser import terms

    lines, wanted = passage.replace(". ", ".\n").splitlines(), set(Question(query.text).terms)
    best = max(range(len(lines)), key=lambda index: len(wanted.intersection(terms(lines[index]))), default=0)
    return " ".join(lines[best:])


def _sources(query: Query, service: Service, stack: ExitStack, notices: list[str]) -> Iterator[_Source]:
    """The cache, whose copy of a page is likely the newer, and then each docset that can be read."""
    from local_websearch.store import docsets
    from local_websearch.store.cache_search import cache_index
    from local_websearch.store.docset_index import index_of, indexing_limit

    settings, deadline = service.config.settings, service.deadline

    def is_wanted(origin: Origin) -> bool:
        return is_permitted(origin.hops, settings) and is_on_sites(origin.url, query.sites)

    found = stack.enter_context(docsets.opened(settings))
    notices += [problem.message for problem in found.problems.values()]
    if settings.cache:
        yield _Source(*stack.enter_context(cache_index(Cache(settings, deadline), query.text, is_wanted, deadline)))
    elif not found.docsets:
        raise WebToolError("Local search needs the cache, which the cache setting has turned off, or a docset.")
    limit = indexing_limit()
    for docset in found.docsets:
        try:
            with docsets.explained(docset.name):
                index = index_of(docset, settings, limit, lambda url: is_on_sites(url, query.sites))
        except WebToolError as error:
            notices.append(error.message)
        else:
            yield _Source(index, docset.snapshot, docset.name)


def _search(query: Query, service: Service) -> SearchReply:
    from local_websearch.store import search

    answer = SearchReply([])
    with ExitStack() as stack:
        sources = list(_sources(query, service, stack, answer.notices))
        matches = search.search([source.passages for source in sources], query.text)
        for match in matches.pages()[: query.max_results]:
            source, passage = sources[match.source], matches.best(match)
            if page := source.snapshot(match.page_id):
                when = f"fetched {duration(page.age)} ago" + (f", in docset {source.docset}" if source.docset else "")
                answer.hits.append(
                    Hit(page.document.title, page.url, _snippet(passage.plain if passage else "", query), when)
                )
                answer.pages.append(page)
    if unindexed := sum(source.passages.unindexed for source in sources):
        answer.notices.append(f"There was no time to index {counted(unindexed, 'page')}. Search again to include more.")
    docsets = " and the docsets" if any(source.docset for source in sources) else ""
    answer.notices.insert(0, f"Searched only the pages fetched earlier{docsets}, not the web.")
    return answer


def search(query: Query, service: Service) -> SearchReply:
    try:
        return service.deadline.run(lambda: _search(query, service), "searching the pages on this machine")
    except (sqlite3.Error, zlib.error, OSError) as error:
        raise WebToolError(
            f"The cache or a docset can't be read: {quoted(str(error))}. "
            "The user can try `local-websearch cache clear`, then `local-websearch docs list`."
        ) from None


PROVIDER = Provider("local", "Nobody", search, sources=("web",), honours=("site",), interval=0, is_local=True)
