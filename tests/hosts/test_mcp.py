import base64
import json
import os
import re
import signal
import subprocess
import threading
import time
from functools import partial
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from local_websearch.call import Result
from local_websearch.hosts import mcp_server
from local_websearch.settings.load import load_config
from local_websearch.tools.base.catalog import CATALOG
from tests.hosts.peers import PATIENCE, Peer
from tests.support.pages import article, manual, picture
from tests.support.product import COMMAND, cli, wait_until
from tests.support.servers import Reply

pytestmark = pytest.mark.anyio
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def in_process(**options):
    return Client(mcp_server.build_server(partial(load_config, {})), **options)


async def happens(event):
    return await anyio.to_thread.run_sync(event.wait, 20)


class WireClient(Peer):
    def shake_hands(self, **capabilities):
        client = {"name": "test", "version": "1"}
        self.request(0, "initialize", protocolVersion=ERAS["legacy"], capabilities=capabilities, clientInfo=client)
        self.receive(id=0)
        self.send(jsonrpc="2.0", method="notifications/initialized")

    def request(self, number, method, **params):
        self.send(jsonrpc="2.0", id=number, method=method, params=params)

    def call(self, number, name, **arguments):
        self.request(number, "tools/call", name=name, arguments=arguments)


@pytest.fixture
def wire(start_peer, site):
    client = start_peer([COMMAND, "mcp"], WireClient)
    client.shake_hands()
    return client


@pytest.mark.parametrize("mode", ERAS)
async def test_a_conversation_over_stdio(mode, searcher, site, stalled, artifacts):
    image = site.add("/a.png", Reply(picture(), type="image/png"))
    server = StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ))
    progress = []

    async def note(done, _total, message):
        progress.append((done, message))

    async with Client(server, mode=mode) as client:
        assert client.protocol_version == ERAS[mode]
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(CATALOG)
        assert all(tool.annotations.read_only_hint and not tool.output_schema for tool in tools)

        found = await client.call_tool("web_search", {"query": "harbour", "numResults": 3, "safeSearch": True})
        url = found.meta["details"]["results"][0]["url"]
        assert url in found.content[0].text

        page = await client.call_tool("web_fetch", {"url": url}, progress_callback=note)
        assert "keeps a ledger" in page.content[0].text
        assert (page.is_error, page.structured_content) == (False, None)
        assert Path(page.meta["details"]["artifacts"]["markdown"]).exists()
        assert progress[0] == (1, f"Fetching {url}")

        for name, arguments in [
            ("batch_web_fetch", {"requests": [{"url": url}]}),
            ("deep_search", {"query": "harbour ledger"}),
            ("image_search", {"query": "harbour"}),
        ]:
            result = await client.call_tool(name, arguments)
            assert not result.is_error and url in result.content[0].text

        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "web_get", {"url": stalled.url, "timeout_ms": 120000})
            assert await happens(stalled.asked)
            seen = await client.call_tool("web_image", {"url": image})
            assert not stalled.dropped.is_set()
            group.cancel_scope.cancel()
        assert await happens(stalled.dropped)
        assert [block.type for block in seen.content] == ["text", "image"]
        assert (seen.content[1].mime_type, base64.b64decode(seen.content[1].data)) == ("image/png", picture())

        refused = await client.call_tool("web_fetch", {"url": searcher.url})
        assert (refused.is_error, refused.meta["error"]["kind"]) == (True, "refused")
        assert "allow" in refused.content[0].text
    assert not artifacts()


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("web_fetch", {"url": "https://example.com", "max_char": 5}, "Did you mean max_chars?"),
        ("web_fetch", {"url": "https://example.com", "allow_hosts": ["x"]}, "Unknown parameter allow_hosts"),
        ("web_fetch", None, "url is required"),
        ("batch_web_fetch", {"requests": ["https://example.com"], "timeout": ""}, "Unknown parameter timeout"),
        ("batch_web_fetch", {"requests": [{"url": "https://example.com", "timeout": ""}]}, "timeout is in seconds"),
        ("web_serch", {}, "Did you mean web_search?"),
    ],
)
async def test_a_bad_call_is_a_tool_error_with_advice(name, arguments, advice):
    async with in_process() as client:
        result = await client.call_tool(name, arguments)
    assert result.is_error
    assert advice in result.content[0].text


async def test_a_disabled_tool_is_neither_listed_nor_run(configure):
    configure(disabled_tools="web_image")
    async with in_process() as client:
        assert "web_image" not in [tool.name for tool in (await client.list_tools()).tools]
        assert "turned off" in (await client.call_tool("web_image", {"url": "x"})).content[0].text


