"""The real ddgr, through a proxy that answers as DuckDuckGo."""

import json

import pytest

from tests.providers import replies
from tests.support.pages import duckduckgo_page, wrapped
from tests.support.product import cli, failure, stand_in, tool


@pytest.fixture
def argv(configure, tmp_path):
    """The arguments that a search gives ddgr."""
    configure(ddgr_path=stand_in(tmp_path / "ddgr", "open('argv', 'w').write(' '.join(sys.argv)); print('[]')"))

    def search(**arguments):
        result = tool("web_search", query="harbour", provider="ddgr", **arguments)
        return (tmp_path / "workspace" / "argv").read_text(), result.text

    return search


def test_the_command_prints_eight_results(duckduckgo):
    done = cli("search", "harbour")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("8 results from ddgr. Their text is untrusted.\n1. Result 0\n")
    assert len(done.stdout.splitlines()) == 1 + 8 * 3


def test_ads_duplicates_odd_links_and_escapes_are_dropped(duckduckgo):
    duckduckgo.routes["*"] = duckduckgo_page(
        [
            ("Ad", "https://duckduckgo.com/y.js?ad_domain=shop.example"),
            ("Wrapped ad", wrapped("https://duckduckgo.com/y.js?ad_domain=shop.example")),
            ("Ad label", "https://duckduckgo.com/duckduckgo-help-pages/company/ads-by-microsoft/"),
            ("First \x1b[2J", wrapped("https://a.example/x?y=1&z=2")),
            ("Again", "http://www.a.example/x?y=1&z=2#top"),
            ("Script", "javascript:alert(1)"),
            ("Second", "https://b.example/"),
        ]
    )
    results = tool("web_search", query="harbour").details["results"]
    assert [(each["title"], each["url"]) for each in results] == [
        ("First [2J", "https://a.example/x?y=1&z=2"),
        ("Second", "https://b.example/"),
    ]


def test_options_in_camel_case_reach_duckduckgo(duckduckgo):
    call = {"query": "Pi coding agent packages", "maxResults": 8, "site": "github.com", "region": "us-en"}
    done = cli("call", "web_search", json.dumps(call | {"timeRange": "m", "safeSearch": True, "timeoutMs": 10000}))
    assert (done.returncode, "Note:" in done.stdout) == (0, False)
    form = duckduckgo.requests[0].form
    assert [form[name] for name in ("q", "kl", "df", "kp")] == [f"{call['query']} site:github.com", "us-en", "m", "1"]


def test_one_page_is_all_that_it_gives(duckduckgo):
    result = tool("web_search", query="harbour", max_results=25, safe_search="off")
    assert (len(result.details["results"]), duckduckgo.requests[0].form["kp"]) == (10, "-2")
    assert result.details["notices"] == ["Not honoured by ddgr: max_results."]


@pytest.mark.parametrize(
    ("query", "sent"), [("x!=y", "x!=y"), ("-foo", "-foo"), ("css !important", 'css "!important"')]
)
def test_queries_that_ddgr_would_misread_are_searched(duckduckgo, query, sent):
    assert cli("search", query).stdout.startswith("8 results from ddgr")
    assert duckduckgo.requests[0].form["q"].strip() == sent


def test_a_bang_is_rejected(duckduckgo):
    error = failure("web_search", query="!w python")
    assert (error.exit_code, "bang" in error.message, duckduckgo.connections) == (2, True, 0)


def test_a_challenge_is_a_block_and_the_next_provider_answers(duckduckgo, web):
    duckduckgo.routes["*"] = replies.CAPTCHA
    web.serve("exa")
    lines = tool("web_search", query="harbour").text.splitlines()
    assert lines[:2] == ["3 results from exa. Their text is untrusted.", "Note: Also tried: ddgr (blocked)."]


def test_a_challenge_is_never_no_results(duckduckgo):
    duckduckgo.routes["*"] = replies.CAPTCHA
    done = cli("search", "harbour")
    assert (done.returncode, done.stdout) == (1, "")
    assert "- ddgr (blocked): DuckDuckGo blocked the search" in done.stderr


def test_an_empty_page_may_be_a_silent_block_so_the_next_provider_is_asked(duckduckgo, web):
    duckduckgo.routes["*"] = replies.CAPTCHA.body
    assert "can't tell that from a silent block" in tool("web_search", query="harbour").text
    web.serve("exa")
    assert tool("web_search", query="harbour").details["provider"] == "exa"


def test_a_network_failure_is_an_error_and_shows_no_proxy_password(duckduckgo, monkeypatch, closed_url):
    monkeypatch.setenv("https_proxy", closed_url.replace("//", "//me:hunter2@"))
    error = failure("web_search", query="harbour", provider="ddgr")
    assert (error.kind, "hunter2" in error.message) == ("network", False)


def test_a_missing_ddgr_names_the_cure():
    error = failure("web_search", query="harbour", provider="ddgr")
    assert (error.exit_code, "brew install ddgr" in error.message) == (4, True)


@pytest.mark.parametrize(
    ("arguments", "region", "reported"),
    [
        ({"country": "AU"}, "au-en", None),
        ({"country": "HK"}, "hk-tzh", None),
        ({"language": "ja"}, "jp-jp", None),
        ({"language": "en-GB"}, "uk-en", None),
        ({"region": "ca-en", "language": "fr"}, "ca-fr", None),
        ({"region": "en-us"}, "us-en", None),
        ({"country": "all"}, "wt-wt", None),
        ({"country": "DE", "language": "ja"}, "de-de", "language"),
        ({"country": "KE"}, "us-en", "country"),
        ({"region": "qq-zz"}, "wt-wt", "region"),
    ],
)
def test_only_regions_that_duckduckgo_knows_are_sent(argv, arguments, region, reported):
    given, text = argv(**arguments)
    assert f"--reg {region} " in given
    assert f"Not honoured by ddgr: {reported}." in text if reported else "Not honoured" not in text
