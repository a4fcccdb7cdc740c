"""Readers for sites whose API gives a page's content better than its HTML. All requests pass the guard."""

from collections.abc import Callable

from local_websearch.extract.document import Document
from local_websearch.net.download import Downloader
from local_websearch.net.url import Url
from local_websearch.sites import github, stackexchange

_READERS = {"GitHub": github.reader_for, "Stack Exchange": stackexchange.reader_for}


def reader_for(url: Url) -> tuple[str, Callable[[Downloader], Document]] | None:
    """The site's name and a function that reads this URL, if it is one that a reader knows."""
    return next(((name, reader) for name, find in _READERS.items() if (reader := find(url))), None)
