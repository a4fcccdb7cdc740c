"""The top-level command. Subcommands are imported only when they run."""

import importlib
import signal

import click

from local_websearch.errors import WebToolError
from local_websearch.text import printable
from local_websearch.tools.base.catalog import CATALOG
from local_websearch.version import __version__

_TOOLS = {entry.command: entry for entry in CATALOG.values() if entry.command}
# Command -> its module, and its line in the help.
_OTHERS = {
    "docs": ("docs", "Keep documentation offline: add, list, update, remove."),
    "extract": ("extract", "Read local HTML or PDF files as Markdown."),
    "call": ("call", "Run a tool with JSON arguments."),
    "tools": ("call", "Print the tools' JSON schemas."),
    "mcp": ("serve", "Serve the tools over MCP, on stdio."),
    "setup": ("setup", "Plug the tools into an agent."),
    "config": ("config", "Show or change settings and keys."),
    "cache": ("cache", "Show or clear the cache."),
    "doctor": ("doctor", "Check that the install works."),
}
_EXAMPLES = """\b
Examples:
  local-websearch search 'python asyncio timeout'
  local-websearch fetch docs.python.org/3/library/asyncio-task.html --focus timeout
  local-websearch doctor
\b
Shell completion (or zsh_source, fish_source):
  eval "$(_LOCAL_WEBSEARCH_COMPLETE=bash_source local-websearch)"
"""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_TOOLS, *_OTHERS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _TOOLS:
            from local_websearch.cli.tool_command import tool_command

            return tool_command(_TOOLS[cmd_name])
        if cmd_name not in _OTHERS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{_OTHERS[cmd_name][0]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Tools"):
            formatter.write_dl(
                [(name, f"{entry.description.split('. ')[0].rstrip('.')}.") for name, entry in _TOOLS.items()]
            )
        with formatter.section("Other commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _OTHERS.items()])


@click.group(cls=_LazyGroup, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Web search and page reading for coding agents, with no account or key."""


def run(arguments: list[str]) -> int:
    """The exit code."""
    try:
        code = app.main(arguments, "local-websearch", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except WebToolError as error:
        click.echo(f"Error ({error.kind}): {printable(error.message)}", err=True)
        return error.exit_code
    except click.Abort:
        return 128 + signal.SIGINT
    except OSError as error:
        click.echo(f"Error (failed): {printable(str(error))}", err=True)
        return 1
    except SystemExit as leaving:  # Shell completion, or a closed stdout.
        code = leaving.code
    return code if isinstance(code, int) else 0
