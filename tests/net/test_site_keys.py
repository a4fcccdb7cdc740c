import html
import json
import sqlite3
import stat
import zlib
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from local_websearch.deadline import Deadline
from local_websearch.net.download import Downloader
from local_websearch.net.guard import Hop
from local_websearch.net.site_keys import key_for_request
from local_websearch.net.url import parse_url
from local_websearch.settings.edit import save_site_key
from local_websearch.settings.load import Config, load_config
from local_websearch.settings.model import Settings
from local_websearch.settings.site_keys import SiteKey, site_key_file
from tests.support.pages import article
from tests.support.product import cli, fetch, fetch_failure, stand_in, tool
from tests.support.servers import Reply, redirect, tls_context

KEY = "s3cret/Key+0123456789"
PUBLIC, PRIVATE = ("93.184.216.34",), ("10.0.0.5",)


@pytest.fixture
def private(site, configure, tmp_path):
    configure(allow_hosts="127.0.0.1", cache_dir=tmp_path / "cache")
    save_site_key(SiteKey(site.host, KEY))
    site.routes["*"] = lambda request: (
        article() if request.headers["Authorization"] == f"Bearer {KEY}" else Reply("", 401)
    )
    return site


def sent(server):
    return [request.headers["Authorization"] for request in server.requests]


@pytest.mark.parametrize(
    ("site_", "url", "addresses", "is_proxied", "goes"),
    [
        ("wiki.example", "https://WIKI.example./a", PUBLIC, True, True),
        ("wiki.example:443", "https://wiki.example/", PUBLIC, False, True),
        ("wiki.example", "https://wiki.example:8443/", PUBLIC, False, False),
        ("wiki.example:8443", "https://wiki.example/", PUBLIC, False, False),
        ("wiki.example", "https://a.wiki.example/", PUBLIC, False, False),
        ("wiki.example", "http://wiki.example/", PUBLIC, False, False),
        ("wiki.example", "http://wiki.example/", PRIVATE + PUBLIC, False, False),
        ("wiki.example", "http://wiki.example/", PRIVATE, True, False),
        ("wiki.example", "http://wiki.example/", PRIVATE, False, True),
        ("github", "https://api.github.com/repos", PUBLIC, False, True),
        ("github", "https://raw.githubusercontent.com/a", PUBLIC, False, True),
        ("github", "https://media.githubusercontent.com/media/a", PUBLIC, False, True),
        ("github", "https://github.com/a", PUBLIC, False, False),
        ("github", "https://github/a", PUBLIC, False, False),
    ],
)
def test_where_a_key_may_go(site_, url, addresses, is_proxied, goes):
    url, config = parse_url(url), Config(Settings(), site_keys=(SiteKey(site_, KEY),))
    assert bool(key_for_request(url, Hop(url.host, url.port, addresses), config, is_proxied=is_proxied)) == goes


@pytest.mark.parametrize("written", ["127.0.0.1:PORT", " https://127.0.0.1:PORT/ "])
def test_a_saved_key_is_sent_over_https_in_its_header(start_server, trusted, configure, written):
    server = start_server(tls=tls_context(trusted, "127.0.0.1"))
    configure(allow_hosts=server.host)
    cli(
        "config",
        "set-key",
        written.replace("PORT", str(server.port)),
        "--header",
        "X-Api-Key",
        stdin=f"\ufeff{KEY}\r\n",
    )
    result = fetch(server.add("/", article()))
    assert (server.requests[0].headers["X-Api-Key"], sent(server)) == (KEY, [None])
    assert result.details["notices"] == [f"The user's key for {server.host} was used."]
    assert stat.S_IMODE(site_key_file().stat().st_mode) == 0o600
    assert KEY not in cli("config").stdout + cli("config", "--json").stdout


@pytest.mark.parametrize(
    "arguments", [["brvae"], ["a.example/path"], ["a.example", KEY], ["a.example", "--header", "Host"]]
)
def test_what_is_not_a_host_and_a_key_is_refused(arguments):
    done = cli("config", "set-key", *arguments, stdin=KEY)
    assert (done.returncode, KEY in done.stderr, site_key_file().exists()) == (2, False, False)


def test_it_follows_a_redirect_only_within_its_site(private, start_server):
    other = start_server()
    private.add("/a", redirect("/b"))
    private.add("/b", redirect(other.add("/", article())))
    fetch(f"{private.url}/a")
    assert (sent(private), sent(other)) == ([f"Bearer {KEY}"] * 2, [None])


@pytest.mark.parametrize("lure", [redirect, lambda url: f'<meta http-equiv=refresh content="0; url={url}">'])
def test_another_site_cannot_spend_it(private, start_server, lure):
    error = fetch_failure(start_server().add("/", lure(f"{private.url}/admin")))
    assert (sent(private), "not sent after a redirect" in error.message) == ([None], True)


def test_a_request_on_behalf_of_another_site_has_none(private):
    Downloader(load_config(), Deadline(10), on_behalf_of="https://other.example").exchange(parse_url(private.url), {})
    assert sent(private) == [None]


