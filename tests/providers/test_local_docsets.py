"""Offline search sees docsets beside the cache."""

import pytest

from local_websearch.settings.load import load_config
from local_websearch.store.docsets import docset_path
from tests.docsets.manual import add, manual
from tests.support.product import fetch, tool
from tests.support.servers import Reply


@pytest.fixture(autouse=True)
def kept(site, configure):
    add(manual(site, "winch", "capstan"))
    fetch(site.add("/blog", Reply("# Blog\n\nA winch, once.", type="text/markdown")))
    configure(offline=True)


def found(query, **arguments):
    return [each["url"].rpartition("/")[2] for each in tool("web_search", query=query, **arguments).details["results"]]


def test_one_ranking_covers_the_cache_and_the_docsets():
    assert sorted(found("winch")) == ["blog", "winch.html"]


def test_site_narrows_a_docset_too(site):
    assert found("winch", site=f"{site.host}/blog") == ["blog"]


def test_docsets_are_searched_with_the_cache_off(configure):
    configure(cache=False)
    assert found("winch") == ["winch.html"]


def test_deep_search_takes_its_evidence_from_a_docset():
    assert "The capstan chapter says" in tool("deep_search", query="capstan").text


def test_a_damaged_docset_is_reported_and_the_rest_are_searched():
    docset_path(load_config().settings, "broken").write_text("not a database" * 100)
    result = tool("web_search", query="capstan")
    assert "The docset broken can't be used" in result.text
    assert len(result.details["results"]) == 1
