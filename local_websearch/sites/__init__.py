"""Readers for sites whose API gives a page's content better than its HTML. All requests pass the guard."""

import importlib
from collections.abc import Callable

from local_websearch.extract.document import Document
from local_websearch.net.download import Downloader
from local_websearch.net.url import Url

# Name, module, and words of which its hosts have one: a fetch of any other host doesn't import it.
_READERS = (
    ("GitHub", "github", ("github",)),
    ("Stack Exchange", "stackexchange", ("stack", "overflow", "superuser", "serverfault", "askubuntu")),
)


def reader_for(url: Url) -> tuple[str, Callable[[Downloader], Document]] | None:
    """The site's name and a function that reads this URL, if it is one that a reader knows."""
    for name, module, words in _READERS:
        is_likely = any(word in url.host for word in words)
        if is_likely and (reader := importlib.import_module(f"{__name__}.{module}").reader_for(url)):
            return name, reader
    return None