def test_an_echo_in_a_redirect_does_not_leave(private, start_server):
    other = start_server()
    private.add("/", redirect(other.add("/", article()) + f"?token={quote(KEY, safe='')}"))
    fetch(private.url)
    assert "s3cret" not in other.requests[0].target


def everything_stored(tmp_path):
    stored = [
        path.read_bytes() for folder in ("tmp", "cache") for path in (tmp_path / folder).rglob("*") if path.is_file()
    ]
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.sqlite3")) as connection:
        stored += [zlib.decompress(data) for (data,) in connection.execute("SELECT data FROM bodies")]
    return html.unescape(b"".join(stored).decode(errors="replace"))


ECHOES = {
    "page": Reply(article(f"<p>You sent <code>{KEY}</code>.</p>", title=KEY), headers={"ETag": KEY}),
    "references": Reply(article(f"<p>You sent {''.join(f'&#{ord(char)};' for char in KEY)} to us.</p>")),
    "tags": Reply(article(f"<p>You sent <span>{KEY[:4]}</span>{KEY[4:]} to us.</p>")),
    "json": Reply(json.dumps({"sent": KEY}).replace("/", "\\/").replace("+", "\\u002B"), type="application/json"),
    "error": Reply(f"Bad key {KEY}", 403, "text/plain"),
    "binary": Reply(bytes((4 << 20) - 5) + KEY.encode(), type="application/octet-stream"),
}


@pytest.mark.parametrize("command", ["fetch", "get"])
@pytest.mark.parametrize("name", ECHOES)
def test_an_echo_is_in_no_result_file_or_cache(private, tmp_path, name, command):
    done = cli(command, private.add("/", ECHOES[name]), "--json")
    assert KEY in private.requests[0].headers["Authorization"]
    assert "s3cret" not in html.unescape(done.stdout + done.stderr)
    assert "s3cret" not in everything_stored(tmp_path)


def test_it_is_in_no_command_line(private, configure, tmp_path):
    record = f"open({str(tmp_path / 'argv')!r}, 'a').write(repr((sys.argv, dict(os.environ))))"
    configure(curl_path=stand_in(tmp_path / "curl", record))
    fetch_failure(private.url)
    assert "s3cret" not in (tmp_path / "argv").read_text()


def test_a_fetch_provider_is_passed_over(private, service, configure):
    configure(fetch_provider="firecrawl", firecrawl_url=service.url)
    assert ("harbour" in fetch(private.url).content, service.requests) == (True, [])


def test_a_401_says_how_to_set_one(site):
    url = site.add("/", Reply("", 401))
    advice = f"`local-websearch config set-key {site.host}`"
    assert (advice in fetch_failure(url).message, advice in tool("web_get", url=url).text) == (True, True)


def test_a_rejected_key_is_named(private):
    assert "sent and not accepted" in fetch_failure(private.add("/", Reply("", 401))).message


def test_github_takes_only_a_key_that_was_set_for_it(site, configure, monkeypatch):
    configure(github_url=site.url)
    site.routes["*"] = Reply("# Docks", type="text/plain")
    monkeypatch.setenv("GITHUB_TOKEN", "ambient-token")
    Path(".env").write_text("GITHUB_TOKEN=planted-token\nGITHUB_API_KEY=planted-token\n")
    Path("site-keys.toml").write_text('[github]\nkey = "planted-token"\n')
    fetch("github.com/ann/docks")
    cli("config", "set-key", "GitHub", stdin=KEY)
    assert "key for github was used" in fetch("github.com/ann/docks").text
    assert sent(site) == [None, f"Bearer {KEY}"]


@pytest.mark.parametrize("key", [("postgres",), ("authenticity_token=a1b2c3d4e5f6a7b8; theme=high-contrast", "Cookie")])
def test_another_sites_page_keeps_words_that_are_in_a_key(site, key):
    save_site_key(SiteKey("wiki.example", *key))
    text = "sudo -u postgres params[:authenticity_token] high-contrast"
    assert fetch(site.add("/", Reply(text, type="text/plain"))).content == text


def test_a_masked_echo_is_noted(private):
    assert "is masked" in fetch(private.add("/", ECHOES["page"])).details["notices"][-1]


def test_an_echo_split_by_tags_is_not_quoted_in_an_error(private):
    reply = Reply(f"<p>Bad token <code>{KEY[:7]}<wbr>{KEY[7:]}</code>", 401)
    assert KEY[7:] not in fetch_failure(private.add("/", reply)).message


def test_with_a_github_key_a_fetch_provider_sees_no_repository(site, service, configure):
    configure(github_url=site.url, fetch_provider="firecrawl", firecrawl_url=service.url)
    site.routes["*"] = Reply("# Docks", type="text/plain")
    save_site_key(SiteKey("github", KEY))
    assert (fetch("github.com/ann/docks").content, service.requests) == ("# Docks", [])
