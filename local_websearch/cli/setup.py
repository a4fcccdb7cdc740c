"""`setup`: plugging the tools into an agent."""

import click

from local_websearch.hosts.install import carry_out, describe
from local_websearch.hosts.plans import PLANS, own_command


@click.command(epilog="\b\nExamples:\n  local-websearch setup pi\n  local-websearch setup claude --print")
@click.argument("host", type=click.Choice(list(PLANS), case_sensitive=False))
@click.option("--print", "only_print", is_flag=True, help="Show what would be done, and change nothing.")
def setup(host: str, only_print: bool) -> None:
    """Plug the tools into an agent: an extension for Pi, a skill for shell-only agents, MCP for the others."""
    plan = PLANS[host](own_command())
    for step in describe(plan) if only_print else carry_out(plan):
        click.echo(step)
