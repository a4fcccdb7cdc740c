"""Debian's python3.11-doc on loopback, and the product set up to read it: what two benchmarks share."""

import argparse
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from local_websearch.call import Call, Result
from local_websearch.extract.text import markdown_document
from local_websearch.passages.structure import Structure
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would bury the results."""


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--cache", type=Path, help="keep the product's cache here between runs; needs --port")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list what was missed")
    return parser


@contextmanager
def serving(handler: Callable[..., BaseHTTPRequestHandler], port: int = 0) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def configure(**settings: object) -> None:
    os.environ.update({f"LOCAL_WEBSEARCH_{name.upper()}": str(value) for name, value in settings.items()})


@contextmanager
def docs_site(options: argparse.Namespace) -> Iterator[str]:
    """The site's URL. The product has its default settings, no keys, and a folder of its own."""
    files = partial(QuietFiles, directory=options.docs.resolve())
    with tempfile.TemporaryDirectory() as folder, serving(files, options.port) as url:
        for name in list(os.environ):
            if re.fullmatch(r"LOCAL_WEBSEARCH_.*|ALIYUN_.*|.*_API_KEY|.*_proxy|XDG_.*|PI_.*", name, re.IGNORECASE):
                del os.environ[name]
        configure(allow_hosts=url, cache_dir=(options.cache or Path(folder)).resolve(), cache_fresh_seconds=10**6)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = folder
        os.chdir(folder)
        yield url


def run(tool: str, **parameters: object) -> Result:
    return registry.run(tool, parameters, Call(load_config()))


def letters(text: str) -> str:
    """For comparing a page's text with its Markdown."""
    return re.sub(r"[\W_]+", "", Structure(markdown_document(text)).plain(0, len(text)).lower())


def share(hits: int, total: int) -> str:
    return f"{hits}/{total} ({hits / total:.1%})"
