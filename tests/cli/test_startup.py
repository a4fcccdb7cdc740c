import json
import subprocess
import sys

from tests.support.pages import article
from tests.support.product import COMMAND, wait_until

READER = "local_websearch.extract.html.reader"


class Traced:
    """The command, with a record of its imports."""

    def __init__(self, log, *arguments):
        self._log = log
        with log.open("w") as stderr:
            argv = [sys.executable, "-X", "importtime", COMMAND, *arguments]
            self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)

    def has_loaded(self, module):
        return f" {module}\n" in self._log.read_text()

    def ask(self, method, **params):
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]


def test_the_reader_is_loaded_while_the_server_is_awaited(site, tmp_path):
    def route(request):
        return article() if wait_until(lambda: command.has_loaded(READER)) else "Too late"

    command = Traced(tmp_path / "log", "fetch", "--fast", site.add("/", route))
    assert b"Harbour guide" in command.process.communicate()[0]


def test_a_fetch_loads_nothing_that_it_does_not_need(site, tmp_path):
    command = Traced(tmp_path / "log", "fetch", site.add("/", article()))
    assert b"Harbour guide" in command.process.communicate()[0]
    unneeded = ["yaml", "docutils", "local_websearch.docsets", "local_websearch.providers"]
    assert list(filter(command.has_loaded, unneeded)) == []


def test_the_server_warms_up_only_after_the_handshake(tmp_path):
    server = Traced(tmp_path / "log", "mcp")
    with server.process:
        server.ask(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "t", "version": "0"}
        )
        assert not server.has_loaded("local_websearch.programs.pool")
        assert not server.has_loaded(READER)
        server.ask("tools/list")
        assert wait_until(lambda: server.has_loaded(READER))


def test_a_library_callers_interpreter_is_left_as_it_was(site):
    code = """import gc, sys
def state(): return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval()
before = state()
import local_websearch
local_websearch.web_fetch(sys.argv[1])
print(state() == before)"""
    assert subprocess.check_output([sys.executable, "-c", code, site.add("/", article())]) == b"True\n"
