"""Flat JSON Schemas that every model provider accepts: no $ref, union, const, format or exclusive bound."""

from collections.abc import Mapping
from typing import Any

from local_websearch.settings.load import Config
from local_websearch.tools.base import registry
from local_websearch.tools.base.catalog import CATALOG

_KEPT = ("type", "enum", "description", "minimum", "maximum", "minItems", "maxItems", "required")


def _flat(
    node: Mapping[str, Any], definitions: Mapping[str, Any], hidden: set[str], defaults: Mapping[str, Any]
) -> Any:
    if "$ref" in node:
        nested = _flat(definitions[node["$ref"].rpartition("/")[2]], definitions, hidden, defaults)
        # A nested request is another tool's, described there.
        for child in nested["properties"].values():
            for key in ("description", "default"):
                child.pop(key, None)
        return nested
    choice: Mapping[str, Any] = next((option for option in node.get("anyOf", ()) if option.get("type") != "null"), {})
    node = {**choice, **node}
    flat = {key: node[key] for key in _KEPT if key in node}
    if node.get("default"):
        flat["default"] = node["default"]
    if "items" in node:
        flat["items"] = _flat(node["items"], definitions, hidden, defaults)
    if "properties" in node:
        flat.pop("description", None)
        flat["properties"] = {
            name: _flat(
                child | ({"default": defaults[name]} if name in defaults else {}), definitions, hidden, defaults
            )
            for name, child in node["properties"].items()
            if name not in hidden
        }
    return flat


def input_schema(name: str, config: Config | None = None) -> dict[str, Any]:
    """With a configuration, its defaults and only its useful parameters; without one, everything."""
    tool = registry.load(name)
    schema = tool.request.model_json_schema()
    hidden, defaults = (tool.hidden(config), tool.request.defaults(config.settings)) if config else (set(), {})
    flat: dict[str, Any] = _flat(schema, schema.get("$defs", {}), hidden, defaults)
    return flat


def listing(config: Config) -> list[dict[str, Any]]:
    """A model reads all of it in every conversation, so a parameter that two tools share is described once."""
    tools = []
    described: set[tuple[str, str]] = set()
    for name in registry.enabled_names(config):
        schema = input_schema(name, config)
        for parameter, node in schema["properties"].items():
            if (entry := (parameter, node.get("description"))) in described:
                node.pop("description", None)
            described.add(entry)
        tools.append({"name": name, "description": CATALOG[name].description, "inputSchema": schema})
    return tools