async def test_a_setting_that_goes_bad_is_named(configure):
    async with in_process() as client:
        configure(max_chars="many")
        with pytest.raises(MCPError, match="max_chars"):
            await client.list_tools()
        assert "Bad setting max_chars" in (await client.call_tool("web_get", {"url": "x"})).content[0].text


async def test_a_silent_call_keeps_reporting_progress(site, monkeypatch):
    monkeypatch.setattr(mcp_server, "_HEARTBEAT_SECONDS", 0.02)
    heard, steps = threading.Event(), []

    async def note(done, _total, _message):
        steps.append(done)
        if len(steps) == 4:
            heard.set()

    url = site.add("/slow", lambda request: heard.wait(20) and "Done")
    async with in_process() as client:
        result = await client.call_tool("web_get", {"url": url}, progress_callback=note)
    assert "Done" in result.content[0].text
    assert steps[:4] == [1, 2, 3, 4]


@pytest.mark.parametrize("mode", ERAS)
async def test_a_result_is_cut_here_before_the_host_would_cut_it(mode, site, configure):
    arguments = {"url": site.add("/", Reply("A line of text.\n" * 3000, type="text/plain")), "output_mode": "inline"}
    async with in_process(mode=mode, client_info=types.Implementation(name="codex-mcp-client", version="1")) as client:
        text = (await client.call_tool("web_get", arguments)).content[0].text
        assert len(text) < 40_000 and "offset=" in text
        configure(max_output_bytes=60_000)
        assert len((await client.call_tool("web_get", arguments)).content[0].text) > 48_000


async def test_half_a_surrogate_pair_in_the_details_is_replaced(monkeypatch):
    monkeypatch.setattr(mcp_server.registry, "run", lambda *_: Result("Text", {"author": "A\ud83d"}, ""))
    async with in_process() as client:
        assert (await client.call_tool("web_get", {})).meta["details"] == {"author": "A?"}


def test_the_default_listing_fits_its_budget_on_the_wire(wire):
    wire.request(1, "tools/list")
    assert len(wire.receive(id=1)["result"]["tools"]) == 8
    assert len(wire.last_line) <= 10_000


def test_a_flood_of_calls_leaves_the_server_listening(wire, stalled):
    for number in range(1, 51):
        wire.call(number, "web_image", url=stalled.url, timeout_ms=120000)
    assert stalled.asked.wait(20)
    wire.request(99, "ping")
    assert wire.receive(id=99)["result"] == {}
    assert [message["id"] for message in wire.seen] == [0, 99]


def test_calls_do_not_wait_behind_hanging_fetches(wire, stalled):
    Path("guide.md").write_text("# Guide\n\nThe harbour keeps a ledger.")
    cli("docs", "add", ".", "--name", "guide")
    for number in range(1, 21):
        wire.call(number, "web_get", url=stalled.url, timeout_ms=120000)
    assert stalled.asked.wait(20)
    wire.call(98, "docs_search", query="ledger", docs="guide")
    assert "keeps a ledger" in wire.receive(id=98)["result"]["content"][0]["text"]
    started = time.monotonic()
    wire.call(99, "web_get", url=stalled.url, timeout_ms=1000)
    assert wire.receive(id=99)["result"]["_meta"]["error"]["kind"] == "timeout"
    assert time.monotonic() - started < 10


async def test_a_call_past_the_limit_is_refused_at_once_and_other_tools_still_run(stalled, monkeypatch):
    monkeypatch.setattr(mcp_server, "_CALLS_AT_ONCE", 1)
    async with in_process() as client, anyio.create_task_group() as group:
        group.start_soon(client.call_tool, "web_get", {"url": stalled.url, "timeout_ms": 120000})
        assert await happens(stalled.asked)
        assert (await client.call_tool("web_get", {"url": stalled.url})).meta["error"]["kind"] == "busy"
        assert (await client.call_tool("docs_search", {})).meta["error"]["kind"] == "usage"
        group.cancel_scope.cancel()


@pytest.fixture
def project_seen(monkeypatch, tmp_path):
    """Gives the project_dir and max_chars that a tool gets from a host with these roots."""

    def run(_name, _arguments, call):
        return Result("", {"seen": [call.settings.project_dir, call.settings.max_chars]}, "")

    monkeypatch.setattr(mcp_server.registry, "run", run)

    async def ask(*folders, mode="legacy"):
        async def list_roots(_context):
            return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in folders])

        async with in_process(mode=mode, list_roots_callback=list_roots if folders else None) as client:
            return (await client.call_tool("docs_search", {})).meta["details"]["seen"]

    return ask


