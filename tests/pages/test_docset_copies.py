import pytest

from tests.support.pages import article
from tests.support.product import cli, fetch, fetch_failure
from tests.support.servers import Reply


@pytest.fixture
def url(site):
    url = site.add("/docs/", article("<h2 id=tides>Tides</h2><p>High water is at <b>noon</b>.</p>"))
    cli("docs", "add", url, "--name", "harbour", check=True)
    return url


@pytest.mark.parametrize("offline", [True, False])
def test_a_docsets_page_is_served_with_its_age_when_the_site_cannot_be_asked(site, url, configure, offline):
    site.stop()
    configure(offline=offline)
    result = fetch(f"{url}index.html#tides", format="text")
    assert (result.details["via"], result.details["cached"]) == ("the docset harbour", True)
    assert "High water is at noon." in result.text
    assert " s ago" in result.details["notices"][0]


def test_it_is_served_while_the_site_is_down_but_not_for_the_pages_own_error(site, url):
    for status in (502, 503, 504, 522):
        site.add("/docs/", Reply("Down for repairs", status))
        assert f"ago. The download failed: HTTP {status} " in fetch(url).details["notices"][0]
    for status in (403, 404, 500):
        site.add("/docs/", Reply("No", status))
        assert fetch_failure(url).details["status"] == status


def test_it_does_not_stand_in_for_the_source(url, configure):
    configure(offline=True)
    assert fetch_failure(url, format="html").kind == "network"


def test_a_newer_copy_in_the_cache_wins(site, url, configure):
    fetch(site.add("/docs/", article("<p>Edited since.</p>")))
    configure(offline=True)
    assert "Edited since." in fetch(url).content
