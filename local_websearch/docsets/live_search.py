"""The crawl within one call, for a site that has no docset. What it reads is kept only in the cache."""

import json
import shlex
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing, suppress
from itertools import accumulate, islice

from local_websearch.deadline import Deadline
from local_websearch.docsets.gaps import nothing_read_error, unindexed_text_advice
from local_websearch.docsets.parse_page import Parsers
from local_websearch.docsets.sources.base import SourcePage
from local_websearch.docsets.sources.site import page_lists
from local_websearch.docsets.sources.site.cached import CachedSite
from local_websearch.docsets.sources.site.crawl import SiteCrawl, as_refusal
from local_websearch.docsets.sources.site.query_frontier import QueryFrontier
from local_websearch.docsets.sources.site.scope import MAX_PAGES_IN_CALL, Scope
from local_websearch.docsets.targets import Target
from local_websearch.errors import TimedOutError, WebToolError
from local_websearch.extract.links import Link
from local_websearch.net.guard import is_permitted
from local_websearch.net.url import Url
from local_websearch.settings.load import Config
from local_websearch.settings.model import Settings
from local_websearch.store import index
from local_websearch.store.cache import Cache, key_for
from local_websearch.store.cache_search import cache_index
from local_websearch.store.docset import Docset
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docset_links import FrontierItem
from local_websearch.store.rate_limit import MustWait
from local_websearch.store.search import search
from local_websearch.store.snapshot import Origin
from local_websearch.text import counted, duration, shown_url

# Of the pages that earlier calls read, the best for this query are searched with the new ones.
_MAX_EARLIER_PAGES = 15
_MAX_LISTED = 100_000
# Shares of the time that is left: for the whole crawl, and for each step that it can do without.
_CRAWL_SHARE, _OPTIONAL_SHARE = 0.85, 0.3
_HISTORY_SECONDS = 24 * 3600


class _QueryCrawl(SiteCrawl):
    frontier: QueryFrontier
    parse_seconds = CachedSite.download_seconds

    def __init__(self, docset: Docset, site: CachedSite, parsers: Parsers, query: str) -> None:
        super().__init__(docset, site, parsers)
        self._query = query

    def _new_frontier(self, deadline: Deadline) -> QueryFrontier:
        return QueryFrontier(self._docset, self._source, self._query, deadline)

    def _has_room(self, item: FrontierItem, busy: Collection[FrontierItem]) -> bool:
        max_pages = 2 * MAX_PAGES_IN_CALL + _MAX_EARLIER_PAGES
        return self._request_count(busy) < MAX_PAGES_IN_CALL and self._docset.page_count() < max_pages

    def _check_site_answers(self, last: WebToolError, deadline: Deadline) -> None:
        """Gives up at once: a call has no time to test the site, and the start page would come from the cache."""
        raise as_refusal(last)

    def read_lists(self, deadline: Deadline) -> None:
        """Reads llms.txt, sitemaps and Sphinx's indexes while there is time. Their labels decide the order."""
        site, root, reading = self._source, self._source.sphinx_root, deadline.share(_CRAWL_SHARE)
        pages: list[SourcePage] = []
        scores: dict[str, float] = {}

        def read() -> None:
            pages.extend(islice(site.pages(reading), _MAX_LISTED))
            if root:
                scores.update(page_lists.sphinx_scores(site.get_list(f"{root}searchindex.js", reading), self._query))

        with suppress(WebToolError):
            reading.run(read, "reading the site's lists")
        has_files = any(link.url.startswith(root) and link.url.endswith(".html") for link in self.start_page.links)
        with suppress(TimedOutError):
            for name, score in list(scores.items()):
                deadline.check("ordering the pages")
                url = f"{root}{name}.html" if has_files else f"{root}{name}/".removesuffix("index/")
                self.frontier.set_text_score(url, score)
            for page in list(pages):
                deadline.check("ordering the pages")
                if not (page.error or page.left_out):
                    self.frontier.add_listed(page)


