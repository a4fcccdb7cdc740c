import json
import re

import pytest

from local_websearch.settings.load import load_config
from local_websearch.tools.base.catalog import CATALOG
from local_websearch.tools.base.schema import input_schema, listing
from tests.support.product import cli

PORTABLE = {
    *("type", "description", "default", "enum", "minimum", "maximum"),
    *("items", "minItems", "maxItems", "properties", "required"),
}


def nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(child)


def parameters():
    return {tool["name"]: tool["inputSchema"]["properties"] for tool in listing(load_config())}


@pytest.mark.parametrize("name", CATALOG)
def test_a_schema_is_flat_and_portable(name):
    schema = input_schema(name)
    assert schema["type"] == "object"
    for node in nodes(schema):
        assert set(node) <= PORTABLE
        assert node["type"] in ("object", "array", "string", "integer", "boolean")
        assert ("items" in node) == (node["type"] == "array")
        assert all(isinstance(choice, str) for choice in node.get("enum", ()))
        assert all(re.fullmatch(r"[a-z_]{1,64}", parameter) for parameter in node.get("properties", ()))
        assert set(node.get("required", ())) <= set(node.get("properties", ()))


def test_a_providers_parameters_appear_once_it_is_configured(monkeypatch, configure):
    before = parameters()
    monkeypatch.setenv("ALIYUN_API_KEY", "a-test-key")
    configure(fetch_provider="firecrawl")
    after = parameters()
    assert ("wait_for" in before["web_fetch"], "extract_depth" in after["web_fetch"]) == (True, False)
    assert set(after["deep_search"]) - set(before["deep_search"]) == {"enable_search_extension", "enable_image_output"}
    assert set(after["batch_web_fetch"]["requests"]["items"]["properties"]) == set(after["web_fetch"])
    assert "topic" not in after["web_search"]


def test_defaults_are_the_users(configure):
    configure(max_results=3, include_links=False)
    listed = parameters()
    assert listed["web_search"]["max_results"]["default"] == 3
    assert not listed["web_fetch"]["include_links"].get("default")


def test_the_tools_command_leaves_out_disabled_tools(configure):
    configure(disabled_tools="web_fetch,web_image")
    names = [tool["name"] for tool in json.loads(cli("tools").stdout)]
    assert names == ["web_search", "web_get", "deep_search", "docs_search", "image_search"]
