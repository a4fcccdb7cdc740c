"""What the speed benchmark and the soak share: a clean environment, WCXB's pages, and an MCP client."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BIN = Path(sys.executable).parent
COMMAND = str(BIN / "local-websearch")


@contextmanager
def isolated() -> Iterator[Path]:
    """A new home and temporary folder, none of the user's settings or proxies, and no provider but `local`."""
    for name in list(os.environ):
        if name.startswith(("LOCAL_WEBSEARCH_", "XDG_")) or name.lower().endswith(("_proxy", "_api_key")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "tmp").mkdir()
        os.environ.update(HOME=folder, TMPDIR=f"{folder}/tmp")
        configure(allow_hosts="127.0.0.1", search_providers="local")
        yield Path(folder)


def configure(**settings: object) -> None:
    os.environ.update({f"LOCAL_WEBSEARCH_{name.upper()}": str(value) for name, value in settings.items()})


def wcxb_pages(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.glob("**/html/*.html.gz")):
        yield path.name.partition(".")[0], gzip.decompress(path.read_bytes())


class McpClient:
    """The least client that can time a server: one call at a time."""

    def __init__(self, argv: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        self._sent = 0
        about = {"name": "benchmark", "version": "0"}
        self._request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about})
        self._send({"method": "notifications/initialized"})

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self._sent += 1
        self._send({"id": self._sent, "method": method, "params": params})
        assert self.process.stdout
        return next(reply for reply in map(json.loads, self.process.stdout) if reply.get("id") == self._sent)["result"]

    def list_tools(self) -> Any:
        return self._request("tools/list", {})["tools"]

    def call(self, tool: str, **arguments: Any) -> Any:
        return self._request("tools/call", {"name": tool, "arguments": arguments})

    def succeed(self, tool: str, **arguments: Any) -> Any:
        result = self.call(tool, **arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result

    def close(self) -> None:
        self.process.communicate(timeout=10)