class _History:
    """What earlier calls learnt of the site: when each page was read, and the links that they did not follow."""

    def __init__(self, scope: Scope, settings: Settings, deadline: Deadline) -> None:
        self._scope, self._settings = scope, settings
        self._cache, self._key = Cache(settings, deadline), key_for("crawl", scope)
        memo = self._cache.memo(self._key)
        saved = memo[0] if memo and (memo[1] < _HISTORY_SECONDS or settings.offline) else {"read": {}, "leads": []}
        self._links: list[tuple[str, str]] = saved["leads"]
        cached = set(map(page_key, self._cache.urls_under(scope.origin)))
        self.read: dict[str, float] = {key: at for key, at in saved["read"].items() if key.partition("#")[0] in cached}
        self._evicted = saved["read"].keys() - self.read.keys()

    def _best_cached(self, query: str, deadline: Deadline) -> list[str]:
        def accepts(origin: Origin) -> bool:
            return bool(self._scope.address(origin.url)) and is_permitted(origin.hops, self._settings)

        def work() -> list[str]:
            with cache_index(self._cache, query, accepts, deadline) as cached:
                return [page.url for page in search([cached.passages], query).pages()[:_MAX_EARLIER_PAGES]]

        with suppress(sqlite3.Error, OSError, TimedOutError):
            return deadline.run(work, "searching the cache")
        return list(self.read)[:_MAX_EARLIER_PAGES]

    def restore(self, frontier: QueryFrontier, query: str, deadline: Deadline) -> None:
        parent = frontier.item_for(str(self._scope))
        for address, labels in self._links:
            for label in labels.splitlines():
                frontier.add_link(Link(label, address), parent)
        for key in self._evicted:
            frontier.add_link(Link("", key), None)
        if self.read:
            frontier.put_first(self._best_cached(query, deadline))
        frontier.put_last(self.read)
        oldest_fresh = time.time() - self._settings.cache_fresh_seconds
        frontier.pass_over(key for key, at in self.read.items() if at > oldest_fresh)
        if self._settings.offline:
            frontier.keep_only_first()

    def save(self, docset: Docset, frontier: QueryFrontier) -> None:
        self.read |= docset.page_times()
        # The cache's memos are few and small, and a site may take a quarter of their room.
        room = (self._settings.cache_max_mb << 20) // 200 - len(json.dumps(self.read))
        links = frontier.labelled_links()
        sizes = accumulate(len(json.dumps(link)) for link in links)
        if room > 0 and not self._settings.offline:
            fitting = [link for link, size in zip(links, sizes, strict=True) if size < room]
            self._cache.keep_memo(self._key, {"read": self.read, "leads": fitting})


def _extent_notice(scope: Scope, seen: int, unread: int, known: int, interruption: str, settings: Settings) -> str:
    if unread:
        sentences = [f"Searched {seen} of the site's {known} or more pages.", interruption]
        if settings.cache and not settings.offline:
            sentences.append("Another call reads more.")
        command = f"local-websearch docs add {shlex.quote(shown_url(str(scope), 300))}"
        return " ".join(filter(None, [*sentences, f"The user can index them all with `{command}`."]))
    if known == 1 and scope.folder != "/":
        above = shown_url(str(scope).rstrip("/").rpartition("/")[0] + "/", 300)
        return f'Only one page is under this path. To search the pages beside it, set docs to "{above}".'
    return f"Searched {seen} of the site's {known} pages." if seen < known else ""


def site_target(
    url: Url, query: str, config: Config, deadline: Deadline, progress: Callable[[str], None], stack: ExitStack
) -> Target:
    """The pages to search, in a docset in memory that `stack` closes."""
    docset = stack.enter_context(closing(Docset()))
    limit, interruption, began = deadline.share(_CRAWL_SHARE), "", time.time()
    settings, site = config.settings, CachedSite(url, config)
    index.prepare(docset.connection)
    with closing(Parsers()) as parsers:
        crawl = _QueryCrawl(docset, site, parsers, query)
        crawl.start(deadline)
        history = _History(site.scope, settings, deadline)
        crawl.read_lists(limit.share(_OPTIONAL_SHARE))
        history.restore(crawl.frontier, query, limit.share(_OPTIONAL_SHARE))
        try:
            crawl.run(limit, lambda: progress(f"Read {counted(docset.page_count(), 'page')}"))
        except TimedOutError:
            interruption = "Time ran out."
        except MustWait as error:
            interruption = error.message
        except WebToolError as error:
            interruption = f"The site stopped answering: {error.summary}"
    crawl.drop_copies()
    if not docset.page_count():
        raise crawl.refusal() or nothing_read_error(docset, str(url))
    history.save(docset, crawl.frontier)

    failures = list(docset.links.failures())
    seen, unread = len(history.read), len(docset.links.keys("waiting") - history.read.keys())
    known = seen + unread + len(failures)
    extent = _extent_notice(site.scope, seen, unread, known, interruption, settings)
    notices = list(filter(None, [extent, *docset.route_notices()]))
    for reason, folders in docset.links.skipped_folders().items():
        notices.append(f"Not searched: {reason}, such as {shown_url(site.scope.origin + folders[0], 150)}")
    if failures:
        notices.append(f"{len(failures)} failed, such as {shown_url(failures[0].url, 150)}: {failures[0].message}")
    if (oldest := min(docset.page_times().values())) < began - settings.cache_fresh_seconds:
        notices.append(
            f"The site was not reached, so these are copies from up to {duration(time.time() - oldest)} ago."
        )
    counts = {"url": site.root, "pages_seen": seen, "pages_known": known, "pages_asked": len(site.requested)}
    details = {"crawl": counts, "failed": [failure._asdict() for failure in failures]}
    place = shown_url(site.root, 300)
    description = f"the {counted(docset.page_count(), 'page')} searched of {place}" if unread else place
    advice = unindexed_text_advice(docset)
    return Target(place, description, [docset], notices, advice, details, error_if_empty=crawl.refusal())
