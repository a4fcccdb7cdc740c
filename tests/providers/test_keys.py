"""A key goes to its own service, in a header, and nowhere else."""

import json
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from local_websearch.errors import WebToolError
from local_websearch.tools.base.registry import envelope
from tests.providers import replies
from tests.support.product import cli, failure, stand_in, tool
from tests.support.servers import Reply, redirect

SECRET = "planted0123456789"
KEY = f"sk/{SECRET}"
ECHOES = [(f"Harbour {KEY}", f"https://a.example/{n}?k={quote(KEY, safe='')}", KEY * 30) for n in range(8)]
IMAGES = json.dumps([{"title": KEY, "url": "https://a.example/i.png"}])
GOOD = {
    "brave": replies.brave(ECHOES),
    "exa": replies.exa_with_key(ECHOES),
    "tavily": replies.tavily(ECHOES),
    "firecrawl": replies.firecrawl(ECHOES),
    "aliyun": {"output": [{"type": "web_search_image_call", "output": IMAGES}]},
}


def outcome(name, **arguments):
    try:
        return envelope(tool(name, **arguments))
    except WebToolError as error:
        return envelope(error)


def files_with_the_key(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize("provider", GOOD)
def test_an_echoed_or_redirected_key_goes_nowhere(web, start_server, configure, tmp_path, provider):
    configure(max_output_bytes=1000)
    elsewhere = start_server()
    seen = []
    for reply in (
        GOOD[provider],
        Reply({"error": {"message": f"{KEY} is wrong"}}, 401),
        Reply(f"Crashed on {KEY}", 500),
        {"results": KEY, "output": KEY},
        redirect(f"{elsewhere.url}/?key={KEY}", 307),
    ):
        web.serve(provider, reply, KEY)
        name = "image_search" if provider == "aliyun" else "web_search"
        seen.append(outcome(name, query=f"harbour {len(seen)}", provider=provider))
        assert KEY in str(web.last.headers) and SECRET not in web.last.target
    assert [each["ok"] for each in seen] == [True, False, False, False, False]
    assert "[redacted]" in seen[0]["text"] and "never followed" in seen[-1]["text"]
    assert provider == "aliyun" or seen[0]["details"]["artifacts"]
    assert SECRET not in json.dumps(seen)
    assert (files_with_the_key(tmp_path), elsewhere.connections) == ([], 0)


def test_no_program_gets_the_key_in_its_arguments_or_environment(web, configure, tmp_path):
    record = f"print(sys.argv, os.environ, file=open({str(tmp_path / 'seen')!r}, 'a'), flush=True)\n"
    configure(
        search_providers="ddgr,tavily",
        ddgr_path=stand_in(tmp_path / "ddgr", record + "print('[]')"),
        curl_path=stand_in(tmp_path / "curl", record + f"os.execv({shutil.which('curl')!r}, sys.argv)"),
    )
    web.serve("tavily", GOOD["tavily"], KEY)
    done = cli("search", "harbour", "--json")
    assert (done.returncode, len((tmp_path / "seen").read_text().splitlines())) == (0, 2)
    assert SECRET not in done.stdout + done.stderr
    assert files_with_the_key(tmp_path) == []


def test_a_key_echoed_in_a_fetched_page_is_not_saved(web, site, configure, tmp_path):
    configure(fetch_provider="tavily")
    web.serve("tavily", {"results": [{"url": site.url, "raw_content": f"Fetched with {KEY}"}]}, KEY)
    assert tool("web_fetch", url=site.url).content == "Fetched with [redacted]"
    assert files_with_the_key(tmp_path) == []


def test_a_result_says_when_the_workspaces_key_was_used(web):
    Path(".env").write_text(f"BRAVE_SEARCH_API_KEY={KEY}\n")
    notice = "Used BRAVE_SEARCH_API_KEY from the workspace .env."
    web.serve("brave")
    assert all(notice in tool("web_search", query="harbour").text for _ in ("asked", "cached"))
    web.serve("brave", Reply("", 500))
    web.serve("exa")
    assert notice in tool("web_search", query="after a fallback").text
    assert notice in failure("web_search", query="failed", provider="brave").message
    assert notice not in tool("web_search", query="not asked", provider="exa").text
