"""The cache keeps bodies, so a page is read again without a download."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from local_websearch.pages import load
from local_websearch.store import cache_search
from local_websearch.store.cache import UnreadableRowWarning
from tests.support.pages import article
from tests.support.product import fetch, fetch_failure, stand_in, tool
from tests.support.servers import Reply, redirect

URL = "http://public.test/page"
PAGE = article("<p id='x'>See the <a href='/tides'>zanzibar tides</a>.</p>")


def unchanged(request):
    return Reply(status=304) if request.headers["If-None-Match"] else Reply(PAGE, headers={"ETag": '"1"'})


def change(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def found(word):
    return [hit["url"] for hit in tool("web_search", query=word, provider="local").details["results"]]


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"format": "text"}, "See the zanzibar tides."),
        ({"include_links": False}, "See the zanzibar tides."),
        ({"selector": "#x a"}, "[zanzibar tides](http://public.test/tides)"),
        ({"format": "html"}, "</html>"),
        ({"format": "links"}, "zanzibar tides: http://public.test/tides"),
        ({"format": "xml", "fast": False}, "</doc>"),
    ],
)
def test_other_options_read_the_stored_body(public, configure, offline, options, ending):
    public.routes["*"] = PAGE
    fetch(URL)
    configure(offline=offline)
    assert fetch(URL, **options).content.endswith(ending)
    assert len(public.requests) == 1


def test_negotiated_markdown_does_not_stand_in_for_the_html(public, configure):
    public.routes["*"] = lambda request: (
        Reply("# As *Markdown*", type="text/markdown") if "markdown" in request.headers["Accept"] else PAGE
    )
    fetch(URL)
    configure(offline=True)
    assert fetch(URL, format="text", include_links=False).content == "As Markdown"
    configure(offline=False)
    assert fetch(URL, format="html").content == PAGE


def test_a_page_read_while_trafilatura_was_broken_is_read_again(public, configure, tmp_path):
    public.routes["*"] = unchanged
    configure(cache_fresh_seconds=0, trafilatura_path=stand_in(tmp_path / "trafilatura", "sys.exit('broken')"))
    assert "xml" not in fetch(URL, fast=False).details["artifacts"]
    configure(trafilatura_path=None)
    details = fetch(URL, fast=False).details
    assert ("xml" in details["artifacts"], details["notices"], details["cached"]) == (True, [], True)


def test_a_newer_reader_reads_the_body_again(public, cache_file, monkeypatch):
    public.routes["*"] = PAGE
    fetch(URL)
    change(cache_file, "UPDATE texts SET content = replace(content, 'zanzibar', 'old word')")
    assert "old word" in fetch(URL).content
    monkeypatch.setattr(load, "reader_version", lambda: "newer")
    assert ("zanzibar" in fetch(URL).content, len(public.requests)) == (True, 1)


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_that_is_gone_is_neither_served_nor_searched(public, status):
    public.routes["*"] = PAGE
    fetch(URL), fetch(URL, format="text"), tool("web_get", url=URL)
    assert found("zanzibar") == [URL]
    public.routes["*"] = Reply("", status)
    fetch_failure(URL, refresh=True)
    assert (fetch_failure(URL, format="text").kind, tool("web_get", url=URL).details["status"]) == ("http", status)
    assert found("zanzibar") == []


@pytest.mark.parametrize("table", ["pages", "bodies", "readings", "texts"])
def test_a_cache_with_a_missing_table_is_replaced(public, cache_file, table):
    fetch(URL)
    change(cache_file, f"DROP TABLE {table}")
    fetch(f"{URL}2"), fetch(f"{URL}2")
    assert fetch(f"{URL}2").details["cached"]


@pytest.mark.parametrize(
    ("place", "data"),
    [(0, b"x"), (16, b"\3\3"), (18, b"\7"), (47, b"\x09"), (60, bytes(4)), (60, b"\xff"), (60, b"\x7f")],
)
def test_a_cache_with_a_damaged_header_is_replaced(public, cache_file, place, data):
    fetch(URL)
    with cache_file.open("r+b") as file:
        file.seek(place)
        file.write(data)
    assert [fetch(f"{URL}2").details["cached"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize("statement", ["UPDATE texts SET facts = '{'", "UPDATE pages SET facts = '{}'"])
def test_a_row_that_no_longer_parses_warns_and_is_replaced(public, cache_file, statement):
    content = fetch(URL).content
    change(cache_file, statement)
    with pytest.warns(UnreadableRowWarning):
        assert fetch(URL).content == content
    assert fetch(URL).details["cached"]


def test_bodies_are_compressed(public, cache_file):
    public.routes["*"] = article(f"<script>{'var a = 1;' * 300_000}</script>")
    fetch(URL)
    assert cache_file.stat().st_size < 300_000


def test_a_version_1_row_gives_way_to_a_download(public, cache_file, configure):
    cache_file.parent.mkdir()
    shutil.copy(Path(__file__).parents[1] / "released" / "0.1.0" / "cache.sqlite3", cache_file)
    configure(cache_fresh_seconds=0)
    public.routes["*"] = unchanged
    assert "zanzibar" in tool("web_fetch", url="http://stored.test/guide").content
    assert (found("paraffin"), found("foghorn")) == ([], ["http://stored.test/rota.pdf"])


def test_a_search_short_of_time_indexes_the_likeliest_pages_first_and_says_so(public, monkeypatch):
    for number, word in enumerate(["zanzibar", "other", "another"]):
        public.routes["*"] = article(f"<p>The {word} tides.</p>")
        fetch(f"{URL}{number}")
    monkeypatch.setattr(cache_search, "_INDEXING_SHARE", 0)
    details = tool("web_search", query="Zanzibar", provider="local").details
    assert [hit["url"] for hit in details["results"]] == [f"{URL}0"]
    assert "no time to index 2 pages" in details["notices"][1]


def test_a_replaced_page_is_searched_as_it_is_now(public):
    public.routes["*"] = PAGE
    fetch(URL)
    assert found("zanzibar") == [URL]
    public.routes["*"] = article("<p>The mombasa tides.</p>")
    fetch(URL, refresh=True)
    assert (found("zanzibar"), found("mombasa")) == ([], [URL])


def test_reading_a_page_again_and_again_does_not_fill_the_cache(public, configure, monkeypatch):
    configure(cache_max_mb=1)
    public.routes["*"] = Reply("The zanzibar tides. " * 4000, type="text/plain")
    for version in "abcdef":
        monkeypatch.setattr(load, "reader_version", version.lower)
        fetch(URL)
    assert found("zanzibar") == [URL]


def test_a_page_that_was_reached_by_a_redirect_goes_with_its_own_404(public):
    public.routes |= {"/moved": redirect(URL), "*": PAGE}
    fetch("http://public.test/moved")
    public.routes["*"] = Reply("", 404)
    fetch_failure(URL)
    assert found("zanzibar") == []


def test_a_search_passes_over_a_row_that_no_longer_parses(public, cache_file):
    public.routes["*"] = PAGE
    fetch(URL), fetch(f"{URL}2"), found("zanzibar")
    change(cache_file, "UPDATE texts SET facts = '{' WHERE id = 1")
    with pytest.warns(UnreadableRowWarning):
        assert found("zanzibar") == [f"{URL}2"]
