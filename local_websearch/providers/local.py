"""Search of the passages that are on this machine."""

import sqlite3

from local_websearch.deadline import Deadline
from local_websearch.errors import WebToolError
from local_websearch.net.guard import is_permitted
from local_websearch.net.service import Service
from local_websearch.providers.base import Answer, Hit, Provider, Query, is_on_sites
from local_websearch.store.cache import Cache
from local_websearch.store.snapshot import Origin
from local_websearch.text import counted, duration, quoted


def _snippet(passage: str, query: Query) -> str:
    """From its line with most of the query's words."""
    from local_websearch.passages.words import key_words, stem, words

    lines = passage.replace(". ", ".\n").splitlines()
    wanted = {stem(word) for word in key_words(query.text)}
    best = max(range(len(lines)), key=lambda index: len(wanted & set(map(stem, words(lines[index])))), default=0)
    return " ".join(lines[best:])


def _search(query: Query, service: Service, deadline: Deadline) -> Answer:
    from local_websearch.store import search
    from local_websearch.store.cache_search import cache_shelf

    settings = service.config.settings

    def is_wanted(origin: Origin) -> bool:
        return is_permitted(origin.hops, settings) and is_on_sites(origin.url, query.sites)

    answer = Answer([], notices=["Searched only the pages fetched earlier, not the web."])
    with cache_shelf(Cache(settings, deadline), query.text, is_wanted, deadline) as cached:
        matches = search.search([cached.shelf], query.text)
        for match in matches.pages()[: query.max_results]:
            page, passage = cached.snapshot(match.page_id), matches.best(match)
            snippet = _snippet(passage.plain, query) if passage else ""
            answer.hits.append(Hit(page.document.title, page.url, snippet, f"fetched {duration(page.age)} ago"))
            answer.pages.append(page)
    if cached.unindexed:
        answer.notices.append(
            f"There was no time to index {counted(cached.unindexed, 'page')}. Another search goes on."
        )
    return answer


def search(query: Query, service: Service) -> Answer:
    if not service.config.settings.cache:
        raise WebToolError("Local search needs the cache, which the cache setting has turned off.")
    try:
        return service.deadline.run(lambda: _search(query, service, service.deadline), "searching the cache")
    except (sqlite3.Error, OSError) as error:
        raise WebToolError(
            f"The cache can't be read: {quoted(str(error))}. Try `local-websearch cache clear`."
        ) from None


PROVIDER = Provider("local", "Nobody", search, sources=("web",), honours=("site",), interval=0, is_local=True)
