"""`doctor`: proving that the install works, and with --online, which providers answer."""

import os
from functools import partial
from pathlib import Path

import click

from local_websearch.call import Call
from local_websearch.cli.doctor_browser import check_browser
from local_websearch.cli.doctor_site import own_site
from local_websearch.cli.printing import configure, write
from local_websearch.deadline import Deadline, Task
from local_websearch.errors import UsageError, WebToolError
from local_websearch.programs import cleanup
from local_websearch.programs.curl import CURL
from local_websearch.programs.ddgr import ADVISED_VERSION, DDGR
from local_websearch.programs.locate import Program, dotted
from local_websearch.programs.trafilatura import TRAFILATURA
from local_websearch.providers.base import Provider, Query
from local_websearch.providers.chain import run_chain
from local_websearch.providers.registry import lacks, search_chain
from local_websearch.settings.load import Config
from local_websearch.text import one_line
from local_websearch.tools.base import registry

_CODE = "def check():\n    return 'it works'"
_PROSE = "This page is served from this machine, and read through curl, trafilatura and the reader. " * 4
_PAGE = f"<html><title>Check</title><article><h1>Check</h1><p>{_PROSE}</p><pre><code>{_CODE}</code></pre></article>"
_Check = tuple[str, WebToolError | None]


def _check_program(program: Program, config: Config) -> _Check:
    deadline = Deadline(30)
    try:
        path = program.find(getattr(config.settings, f"{program.name}_path"), deadline)
        if not (version := program.version(path, deadline)):
            raise WebToolError(f"{path} doesn't report a version. Reinstall it.")
    except WebToolError as error:
        return f"{program.name:<12} FAILED: {error.message}", error
    line = f"{program.name:<12} {dotted(version):<7} {path}"
    if program is DDGR and version < ADVISED_VERSION:
        line += f"\n{'':<12} Warning: DuckDuckGo often blocks this version. Use {dotted(ADVISED_VERSION)} or later."
    return line, None


def _check_pipeline(config: Config) -> _Check:
    try:
        with own_site({"/": _PAGE}, config) as (url, own):
            result = registry.run("web_fetch", {"url": url}, Call(own))
        paths = result.details["artifacts"]
        if paths:
            cleanup.destroy(Path(os.path.commonpath(paths.values())))
        if _CODE not in result.content or "xml" not in paths:
            raise WebToolError(" ".join(result.details["notices"]) or "The page came back changed.")
    except WebToolError as error:
        return f"{'fetch':<12} FAILED: {error.message}", error
    return f"{'fetch':<12} ok      a page from loopback, through the guard, curl, trafilatura and the reader", None


def _check_provider(provider: Provider, config: Config) -> _Check:
    try:
        found = run_chain(Query("python documentation", max_results=3), [provider], config, Deadline(10), named=True)
    except WebToolError as error:
        return f"{provider.name:<12} {error.kind:<15} {one_line(error.message)}", error
    if not found.hits:
        nothing = WebToolError("No results for a common query: probably a silent block.")
        return f"{provider.name:<12} {'empty':<15} {nothing.message}", nothing
    return f"{provider.name:<12} {'ok':<15} answered in {found.attempts[0]['ms']} ms", None


@click.command()
@click.option("--online", is_flag=True, help="Also send one small query to each enabled search provider.")
def doctor(online: bool) -> int:
    """Show each program's path and version, and read and render pages from a loopback server. Needs no internet."""
    config = configure()
    if online and config.settings.offline:
        raise UsageError("--online can't be used while the offline setting is on.")
    tasks = [Task(partial(_check_program, program, config)) for program in (CURL, DDGR, TRAFILATURA)]
    tasks += [Task(partial(check, config)) for check in (_check_pipeline, check_browser)]
    checks = [task.result(Deadline(), "checking") for task in tasks]
    write("\n".join(line for line, _ in checks))
    code = max((error.exit_code for _, error in checks if error), default=0)
    if online:
        usable = [each for each in search_chain(config) if not each.is_local and not lacks(each, config)]
        tasks = [Task(partial(_check_provider, provider, config)) for provider in usable]
        checks = [task.result(Deadline(), "checking") for task in tasks]
        write("\n".join(["", f"{'provider':<12} {'outcome':<15} detail", *(line for line, _ in checks)]))
        code = code or int(all(error for _, error in checks))
    return code
