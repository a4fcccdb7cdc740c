"""OpenAPI 3 and Swagger 2, in JSON or YAML: a section for each operation and each named schema."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import unquote

from local_websearch.deadline import cancellable
from local_websearch.extract import markup
from local_websearch.extract.authored.includes import not_included
from local_websearch.extract.document import Document, Markup, check_size
from local_websearch.extract.json_csv import read_json, unparsed
from local_websearch.extract.reader_input import ReaderInput
from local_websearch.extract.text import markdown_part, read_text

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_FACTS = (
    "format default const enum minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength "
    "pattern minItems maxItems uniqueItems nullable readOnly writeOnly deprecated example examples"
).split()
_COMBINATIONS = {"oneOf": " or ", "anyOf": " or ", "allOf": " and "}
_MAX_NESTING, _MAX_ALIASED_VALUES, _MAX_SCHEMA_DEPTH = 100, 1_000_000, 8


class _Literal(str):
    """A number, a boolean or null, as it is written."""


def _yaml_scalar(_loader: object, node: Any) -> str:
    is_literal = not node.style and re.fullmatch(r"-?\d[\d.]*+(?<!\.)|true|false|null", node.value)
    return _Literal(node.value) if is_literal and node.value.count(".") < 2 else str(node.value)


def _load_yaml(text: str) -> Any:
    """Every scalar stays a string, as written. Nesting and what aliases expand to are checked first."""
    import yaml

    loader: Any = type("Loader", (yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader,), {})
    loader.add_constructor("tag:yaml.org,2002:str", _yaml_scalar)
    sizes: dict[str | None, int] = {}
    open_values: list[tuple[str | None, int]] = []
    size = aliased = 0
    try:
        for event in cancellable(yaml.parse(text, loader)):
            size += 1
            if isinstance(event, yaml.CollectionStartEvent):
                open_values.append((event.anchor, size))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = open_values.pop()
                sizes[anchor] = size - start
            elif isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = len(event.value) // 20
                size += sizes[event.anchor]
            elif isinstance(event, yaml.AliasEvent):
                size, aliased = size + sizes.get(event.anchor, 0), aliased + sizes.get(event.anchor, 0)
            if len(open_values) > _MAX_NESTING or aliased > _MAX_ALIASED_VALUES:
                raise ValueError("it is nested too deeply, or its aliases expand too far")
        return yaml.load(text, loader)
    except yaml.YAMLError:
        raise ValueError("it is not valid YAML") from None


def _mapping(value: Any) -> dict[str, Any]:
    """With YAML's merge key applied. Anything else gives an empty one, so that one bad value costs only itself."""
    if not isinstance(value, dict) or "<<" not in value:
        return value if isinstance(value, dict) else {}
    bases = value["<<"] if isinstance(value["<<"], list) else [value["<<"]]
    merged = {key: each for base in reversed(bases) for key, each in _mapping(base).items()}
    return merged | {key: each for key, each in value.items() if key != "<<"}


