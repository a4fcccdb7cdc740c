"""Files that version 0.1.0 wrote open whole. Everything here is offline, so the pages' host is never contacted."""

import shutil
from pathlib import Path

import pytest

from local_websearch.settings.files import user_config_file, user_key_file
from local_websearch.settings.load import load_config
from tests.support.product import cli, fetch, tool

STORED = Path(__file__).with_name("0.1.0")
SITE = "http://stored.test"


@pytest.fixture
def old_cache(configure, tmp_path):
    (tmp_path / "cache").mkdir()
    shutil.copy(STORED / "cache.sqlite3", tmp_path / "cache")
    configure(cache_dir=tmp_path / "cache", offline=True, trust_proxy_dns=True)


@pytest.fixture
def old_settings():
    user_config_file().parent.mkdir(parents=True)
    shutil.copy(STORED / "config.toml", user_config_file())
    shutil.copy(STORED / "keys.env", user_key_file())


def test_a_page_is_as_it_was_read(old_cache):
    assert tool("web_fetch", url=f"{SITE}/guide").content == (STORED / "guide.md").read_text()


def test_its_facts_and_xml_are_kept(old_cache):
    details = tool("web_fetch", url=f"{SITE}/guide").details
    assert (details["title"], details["content_type"]) == ("Lighthouse guide", "text/html")
    assert Path(details["artifacts"]["xml"]).read_text().startswith("<doc")


def test_its_anchors_headings_and_left_out_text_work(old_cache):
    assert "## Lamp\n" in tool("web_fetch", url=f"{SITE}/guide#lamp", max_chars=100).text
    focused = tool("web_fetch", url=f"{SITE}/guide", focus="paraffin")
    assert focused.details["passages"][0]["heading_path"] == ["Lighthouse guide", "Lamp"]
    assert tool("web_fetch", url=f"{SITE}/guide", find_text="Home").details["find"]["counts"] == {"Home": 1}


def test_other_kinds_of_row_are_served(old_cache):
    assert fetch(f"{SITE}/tides", format="text").content == "Tides\n\nSpring tides follow the full moon."
    assert "Foghorn rota" in fetch(f"{SITE}/rota.pdf").content
    assert tool("web_get", url=f"{SITE}/buoys.json").content == '{"buoys": 12}'
    assert fetch(f"{SITE}/moved").details["final_url"] == f"{SITE}/tides"


@pytest.mark.parametrize(("word", "path"), [("paraffin", "/guide"), ("foghorn", "/rota.pdf"), ("moon", "/tides")])
def test_pages_are_searchable(old_cache, word, path):
    assert [hit["url"] for hit in tool("web_search", query=word).details["results"]] == [SITE + path]


def test_every_page_is_counted(old_cache):
    assert "Pages: 5\n" in cli("cache", "info").stdout


def test_settings_keep_their_values(old_settings):
    settings = load_config().settings
    assert (settings.max_chars, settings.region, settings.include_links) == (9000, "de-de", False)
    assert (settings.search_providers, settings.allow_hosts) == (["brave", "ddgr"], ["localhost:3000"])
    assert settings.smart_query_command == ["llm", "-m", "a model"]


def test_keys_keep_their_values(old_settings):
    assert {name: key.value for name, key in load_config().keys.items()} == {
        "brave": "not-a-real-brave-key",
        "smart_query": "not$a#real=key",
    }
