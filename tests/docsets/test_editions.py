"""One version and one language, and everything in it."""

import pytest

from local_websearch.docsets.sources.base import OTHER_SITEMAPS
from local_websearch.docsets.sources.site import page_lists
from tests.docsets.manual import add, asked, error_of, kept, manual, page, prose, update
from tests.support.product import cli, tool
from tests.support.servers import Reply, redirect

TOPICS = ("pool", "retry", "logs")


def editions(site, *folders):
    """The same three pages in each folder, of which only `pool` differs. Every page links to every front page."""
    for folder in folders:
        links = [*(f"{folder}{topic}" for topic in TOPICS), *folders]
        site.add(folder, page("front", *links))
        for topic in TOPICS:
            site.add(folder + topic, page(topic, *links, text=prose(topic + folder) if topic == "pool" else None))


def text_file(text):
    return Reply(text, type="text/plain")


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        (["/docs/1.0.0/", "/docs/2.x/", "/docs/next/"], "other versions"),
        (["/docs/de/", "/docs/zh-CN/"], "other languages"),
    ],
)
def test_only_the_start_page_s_edition_is_kept(site, others, reason):
    editions(site, *others, "/docs/")
    outcome = add(f"{site.url}/docs/")
    assert kept() == ["", "logs", "pool", "retry"]
    assert outcome.other_editions == {reason: others}
    assert len(asked(site)) <= 4 + len(others)
    assert update().other_editions == {reason: others}
    assert kept() == ["", "logs", "pool", "retry"]


def test_the_other_editions_are_named(site):
    editions(site, "/docs/1.0/", "/docs/")
    assert "other versions (/docs/1.0/)" in cli("docs", "add", f"{site.url}/docs/").stdout


def test_a_call_searches_one_edition(site):
    editions(site, "/docs/1.0/", "/docs/2.0/", "/docs/")
    result = tool("docs_search", query="pool", docs=f"{site.url}/docs/")
    assert [each["url"] for each in result.details["passages"]] == [f"{site.url}/docs/pool#top"]
    assert "Not searched: other versions" in result.text


@pytest.mark.parametrize(
    ("folders", "chosen"),
    [("1.9 1.10 2.0-beta dev", "1.10"), ("3.0 stable next", "stable"), ("de en fr", "en")],
)
def test_a_start_with_no_edition_takes_the_current_one(site, folders, chosen):
    paths = [f"/{name}/" for name in folders.split()]
    editions(site, *paths)
    add(site.add("/", page("Choose", *paths)))
    assert kept() == ["", *(f"{chosen}/{topic}" for topic in ("", "logs", "pool", "retry"))]


def test_an_address_that_redirects_into_a_version_is_no_other_edition(site):
    editions(site, "/docs/2.0/")
    for topic in TOPICS:
        site.add(f"/docs/{topic}", redirect(f"/docs/2.0/{topic}"))
    url = site.add("/docs/", page("Home", *TOPICS))
    assert tool("docs_search", query="pool", docs=url).details["crawl"]["pages_seen"] == 5
    assert add(url).pages == update().pages == 5


@pytest.mark.parametrize(("folder", "language"), [("de", "de-DE"), ("fil", "fil")])
def test_a_translation_with_its_own_paths_is_left_out(site, folder, language):
    site.add(f"/{folder}/", page("Start", "anleitung").replace("<title>", f'<html lang="{language}"><title>'))
    site.add(f"/{folder}/anleitung", page("Anleitung"))
    site.add("/guide", page("guide"))
    front = page("front", f"{folder}/", "guide", "guide?hl=ja").replace("<title>", '<html lang="en-US"><title>')
    assert add(site.add("/", front)).other_editions == {"other languages": [f"/{folder}/"]}
    assert kept() == ["", "guide"]
    assert sorted(asked(site)) == ["/", f"/{folder}/", "/guide"]


def test_folders_that_are_only_named_like_editions_are_kept(site):
    paths = ["install", "releases/", "releases/1.0/", "releases/1.0/notes", "releases/2.0/", "releases/2.0/notes"]
    paths += ["next/install", "next/router", "next/images", "api/v1/users", "api/v2/users", "1/intro", "2/intro"]
    for path in paths:
        site.add(f"/docs/{path}", page(path))
    assert add(site.add("/docs/", page("front", *paths))).pages == len(paths) + 1


