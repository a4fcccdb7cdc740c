"""Shared options in each provider's own terms, and the report of those that it can't honour."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from local_websearch.providers.countries import COUNTRY_NAMES
from local_websearch.providers.locales import REGIONS, halves, locale
from local_websearch.settings.load import load_config
from local_websearch.tools.base.schema import input_schema
from tests.providers import replies
from tests.support.product import failure, tool

KEY = "key-0123456789"
SHARED = {"site": "a.example", "country": "DE", "language": "de", "time_range": "week", "safe_search": "strict"}


def search(provider, query="harbour", **arguments):
    return tool("web_search", query=query, provider=provider, **arguments)


def unhonoured(result):
    found = re.search(r"Not honoured by \w+: (.*)\.", result.text)
    return found[1] if found else ""


def test_brave_web(web):
    page = {"title": "A &amp; B", "url": "https://a.example/", "description": "<strong>x</strong>"}
    web.serve("brave", {"type": "search", "web": {"results": [page | {"extra_snippets": ["More."]}]}}, KEY)
    result = search("brave", max_results=25, extra_snippets=True, **SHARED)
    assert (web.last.path, web.last.headers["X-Subscription-Token"]) == ("/brave/res/v1/web/search", KEY)
    assert web.last.query == {
        **{"q": "harbour site:a.example", "count": "20", "country": "DE", "search_lang": "de", "freshness": "pw"},
        **{"safesearch": "strict", "extra_snippets": "true", "result_filter": "web", "text_decorations": "false"},
    }
    assert result.details["results"] == [{"title": "A & B", "url": "https://a.example/", "snippet": "x\nMore."}]
    assert unhonoured(result) == "max_results"


@pytest.mark.parametrize(
    ("arguments", "sent", "reported"),
    [
        ({"language": "en-US"}, {"search_lang": "en"}, ""),
        ({"language": "ja"}, {"search_lang": "jp"}, ""),
        ({"language": "zh_TW"}, {"search_lang": "zh-hant"}, ""),
        ({"region": "br-pt"}, {"country": "BR", "search_lang": "pt-br"}, ""),
        ({"region": "uk-en", "language": "fr"}, {"country": "GB", "search_lang": "fr"}, ""),
        ({"country": "all"}, {"country": "ALL"}, ""),
        ({"country": "KE", "language": "sw"}, {}, "country, language"),
        ({"region": "il-he"}, {"search_lang": "he"}, "region"),
        ({}, {}, ""),
    ],
)
def test_brave_is_sent_only_values_from_its_closed_lists(web, arguments, sent, reported):
    web.serve("brave", key=KEY)
    assert unhonoured(search("brave", **arguments)) == reported
    assert {name: value for name, value in web.last.query.items() if name in ("country", "search_lang")} == sent


def test_brave_context_calls_that_api_alone(web):
    page = {"url": "https://a.example/", "title": "T", "snippets": ["one", "2. two"]}
    web.serve("brave", {"grounding": {"generic": [page], "map": []}}, KEY)
    result = search(None, mode="context", max_results=2, time_range="day")
    assert [request.path for request in web.server.requests] == ["/brave/res/v1/llm/context"]
    assert web.last.query == {"q": "harbour", "count": "20", "freshness": "pd", "maximum_number_of_urls": "2"}
    assert result.text.endswith("   desc: one\n     2. two")


@pytest.mark.parametrize("option", [{"country": "US"}, {"safeSearch": "off"}, {"extraSnippets": True}])
def test_web_only_options_are_an_error_in_context_mode(option):
    error = failure("web_search", query="harbour", mode="context", **option)
    assert (error.kind, "can't be used with mode: context" in error.message) == ("usage", True)


def test_context_mode_without_a_key_says_what_is_needed():
    assert "BRAVE_API_KEY" in failure("web_search", query="harbour", mode="context").message


def test_exa_with_a_key(web):
    web.serve("exa", key=KEY)
    result = search("exa", category="research paper", **SHARED)
    sent = web.last.json
    age = datetime.now(UTC) - datetime.fromisoformat(sent.pop("startPublishedDate"))
    assert timedelta(days=7) <= age < timedelta(days=7, minutes=1)
    assert sent == {
        **{"query": "harbour", "numResults": 8, "type": "auto", "contents": {"highlights": True}},
        **{"category": "publication", "userLocation": "DE", "includeDomains": ["a.example"], "moderation": True},
    }
    assert (web.last.headers["x-api-key"], unhonoured(result)) == (KEY, "language")
    assert unhonoured(search("exa", category="people", time_range="day")) == "time_range"


def test_keyless_exa_uses_the_advanced_tool_only_for_filters(web):
    web.serve("exa")
    search("exa")
    plain = {"query": "harbour", "numResults": 8, "objective": "harbour"}
    assert web.last.json["params"] == {"name": "web_search_exa", "arguments": plain}
    assert web.last.headers["Accept"] == "application/json, text/event-stream"

    web.serve("exa", replies.mcp(json.dumps(replies.exa_with_key()), "A remark of the server's."))
    assert len(search("exa", site="a.example").details["results"]) == 3
    assert web.last.query == {"tools": web.last.json["params"]["name"]} == {"tools": "web_search_advanced_exa"}
    assert web.last.json["params"]["arguments"]["includeDomains"] == ["a.example"]


def test_tavily(web):
    web.serve("tavily")
    assert unhonoured(search("tavily", **SHARED)) == "language, safe_search"
    assert web.last.json == {
        **{"query": "harbour", "max_results": 8, "topic": "general", "time_range": "week"},
        **{"country": "germany", "include_domains": ["a.example"]},
    }
    assert (web.last.headers["X-Tavily-Access-Mode"], web.last.headers["Authorization"]) == ("keyless", None)

    web.serve("tavily", key=KEY)
    assert unhonoured(search("tavily", topic="finance", country="DE")) == "country"
    assert (web.last.json["topic"], "country" in web.last.json) == ("finance", False)
    assert (web.last.headers["X-Tavily-Access-Mode"], web.last.headers["Authorization"]) == (None, f"Bearer {KEY}")


def test_firecrawl(web):
    web.serve("firecrawl")
    assert unhonoured(search("firecrawl", category="github", location="Berlin,Germany", **SHARED)) == ""
    assert web.last.json == {
        **{"query": "harbour site:a.example", "limit": 8, "sources": [{"type": "web"}], "safe": True, "tbs": "qdr:w"},
        **{"categories": [{"type": "developer"}], "location": "Berlin,Germany", "country": "DE", "lang": "de"},
    }
    assert unhonoured(search("firecrawl", tbs="qdr:h", time_range="day")) == "time_range"
    assert web.last.json["tbs"] == "qdr:h"
    assert "github, research, pdf" in failure("web_search", query="q", provider="firecrawl", category="x").message


def test_a_strict_setting_reaches_a_provider_and_is_not_reported(web, configure):
    configure(safe_search="strict")
    web.serve("firecrawl")
    search("firecrawl")
    assert web.last.json["safe"] is True
    web.serve("tavily")
    assert unhonoured(search("tavily")) == ""


def test_bing(web):
    web.serve("bing")
    assert unhonoured(search("bing", **SHARED)) == "time_range"
    assert web.last.query == {"q": "harbour site:a.example", "mkt": "de-DE", "adlt": "strict"}
    assert web.last.headers["Accept-Language"] == "de-DE,de;q=0.9"


def test_searxng(web):
    web.serve("searxng")
    assert unhonoured(search("searxng", category="pdf", extra_snippets=True, **SHARED)) == "category, extra_snippets"
    assert web.last.query == {
        **{"q": "harbour site:a.example", "format": "json", "categories": "general"},
        **{"language": "de-DE", "time_range": "week", "safesearch": "2"},
    }
    search("searxng", "css :has !!g x != y", language="zh-Hant")
    assert (web.last.query["q"], web.last.query["language"]) == ('css ":has" "!!g" x != y', "zh-TW")


def test_the_tables_of_places_are_well_formed():
    assert all(re.fullmatch(r"[a-z]{2}-[a-z]{2,3}", region) for region in REGIONS)
    assert all(re.fullmatch(r"[A-Z]{2} [a-z]+( [a-z]+)*", " ".join(entry)) for entry in COUNTRY_NAMES.items())
    assert len(COUNTRY_NAMES) == 166


@pytest.mark.parametrize(
    ("region", "expected"),
    [("ar-es", ("AR", "es")), ("en-gb", ("GB", "en")), ("jp-jp", ("JP", "ja")), ("wt-wt", (None, None))],
)
def test_a_region_may_be_written_either_way_round(region, expected):
    assert halves(region) == expected


def test_a_locale_is_completed_from_either_half():
    pairs = [("AT", None), (None, "ja"), (None, "pt-pt"), ("DE", "en"), (None, None)]
    assert [locale(*pair) for pair in pairs] == ["de-AT", "ja-JP", "pt-PT", "en-DE", "en-US"]


def test_own_parameters_are_advertised_only_for_a_configured_provider(monkeypatch, configure):
    def own():
        return input_schema("web_search", load_config())["properties"].keys() & {"category", "topic", "tbs"}

    assert own() == set()
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    assert own() == {"topic"}
    configure(search_providers="firecrawl")
    assert own() == {"topic", "category", "tbs"}


@pytest.mark.parametrize(
    ("provider", "call", "sent"),
    [
        ("brave", {"count": 5, "freshness": "month", "language": "en-US"}, {"count": "5", "freshness": "pm"}),
        ("brave", {"searchLang": "de", "freshness": "pw", "safeSearch": False}, {"safesearch": "off"}),
        ("brave", {"limit": 5, "country": "DE", "extraSnippets": True}, {"count": "5", "extra_snippets": "true"}),
        ("exa", {"numResults": 20, "source": "exa"}, {"numResults": 20}),
        ("exa", {"category": "company", "country": "us"}, {"category": "company", "userLocation": "US"}),
        ("tavily", {"topic": "news", "includeImages": True, "timeRange": "d"}, {"include_images": True}),
        ("tavily", {"country": "United Kingdom"}, {"country": "united kingdom"}),
        ("firecrawl", {"source": "web", "category": "pdf", "tbs": "qdr:h"}, {"categories": [{"type": "pdf"}]}),
    ],
)
def test_other_tools_spellings_work(web, provider, call, sent):
    web.serve(provider, key=KEY)
    result = tool("web_search", query="harbour", **call)
    assert (result.details["provider"], result.details["notices"]) == (provider, [])
    assert sent.items() <= (web.last.query or web.last.json).items()
