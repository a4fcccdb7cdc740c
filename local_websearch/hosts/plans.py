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

from local_websearch.hosts.entries import AS_MODULE
from local_websearch.settings.files import APP_NAME, data_folder, home_folder

_HERE = Path(__file__).parent
# The first that is free. Hosts put it before every tool's name, and Gemini CLI can't have an underscore in it.
SERVER_NAMES = ("web", APP_NAME)
_ONLY_WHERE_TRUSTED = "It starts servers only in a folder that you have trusted."


@dataclass(frozen=True)
class Plan:
    # Only in folders of our own.
    files: dict[Path, str] = field(default_factory=dict)
    command: list[str] = field(default_factory=list)
    # Only some versions take it, and those need it. It goes before the command's `--`.
    flag_if_offered: str = ""
    # What to paste and where, when the command can't do it.
    by_hand: str = ""
    # Where the host keeps the user's MCP servers.
    settings_files: list[Path] = field(default_factory=list)
    tables: tuple[str, ...] = ("mcpServers",)
    # For a host that keeps something other than an MCP server.
    undo_command: list[str] = field(default_factory=list)
    undo_by_hand: str = ""
    afterwards: str = "Restart the agent to load the tools."


def own_command() -> list[str]:
    """By absolute path, since hosts seldom share the shell's PATH. Symlinks stay: they outlive an upgrade."""
    for path in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name(APP_NAME)):
        if path.name == APP_NAME and os.access(path, os.X_OK):
            return [str(path)]
    return [sys.executable, *AS_MODULE]


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or home_folder() / default)


def _shown(path: Path) -> str:
    return f"~/{path.relative_to(home_folder())}" if path.is_relative_to(home_folder()) else str(path)


def _paste(file: Path, snippet: dict[str, Any] | str) -> str:
    return f"Add this to {_shown(file)}:\n\n{snippet if isinstance(snippet, str) else json.dumps(snippet, indent=2)}"


def _server(ours: list[str]) -> dict[str, Any]:
    return {"command": ours[0], "args": [*ours[1:], "mcp"]}


def _pi(ours: list[str], _name: str) -> Plan:
    package, file = data_folder() / "pi", _folder("PI_CODING_AGENT_DIR", ".pi/agent") / "settings.json"
    installation = json.dumps({"extension": str(_HERE / "pi" / "extension.js"), "argv": ours})
    loader = Template((_HERE / "pi" / "loader.js").read_text("utf-8")).substitute(installation=installation)
    return Plan(
        files={package / "extensions" / f"{APP_NAME}.js": loader},
        command=["pi", "install", str(package)],
        by_hand=_paste(file, {"packages": [str(package)]}),
        undo_command=["pi", "remove", str(package)],
        undo_by_hand=f"Take {package} out of the packages in {_shown(file)}, if it is there.",
        afterwards="Remove other extensions that have a web_search or web_fetch tool (`pi list`, `pi remove SOURCE`); "
        f"`{APP_NAME} config import` copies their settings. Then restart Pi, where /websearch changes providers.",
    )


def _claude(ours: list[str], name: str) -> Plan:
    file = _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return Plan(
        command=["claude", "mcp", "add", "--scope", "user", name, "--", *ours, "mcp"],
        settings_files=[file],
        by_hand=_paste(file, {"mcpServers": {name: {"type": "stdio", **_server(ours)}}}),
        afterwards=f"Restart Claude Code. {_ONLY_WHERE_TRUSTED}",
    )


def _codex(ours: list[str], name: str) -> Plan:
    file = _folder("CODEX_HOME", ".codex") / "config.toml"
    # JSON's strings and lists are TOML's too, as long as nothing is escaped as a surrogate pair.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in _server(ours).items()]
    return Plan(
        command=["codex", "mcp", "add", name, "--", *ours, "mcp"],
        settings_files=[file],
        tables=("mcp_servers",),
        by_hand=_paste(file, "\n".join([f"[mcp_servers.{name}]", *lines])),
        afterwards=f"Restart Codex. Its servers see few variables, so save keys with `{APP_NAME} config set-key`.",
    )


def _gemini(ours: list[str], name: str) -> Plan:
    file = _folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json"
    return Plan(
        command=["gemini", "mcp", "add", "-s", "user", name, *ours, "mcp"],
        settings_files=[file],
        by_hand=_paste(file, {"mcpServers": {name: _server(ours)}}),
        afterwards=f"Restart Gemini CLI. {_ONLY_WHERE_TRUSTED}",
    )


def _cursor(ours: list[str], name: str) -> Plan:
    file = home_folder() / ".cursor" / "mcp.json"
    return Plan(settings_files=[file], by_hand=_paste(file, {"mcpServers": {name: {"type": "stdio", **_server(ours)}}}))


def _vscode(ours: list[str], name: str) -> Plan:
    file = platformdirs.user_config_path("Code") / "User" / "mcp.json"
    return Plan(
        command=["code", "--add-mcp", json.dumps({"name": name, **_server(ours)})],
        settings_files=[file],
        tables=("servers",),
        by_hand=_paste(file, {"servers": {name: {"type": "stdio", **_server(ours)}}}),
    )


def _opencode(ours: list[str], name: str) -> Plan:
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    files = [folder / each for each in ("opencode.json", "opencode.jsonc", "config.json")]
    server = {"type": "local", "command": [*ours, "mcp"]}
    return Plan(
        command=["opencode", "mcp", "add", name, "--", *ours, "mcp"],
        flag_if_offered="--global",
        settings_files=files,
        # The second is version 2's.
        tables=("mcp", "mcp.servers"),
        by_hand=_paste(next(filter(Path.is_file, files), files[0]), {"mcp": {name: server}}),
    )


def _skill(ours: list[str], _name: str) -> Plan:
    shipped = (_HERE / "skill" / "SKILL.md").read_text("utf-8")
    text = re.sub(rf"(?m)^( *){APP_NAME}(?= )", lambda line: line[1] + shlex.join(ours), shipped)
    # Claude Code alone doesn't read the shared folder.
    homes = [home_folder() / ".agents", *filter(Path.is_dir, [home_folder() / ".claude"])]
    return Plan(
        files={home / "skills" / APP_NAME / "SKILL.md": text for home in homes},
        afterwards="Restart the agent to load the skill.",
    )


# Each takes the words that start this program, and the server's name.
PLANS: dict[str, Callable[[list[str], str], Plan]] = {
    "pi": _pi,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "vscode": _vscode,
    "opencode": _opencode,
    "skill": _skill,
}
