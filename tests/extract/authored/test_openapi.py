import json

import pytest
import yaml

from local_websearch.extract.body import Body
from tests.extract.authored.pages import code, line_at, page
from tests.support.product import fetch, tool
from tests.support.servers import Reply

BERTH = {"$ref": "#/components/schemas/Berth"}
API = {
    "openapi": "3.1.0",
    "info": {"title": "Harbour", "version": "2"},
    "paths": {
        "/berths/{id}": {
            "parameters": [{"$ref": "#/components/parameters/Id"}],
            "put": {
                "operationId": "bookBerth",
                "summary": "Book a berth",
                "description": "For *nine* nights at most.",
                "requestBody": {"content": {"application/json": {"schema": BERTH}}},
                "responses": {"409": {"description": "Taken"}},
            },
            "delete": {"summary": "Leave", "parameters": 5},
        }
    },
    "components": {
        "parameters": {"Id": {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}},
        "schemas": {"Berth": {"required": ["depth"], "properties": {"depth": {"default": 4}, "next": BERTH}}},
    },
}


def test_the_default_security_is_shown_and_so_is_an_operation_that_needs_none():
    api = API | {"security": [{"key": []}], "paths": {"/status": {"get": {"security": []}}}}
    start, _, operation = page("api.json", json.dumps(api)).content.partition("## GET /status")
    assert 'its own: [{"key": []}]' in start and "Security: none" in operation


@pytest.mark.parametrize(("name", "write"), [("api.json", json.dumps), ("api.yaml", yaml.dump)])
def test_each_operation_is_an_entry(name, write):
    document = page(name, write(API))
    assert (document.title, line_at(document, "bookBerth")) == ("Harbour", "## Book a berth")
    operation = document.content.partition("## Leave")[0]
    for line in (
        "- `id` (integer; in path; required)",
        "- `depth` (required; default: 4)",
        "- `next` (Berth)",
        "- `409`: Taken",
    ):
        assert line in operation.split("\n")


def test_pointers_and_the_raw_text_still_work(site):
    url = site.add("/openapi.json", Reply(API))
    found = fetch(url, focus="bookBerth").text
    assert "nine" in found and "Leave" not in found
    assert "nine" in fetch(url, focus="PUT /berths/{id}").text
    assert fetch(f"{url}#/info/title").content == '"Harbour"'
    assert json.loads(tool("web_get", url=url).content) == API
    assert tool("web_get", url=f"{url}#/info/title").content == '"Harbour"'


def test_json_that_only_mentions_openapi_stays_json():
    assert page("a.json", json.dumps({"example": API})).is_json


def test_yaml_aliases_are_read_and_a_bomb_is_not():
    start = "openapi: 3.0.0\nx0: &x0 {summary: Shared}\n"
    assert "## Shared\n\n`GET /a`" in page("a.yaml", start + "paths: {/a: {get: {<<: *x0}}}").content
    bomb = (
        start
        + "".join(f"x{n + 1}: &x{n + 1} [{f'*x{n},' * 9}]\n" for n in range(12))
        + "paths: {/a: {get: {summary: *x12}}}"
    )
    for text in (bomb, start + "paths: " + "[" * 100_000):
        document = page("a.yaml", text)
        assert document.content == text and "shown as text" in document.notices[0]


OPERATION = {
    "parameters": [{"name": "q", "in": "query", "description": "Like:\n\n```\na\n  b\n```"}],
    "responses": {"200": {"content": {"text/json": {"example": {"id": 1, "zip": "1", "ok": True}}}}},
    "x-codeSamples": [{"lang": "Shell", "source": "curl \\\n  /a"}],
    "callbacks": {"moored": {"/hook": {"post": {"summary": "A ship is in"}}}},
}
STATE = {"oneOf": [{"const": "in", "description": "At a berth"}]}
DETAILED = {
    "openapi": "3.1.0",
    "paths": {"/a": {"description": "All ships", "get": OPERATION}},
    "components": {"schemas": {"State": STATE}},
}


@pytest.mark.parametrize(("name", "text"), [("a.json", json.dumps(DETAILED)), ("a.yaml", yaml.safe_dump(DETAILED))])
def test_examples_keep_their_types_and_no_description_is_lost(name, text):
    document = page(name, text)
    assert code(document) == ["  a\n    b", "curl \\\n  /a"]
    for words in ('"id": 1', '"zip": "1"', '"ok": true', "All ships", "A ship is in", "At a berth"):
        assert words in document.content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_does_not_hide_the_kind(encoding):
    assert Body(json.dumps(API).encode(encoding), name="a.json").kind == "openapi"
    assert Body("openapi: 3.0.0\n".encode(encoding), name="a.yaml").kind == "openapi"
