"""News, images, and the replies that are peculiar to one service."""

import html
import json

import pytest

from tests.providers import replies
from tests.support.product import failure, tool
from tests.support.servers import Reply

KEY = "key-0123456789"
PAGE, IMAGE = "https://a.example/", "https://a.example/harbour.png"
TITLED = {"title": "Harbour", "url": PAGE}
BING_FACTS = html.escape(json.dumps({"t": "\ue000Harbour\ue001", "purl": PAGE, "murl": IMAGE}))


def duckduckgo_json(item):
    def route(request):
        if request.path.endswith(".js"):
            return {"results": [item]} if request.query["vqd"] == "4-12" else Reply("", 403)
        return '<script>vqd="4-12";</script>'

    return route


IMAGES = {
    "ddgr": duckduckgo_json(TITLED | {"image": IMAGE, "width": 8, "height": 6}),
    "brave": {"results": [TITLED | {"properties": {"url": IMAGE, "width": 8, "height": 6}}]},
    "searxng": {"results": [TITLED | {"img_src": IMAGE.removeprefix("https:"), "resolution": "8 x 6"}]},
    "firecrawl": {
        "success": True,
        "data": {"images": [{"title": "No link"}, TITLED | {"imageUrl": IMAGE, "imageWidth": 8, "imageHeight": 6}]},
    },
    "bing": f"<ul><li><a class='iusc' m='{BING_FACTS}'></a><div class='img_info'>8×6 · png</div></li></ul>",
}
NEWS = {
    "ddgr": duckduckgo_json(TITLED | {"excerpt": "<b>Open</b>", "date": 1767312000}),
    "brave": {"results": [TITLED | {"description": "<strong>Open</strong>", "age": "2026-01-02"}]},
    "searxng": {"results": [TITLED | {"content": "Open", "publishedDate": "2026-01-02T03:04:05"}]},
    "exa": replies.mcp(json.dumps({"results": [TITLED | {"text": "Open", "publishedDate": "2026-01-02T00:00:00Z"}]})),
    "tavily": {"results": [TITLED | {"content": "Open", "published_date": "2026-01-02"}]},
    "firecrawl": {"success": True, "data": {"news": [TITLED | {"snippet": "Open", "date": "2026-01-02"}]}},
}


@pytest.mark.parametrize("provider", IMAGES)
def test_images(web, provider):
    web.serve(provider, IMAGES[provider], KEY if provider == "brave" else None)
    lines = tool("image_search", query="harbour", provider=provider).text.splitlines()
    assert lines[1:] == ["1. Harbour", f"   image: {IMAGE}", f"   page: {PAGE}", "   size: 8x6"]


@pytest.mark.parametrize("provider", NEWS)
def test_news(web, provider):
    web.serve(provider, NEWS[provider], KEY if provider == "brave" else None)
    result = tool("web_search", query="harbour", provider=provider, source="news")
    assert result.details["results"] == [TITLED | {"snippet": "Open", "date": "2026-01-02"}]
    assert "news" in web.last.target + web.last.body.decode()


def test_tavily_images_have_no_page(web):
    web.serve("tavily", replies.tavily() | {"images": [IMAGE]})
    assert tool("image_search", query="harbour").text.endswith(f"1. (no title)\n   image: {IMAGE}")
    result = tool("web_search", query="harbour", provider="tavily", include_images=True, max_results=2)
    assert [each.get("image_url") for each in result.details["results"]] == [None, None, IMAGE]


def test_a_provider_without_the_source_names_those_with_it():
    assert "These can: searxng, brave, ddgr" in failure("image_search", query="harbour", provider="exa").message


def test_a_block_on_duckduckgos_images_does_not_rest_its_web_search(web, duckduckgo):
    web.serve("ddgr", Reply("", 403))
    assert failure("image_search", query="harbour", provider="ddgr").kind == "blocked"
    assert tool("web_search", query="harbour").details["provider"] == "ddgr"


@pytest.mark.parametrize(
    ("provider", "reply", "kind", "words"),
    [
        ("brave", replies.brave_error(429, "QUOTA_LIMITED"), "out_of_credit", "Top up"),
        ("brave", replies.brave_error(422, "VALIDATION"), "http", "Declined."),
        ("exa", Reply({"error": "No credits.", "tag": "NO_MORE_CREDITS"}, 402), "out_of_credit", "No credits."),
        ("exa", Reply({"error": "Filtered."}, 403), "http", "Filtered."),
        ("tavily", Reply({"detail": {"error": "Plan limit."}}, 432), "out_of_credit", "Plan limit."),
        ("tavily", Reply({"detail": [{"loc": ["body"], "msg": "Too long."}]}, 422), "http", "Too long."),
        ("firecrawl", {"success": False, "error": "No such thing."}, "http", "No such thing."),
        ("firecrawl", Reply("<html>Bad gateway</html>", 502), "http", "(HTTP 502). Retry later."),
        ("searxng", Reply("Forbidden", 403), "http", "search.formats"),
        ("searxng", {"results": [], "unresponsive_engines": [["brave", "timeout"]]}, "blocked", "brave: timeout"),
        ("bing", "<title>harbour</title><div class='captcha'>One last step</div>", "blocked", "bot check"),
        ("bing", replies.bing([("Cheap flights", "https://b.example/", "Book today.")]), "blocked", "decoy"),
        ("tavily", replies.tavily([("T", "ftp://a.example/", "")]), "changed_format", "no result has a web link"),
    ],
)
def test_failures_are_told_apart(web, provider, reply, kind, words):
    web.serve(provider, reply, None if provider in ("searxng", "bing") else KEY)
    error = failure("web_search", query="harbour", provider=provider)
    assert (error.kind, words in error.message) == (kind, True)


def test_bing_results_in_chinese_are_no_decoys(web):
    web.serve("bing", replies.bing([("港口指南大全", PAGE, "")]))
    assert tool("web_search", query="港口指南", provider="bing").details["results"][0]["url"] == PAGE


def test_exas_text_may_hold_rules_and_line_separators(web):
    web.serve("exa", replies.exa([("N/A", PAGE, "> one\u2028two\n\n---\n\nTitle: three"), *replies.PAGES]))
    results = tool("web_search", query="harbour", provider="exa").details["results"]
    assert (results[0], len(results)) == ({"title": "", "url": PAGE, "snippet": "one two --- Title: three"}, 4)


def test_exas_advanced_tool_leaves_an_empty_list_out(web):
    web.serve("exa", replies.mcp('{"requestId": "r", "searchTime": 5}'))
    assert tool("web_search", query="harbour", provider="exa", site="a.example").text.startswith("No results")
    web.serve("exa", replies.mcp('{"hits": []}'))
    assert failure("web_search", query="harbour", provider="exa", site="a.example").kind == "changed_format"


@pytest.mark.parametrize("suffix", ["/v2", "/v2/search/"])
def test_an_endpoint_may_be_pasted_with_part_of_its_path(web, configure, suffix):
    web.serve("firecrawl")
    configure(firecrawl_url=f"{web.server.url}/firecrawl{suffix}")
    tool("web_search", query="harbour", provider="firecrawl")
    assert web.last.path == "/firecrawl/v2/search"
