"""The loopback server from which `doctor` reads its test pages."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from local_websearch.settings.load import Config


@contextmanager
def own_site(pages: Mapping[str, str], config: Config) -> Iterator[tuple[str, Config]]:
    """The address at which the pages are served, by path, and the user's settings changed to read them directly."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, format: str, *args: object) -> None:
            """Say nothing."""

    # Not HTTPServer, whose look-up of its own name can take 35 s on macOS.
    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        host = f"127.0.0.1:{server.server_address[1]}"
        own = {"allow_hosts": [host], "use_proxy": False, "cache": False, "offline": False, "max_output_bytes": 0}
        settings = config.settings.model_copy(update=own | {"fetch_provider": "direct", "disabled_tools": []})
        try:
            yield f"http://{host}/", replace(config, settings=settings)
        finally:
            server.shutdown()
