"""Calling a site's API through the guard, and leaving it alone for as long as it asks."""

import re
import time
from contextlib import AbstractContextManager
from typing import NamedTuple

from pydantic import ValidationError

from local_websearch.errors import ChangedFormatError, HttpError, RateLimitedError
from local_websearch.net.download import Downloader
from local_websearch.net.service import ShapeT, explanation
from local_websearch.net.url import parse_url
from local_websearch.programs.http_reply import Reply
from local_websearch.settings.files import cache_folder
from local_websearch.store.cache import key_for
from local_websearch.store.pacing import Pace, shared_pace
from local_websearch.text import duration, quoted

_DEFAULT_REST = 60


def _rest_asked_for(reply: Reply) -> float | None:
    """For a refusal that is a rate limit. Both sites ban clients that keep asking."""
    reset = reply.header("x-ratelimit-reset")
    if reply.retry_after is not None:
        return reply.retry_after
    if reply.header("x-ratelimit-remaining") == "0" and re.fullmatch(r"[0-9]{1,12}", reset):
        return max(0, int(reset) - time.time())
    if b"throttle_violation" in reply.body and (stated := re.search(rb"in (\d{1,9}) seconds", reply.body)):
        return int(stated[1])
    is_limited = reply.status == 429 or re.search(rb"throttle_violation|rate limit", reply.body)
    return _DEFAULT_REST if is_limited else None


class Api(NamedTuple):
    base_url: str
    downloader: Downloader

    def _pace(self) -> AbstractContextManager[Pace]:
        name = f"site-{key_for(self.base_url)[:8]}"
        return shared_pace(cache_folder(self.downloader.settings), name, self.downloader.deadline)

    def rest(self, seconds: float) -> None:
        with self._pace() as pace:
            pace.rest(seconds, RateLimitedError.kind)

    def get(self, path: str, accept: str = "application/json") -> Reply:
        with self._pace() as pace:
            if pace.rest_left:
                raise RateLimitedError(f"rate-limited for another {duration(pace.rest_left)}.")
        reply = self.downloader.get(parse_url(self.base_url + path), accept).reply
        if reply.ok:
            return reply
        if (seconds := _rest_asked_for(reply)) is not None:
            self.rest(seconds)
            raise RateLimitedError(f"rate-limited for {duration(seconds)} (HTTP {reply.status}).")
        said = explanation(reply)
        raise HttpError(f"HTTP {reply.status}{f' ({quoted(said, 80)})' if said else ''}.")


def parse(reply: Reply, shape: type[ShapeT]) -> ShapeT:
    try:
        return shape.model_validate_json(reply.body)
    except ValidationError:
        raise ChangedFormatError("a reply in an unknown format.") from None
