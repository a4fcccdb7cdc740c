"""Real docsify, Swagger UI and Redoc."""

import pytest

from tests.browser import sites
from tests.browser.fixtures import PATIENT, notes_of
from tests.support.product import tool

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("chromium", "packages")]


def read(url, **arguments):
    return tool("web_fetch", url=url, **PATIENT | arguments)


@pytest.mark.parametrize("package", ["docsify-4", "docsify-5"])
def test_docsify_keeps_its_table_code_and_links(site, package):
    url = sites.docsify(site, package)
    result = read(url)
    assert "| `retries` | 3 | How often a failed job is run again |" in result.content
    assert sites.HOME[sites.HOME.index("```python") : sites.HOME.rindex("```")] in result.content
    assert "\n## Options\n" in result.content
    assert f"[guide]({url}#/guide)" in result.content
    assert result.details["notices"] == []


def test_each_hash_route_is_a_page_with_a_copy_of_its_own(site, configure):
    url = sites.docsify(site)
    home, guide = read(url, fast=True), read(f"{url}#/guide", fast=True)
    assert "SIGTERM" in guide.content
    assert "SIGTERM" not in home.content
    assert guide.details["final_url"] == f"{url}#/guide"
    configure(offline=True)
    assert read(url, fast=True).content == home.content
    assert read(f"{url}#/guide", fast=True).content == guide.content


def test_a_heading_within_a_route_is_where_the_text_starts(site):
    text = read(f"{sites.docsify(site)}#/guide?id=draining", fast=True).text
    assert "SIGTERM" in text
    assert "one worker for each core" not in text


@pytest.mark.parametrize(
    ("add", "package"), [(sites.swagger_ui, "swagger-ui"), (sites.redoc, "redoc-2"), (sites.redoc, "redoc-3")]
)
def test_an_api_reference_keeps_every_path_and_names_its_file(site, add, package):
    result = read(add(site, package))
    assert [path for path in sites.PATHS if path not in result.content] == []
    assert notes_of(result) == f"The page's OpenAPI file has every detail: {site.url}/openapi.json"


def test_a_deep_link_opens_an_operation(site):
    assert "Returns view 6 of one order" in read(f"{sites.swagger_ui(site)}#/order/read6", fast=True).content
