import time

import pytest

import local_websearch
from local_websearch.settings.load import load_config
from local_websearch.store.cache import Cache
from local_websearch.store.docsets import docs_folder
from tests.docsets.manual import add, asked, inventory, manual, page, prose
from tests.support.product import cli, failure, tool
from tests.support.servers import Reply

REFERENCE = """<title>Pools</title><main><h1>Pools</h1><p>Call pool.drain before exit, since pool.drain is safe.</p>
<h2 id="api">API</h2><dl><dt id="pool.drain">pool.drain(timeout)</dt><dd>Waits for idle connections.</dd>
<dt id="pool.fill">pool.fill()</dt><dd>Opens connections.</dd></dl></main>"""
NAMES = [f"{first}{second}" for first in "bcdfg" for second in "abcdefghijklmnopqrst"]


def search(query, docs=None, **arguments):
    return tool("docs_search", query=query, docs=docs, **arguments)


def urls(result):
    return [passage["url"] for passage in result.details["passages"]]


def test_an_exact_name_gives_its_definition(site):
    url = manual(site, "pools")
    site.add("/docs/pools.html", REFERENCE)
    add(url)
    result = local_websearch.docs_search("pool.drain", docs="Manual")
    assert urls(result) == [f"{url}pools.html#pool.drain"]
    assert "Waits for idle connections." in result.text
    assert "Waits for idle connections." in cli("docs-search", "pool.drain").stdout


def test_docs_chooses_among_the_docsets(site):
    first, second = manual(site, "aardvark", folder="/v1/"), manual(site, "aardvark", folder="/v2/")
    site.add("/v2/aardvark.html", page("aardvark two"))
    add(first, "one")
    add(second, "two")
    site.requests.clear()
    assert search("aardvark").details["docsets"] == ["one", "two"]
    assert urls(search("aardvark", "one")) == [f"{first}aardvark.html#top"]
    assert urls(search("aardvark", f"{second}index.html")) == [f"{second}aardvark.html#top"]
    assert "The docsets are: one, two." in failure("docs_search", query="a", docs="three").message
    assert not site.requests


def test_a_url_inside_a_docset_keeps_to_its_folder(site):
    for version in ("v1", "v2"):
        manual(site, f"aardvark-{version}", folder=f"/{version}/")
    add(site.add("/", page("front", "v1/", "v2/")))
    assert urls(search("aardvark", f"{site.url}/v2")) == [f"{site.url}/v2/aardvark-v2.html#top"]


@pytest.mark.parametrize("docs", [None, "{folder}", "file://{folder}", ".", "../workspace"])
def test_no_parameter_reads_a_local_file(tmp_path, docs):
    (tmp_path / "workspace" / "a.md").write_text("# aardvark")
    error = failure("docs_search", query="aardvark", docs=docs and docs.format(folder=tmp_path / "workspace"))
    assert error.kind == "usage"


def test_a_private_docset_is_judged_again(site, configure):
    add(manual(site, "aardvark"))
    configure(allow_hosts=None)
    assert failure("docs_search", query="aardvark").kind == "refused"


def test_a_call_reads_forty_pages_and_the_next_goes_on(site):
    url = manual(site, *NAMES[:50])
    first = search(NAMES[1], url)
    assert len(asked(site)) == 40
    assert "Searched 40 of the site's 51 or more pages" in first.text
    assert f"the 40 pages searched of {url}" in first.text
    assert f"local-websearch docs add {url}" in first.text
    second = search(prose(NAMES[2])[30:90], url)
    assert len(asked(site)) == len(set(asked(site))) == 51
    assert second.details["notices"] == []
    assert prose(NAMES[2]) in second.content
    assert not docs_folder(load_config().settings).exists()


@pytest.fixture
def few_pages(monkeypatch):
    monkeypatch.setattr("local_websearch.docsets.live_search.MAX_PAGES_IN_CALL", 3)


@pytest.mark.parametrize(
    "link",
    ['<a href="z.html">Draining pools</a>', '<dl><dt><a href="z.html">z(1)</a></dt><dd>Drain a pool</dd></dl>'],
)
def test_a_link_s_words_decide_the_order(site, few_pages, link):
    manual(site, *NAMES)
    site.add("/docs/z.html", REFERENCE)
    url = site.add("/docs/", page("front", *(f"{name}.html" for name in NAMES), link))
    assert "idle connections" in search("how to drain the pool", url).content


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("objects.inv", inventory("pool.drain py:method 1 z.html#$ -")),
        ("llms.txt", Reply("# Docs\n- [Z](z.html): how to drain a pool", type="text/plain")),
        ("searchindex.js", 'Search.setIndex({docnames:["ba","z"],terms:{"0":0,drain:1,pool:[0,1]}})'),
    ],
)
def test_the_site_s_lists_decide_the_order(site, few_pages, path, reply):
    manual(site, *NAMES)
    site.add("/docs/z.html", REFERENCE)
    site.add(f"/docs/{path}", reply)
    sphinx = '<script src="_static/doctools.js"></script>'
    url = site.add("/docs/", page("front", *(f"{name}.html" for name in NAMES), head=sphinx))
    assert "idle connections" in search("pool.drain", url).content


