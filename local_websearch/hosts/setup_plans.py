"""How each host is set up: files to write, the host's own command, or a snippet to paste."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import tomlkit

from local_websearch.hosts.mcp_entries import AS_MODULE
from local_websearch.settings.files import APP_NAME, data_folder, home_folder
from local_websearch.settings.load import variables_in_use

_HERE = Path(__file__).parent
# The first free one is used. Hosts put it before every tool's name, and Gemini CLI allows no underscore in it.
SERVER_NAMES = ("web", APP_NAME)
_ONLY_WHERE_TRUSTED = "It starts servers only in a folder that you have trusted."
# These say where the user's settings, docsets and cache are. Their values are written into the host's entry.
_FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
# These differ from one shell to the next or may hold a password, so they are only forwarded by name.
_FORWARDED_VARIABLES = (
    "VIRTUAL_ENV CONDA_PREFIX CARGO_HOME GOMODCACHE GOPATH CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR "
    "http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"
).split()


class Server(NamedTuple):
    """Our MCP server, as a host should start it."""

    name: str
    # The words that start this program.
    program: list[str]
    env: dict[str, str]

    @property
    def argv(self) -> list[str]:
        return [*self.program, "mcp"]

    def env_flags(self) -> list[str]:
        return [word for name, value in self.env.items() for word in ("--env", f"{name}={value}")]

    def fields(self) -> dict[str, Any]:
        """Its entry, in the form that most hosts use."""
        return {"command": self.argv[0], "args": self.argv[1:]} | ({"env": self.env} if self.env else {})


@dataclass(frozen=True)
class Plan:
    # Only in folders of our own.
    files: dict[Path, str] = field(default_factory=dict)
    command: list[str] = field(default_factory=list)
    # Added before the command's `--` if its help lists it, since only some versions of the host have it.
    flag_if_offered: str = ""
    # What to paste and where, when the command can't do it.
    by_hand: str = ""
    # Where the host keeps the user's MCP servers.
    settings_files: list[Path] = field(default_factory=list)
    tables: tuple[str, ...] = ("mcpServers",)
    env_field: str = "env"
    # For Codex's `env_vars`, which its command can't set.
    forwarded: list[str] = field(default_factory=list)
    # For a host that keeps something other than an MCP server.
    undo_command: list[str] = field(default_factory=list)
    undo_by_hand: str = ""
    afterwards: str = "Restart the agent to load the tools."


def own_command() -> list[str]:
    """An absolute path, since hosts seldom share the shell's PATH. A symlink is kept, as it outlives an upgrade."""
    for path in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name(APP_NAME)):
        if path.name == APP_NAME and os.access(path, os.X_OK):
            return [str(path)]
    return [sys.executable, *AS_MODULE]


def own_server() -> Server:
    env = {name: os.environ[name] for name in _FOLDER_VARIABLES if Path(os.environ.get(name, "")).is_absolute()}
    return Server(SERVER_NAMES[0], own_command(), env)


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or home_folder() / default)


def _shown(path: Path) -> str:
    return f"~/{path.relative_to(home_folder())}" if path.is_relative_to(home_folder()) else str(path)


def _paste(file: Path, snippet: dict[str, Any]) -> str:
    text = tomlkit.dumps(snippet).strip() if file.suffix == ".toml" else json.dumps(snippet, indent=2)
    return f"Add this to {_shown(file)}:\n\n{text}"


def _pi(server: Server) -> Plan:
    package, file = data_folder() / "pi", _folder("PI_CODING_AGENT_DIR", ".pi/agent") / "settings.json"
    installation = json.dumps({"extension": str(_HERE / "pi" / "extension.js"), "argv": server.program})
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


def _claude(server: Server) -> Plan:
    file = _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return Plan(
        command=["claude", "mcp", "add", "--scope", "user", server.name, *server.env_flags(), "--", *server.argv],
        settings_files=[file],
        by_hand=_paste(file, {"mcpServers": {server.name: {"type": "stdio", **server.fields()}}}),
        afterwards=f"Restart Claude Code. {_ONLY_WHERE_TRUSTED}",
    )


def _codex(server: Server) -> Plan:
    file = _folder("CODEX_HOME", ".codex") / "config.toml"
    forwarded = [*_FORWARDED_VARIABLES, *_FOLDER_VARIABLES, *variables_in_use()]
    return Plan(
        command=["codex", "mcp", "add", server.name, *server.env_flags(), "--", *server.argv],
        settings_files=[file],
        tables=("mcp_servers",),
        forwarded=forwarded,
        by_hand=_paste(file, {"mcp_servers": {server.name: server.fields() | {"env_vars": forwarded}}}),
        afterwards="Restart Codex.",
    )


def _gemini(server: Server) -> Plan:
    file = _folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json"
    return Plan(
        command=["gemini", "mcp", "add", "-s", "user", *server.env_flags(), server.name, *server.argv],
        settings_files=[file],
        by_hand=_paste(file, {"mcpServers": {server.name: server.fields()}}),
        afterwards=f"Restart Gemini CLI. {_ONLY_WHERE_TRUSTED} "
        f"It hides keys in the environment from servers, so save yours with `{APP_NAME} config set-key`.",
    )


def _cursor(server: Server) -> Plan:
    file = home_folder() / ".cursor" / "mcp.json"
    snippet = {"mcpServers": {server.name: {"type": "stdio", **server.fields()}}}
    return Plan(settings_files=[file], by_hand=_paste(file, snippet))


def _vscode(server: Server) -> Plan:
    # On macOS, VS Code ignores XDG_CONFIG_HOME.
    is_macos = sys.platform == "darwin"
    folder = home_folder() / "Library/Application Support" if is_macos else _folder("XDG_CONFIG_HOME", ".config")
    file = folder / "Code" / "User" / "mcp.json"
    return Plan(
        command=["code", "--add-mcp", json.dumps({"name": server.name, **server.fields()})],
        settings_files=[file],
        tables=("servers",),
        by_hand=_paste(file, {"servers": {server.name: {"type": "stdio", **server.fields()}}}),
    )


def _opencode(server: Server) -> Plan:
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    files = [folder / each for each in ("opencode.json", "opencode.jsonc", "config.json")]
    entry = {"type": "local", "command": server.argv} | ({"environment": server.env} if server.env else {})
    return Plan(
        command=["opencode", "mcp", "add", server.name, *server.env_flags(), "--", *server.argv],
        flag_if_offered="--global",
        settings_files=files,
        # The second is version 2's.
        tables=("mcp", "mcp.servers"),
        env_field="environment",
        by_hand=_paste(next(filter(Path.is_file, files), files[0]), {"mcp": {server.name: entry}}),
    )


def _skill(server: Server) -> Plan:
    shipped = (_HERE / "skill" / "SKILL.md").read_text("utf-8")
    text = re.sub(rf"(?m)^( *){APP_NAME}(?= )", lambda line: line[1] + shlex.join(server.program), shipped)
    # Only Claude Code doesn't read the shared folder.
    homes = [home_folder() / ".agents", *filter(Path.is_dir, [home_folder() / ".claude"])]
    return Plan(
        files={home / "skills" / APP_NAME / "SKILL.md": text for home in homes},
        afterwards="Restart the agent to load the skill.",
    )


PLANS: dict[str, Callable[[Server], Plan]] = {
    "pi": _pi,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "vscode": _vscode,
    "opencode": _opencode,
    "skill": _skill,
}
