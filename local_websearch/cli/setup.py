"""`setup`: plugging the tools into an agent, and taking them out."""

import click

from local_websearch.hosts.install import carry_out, removing, setting_up
from local_websearch.hosts.plans import PLANS, own_command
from local_websearch.settings.files import home_folder, require_home

_EXAMPLES = """\b
Examples:
  local-websearch setup pi
  local-websearch setup claude --print
  local-websearch setup codex --remove"""


@click.command(epilog=_EXAMPLES)
@click.argument("host", type=click.Choice(list(PLANS), case_sensitive=False))
@click.option("--print", "only_print", is_flag=True, help="Show what would be done, and change nothing.")
@click.option("--remove", is_flag=True, help="Undo it. Settings, keys and the cache stay.")
def setup(host: str, only_print: bool, remove: bool) -> None:
    """Plug the tools into an agent: an extension for Pi, a skill for shell-only agents, MCP for the others.

    It is safe to run again, as after the program has moved.
    """
    require_home(home_folder())
    steps = list((removing if remove else setting_up)(host, own_command()))
    for line in (step.description for step in steps) if only_print else carry_out(steps):
        click.echo(line)
