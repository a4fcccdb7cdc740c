import pytest

from tests.support.pages import PROSE, article
from tests.support.product import fetch, fetch_failure, tool
from tests.support.servers import Reply, redirect

MOVED = "<p>This page has moved. You will be taken there shortly.</p><script>go()</script>"
FORM = "<form><input name=user><input type=password><button>Continue</button></form>"


def meta(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


@pytest.mark.parametrize(
    "stub",
    [
        meta("0;URL='new'") + article(),
        meta("3; url=/new") + MOVED,
        f"<head><noscript>{meta('0; url=new')}</noscript></head><div id=root></div>{MOVED}",
        Reply(MOVED, headers={"Refresh": "5; url=/new"}),
        Reply("Moved.", type="text/plain", headers={"Refresh": "0; url=/new"}),
    ],
)
def test_a_stub_is_followed(site, stub):
    target = site.add("/new", article())
    assert fetch(site.add("/", stub)).details["final_url"] == target


@pytest.mark.parametrize(
    "head",
    [
        *map(meta, ("3; url=/new", "300; url=/new", "0", "0; url=#part", "0; url=javascript:start()", "0; url=/")),
        f"<noscript>{meta('0; url=/new')}</noscript>",
    ],
)
def test_a_full_page_that_refreshes_is_read(site, head):
    url = site.add("/", article(head=head))
    assert fetch(url).details["final_url"] == url


def test_a_refresh_goes_through_the_guard(site, service):
    error = fetch_failure(site.add("/", Reply(MOVED, headers={"Refresh": f"2; url={service.url}"})))
    assert (error.kind, service.connections) == ("refused", 0)


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/login", "<a href=#m>Skip to main content</a>"),
        ("/gate", f"<title>Welcome</title>{FORM}"),
        ("/gate", "<title>Sign in to Acme</title><div id=root></div><script src=a.js></script>"),
        ("/users/sign_in", f"{FORM}<footer>{PROSE * 8}</footer>"),
    ],
)
def test_a_redirect_to_a_login_is_a_block(site, path, page):
    error = fetch_failure(site.add("/wiki", redirect(site.add(path, page) + "?next=wiki")))
    assert (error.kind, "needs a login" in error.message) == ("blocked", True)


def test_a_page_about_logging_in_is_read(site):
    assert PROSE in fetch(site.add("/old", redirect(site.add("/docs/login", article())))).content


def test_a_login_page_that_was_asked_for_is_read(site):
    assert (
        "Members only" in fetch(site.add("/login", redirect(site.add("/login/", f"<p>Members only.</p>{FORM}")))).text
    )


def test_a_429_mentions_contact_until_it_is_set_and_sent(site, configure):
    url = site.add("/", Reply("", 429))
    assert "set contact" in fetch_failure(url).message
    configure(contact="team@example.org")
    assert "set contact" not in fetch_failure(url).message
    assert site.requests[-1].headers["User-Agent"].endswith(" (team@example.org)")


def test_web_get_accepts_anything_and_names_html_below_json(site):
    tool("web_get", url=site.add("/", "x"))
    assert site.requests[0].headers["Accept"] == "application/json, text/html;q=0.9, */*;q=0.9"


def test_a_login_is_seen_behind_a_page_about_logins(site):
    assert fetch_failure(site.add("/wiki/SSO-setup", redirect(site.add("/login", FORM)))).kind == "blocked"


@pytest.mark.parametrize(
    "page", [f"<h1>Single sign-on</h1><p>{PROSE * 2}</p>", "<h1>login</h1><code>ship login</code>"]
)
def test_a_short_page_about_logging_in_is_read(site, page):
    assert fetch(site.add("/auth", redirect(site.add("/sso/", page), 301))).content.startswith("# ")


def test_an_apps_noscript_apology_is_not_the_page(site):
    shell = f"<noscript>{meta('0; url=/nojs')}</noscript><div id=root></div><script src=/app.js></script>"
    assert fetch_failure(site.add("/", shell)).kind == "needs_javascript"


def test_a_short_page_that_reloads_itself_is_read(site):
    assert "All is well" in fetch(site.add("/status", meta("10; url=/status?t=2") + "<p>All is well.</p>")).content
