"""The folder that an MCP host has open."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from mcp import MCPError, types
from mcp.server.session import ServerSession
from pydantic import ValidationError

# The wait counts against a call's timeout_ms, so a host that has failed to answer is given little time.
_SECONDS, _SECONDS_AFTER_FAILURE = 2.0, 0.2
_LONGEST_TIMEOUT_MS = 120_000
_REQUEST_NAME = "roots"


def _offers_roots(session: ServerSession) -> bool:
    return session.client_capabilities is not None and session.client_capabilities.roots is not None


def roots_request(session: ServerSession, params: types.CallToolRequestParams) -> types.InputRequiredResult | None:
    """In the stateless protocol a server sends no requests. It replies with this, and the host repeats the call."""
    if _offers_roots(session) and not session.can_send_request and params.input_responses is None:
        return types.InputRequiredResult(input_requests={_REQUEST_NAME: types.ListRootsRequest()})
    return None


def _first_folder(paths: Iterable[str]) -> Path | None:
    return next((path.resolve() for path in map(Path, paths) if path.is_absolute() and os.access(path, os.X_OK)), None)


def root_from_variables() -> Path | None:
    """From Claude Code's variable, or Cursor's."""
    cursor_folders = os.environ.get("WORKSPACE_FOLDER_PATHS", "").split(",")
    return _first_folder([os.environ.get("CLAUDE_PROJECT_DIR", ""), *cursor_folders])


class HostRoots:
    """Asks for the roots with each call, since the user may have opened another folder."""

    def __init__(self) -> None:
        self._seconds = _SECONDS

    async def _ask(self, session: ServerSession, timeout_ms: object) -> types.ListRootsResult | None:
        """Waits for at most half of the call's own timeout."""
        seconds = self._seconds
        if isinstance(timeout_ms, int) and 0 < timeout_ms <= _LONGEST_TIMEOUT_MS:
            seconds = min(seconds, timeout_ms / 1000 / 2)
        try:
            answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult, seconds)
        except (MCPError, ValidationError):
            # Cursor's roots can be bare paths, which fail validation.
            self._seconds = _SECONDS_AFTER_FAILURE
            return None
        self._seconds = _SECONDS
        return answer

    async def first(self, session: ServerSession, params: types.CallToolRequestParams) -> Path | None:
        """The first of the host's roots that exists here, or else the folder that the host's variable names."""
        answer = (params.input_responses or {}).get(_REQUEST_NAME)
        if _offers_roots(session) and session.can_send_request:
            answer = await self._ask(session, (params.arguments or {}).get("timeout_ms"))
        roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
        return _first_folder(unquote(root.uri.path or "") for root in roots) or root_from_variables()
