"""Readers for sites whose API gives a page's content better than its HTML. All requests pass the guard."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from local_websearch.extract.body import Body
from local_websearch.net.download import Downloader
from local_websearch.net.url import Url

# Name, module, and words of which its hosts have one: a fetch of any other host doesn't import it.
_READERS = (
    ("GitHub", "github", ("github",)),
    ("Stack Exchange", "stackexchange", ("stack", "overflow", "superuser", "serverfault", "askubuntu")),
)


class Match(NamedTuple):
    via: str
    # Gives the body, and notices about it.
    read: Callable[[Downloader], tuple[Body, list[str]]]


def reader_for(url: Url) -> Match | None:
    for name, module, words in _READERS:
        is_likely = any(word in url.host for word in words)
        if is_likely and (reader := importlib.import_module(f"{__name__}.{module}").reader_for(url)):
            return Match(f"{name}'s API", reader)
    return None
