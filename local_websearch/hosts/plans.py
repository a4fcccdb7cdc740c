"""What plugging into each host takes: files to write, the host's own command, or a snippet to paste."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

import platformdirs

from local_websearch.settings.files import APP_NAME

_HERE = Path(__file__).parent
# Hosts put it before every tool's name, and Gemini CLI can't have an underscore in it.
_SERVER = "web"


@dataclass(frozen=True)
class Plan:
    # Only in folders of our own: a host's settings are changed by its command, or by the user.
    files: dict[Path, str] = field(default_factory=dict)
    command: list[str] = field(default_factory=list)
    # Only some versions take it, and those need it. It goes before the command's `--`.
    flag_if_offered: str = ""
    # What to paste and where, when the command can't do it.
    by_hand: str = ""
    afterwards: str = "Restart the agent to load the tools."


def own_command() -> list[str]:
    """By absolute path, since hosts seldom share the shell's PATH. Symlinks stay: they outlive an upgrade."""
    for path in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name(APP_NAME)):
        if path.name == APP_NAME and os.access(path, os.X_OK):
            return [str(path)]
    # Without -P, a project's folder could supply the module.
    return [sys.executable, "-P", "-m", "local_websearch"]


def _paste(place: str, snippet: dict[str, Any] | str) -> str:
    return f"Add this to {place}:\n\n{snippet if isinstance(snippet, str) else json.dumps(snippet, indent=2)}"


def _server(ours: list[str]) -> dict[str, Any]:
    return {"command": ours[0], "args": [*ours[1:], "mcp"]}


def _pi(ours: list[str]) -> Plan:
    package = platformdirs.user_data_path(APP_NAME) / "pi"
    installation = json.dumps({"extension": str(_HERE / "pi" / "extension.js"), "argv": ours})
    loader = Template((_HERE / "pi" / "loader.js").read_text("utf-8")).substitute(installation=installation)
    return Plan(
        files={package / "extensions" / f"{APP_NAME}.js": loader},
        command=["pi", "install", str(package)],
        by_hand=_paste("~/.pi/agent/settings.json", {"packages": [str(package)]}),
        afterwards="Remove other extensions that have a web_search or web_fetch tool (`pi list`, `pi remove SOURCE`); "
        f"`{APP_NAME} config import` copies their settings. Then restart Pi, where /websearch changes providers.",
    )


def _claude(ours: list[str]) -> Plan:
    return Plan(
        command=["claude", "mcp", "add", "--scope", "user", _SERVER, "--", *ours, "mcp"],
        by_hand=_paste("~/.claude.json", {"mcpServers": {_SERVER: {"type": "stdio", **_server(ours)}}}),
    )


def _codex(ours: list[str]) -> Plan:
    # JSON's strings and lists are TOML's too, as long as nothing is escaped as a surrogate pair.
    lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in _server(ours).items()]
    return Plan(
        command=["codex", "mcp", "add", _SERVER, "--", *ours, "mcp"],
        by_hand=_paste("~/.codex/config.toml", "\n".join([f"[mcp_servers.{_SERVER}]", *lines])),
        afterwards=f"Restart Codex. Its servers see few variables, so save keys with `{APP_NAME} config set-key`.",
    )


def _gemini(ours: list[str]) -> Plan:
    return Plan(
        command=["gemini", "mcp", "add", "-s", "user", _SERVER, *ours, "mcp"],
        by_hand=_paste("~/.gemini/settings.json", {"mcpServers": {_SERVER: _server(ours)}}),
    )


def _cursor(ours: list[str]) -> Plan:
    return Plan(by_hand=_paste("~/.cursor/mcp.json", {"mcpServers": {_SERVER: {"type": "stdio", **_server(ours)}}}))


def _vscode(ours: list[str]) -> Plan:
    return Plan(
        command=["code", "--add-mcp", json.dumps({"name": _SERVER, **_server(ours)})],
        by_hand=_paste(".vscode/mcp.json", {"servers": {_SERVER: {"type": "stdio", **_server(ours)}}}),
    )


def _opencode(ours: list[str]) -> Plan:
    server = {"type": "local", "command": [*ours, "mcp"]}
    return Plan(
        command=["opencode", "mcp", "add", _SERVER, "--", *ours, "mcp"],
        flag_if_offered="--global",
        by_hand=_paste("~/.config/opencode/opencode.json", {"mcp": {_SERVER: server}}),
    )


def _skill(ours: list[str]) -> Plan:
    shipped = (_HERE / "skill" / "SKILL.md").read_text("utf-8")
    text = re.sub(rf"(?m)^( *){APP_NAME}(?= )", lambda line: line[1] + shlex.join(ours), shipped)
    # Claude Code alone doesn't read the shared folder.
    homes = [Path.home() / ".agents", *filter(Path.is_dir, [Path.home() / ".claude"])]
    return Plan(
        files={home / "skills" / APP_NAME / "SKILL.md": text for home in homes},
        afterwards="Restart the agent to load the skill.",
    )


PLANS: dict[str, Callable[[list[str]], Plan]] = {
    "pi": _pi,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "vscode": _vscode,
    "opencode": _opencode,
    "skill": _skill,
}
