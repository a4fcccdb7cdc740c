"""Providers that download pages for web_fetch."""

from pathlib import Path

import pytest

from local_websearch.providers.registry import FETCHERS
from tests.providers import replies
from tests.support.pages import article
from tests.support.product import fetch, fetch_failure, tool
from tests.support.servers import Reply

KEY = "key-0123456789"
FINAL = "https://a.example/final"
TEXT = "## Start\n\n" + "Filler about ships.\n\n" * 1000 + "The lighthouse is red."
METADATA = {"title": ["Guide", "Other"], "url": FINAL, "statusCode": 200}
FIRECRAWL = {"success": True, "data": {"markdown": TEXT, "metadata": METADATA}}
# The provider, its key, its reply, an option, and what it must be sent for that option.
GOOD = [
    ("firecrawl", None, FIRECRAWL, {"waitFor": 30000}, {"waitFor": 30000, "timeout": 60000, "maxAge": 0}),
    ("exa", KEY, {"results": [{"url": FINAL, "title": "Guide", "text": TEXT}]}, {"maxAgeHours": 0}, {"maxAgeHours": 0}),
    ("exa", None, replies.mcp(f"# Guide\nURL: {FINAL}\nAuthor: A\n\n{TEXT}"), {}, {"method": "tools/call"}),
    (
        "tavily",
        None,
        {"results": [{"url": FINAL, "title": "Guide", "raw_content": TEXT}]},
        {"extractDepth": "advanced"},
        {"extract_depth": "advanced"},
    ),
]


@pytest.fixture
def url(site):
    return site.add("/429/page", article("<p>From the server itself.</p>"))


def test_every_fetch_provider_has_a_case():
    assert {case[0] for case in GOOD} == set(FETCHERS) - {"direct"}


@pytest.mark.parametrize(("provider", "key", "reply", "option", "sent"), GOOD)
def test_its_markdown_gets_the_same_cap_artifacts_and_finding(
    web, site, url, configure, provider, key, reply, option, sent
):
    configure(fetch_provider=provider)
    web.serve(provider, reply, key)
    result = fetch(url, **option)
    assert result.text.startswith(f"Title: Guide\nURL: {FINAL} (via {provider})\n") and "Note:" not in result.text
    assert result.details["truncation"]["next_offset"]
    assert Path(result.details["artifacts"]["markdown"]).read_text() == TEXT
    assert sent.items() <= web.last.json.items() and url in web.last.body.decode()
    assert "The lighthouse is red." in fetch(url, find_text="lighthouse", **option).text
    assert (web.asked(), site.connections) == ([provider], 0)


@pytest.mark.parametrize(
    ("provider", "key", "reply", "words"),
    [
        ("firecrawl", None, {"success": True, "data": {"markdown": "Gone", "metadata": {"statusCode": 404}}}, "404"),
        ("firecrawl", None, {"success": False, "error": "No such host."}, "No such host."),
        ("firecrawl", None, Reply({"success": False, "error": "Not this site."}, 403), "Not this site."),
        ("firecrawl", None, {"success": True, "data": {"markdown": " "}}, "no text"),
        ("exa", KEY, {"results": [], "statuses": [{"error": {"tag": "CRAWL_NOT_FOUND"}}]}, "CRAWL_NOT_FOUND"),
        ("exa", None, replies.mcp("Error fetching URL(s): http://a/api key: CRAWL_TIMEOUT", is_error=True), "CRAWL_"),
        ("tavily", None, {"results": [], "failed_results": [{"error": "Unreachable"}]}, "Unreachable"),
    ],
)
def test_named_it_has_no_fallback_and_one_bad_page_earns_no_rest(
    web, site, url, configure, provider, key, reply, words
):
    configure(fetch_provider=provider)
    web.serve(provider, reply, key)
    error = fetch_failure(url, provider=provider)
    assert (words in error.message, error.kind in ("http", "unreadable"), site.connections) == (True, True, 0)
    assert "From the server itself." in fetch(url).text
    assert web.asked() == [provider] * 2


def test_a_fallback_says_why_even_when_it_fails_too(web, site, url, configure):
    configure(fetch_provider="tavily")
    web.serve("tavily", Reply("", 500))
    notices = fetch(url, extract_depth="basic").details["notices"]
    assert "since tavily failed" in notices[0] and notices[1].endswith("no fetch provider was used: extract_depth.")
    message = fetch_failure(f"{site.url}/missing").message
    assert message.startswith("HTTP 404") and "since tavily failed" in message


def test_it_is_opt_in_even_with_a_key(web, url):
    web.serve("firecrawl", FIRECRAWL, KEY)
    assert "config set fetch_provider firecrawl" in fetch_failure(url, provider="firecrawl").message
    assert ("From the server itself." in fetch(url).text, web.asked()) == (True, [])


@pytest.mark.parametrize("arguments", [{"provider": "direct"}, {"selector": "article"}, {"format": "html"}])
def test_some_calls_bypass_it(web, url, configure, arguments):
    configure(fetch_provider="firecrawl")
    web.serve("firecrawl", FIRECRAWL)
    assert ("From the server itself." in fetch(url, **arguments).text, web.asked()) == (True, [])


def test_another_providers_option_is_reported(web, url, configure):
    configure(fetch_provider="firecrawl")
    web.serve("firecrawl", FIRECRAWL)
    assert fetch(url, max_age_hours=1).details["notices"] == ["Not honoured by firecrawl: max_age_hours."]


@pytest.mark.parametrize("arguments", [{}, {"provider": "firecrawl"}])
def test_the_guard_judges_the_url_before_the_provider_sees_it(web, dns, start_server, configure, arguments):
    configure(fetch_provider="firecrawl")
    web.serve("firecrawl", FIRECRAWL)
    private = start_server()
    dns.answers["inside.example"] = [["127.0.0.1"]]
    assert fetch_failure(f"http://inside.example:{private.port}/", **arguments).kind == "refused"
    assert (web.asked(), private.connections) == ([], 0)


def test_a_development_servers_url_is_not_sent_to_a_hosted_provider(url, start_server, configure, monkeypatch):
    proxy = start_server()
    monkeypatch.setenv("https_proxy", proxy.url)
    configure(fetch_provider="firecrawl", firecrawl_url=None)
    assert "From the server itself." in fetch(url).text
    assert "private host" in fetch_failure(url, provider="firecrawl").message
    assert proxy.connections == 0


def test_a_javascript_shell_points_to_them(site):
    url = site.add("/", "<div id=root></div><script src=a.js></script><noscript>Please enable JavaScript</noscript>")
    assert "fetch_provider to firecrawl, exa or tavily" in fetch_failure(url).message


def test_fetch_result_uses_it(web, url, configure):
    configure(fetch_provider="firecrawl")
    web.serve("firecrawl", FIRECRAWL)
    web.serve("exa", replies.exa([("Harbour", url, "A guide.")]))
    assert "(via firecrawl)" in tool("web_search", query="harbour", fetch_result=True).text
