"""Running trafilatura on bytes that were already fetched. It is never given a URL, which it would fetch unpinned."""

from contextlib import suppress
from typing import NamedTuple

from local_websearch.deadline import Deadline
from local_websearch.errors import UnreadableError, WebToolError
from local_websearch.programs.locate import Program
from local_websearch.programs.runner import Child
from local_websearch.programs.spares import spare_or_new

TRAFILATURA = Program(
    "trafilatura",
    (2, 4),
    "brew install pipx && pipx install trafilatura",
    "sudo apt install pipx && pipx install trafilatura",
)
DOING = "running trafilatura"
_MAX_OUTPUT = 60_000_000


class Options(NamedTuple):
    output: str = "xml"
    links: bool = True
    images: bool = False
    tables: bool = True
    comments: bool = False
    fast: bool = False

    @property
    def ending(self) -> bytes | None:
        return b"</doc>\n" if self.output == "xml" else None

    def flags(self) -> list[str]:
        switches = {
            "--xml": self.output == "xml",
            "--with-metadata": self.output == "xml",
            "--markdown": self.output == "markdown",
            "--formatting": self.output == "xml",
            "--links": self.links and self.output != "text",
            "--images": self.images,
            "--no-tables": not self.tables,
            "--no-comments": not self.comments,
            "--fast": self.fast,
        }
        return [flag for flag, is_on in switches.items() if is_on]


def checked(output: bytes, options: Options) -> str:
    """Every failure exits 0, so the output is what tells."""
    text = output.decode(errors="replace").rstrip()
    if not text:
        raise UnreadableError("trafilatura found no text")
    if options.output == "xml" and not (text.startswith("<doc") and text.endswith("</doc>")):
        raise UnreadableError("trafilatura printed something other than its XML")
    return text


def feed(child: Child, html: bytes, options: Options, deadline: Deadline) -> str:
    finished = child.finish(deadline, DOING, stdin=html, max_bytes=_MAX_OUTPUT, ending=options.ending)
    if finished.code:
        raise UnreadableError(f"trafilatura crashed ({finished.last_words()})")
    return checked(finished.stdout, options)


class Trafilatura:
    """Extractions for one call. Close it, to end a process that was warmed up and not needed."""

    def __init__(self, configured_path: str) -> None:
        self._configured_path = configured_path
        self._warm: dict[Options, Child] = {}

    def argv(self, options: Options, deadline: Deadline) -> list[str]:
        return [TRAFILATURA.find(self._configured_path, deadline), *options.flags()]

    def warm_up(self, options: Options, deadline: Deadline) -> None:
        # A missing program is reported by `run`, if the page turns out to need it.
        with suppress(WebToolError):
            self._warm[options] = spare_or_new(self.argv(options, deadline))

    def run(self, html: bytes, options: Options, deadline: Deadline) -> str:
        child = self._warm.pop(options, None) or spare_or_new(self.argv(options, deadline))
        return feed(child, html, options, deadline)

    def close(self) -> None:
        while self._warm:
            self._warm.popitem()[1].kill()
