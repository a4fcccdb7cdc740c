import pytest

from local_websearch.errors import BlockedError, UnreadableError
from local_websearch.extract.html import Page
from local_websearch.extract.html.page import without_scripts
from tests.extract.html.pages import URL, article, page, read


@pytest.mark.parametrize(
    ("body", "charset", "text"),
    [
        ("<meta charset=Shift_JIS><p>髙橋".encode("cp932"), None, "髙橋"),
        ("<p>naïve 髙".encode(), None, "naïve 髙"),
        ("<meta charset=utf-8><p>“café”".encode("cp1252"), "iso-8859-1", "“café”"),
        ("<p>café".encode(), "no-such-charset", "café"),
        ("<p>café".encode("utf-16"), "utf-8", "café"),
    ],
)
def test_charsets_are_read_as_a_browser_reads_them(body, charset, text):
    parsed = Page(body, url=URL, charset=charset)
    assert parsed.source.endswith(f"<p>{text}")
    assert parsed.body.text == text
    assert text in parsed.for_trafilatura().decode()


def test_source_without_scripts_leaves_the_rest_untouched():
    html = "<P a='b'>x<SCRIPT>if (a<b) {}</script ><!-- <style> --><style>p{}</style>&amp;<script>open"
    assert without_scripts(html) == "<P a='b'>x<!-- <style> -->&amp;"


def test_trafilatura_gets_an_escaped_base_and_a_whole_document():
    given = page("<p>x</p>", url="https://a.example/?a=1&b").for_trafilatura()
    assert given == b'<html><head><base href="https://a.example/?a=1&amp;b"></head><body><p>x</p></body></html>'
    assert (
        page('<head><base href="/v2/">').for_trafilatura().startswith(b'<head><base href="https://docs.example/v2/">')
    )


def test_markdown_alternate_and_title():
    parsed = page('<title> A\n page </title><link rel=alternate type=text/markdown href="page.md">')
    assert (parsed.title, parsed.markdown_alternate) == ("A page", "https://docs.example/guide/page.md")


@pytest.mark.parametrize("status", [200, 403])
@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<h1>One moment</h1><script id=anubis_challenge type=application/json>{}</script>", "Anubis"),
        ("<title>Just a moment...</title><p>Checking.</p>", "Cloudflare"),
        ("<h1>Denied</h1><p>https://errors&#46;edgesuite&#46;net/18</p>", "Akamai"),
    ],
)
def test_a_bot_wall_is_named(html, name, status):
    assert page(html).bot_wall(status) == name
    with pytest.raises(BlockedError, match=name):
        read(html)


def test_an_article_about_bot_walls_is_not_one():
    assert page(article("<p>Look for window._cf_chl_opt.</p>")).bot_wall(200) is None


@pytest.mark.parametrize(
    "html",
    [
        "<title>Please wait for verification</title><script src=v.js></script>",
        "<title>Forum - Please wait for verification</title><main><form hidden></form></main>",
        "<title>shop.example</title><h1>Verifying you are human. This may take a few seconds.</h1>",
        "<title>Please wait while we verify your browser…</title>",
        "<title>One moment</title><p>Checking your browser before accessing the shop.</p><script src=v.js></script>",
        "<title>Are you a robot?</title><p>Tick the box below.</p>",
        "<title>Human Verification</title><div id=box></div><script src=v.js></script>",
        "<h1>Bitte bestätigen Sie, dass Sie kein Roboter sind</h1>",
    ],
)
def test_a_bot_check_of_no_known_vendor_is_one_too(html):
    assert page(html).bot_wall(200) == "unknown vendor"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Email verification</title><p>We sent you a link.</p><script src=a.js></script>",
        "<title>Security check</title><pre>kettle audit</pre><script src=a.js></script>",
        "<title>Contact</title><h1>Contact</h1><p>Write to us.<form>Confirm you are not a robot</form>",
        "<title>Verifying a download</title><p>Compare its checksum.</p><script src=a.js></script>",
        article().replace("Kettle manual", "Are you a robot?"),
    ],
)
def test_a_page_that_speaks_of_verification_is_no_bot_check(html):
    assert page(html).bot_wall(200) is None


def test_a_title_has_no_soft_hyphens():
    assert page("<title>Was&shy;ser&shy;kocher</title>").title == "Wasserkocher"


@pytest.mark.parametrize("html", ["", "<p> </p>"])
def test_no_text_is_a_failure(html):
    with pytest.raises(UnreadableError, match="no readable text"):
        read(html)
