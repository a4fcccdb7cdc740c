import os
import re
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.hosts.peers import Peer
from tests.support.pages import article
from tests.support.servers import Reply

_INSTALLED = Path(__file__).parents[2] / ".node"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH. With the hosts' variables unset too, no real host is ever changed."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOST_HOME", "passed on")
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "bin"


@pytest.fixture
def start_peer():
    started = []

    def start(argv, kind=Peer, **options):
        started.append(kind(argv, **options))
        return started[-1]

    yield start
    for peer in started:
        peer.process.terminate()
        peer.close()


@pytest.fixture
def node_program(monkeypatch, closed_url):
    """Puts a Node program on PATH, or skips the test. With REQUIRE_NODE_TESTS set, it fails the test instead."""
    # The package's own command is left out, so that hosts must find it by its absolute path.
    others = [folder for folder in os.get_exec_path() if not Path(folder, "local-websearch").exists()]
    folders = [_INSTALLED / "runtime" / "bin", _INSTALLED / "node_modules" / ".bin", *others]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("https_proxy", closed_url)
    give_up = pytest.fail if os.environ.get("REQUIRE_NODE_TESTS") else pytest.skip

    def find(name):
        if not (path := shutil.which(name)) or not shutil.which("node"):
            give_up(f"{name} is not installed: run .ci/install-node")
        version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
        if int(re.search(r"\d+", version)[0]) < 22:
            give_up(f"{name} needs Node 22 or later: run .ci/install-node")
        return path

    return find


@pytest.fixture
def searcher(service, site, configure):
    """A search provider whose one result is a page of `site`."""
    hit = {"url": site.add("/guide", article()), "title": "Harbour guide", "content": "Berths and cargo."}
    service.routes["/search"] = Reply({"results": [hit | {"img_src": f"{site.url}/a.png"}]})
    configure(searxng_url=service.url, search_providers="searxng")
    return service


@pytest.fixture
def artifacts(tmp_path):
    """Gives the artifact folders that exist."""
    return lambda: list((tmp_path / "tmp").glob("local-websearch-*"))


@pytest.fixture
def stalled(site):
    """A URL that never answers. `asked` is set when it is requested, and `dropped` when the requester has gone."""
    return _Stalled(site)


class _Stalled:
    def __init__(self, site):
        self.asked, self.dropped = threading.Event(), threading.Event()
        self.url = site.add("/stalled", self.route)

    def route(self, request):
        self.asked.set()
        with suppress(OSError):
            request.socket.recv(1)
        self.dropped.set()
