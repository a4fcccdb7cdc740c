"""The page as its scripts draw it."""

from local_websearch.errors import MissingProgramError
from local_websearch.net.download import Downloader
from local_websearch.pages.spec import PageSpec
from local_websearch.store.snapshot import Fetched


def fetch(spec: PageSpec, downloader: Downloader) -> Fetched:
    """Raises MissingProgramError when there is no browser to use."""
    raise MissingProgramError("No browser can be used.")
