"""The tools over MCP, on stdio."""

import itertools
import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio
import anyio.from_thread
import anyio.lowlevel
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.errors import BusyError, WebToolError
from local_websearch.hosts.instructions import instructions
from local_websearch.hosts.roots import HostRoots, root_from_variables, roots_request
from local_websearch.settings.load import Config
from local_websearch.text import one_line
from local_websearch.tools.base import registry, schema
from local_websearch.version import __version__

# Some hosts give up on a call that has been silent for a minute.
_HEARTBEAT_SECONDS = 5
# For each tool. A call past it is refused, since one that waited would overrun its timeout.
_CALLS_AT_ONCE = 64
# These hosts cut the middle out of a result at about 40,000 bytes. Our own cut says how to get the rest.
_CUTTING_HOSTS, _CUTTING_HOSTS_MAX_BYTES = ("codex-mcp-client", "gemini-cli-mcp-client"), 36_000
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)

# Loads the settings, given the host's root.
Configure = Callable[[Path | None], Config]


def _reply(outcome: Result | WebToolError) -> types.CallToolResult:
    """The reply has no structured content, which some hosts would show the model in place of the text."""
    envelope = registry.envelope(outcome)
    content: list[types.ContentBlock]
    if isinstance(outcome, Result):
        images = [types.ImageContent(data=image.as_base64(), mime_type=image.media_type) for image in outcome.images]
        content = [types.TextContent(text=outcome.text), *images]
    else:
        content = [types.TextContent(text=f"Error ({outcome.kind}): {outcome.message}")]
    meta = {name: envelope[name] for name in ("details", "error") if name in envelope}
    # Half a surrogate pair, which a page's metadata can hold, would make the SDK fail to write the reply.
    meta = json.loads(json.dumps(meta, ensure_ascii=False).encode(errors="replace"))
    return types.CallToolResult(content=content, is_error=not envelope["ok"], _meta=meta)


def _within_host_limit(config: Config, session: ServerSession) -> Config:
    host = session.client_params.client_info.name if session.client_params else ""
    if host not in _CUTTING_HOSTS or "max_output_bytes" in config.origins:
        return config
    return replace(config, settings=config.settings.model_copy(update={"max_output_bytes": _CUTTING_HOSTS_MAX_BYTES}))


async def _run_tool(
    session: ServerSession, params: types.CallToolRequestParams, configure: Configure, roots: HostRoots
) -> Result | WebToolError:
    """Runs the tool on a thread of its own, and reports progress until it ends or the host cancels."""
    arrived = time.monotonic()
    root = await roots.first(session, params)
    # Rounded, since searches share a request only if they have the same time left.
    waited = round(time.monotonic() - arrived, 1)
    deadline, steps, token = Deadline(), itertools.count(1), anyio.lowlevel.current_token()

    async def report(message: str) -> None:
        await session.report_progress(next(steps), None, one_line(message))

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
            config = _within_host_limit(configure(root), session)
            return registry.run(params.name, params.arguments or {}, Call(config, deadline, progress, waited=waited))
        except WebToolError as error:
            return error

    try:
        async with anyio.create_task_group() as group:
            group.start_soon(heartbeat)
            # The default limiter would make calls queue, and leave no thread to read cancellations from stdin.
            outcome = await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))
            group.cancel_scope.cancel()
    finally:
        deadline.cancel()
    return outcome


def build_server(configure: Configure, warm: Callable[[], None] = lambda: None) -> Server[Any]:
    """Settings are read for each request, so a change needs no restart. `warm` runs with each one too."""
    running, roots = Counter[str](), HostRoots()

    async def list_tools(_context: ServerRequestContext[Any], _params: Any) -> types.ListToolsResult:
        try:
            listed = schema.listing(configure(root_from_variables()))
        except WebToolError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message) from None
        warm()
        return types.ListToolsResult(tools=[types.Tool(**tool, annotations=_READ_ONLY) for tool in listed])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if request := roots_request(context.session, params):
            return request
        if running[params.name] >= _CALLS_AT_ONCE:
            return _reply(BusyError(f"{_CALLS_AT_ONCE} calls of this tool are running. Retry when some have ended."))
        running[params.name] += 1
        try:
            warm()
            return _reply(await _run_tool(context.session, params, configure, roots))
        finally:
            running[params.name] -= 1

    return Server(
        "local-websearch",
        version=__version__,
        instructions=instructions(configure(None)),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(configure: Configure, warm: Callable[[], None]) -> None:
    server = build_server(configure, warm)

    async def main() -> None:
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    # A host that closes our stdout has exited, which is no error.
    try:
        anyio.run(main)
    except* BrokenPipeError:
        pass
