"""Calling a site's API through the guard."""

from pydantic import ValidationError

from local_websearch.errors import ChangedFormatError, HttpError
from local_websearch.net.download import Downloader
from local_websearch.net.service import ShapeT, explanation
from local_websearch.net.url import parse_url
from local_websearch.programs.http_reply import Reply


def get(downloader: Downloader, url: str, accept: str = "application/json") -> Reply:
    reply = downloader.get(parse_url(url), accept).reply
    if not reply.ok:
        raise HttpError(f"HTTP {reply.status} {explanation(reply)[:80]}".strip())
    return reply


def parse(reply: Reply, shape: type[ShapeT]) -> ShapeT:
    try:
        return shape.model_validate_json(reply.body)
    except ValidationError:
        raise ChangedFormatError("a reply in an unknown format") from None
