"""Real docsify, Swagger UI and Redoc, which .ci/install-sites unpacks, serving content of our own."""

import mimetypes
from pathlib import Path

from tests.support.servers import Reply

PACKAGES = Path(__file__).parents[2] / ".node" / "sites"
_SCRIPTS = {
    "docsify-4": "lib/docsify.min.js",
    "docsify-5": "dist/docsify.min.js",
    "redoc-2": "bundles/redoc.standalone.js",
    "redoc-3": "bundles/redoc.standalone.js",
}

HOME = """# Lantern

Lantern keeps a queue of jobs on disk and hands each one to exactly one worker, even after a crash.

## Options

| Option | Default | Meaning |
|---|---|---|
| `retries` | 3 | How often a failed job is run again |
| `lease` | 30 | Seconds for which a worker owns a job |

```python
queue = Lantern("jobs.db", retries=5)
if queue:
    queue.put({"to": "<ada>"})
```

Read the [guide](guide.md) before you deploy it.
"""
GUIDE = """# Guide

Run one worker for each core, and give all of them the same folder so that they share one queue.

## Draining

Send SIGTERM to a worker, and it finishes the job in hand before it leaves.
"""
_THINGS = "pet order user store invoice coupon basket review parcel refund".split()
PATHS = [f"/{thing}s/{part}" for thing in _THINGS for part in ("list", "search", "{id}/history", "{id}/owner")]


def openapi():
    def operation(number, path):
        thing = _THINGS[number // 4]
        schema = {"type": "object", "properties": {"name": {"type": "string", "description": f"The {thing}'s name."}}}
        return {
            "tags": [thing],
            "operationId": f"read{number}",
            "summary": f"Read {thing} view {number}",
            "description": f"Returns view {number} of one {thing}, as the shop last recorded it for this account.",
            "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}]
            if "{id}" in path
            else [],
            "responses": {"200": {"description": "Found", "content": {"application/json": {"schema": schema}}}},
        }

    return {
        "openapi": "3.0.3",
        "info": {"title": "Shop API", "version": "1.2", "description": "Everything that the shop knows, over HTTP."},
        "paths": {path: {"get": operation(number, path)} for number, path in enumerate(PATHS)},
    }


def _add_file(server, package, name):
    body = (PACKAGES / package / name).read_bytes()
    return server.add(f"/{package}/{name}", Reply(body, type=f"{mimetypes.guess_type(name)[0]}; charset=utf-8"))


def _shell(title, body, head=""):
    return f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}'


def docsify(server, package="docsify-4"):
    """Each of these adds a site to the server, and returns its URL."""
    sidebar = "- [Home](/)\n- [Guide](guide.md)\n"
    for name, text in {"README": HOME, "guide": GUIDE, "_sidebar": sidebar}.items():
        server.add(f"/docs/{name}.md", Reply(text, type="text/markdown; charset=utf-8"))
    body = '<div id="app"></div><script>window.$docsify = {name: "Lantern", loadSidebar: true}</script>'
    body += f'<script src="{_add_file(server, package, _SCRIPTS[package])}"></script>'
    return server.add("/docs/", _shell("Lantern", body))


def swagger_ui(server, package="swagger-ui"):
    body = f'<div id="swagger-ui"></div><script src="{_add_file(server, package, "swagger-ui-bundle.js")}"></script>'
    body += '<script>SwaggerUIBundle({url: "/openapi.json", dom_id: "#swagger-ui", deepLinking: true})</script>'
    server.add("/openapi.json", Reply(openapi()))
    head = f'<link rel="stylesheet" href="{_add_file(server, package, "swagger-ui.css")}">'
    return server.add("/api/", _shell("Swagger UI", body, head))


def redoc(server, package="redoc-2"):
    kind = ' type="module"' if package == "redoc-3" else ""
    script = f'<script{kind} src="{_add_file(server, package, _SCRIPTS[package])}"></script>'
    server.add("/openapi.json", Reply(openapi()))
    return server.add(
        "/api/", _shell("Shop API", f'<redoc spec-url="/openapi.json" disable-telemetry="true"></redoc>{script}')
    )
