"""Full-text search over the pages in the cache."""

from local_websearch.errors import RefusedError, WebToolError
from local_websearch.net.guard import judge
from local_websearch.net.service import Service
from local_websearch.passages.words import key_words, stem, words
from local_websearch.providers.base import Answer, Hit, Provider, Query, is_on_sites
from local_websearch.store.cache import Cache
from local_websearch.store.snapshot import Snapshot
from local_websearch.text import duration


def _snippet(snapshot: Snapshot, query: Query) -> str:
    """The best passage, from its line with most of the query's words."""
    from local_websearch.passages.focus import focus
    from local_websearch.passages.structure import Structure

    ranked = focus([Structure(snapshot.document)], query.text)
    text = ranked[0].plain if ranked else Structure(snapshot.document).plain(0, 1000)
    lines = text.replace(". ", ".\n").splitlines()
    wanted = {stem(word) for word in key_words(query.text)}
    best = max(range(len(lines)), key=lambda index: len(wanted & set(map(stem, words(lines[index])))), default=0)
    return " ".join(lines[best:])


def pages(query: Query, service: Service) -> list[Snapshot]:
    settings = service.config.settings
    if not settings.cache:
        raise WebToolError("Local search needs the cache, which the cache setting has turned off.")

    def is_wanted(snapshot: Snapshot) -> bool:
        try:
            for hop in snapshot.hops:
                judge(hop, settings)
        except RefusedError:
            return False
        return is_on_sites(snapshot.url, query.sites)

    cache = Cache(settings, service.deadline)
    found = cache.search(key_words(query.text), is_wanted, query.max_results)
    if cache.problem:
        raise WebToolError(f"The cache can't be read: {cache.problem}. Try `local-websearch cache clear`.")
    return found


def search(query: Query, service: Service) -> Answer:
    found = pages(query, service)
    hits = [
        Hit(page.document.title, page.url, _snippet(page, query), f"fetched {duration(page.age)} ago") for page in found
    ]
    return Answer(hits, notices=["Searched only the pages fetched earlier, not the web."], pages=found)


PROVIDER = Provider("local", "Nobody", search, sources=("web",), honours=("site",), interval=0, is_local=True)
