"""The interface of a source: it lists pages and gives their bodies. Parsing, de-duplication and storing follow."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from local_websearch.deadline import Deadline
from local_websearch.docsets.sources.site.url_filters import Rank
from local_websearch.errors import HttpError, UnreadableError, WebToolError
from local_websearch.store.snapshot import Fetched, Origin

# The reason for leaving out a document that no reader takes. Searches report it too, since text is missing.
UNREAD_KIND = "files of a kind that is not read"
NOT_A_PAGE, FORBIDDEN = "files that are not pages", "pages that robots.txt forbids"
OTHER_SITEMAPS = "sitemaps that seem to be for other sites or other parts of this one"


class SourcePage(NamedTuple):
    """One item of a source's listing."""

    # What a citation gives. It identifies the page, so no two pages share one.
    url: str
    # What `load` is given, and what a failure is listed under: a path inside the source, say.
    address: str
    # Why it is left out by choice, as a plural noun that `docs add` counts under: "ignored by git".
    left_out: str = ""
    # Why it could not be listed or read. It counts as failed, and pages already stored at or below its URL stay.
    error: WebToolError | None = None
    # Pages are read by rank, then as listed. One of a later rank is dropped if earlier ones hold its text.
    rank: Rank = Rank.PAGE
    # What the source's list calls it.
    label: str = ""
    # What `--exclude` is matched against, where the address and the URL below the root would not do.
    relative_paths: tuple[str, ...] = ()


class Source(Protocol):
    @property
    def root(self) -> str:
        """What its pages' URLs start with."""

    def pages(self, deadline: Deadline) -> Iterable[SourcePage]:
        """Runs under `Deadline.run`, while the pages already given are loaded. An error that it raises ends the run."""

    def load(self, address: str, earlier: Origin | None, deadline: Deadline) -> Fetched | None:
        """None if the `earlier` copy is still right. Runs on several threads. An error fails this page alone."""


class LeftOut(WebToolError):
    """`load` found that this is no page to keep, which is no failure. The message is as `SourcePage.left_out`."""

    kind = UnreadableError.kind


class Gone(HttpError):
    """There is no such page any more, so a stored copy is dropped."""
