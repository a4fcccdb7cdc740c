"""Carrying out a host's plan, or describing it."""

import os
import shlex
import shutil
from collections.abc import Iterator

from local_websearch.deadline import Deadline
from local_websearch.errors import MissingProgramError, WebToolError
from local_websearch.hosts.plans import Plan
from local_websearch.programs.runner import Child, Finished
from local_websearch.text import one_line

_SECONDS = 60


def describe(plan: Plan) -> Iterator[str]:
    for path, text in plan.files.items():
        yield f"Write {path}:\n\n{text}"
    if plan.command:
        yield f"Run:\n\n{shlex.join(plan.command)}\n"
    if plan.flag_if_offered:
        yield f"Add {plan.flag_if_offered} before the -- if your version has that option.\n"
    if plan.by_hand:
        yield f"{'Or do it by hand. ' if plan.command else ''}{plan.by_hand}\n"
    yield plan.afterwards


def _run(argv: list[str]) -> Finished:
    # The whole environment, since a variable may say where the host keeps its settings.
    return Child(argv, os.environ).finish(Deadline(_SECONDS, advice="Run it yourself."), f"running {shlex.join(argv)}")


def _register(plan: Plan) -> str:
    name, *arguments = plan.command
    if not (program := shutil.which(name)):
        raise MissingProgramError(f"{name} is not on PATH. Install it and run this again, or paste the snippet.")
    if plan.flag_if_offered:
        end = arguments.index("--")
        usage = _run([program, *arguments[:end], "--help"])
        if plan.flag_if_offered in usage.stdout.decode(errors="replace") + usage.stderr:
            arguments.insert(end, plan.flag_if_offered)
    finished, shown = _run([program, *arguments]), shlex.join([name, *arguments])
    if finished.code:
        said = one_line(finished.stderr or finished.stdout.decode(errors="replace"), 600) or finished.last_words()
        raise WebToolError(f"`{shown}` failed: {said}\nRemove an older entry if it names one, or paste the snippet.")
    return f"Ran {shown}"


def carry_out(plan: Plan) -> Iterator[str]:
    """What was done, step by step. When the host's command fails, the snippet comes before the error."""
    for path, text in plan.files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        yield f"Wrote {path}"
    if plan.command:
        try:
            yield _register(plan)
        except WebToolError:
            yield plan.by_hand
            raise
    elif plan.by_hand:
        yield f"{plan.by_hand}\n"
    yield plan.afterwards
