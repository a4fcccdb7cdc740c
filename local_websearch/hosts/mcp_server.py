"""The tools over MCP, on stdio."""

import base64
import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import anyio.from_thread
import anyio.lowlevel
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.errors import WebToolError
from local_websearch.settings.load import Config
from local_websearch.text import one_line
from local_websearch.tools.base import registry, schema
from local_websearch.version import __version__

# Some hosts give up on a call that has been silent for a minute.
_HEARTBEAT_SECONDS = 5
_CALLS_AT_ONCE = 16
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)


def _reply(outcome: Result | WebToolError) -> types.CallToolResult:
    """Only `content`: where there is structured content too, hosts show the model one or the other."""
    envelope = registry.envelope(outcome)
    text = outcome.text if isinstance(outcome, Result) else f"Error ({outcome.kind}): {outcome.message}"
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    for image in outcome.images if isinstance(outcome, Result) else ():
        content.append(types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type))
    meta = {name: envelope[name] for name in ("details", "error") if name in envelope}
    # Half a surrogate pair, which a page's metadata can hold, would make the SDK fail to write the reply.
    meta = json.loads(json.dumps(meta, ensure_ascii=False).encode(errors="replace"))
    return types.CallToolResult(content=content, is_error=not envelope["ok"], _meta=meta)


def build_server(configure: Callable[[], Config], warm: Callable[[], None] = lambda: None) -> Server[Any]:
    """Settings are read for each request, so a change needs no restart. `warm` runs with each one too."""
    # Not the default limiter: with that one used up by calls, stdin would go unread, and cancellations with it.
    turns = anyio.CapacityLimiter(_CALLS_AT_ONCE)

    async def list_tools(_context: ServerRequestContext[Any], _params: Any) -> types.ListToolsResult:
        try:
            listed = schema.listing(configure())
        except WebToolError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message) from None
        warm()
        return types.ListToolsResult(tools=[types.Tool(**tool, annotations=_READ_ONLY) for tool in listed])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        warm()
        deadline, steps, token = Deadline(), itertools.count(1), anyio.lowlevel.current_token()

        async def report(message: str) -> None:
            await context.session.report_progress(next(steps), None, one_line(message))

        async def heartbeat() -> None:
            while True:
                await anyio.sleep(_HEARTBEAT_SECONDS)
                await report("Still working")

        def progress(message: str) -> None:
            # The call may have been cancelled, and the connection closed, in the meantime.
            with suppress(Exception):
                deadline.check("reporting progress")
                anyio.from_thread.run(report, message, token=token)

        def work() -> Result | WebToolError:
            try:
                return registry.run(params.name, params.arguments or {}, Call(configure(), deadline, progress))
            except WebToolError as error:
                return error

        try:
            async with anyio.create_task_group() as group:
                group.start_soon(heartbeat)
                outcome = await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=turns)
                group.cancel_scope.cancel()
        finally:
            deadline.cancel()
        return _reply(outcome)

    return Server("local-websearch", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(configure: Callable[[], Config], warm: Callable[[], None]) -> None:
    server = build_server(configure, warm)

    async def main() -> None:
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    # A host that has stopped reading has gone, just like one that has stopped writing.
    try:
        anyio.run(main)
    except* BrokenPipeError:
        pass