def _sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(str(key))}: {_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    return value if isinstance(value, _Literal) else json.dumps(value, ensure_ascii=False)


def _line(value: Any) -> str:
    if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
        return ", ".join(map(_line, value))
    text = value if isinstance(value, str) else _json(value)
    return markup.verbatim(" ".join(text.split()))


def _type_name(schema: dict[str, Any], depth: int = 0) -> str:
    if "$ref" in schema:
        reference = _line(schema["$ref"])
        return reference.rpartition("/")[2] if reference.startswith("#") else reference
    if depth < _MAX_SCHEMA_DEPTH:
        if "items" in schema:
            return f"array of {_type_name(_mapping(schema['items']), depth + 1) or 'any'}"
        if values := _mapping(schema.get("additionalProperties")):
            return f"map of {_type_name(values, depth + 1) or 'any'}"
        for key, word in _COMBINATIONS.items():
            if parts := _sequence(schema.get(key)):
                return word.join(_type_name(_mapping(part), depth + 1) or "object" for part in parts)
    return _json(schema["const"]) if depth and "const" in schema else _line(schema.get("type", ""))


class _Reader:
    def __init__(self, root: dict[str, Any]) -> None:
        self.root, self.out = root, markup.Writer()

    def resolved(self, value: Any) -> dict[str, Any]:
        """What a `$ref` within the file names. One to another file stays, and is shown as a type's name."""
        mapping, target = _mapping(value), self.root
        if not str(mapping.get("$ref")).startswith("#/"):
            return mapping
        for key in unquote(mapping["$ref"]).split("/")[1:]:
            target = _mapping(target.get(key.replace("~1", "/").replace("~0", "~")))
        return target or mapping

    def text(self, markdown: Any, level: int) -> None:
        if isinstance(markdown, str) and markdown.strip():
            self.out.include(markdown_part(markup.verbatim(markdown)), below=level)

    def section(self, level: int, title: str, *names: Any) -> None:
        start = self.out.write(markup.heading(level, title))
        for name in (*filter(None, names), markup.slug(title)):
            self.out.anchors.setdefault(_line(name), start)

    def item(self, name: str, value: dict[str, Any], facts: list[str], depth: int = 0) -> Iterator[str]:
        """A list item for a parameter, a property, a body or a response, and then those of its own properties."""
        schema = _mapping(value.get("schema")) or value
        facts = [_type_name(schema), *facts]
        described = _mapping(schema.get("items")) | schema | value
        facts += (f"{key}: {_line(described[key])}" for key in _FACTS if key in described)
        if value.get("required") in (True, "true"):
            facts.append("required")
        line = f"{'  ' * depth}- `{_line(name)}`" + (f" ({'; '.join(filter(None, facts))})" if any(facts) else "")
        description = described.get("description")
        if isinstance(description, str) and "```" in description:
            yield f"{line}:\n{textwrap.indent(description.strip(), '  ' * (depth + 1))}"
        else:
            yield f"{line}: {_line(description)}" if description else line
        for media_type, content in _mapping(value.get("content")).items():
            yield from self.item(media_type, _mapping(content), [], depth + 1)
        if not depth:
            for header, content in _mapping(value.get("headers")).items():
                yield from self.item(header, self.resolved(content), ["header"], 1)
        yield from self.properties(schema, depth + 1)

    def properties(self, schema: dict[str, Any], depth: int = 0) -> Iterator[str]:
        """Named schemas are not expanded: each has its own section."""
        required = set(map(str, _sequence(schema.get("required"))))
        for name, value in cancellable(_mapping(schema.get("properties")).items()):
            yield from self.item(name, _mapping(value), ["required"] if name in required else [], depth)
        for part in [schema.get("items"), *(part for key in _COMBINATIONS for part in _sequence(schema.get(key)))]:
            if isinstance(part, dict) and "description" in part and part is not schema.get("items"):
                yield from self.item(_type_name(part, 1) or "object", part, [], depth)
            elif part:
                yield from self.properties(_mapping(part), depth)

    def write_list(self, label: str, lines: Iterator[str]) -> None:
        kept, size = [], self.out.length
        for line in cancellable(lines):
            check_size(size := size + len(line))
            kept.append(line)
        if kept:
            self.text("\n".join([f"{label}:\n", *kept]), 0)

    def operations(self, path: str, methods: dict[str, Any]) -> None:
        if "$ref" in methods:
            self.section(2, path)
            self.out.write(not_included(_line(methods["$ref"])))
        for method in filter(methods.__contains__, _METHODS):
            self.operation(f"{method.upper()} {path}", _mapping(methods[method]), methods)

    def operation(self, route: str, operation: dict[str, Any], shared: dict[str, Any]) -> None:
        """`shared` is the path's own object, which holds what applies to all its operations."""
        name, summary = _line(operation.get("operationId", "")), _line(operation.get("summary", ""))
        self.section(2, summary or route, name, markup.slug(route))
        # As terms they are found by name, and are described by the rest of the section.
        terms = [(self.out.write(markup.code_span(term)), self.out.length) for term in (route, name) if term]
        self.out.cover(Markup.DEFINITION, terms[0][0], self.out.length)
        for start, end in terms:
            self.out.cover(Markup.TERM, start, end)
        if operation.get("deprecated") in (True, "true"):
            self.out.write("Deprecated.")
        for description in (shared.get("summary"), shared.get("description"), operation.get("description")):
            self.text(description, 2)
        if url := _mapping(operation.get("externalDocs")).get("url"):
            self.out.write(f"See {markup.bare_link(_line(url))}")
        parameters = map(self.resolved, _sequence(shared.get("parameters")) + _sequence(operation.get("parameters")))
        by_name = {(_line(each.get("name", "")), _line(each.get("in", ""))): each for each in parameters}
        items = (self.item(name, value, [f"in {place}"]) for (name, place), value in by_name.items())
        self.write_list("Parameters", chain.from_iterable(items))
        if body := self.resolved(operation.get("requestBody")):
            self.write_list("Request", self.item("body", body, []))
            schemas = [_mapping(_mapping(each).get("schema")) for each in _mapping(body.get("content")).values()]
            if named := next((schema for schema in schemas if "$ref" in schema), None):
                self.write_list(_type_name(named), self.properties(self.resolved(named)))
        responses = _mapping(operation.get("responses")).items()
        items = (self.item(status, self.resolved(value), []) for status, value in responses)
        self.write_list("Responses", chain.from_iterable(items))
        if "security" in operation:
            self.out.write(f"Security: {_line(operation['security']) or 'none'}")
        for sample in map(_mapping, _sequence(operation.get("x-codeSamples") or operation.get("x-code-samples"))):
            if isinstance(code := sample.get("source"), str):
                language = re.sub(r"\W", "", _line(sample.get("lang", ""))).lower()
                self.out.write(markup.code_block(markup.verbatim(code).strip("\n"), language))
        for callback, paths in _mapping(operation.get("callbacks")).items():
            for path, methods in _mapping(paths).items():
                self.operations(f"{_line(path)} (callback {_line(callback)})", _mapping(methods))

    def document(self) -> Document:
        root, info, components = self.root, _mapping(self.root.get("info")), _mapping(self.root.get("components"))
        title = _line(info.get("title", "API"))
        self.section(1, f"{title} {_line(info.get('version', ''))}".strip())
        self.text(info.get("description"), 1)
        servers = [_mapping(server).get("url", "") for server in _sequence(root.get("servers"))]
        if address := _line(servers) or _line(root.get("host", "")) + _line(root.get("basePath", "")):
            self.out.write(f"Servers: {address}")
        schemes = _mapping(components.get("securitySchemes") or root.get("securityDefinitions"))
        self.write_list("Authentication", (f"- `{_line(name)}`: {_line(value)}" for name, value in schemes.items()))
        if security := root.get("security"):
            self.out.write(f"Security, unless an operation gives its own: {_line(security)}")
        for tag in map(_mapping, _sequence(root.get("tags"))):
            if tag.get("description"):
                self.section(2, _line(tag.get("name", "")))
                self.text(tag["description"], 2)
        for path, value in cancellable((_mapping(root.get("paths")) | _mapping(root.get("webhooks"))).items()):
            self.operations(_line(path), self.resolved(value))
        for name, value in cancellable(_mapping(components.get("schemas") or root.get("definitions")).items()):
            self.section(2, _line(name))
            self.write_list("Schema", self.item(name, _mapping(value), []))
        return self.out.document(title)


def read_openapi(source: ReaderInput) -> Document:
    text = read_text(source).content
    is_json = bool(re.match(r"\s*[{\[]", text))
    try:
        if is_json:
            root = _mapping(json.loads(text, parse_float=_Literal, parse_int=_Literal, strict=False))
        else:
            root = _mapping(_load_yaml(text))
        if ("openapi" in root or "swagger" in root) and ("paths" in root or "webhooks" in root or "components" in root):
            return replace(_Reader(root).document(), is_rewritten=True)
    except (ValueError, RecursionError) as error:
        if not is_json:
            return unparsed(source, "an OpenAPI description that can be read", str(error))
    return read_json(source) if is_json else read_text(source)
