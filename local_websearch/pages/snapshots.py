"""When a cached page is served, revalidated or downloaded again."""

from collections.abc import Callable
from dataclasses import dataclass, field

from local_websearch.deadline import Deadline
from local_websearch.errors import NetworkError, RefusedError, TimedOutError
from local_websearch.net.download import Download, Downloader, NotModified
from local_websearch.net.guard import is_private, judge
from local_websearch.net.resolve import check_without_dns
from local_websearch.net.url import Url
from local_websearch.settings.model import Settings
from local_websearch.store.cache import Cache, key_for
from local_websearch.store.snapshot import Snapshot
from local_websearch.text import duration
from local_websearch.tools.base.request import ReadingRequest


@dataclass
class Loaded:
    snapshot: Snapshot
    fragment: str
    # Seconds since it was downloaded or confirmed; None when it was downloaded just now.
    age: float | None = None
    notices: list[str] = field(default_factory=list)


def note_origin(snapshot: Snapshot, download: Download) -> Snapshot:
    """Record what the reply says about itself and about keeping it."""
    reply = download.reply
    conditions = {"If-None-Match": reply.header("etag"), "If-Modified-Since": reply.header("last-modified")}
    usable = {name: value for name, value in conditions.items() if value.isascii() and value.isprintable() and value}
    snapshot.validators = {str(download.url): usable} if usable and len(str(usable)) < 1000 else {}
    snapshot.status, snapshot.media_type = reply.status, reply.media_type
    snapshot.may_be_kept &= reply.ok and "no-store" not in reply.headers.get("cache-control", "").lower()
    return snapshot


def _still_permitted(snapshot: Snapshot | None, settings: Settings) -> Snapshot | None:
    """A copy from a host that the guard would now refuse is no copy."""
    try:
        for hop in snapshot.hops if snapshot else ():
            judge(hop, settings)
    except RefusedError:
        if settings.offline:
            raise
        return None
    return snapshot


def _continuation_notices(earlier_hash: str | None, snapshot: Snapshot) -> list[str]:
    if earlier_hash is None:
        return ["Downloaded again, with no earlier copy to compare: the offset holds only if the page is unchanged."]
    if earlier_hash != snapshot.content_hash:
        return ["The page has changed since it was last read, so this offset may skip or repeat text."]
    return []


def load(
    url: Url,
    variant: object,
    request: ReadingRequest,
    download: Callable[[Downloader], Snapshot],
    settings: Settings,
    deadline: Deadline,
    *,
    searchable: bool,
) -> Loaded:
    """`variant` is whatever besides the URL decides the content."""
    check_without_dns(url, settings)
    cache, key = Cache(settings, deadline), key_for(str(url), variant)
    old = _still_permitted(cache.page(key), settings)

    def loaded(snapshot: Snapshot, age: float | None, *notices: str) -> Loaded:
        return Loaded(snapshot, url.fragment or snapshot.fragment, age, list(notices))

    if old and settings.offline:
        return loaded(old, old.age, f"Offline: this is a copy from {duration(old.age)} ago.")
    # A private host may be a development server, whose page changes with every edit.
    is_looking_within = bool(request.offset or url.fragment or request.selects)
    reusable = old if old and not request.refresh and (is_looking_within or not is_private(old.hops)) else None
    if reusable and reusable.age < settings.cache_fresh_seconds:
        return loaded(reusable, reusable.age)

    downloader = Downloader(settings, deadline, reusable.validators if reusable else {})
    try:
        new = download(downloader)
    except NotModified:
        assert reusable
        cache.renew_page(key)
        return loaded(reusable, 0)
    except (NetworkError, TimedOutError) as error:
        if not old:
            raise
        return loaded(old, old.age, f"This is an old copy, from {duration(old.age)} ago. The download failed: {error}")

    new.hops = downloader.hops
    if url.fragment:
        new.fragment = ""  # It is this caller's, not the page's.
    notices = []
    if request.offset:
        remembered = cache.memo(key)
        notices = _continuation_notices(old.content_hash if old else remembered[0] if remembered else None, new)
    is_kept = new.may_be_kept and not new.file and cache.keep_page(key, new, searchable=searchable)
    if not is_kept and 200 <= new.status < 300:
        cache.drop_page(key)
        # Only the hash, so that a continuation can tell whether the page changed.
        cache.keep_memo(key, new.content_hash)
    return loaded(new, None, *notices)
