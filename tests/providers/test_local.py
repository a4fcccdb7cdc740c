"""Searching the pages already fetched: by name, offline, and as a last resort."""

import pytest

from tests.providers import replies
from tests.support.product import failure, fetch, tool
from tests.support.servers import Reply

PAGES = {
    "/tides": "# Tide tables\n\nAn opening remark.\n\nSpring tides follow the full moon. Tides turn twice a day.",
    "/cranes": "# Cranes\n\nA crane lifts containers at any tide.",
    "/zh": "# 指南\n\n港口的灯塔每晚都会点亮。",
    "/ja": "# 案内\n\n港のクレーンはコンテナを運びます。",
}


@pytest.fixture(autouse=True)
def fetched(site):
    for path, text in PAGES.items():
        fetch(site.add(path, Reply(text, type="text/markdown; charset=utf-8")))


def paths(query, **arguments):
    results = tool("web_search", query=query, **{"provider": "local"} | arguments).details["results"]
    return [f"/{each['url'].rpartition('/')[2]}" for each in results]


def test_pages_are_ranked_and_the_snippet_is_the_matching_part():
    result = tool("web_search", query="spring tides", provider="local")
    assert [each["title"] for each in result.details["results"]] == ["Tide tables", "Cranes"]
    assert result.details["results"][0]["snippet"].startswith("Spring tides follow the full moon.")
    assert "Searched only the pages fetched earlier, not the web." in result.text


@pytest.mark.parametrize(
    ("query", "found"),
    [("灯塔", ["/zh"]), ("コンテナ", ["/ja"]), ('lifting" NEAR(*', ["/cranes"]), ("zeppelin", []), ("?!", [])],
)
def test_any_script_and_no_query_syntax(query, found):
    assert paths(query) == found


def test_site_narrows_it_and_other_options_are_reported(site):
    assert paths("tide", site=f"{site.host}/cranes") == ["/cranes"]
    assert paths("tide", site="a.example") == []
    assert (
        "Not honoured by local: time_range."
        in tool("web_search", query="tide", provider="local", time_range="day").text
    )


def test_pages_that_the_guard_now_refuses_are_left_out(configure):
    configure(allow_hosts=None)
    assert paths("tide") == []


def test_offline_it_is_the_provider(web, configure):
    web.serve("exa")
    configure(offline=True)
    assert (paths("crane", provider=None), web.asked()) == (["/cranes"], [])
    assert "offline" in failure("web_search", query="crane", provider="exa").message
    assert "offline" in failure("image_search", query="crane").message


def test_it_is_a_labelled_last_resort_when_the_network_is_down(web):
    result = tool("web_search", query="crane")
    assert (result.details["provider"], "The network seems to be down." in result.text) == ("local", True)
    assert "failed at every provider" in failure("web_search", query="zeppelin").message
    assert failure("web_search", query="crane", provider="exa").kind == "network"


def test_a_network_that_hangs_counts_as_down(web, configure):
    configure(search_providers="exa")
    web.serve("exa", web.server.stall)
    assert paths("crane", provider=None, timeout_ms=1000) == ["/cranes"]


def test_it_does_not_hide_a_block(web):
    web.serve("exa", replies.limited())
    assert failure("web_search", query="crane").kind == "blocked"


def test_first_in_the_chain_it_passes_on_what_it_lacks(web, configure):
    configure(search_providers="local,exa")
    web.serve("exa")
    assert [tool("web_search", query=query).details["provider"] for query in ("crane", "zeppelin")] == ["local", "exa"]


def test_it_needs_the_cache(configure):
    configure(cache=False)
    assert "needs the cache" in failure("web_search", query="crane", provider="local").message
