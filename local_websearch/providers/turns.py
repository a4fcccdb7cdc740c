"""Asking a provider politely: spaced out across processes, and not at all while it rests."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from local_websearch.deadline import Deadline
from local_websearch.errors import BlockedError, OutOfCreditError, RateLimitedError, TimedOutError, WebToolError
from local_websearch.net.service import Service
from local_websearch.providers.base import Provider
from local_websearch.settings.files import cache_folder
from local_websearch.store.cache import key_for
from local_websearch.store.pacing import shared_pace
from local_websearch.text import duration

# How long to rest when the provider doesn't say. DuckDuckGo's blocks last up to an hour.
_REST_SECONDS: dict[type[WebToolError], float] = {RateLimitedError: 60, BlockedError: 900, OutOfCreditError: 3600}
_LONGEST_REST = 24 * 3600
# The share of a provider's time that may go on waiting for a turn.
_WAITING_SHARE = 0.6


def _state_name(service: Service) -> str:
    # Limits belong to an account at an address: another key or URL starts afresh.
    return f"{service.name}-{key_for(service.base_url, service.key and service.key.value)[:8]}"


def _wait_for_turn(provider: Provider, service: Service) -> None:
    settings, deadline = service.config.settings, service.deadline
    interval = provider.interval if settings.search_interval_ms is None else settings.search_interval_ms / 1000
    patience = deadline.within(deadline.remaining() * _WAITING_SHARE)
    while True:
        with shared_pace(cache_folder(settings), _state_name(service), deadline) as pace:
            if rest := pace.rest_left:
                kind = next((kind for kind in _REST_SECONDS if kind.kind == pace.reason), BlockedError)
                was = kind.kind.replace("_", " ")
                raise kind(f"{provider.name} was {was} and is left alone for another {duration(rest)}.", resting=True)
            wait = interval - abs(time.time() - pace.last_request)
            if wait <= 0:
                pace.last_request = time.time()
                return
        if wait > patience.remaining():
            raise TimedOutError(f"{provider.name} is busy with this machine's other searches. Retry.", busy=True)
        deadline.sleep(wait, f"waiting for a turn at {provider.name}")


@contextmanager
def turn(provider: Provider, service: Service) -> Iterator[None]:
    _wait_for_turn(provider, service)
    try:
        yield
    except (BlockedError, OutOfCreditError) as error:
        asked = error.details.get("retry_after")
        rest = min(_REST_SECONDS[type(error)] if asked is None else asked, _LONGEST_REST)
        with shared_pace(cache_folder(service.config.settings), _state_name(service), Deadline(1)) as pace:
            pace.rest_until, pace.reason = time.time() + rest, error.kind
        raise