@pytest.mark.filterwarnings("ignore:The roots capability")
@pytest.mark.parametrize("mode", ERAS)
async def test_the_hosts_root_is_the_project_unless_the_user_set_one(mode, project_seen, tmp_path, configure):
    (root := tmp_path.resolve() / "my café").mkdir()
    (root / ".local-websearch.toml").write_text("max_chars = 700\nproject_dir = '/'")
    assert await project_seen(tmp_path / "gone", root, tmp_path, mode=mode) == [str(root), 700]
    assert await project_seen(mode=mode) == ["", 12000]
    configure(project_dir="/mine")
    assert await project_seen(root, mode=mode) == ["/mine", 700]


@pytest.mark.parametrize("variable", ["CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS"])
async def test_without_roots_the_hosts_variable_names_the_project(variable, project_seen, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path))
    assert (await project_seen())[0] == str(tmp_path.resolve())


@pytest.mark.parametrize(
    "reply", [{"result": {"roots": [{"uri": "/a/bare/path"}]}}, {"error": {"code": -32601, "message": "No"}}]
)
def test_a_bad_reply_about_roots_does_not_fail_the_call(reply, start_peer, site):
    client = start_peer([COMMAND, "mcp"], WireClient)
    client.shake_hands(roots={})
    client.call("call", "web_get", url=site.add("/", "Done"))
    client.send(jsonrpc="2.0", id=client.receive(method="roots/list")["id"], **reply)
    assert "Done" in client.receive(id="call")["result"]["content"][0]["text"]


def test_a_host_that_never_gives_its_roots_delays_only_the_first_call(start_peer):
    client = start_peer([COMMAND, "mcp"], WireClient)
    client.shake_hands(roots={})
    for number in range(2):
        began = time.monotonic()
        client.call(f"call {number}", "web_get")
        assert "url is required" in client.receive(id=f"call {number}")["result"]["content"][0]["text"]
    assert time.monotonic() - began < 1.9


def test_the_wait_for_roots_counts_against_the_timeout(start_peer, site):
    client = start_peer([COMMAND, "mcp"], WireClient)
    client.shake_hands(roots={})
    client.call("call", "web_get", url=site.add("/", lambda _request: time.sleep(3) or "Late"), timeout_ms=1000)
    assert re.search(r"Timed out after 0\.[1-5] s", client.receive(id="call")["result"]["content"][0]["text"])


@pytest.mark.parametrize("mode", ERAS)
async def test_the_instructions_tell_of_packages_and_list_the_docsets(mode, tmp_path, configure):
    configure(docs_dir=tmp_path)
    for number in range(200):
        (tmp_path / f"manual-{number:03}.sqlite3").touch()
    async with in_process(mode=mode) as client:
        assert "any package installed" in client.instructions
        assert "The docsets are: manual-000, manual-001, " in client.instructions
        assert len(client.instructions) < 2000
    configure(disabled_tools="docs_search")
    async with in_process(mode=mode) as client:
        assert "docs_search" not in client.instructions


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL], ids=["EOF", "SIGTERM", "SIGKILL"])
def test_shutdown_ends_calls_and_removes_artifacts(ending, wire, site, stalled, artifacts):
    wire.call(1, "web_fetch", url=site.add("/manual", manual()), fast=True)
    assert Path(wire.receive(id=1)["result"]["_meta"]["details"]["artifacts"]["markdown"]).parent in artifacts()
    wire.call(2, "web_get", url=stalled.url, timeout_ms=120000)
    assert stalled.asked.wait(20)
    if ending:
        wire.process.send_signal(ending)
        wire.process.wait(20)
    else:
        assert wire.close() == 0
    assert stalled.dropped.wait(20)
    assert wait_until(lambda: not artifacts())


def test_a_bad_setting_stops_the_server_at_once(configure):
    configure(disabled_tools="web_serch")
    finished = cli("mcp")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "Did you mean web_search?" in finished.stderr


@pytest.mark.node
@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_lists_and_calls_the_tools(era, node_program, site, monkeypatch):
    monkeypatch.setenv("MCP_INSPECTOR_SECRET_STORE", "memory")
    inspector = [node_program("mcp-inspector"), "--cli", COMMAND, "mcp", "--protocol-era", era]
    # It passes on only a few variables by itself.
    for name, value in os.environ.items():
        inspector += ["-e", f"{name}={value}"] if name.startswith(("LOCAL_WEBSEARCH_", "TMPDIR")) else []

    def inspect(*arguments):
        finished = subprocess.run([*inspector, *arguments], capture_output=True, text=True, timeout=PATIENCE)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    assert [tool["name"] for tool in inspect("--method", "tools/list", "--strict")["tools"]] == list(CATALOG)
    url = site.add("/guide", article())
    page = inspect("--method", "tools/call", "--tool-name", "web_fetch", "--tool-arg", f"url={url}", "fast=true")
    assert "keeps a ledger" in page["content"][0]["text"]
