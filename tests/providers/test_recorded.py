"""Replies recorded from the real services. They belong to other people, so they are not in this repository."""

from pathlib import Path

import pytest

from tests.support.product import cli, cli_json, failure, tool
from tests.support.servers import Reply

FOLDER = Path(__file__).parents[3] / "shared" / "serp"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="no recorded replies in ../shared/serp")


def recorded(name, status=200):
    return Reply((FOLDER / name).read_bytes(), status)


@pytest.mark.parametrize("name", ["ddg_with_ad.html", "ddg_results.html"])
def test_duckduckgo_gives_eight_clean_results(duckduckgo, name):
    duckduckgo.routes["*"] = recorded(name)
    results = cli_json("search", "anything")["details"]["results"]
    assert len({each["url"] for each in results}) == 8
    assert all(each["title"] and each["snippet"] and "duckduckgo.com" not in each["url"] for each in results)


def test_duckduckgos_captcha_is_a_block(duckduckgo):
    duckduckgo.routes["*"] = recorded("ddg_captcha.html", 202)
    done = cli("search", "anything", "--provider", "ddgr")
    assert (done.returncode, done.stdout, "blocked" in done.stderr) == (1, "", True)


def test_bing(web):
    web.serve("bing", recorded("bing_results.html"))
    results = tool("web_search", query="javascript tutorial", provider="bing", max_results=10).details["results"]
    assert (len(results), results[0]["url"]) == (10, "https://www.w3schools.com/Js/")
    assert all(each["title"] and each["snippet"] and "bing.com" not in each["url"] for each in results)
    assert "decoy" in failure("web_search", query="sourdough starter", provider="bing").message


def test_bings_challenge_is_a_block(web):
    web.serve("bing", recorded("bing_challenge.html"))
    assert "bot check" in failure("web_search", query="javascript tutorial", provider="bing").message


def test_brave(web):
    web.serve("brave", recorded("brave_api_web.json"), "key-0123456789")
    (result,) = tool("web_search", query="blue tack").details["results"]
    assert result["snippet"] and "<strong>" not in result["snippet"]