def test_equal_front_pages_lead_to_both_sections(site):
    for client in ("java", "swift"):
        site.add(f"/docs/{client}/", page("Client", "setup"))
        site.add(f"/docs/{client}/setup", page(f"{client} setup"))
    add(site.add("/docs/", page("front", "java/", "swift/")))
    assert {"java/setup", "swift/setup"} <= set(kept())


def test_nested_llms_files_and_bare_urls_are_followed(site):
    site.add("/docs/llms.txt", text_file("# Docs\n\n- [Mail](mail/llms.txt): sending"))
    site.add("/docs/mail/llms.txt", text_file(f"# Mail\n\nBounces: {site.url}/docs/mail/bounces.md\n"))
    site.add("/docs/mail/bounces.md", text_file(f"# Bounces\n\n{prose('bounces')}"))
    add(f"{site.url}/docs/llms.txt")
    assert kept() == ["mail/bounces.md"]


@pytest.mark.parametrize(("topics", "is_read"), [("", True), ("abcdefghijk", False)])
def test_the_full_text_file_is_read_only_for_a_site_with_few_pages(site, topics, is_read):
    site.add("/docs/llms.txt", text_file(f"# Docs\n\nEverything: {site.url}/docs/llms-full.txt"))
    site.add("/docs/llms-full.txt", text_file(f"# All\n\n{prose('all')}"))
    add(manual(site, *topics))
    assert ("llms-full.txt" in kept()) == is_read


def test_links_come_before_a_host_s_sitemaps_and_unrelated_ones_are_left(site):
    index = "".join(f"<sitemap><loc>{site.url}/map{number}.xml</loc></sitemap>" for number in range(26))
    site.add("/sitemap.xml", f"<sitemapindex>{index}</sitemapindex>")
    for number in range(26):
        site.add(f"/map{number}.xml", f"<urlset><url><loc>{site.url}/other{number}/</loc></url></urlset>")
    outcome = add(manual(site, "a", "b"))
    assert [target.startswith("/map") for target in asked(site)] == [False] * 3 + [True] * 5
    assert (outcome.state, outcome.left_out) == ("complete", {OTHER_SITEMAPS: 21})
    assert "21 skipped sitemaps" in tool("docs_search", query="chapter").text


def test_a_sitemap_of_another_origin_is_counted(site):
    site.add("/robots.txt", "Sitemap: https://maps.invalid/sitemap.xml")
    assert add(manual(site, "a")).left_out == {OTHER_SITEMAPS: 1}


def test_no_sitemap_is_skipped_when_the_whole_host_is_crawled(site):
    site.add("/sitemap.xml", f"<sitemapindex>{''.join(f'<loc>/{number}.xml</loc>' for number in range(8))}")
    for number in range(7):
        site.add(f"/{number}.xml", "<urlset></urlset>")
    site.add("/7.xml", f"<urlset><loc>{site.add('/unlinked', page('unlinked'))}</loc></urlset>")
    assert add(site.add("/", page("front"))).pages == 2


def test_sphinx_s_title_words_count():
    index = b'Search.setIndex({"docnames":["a","b","c"],"terms":{"drain":0},"titleterms":{"drain":1}})'
    scores = page_lists.sphinx_scores(index, "drain")
    assert scores["b"] > scores["a"] > 0


def test_excluded_paths_are_not_requested_and_stay_excluded(site):
    url = manual(site, "a", "blog/one", "api/blog/two", "old-a", "old-b", "old-c")
    assert add(url).pages == 7
    site.requests.clear()
    assert add(url, exclude=["/blog/**", "old-*.html"]).left_out == {"paths that match --exclude": 5}
    update()
    assert kept() == ["", "a.html", "api/blog/two.html"]
    assert not [target for target in asked(site) if "one" in target or "old" in target]


@pytest.mark.parametrize("glob", ["blog", "blog/*", "*/blog/*", "/docs/blog/**", "{url}blog/", " ./blog "])
def test_the_ways_to_write_an_exclusion(site, glob):
    url = manual(site, "a", "blog/one")
    add(url, exclude=[glob.format(url=url)])
    assert kept() == ["", "a.html"]


def test_a_bad_glob_is_a_usage_error(site):
    assert error_of(add, manual(site), exclude=["a\\"]).kind == "usage"
