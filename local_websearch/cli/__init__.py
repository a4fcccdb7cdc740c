"""The command line."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

_PROGRAMS = {"fetch": "trafilatura", "search": "ddgr"}


def _leave(code: int) -> NoReturn:
    """Stop children and exit at once: the interpreter's teardown would add a tenth to a fetch."""
    if "local_websearch.programs.cleanup" in sys.modules:
        from local_websearch.programs import cleanup

        cleanup.destroy_all()
    os._exit(code)


def _skip_pydantic_plugins() -> None:
    """Their loader imports importlib.metadata even when they are disabled, which is a tenth of our start-up."""
    loader = ModuleType("pydantic.plugin._loader")
    vars(loader)["get_plugins"] = tuple
    sys.modules.setdefault(loader.__name__, loader)


def _start_program(arguments: list[str]) -> None:
    """Before our own imports, which take about as long as the program's start-up."""
    command = "".join(arguments[1:2] if arguments[:1] == ["call"] else arguments[:1]).removeprefix("web_")
    if command in _PROGRAMS and not {"--help", "-h", "--fast", "--offset"} & set(arguments):
        from local_websearch.programs.spares import start_spare

        start_spare(_PROGRAMS[command])


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _frame: _leave(128 + received))
    _skip_pydantic_plugins()
    arguments = sys.argv[1:]
    # Start-up makes much and frees little: each collection costs 20 ms. Only a long run needs them.
    gc.set_threshold(50_000 if arguments[:1] in (["mcp"], ["extract"]) else 500_000)
    # A thread that tends a pipe should not wait long for one that imports or extracts.
    sys.setswitchinterval(0.001)
    _start_program(arguments)
    from local_websearch.cli.app import run

    code = run(arguments)
    with suppress(OSError):
        sys.stdout.flush()
    _leave(code)