def test_a_call_answers_in_time_with_what_it_has(site):
    url = manual(site, "aardvark", "slow")
    site.add("/docs/slow.html", site.stall)
    began = time.monotonic()
    result = search("aardvark", url, timeout_ms=3000)
    assert time.monotonic() - began < 3.5
    assert prose("aardvark") in result.content
    assert "Searched 2 of the site's 3 or more pages. Time ran out." in result.text


@pytest.mark.parametrize("name", ["sitemap.xml", "objects.inv", "llms.txt"])
def test_a_huge_list_does_not_hold_a_call_up(site, name):
    lists = {
        "sitemap.xml": lambda: "".join(f"<loc>/docs/p{number}</loc>" for number in range(300_000)),
        "objects.inv": lambda: inventory(*["a " * 400] * 50_000),
        "llms.txt": lambda: f"[a]({'b' * 2000} " * 2000,
    }
    url = manual(site, "aardvark")
    site.add(f"/docs/{name}", lists[name]())
    began = time.monotonic()
    assert prose("aardvark") in search("aardvark", url, timeout_ms=3000).content
    assert time.monotonic() - began < 3.5


def test_what_a_call_read_is_there_offline_until_the_cache_is_cleared(site, configure, few_pages):
    url = manual(site, "aardvark", *NAMES)
    search("aardvark", url)
    configure(offline=True)
    result = search("aardvark", url)
    assert prose("aardvark") in result.content
    assert not result.details["failed"]
    cli("cache", "clear")
    assert failure("docs_search", query="aardvark", docs=url).kind == "network"


@pytest.mark.parametrize(("name", "field"), [("web_search", "results"), ("deep_search", "sources")])
def test_offline_search_cites_a_folder_s_files(tmp_path, configure, name, field):
    (file := tmp_path / "workspace" / "a.html").write_text(page("aardvark"))
    add(".")
    configure(offline=True)
    assert [each["url"] for each in tool(name, query="aardvark").details[field]] == [file.as_uri()]


def test_a_call_works_without_the_cache(site, configure):
    configure(cache=False)
    assert prose("aardvark") in search("aardvark", manual(site, "aardvark")).content


def test_calls_cannot_fill_the_disk(site, configure):
    configure(cache_max_mb=1)
    url = manual(site, *NAMES[:12])
    for name in NAMES[:12]:
        site.add(f"/docs/{name}.html", page(name, head=f"<!-- {prose(name, 30_000)} -->"))
    assert search("chapter", url).details["crawl"]["pages_seen"] == 13
    assert Cache(load_config().settings, None).path.stat().st_size <= 1 << 20


@pytest.mark.parametrize(
    ("path", "reply"),
    [("/robots.txt", Reply("User-agent: *\nDisallow: /", type="text/plain")), ("/docs/", Reply("No", 403))],
)
def test_a_blocked_site_is_never_no_results(site, path, reply):
    url = manual(site, "aardvark")
    site.add(path, reply)
    assert failure("docs_search", query="aardvark", docs=url).kind == "blocked"


def test_a_site_that_refuses_all_but_its_front_page_is_blocked_and_left_alone(site):
    site.add("*", Reply("No", 403))
    url = site.add("/docs/", page("front", *NAMES))
    assert failure("docs_search", query="aardvark", docs=url).kind == "blocked"
    assert len(asked(site)) < 20


def test_an_index_guides_the_crawl_and_is_not_searched(site, few_pages):
    manual(site, *NAMES)
    site.add("/docs/z.html", REFERENCE)
    site.add("/docs/bookindex.html", page("Terms", '<dl><dt>drain, <a href="z.html">Section 9</a></dt></dl>'))
    url = site.add("/docs/", page("front", *(f"{name}.html" for name in NAMES), "bookindex.html"))
    assert {each.partition("#")[0] for each in urls(search("drain terms", url))} == {f"{url}z.html"}
    assert prose("Terms") in tool("web_fetch", url=f"{url}bookindex.html", fast=True, focus="terms").content


def test_a_miss_says_what_the_docset_lacks(site):
    url = manual(site, "aardvark", "broken")
    site.add("/docs/broken.html", Reply("No", 404))
    add(url)
    assert "lacks 1 page" in search("zebra").text
    assert '"--aardvark-chapter" is not in' in search("--aardvark-chapter").text


def test_a_scant_docset_does_not_keep_a_call_from_the_site(site):
    url = manual(site, "a", "b", "zebra")
    add(url, max_pages=2)
    assert "higher --max-pages" in search("zebra").text
    assert "is not in the part read so far of the docset manual" in search("zebra_stripes").text
    assert prose("zebra") in search("zebra", url).content


def test_a_path_with_one_page_names_the_folder_above(site):
    url = site.add("/docs/intro/", page("intro", "../api/"))
    assert f'set docs to "{site.url}/docs/"' in search("zebra", url).text
