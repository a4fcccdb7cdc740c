"""Manuals on loopback, and counting what the product finds in them: what the benchmarks on them share."""

import re
import statistics
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from local_websearch.call import Call, Result
from local_websearch.extract.text import markdown_document
from local_websearch.passages.structure import Structure
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would bury the results."""


class _Server(ThreadingTCPServer):
    """Not HTTPServer, whose look-up of its own name can take half a minute on macOS."""

    daemon_threads = True


@contextmanager
def serving(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def run(tool: str, **parameters: object) -> Result:
    return registry.run(tool, parameters, Call(load_config()))


def letters(text: str) -> str:
    """For comparing a page's text with its Markdown."""
    return re.sub(r"[\W_]+", "", Structure(markdown_document(text)).plain(0, len(text)).lower())


def shown(text: str) -> str:
    """The letters of a result's content. Its marker lines repeat queries and headings, which must not count."""
    return letters(re.sub(r"(?m)^\[[0-9a-f]{6} .*", "", text.partition("follows]")[2]))


def share(hits: int, total: int) -> str:
    return f"{hits}/{total} ({hits / total:.1%})"


class Tally:
    """Hits beside the characters of the whole result, header and labels included."""

    def __init__(self, *, lists_misses: bool) -> None:
        self._lists_misses = lists_misses
        self._rows: dict[str, list[tuple[bool, int]]] = defaultdict(list)

    def add(self, row: str, is_hit: bool, text: str, asked: str) -> None:
        self._rows[row].append((is_hit, len(text)))
        if self._lists_misses and not is_hit:
            print(f"Missed, {row}: {asked}")

    def __str__(self) -> str:
        lines = ["| Call | Hits | Mean characters |", "|---|---|---|"]
        for row, outcomes in self._rows.items():
            hits, sizes = zip(*outcomes, strict=True)
            lines.append(f"| {row} | {share(sum(hits), len(hits))} | {statistics.mean(sizes):,.0f} |")
        return "\n".join(lines)
