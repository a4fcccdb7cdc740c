"""The command line."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import ModuleType
from typing import NoReturn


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
    reads_a_page = arguments[:1] == ["fetch"] or arguments[:2] == ["call", "web_fetch"]
    if reads_a_page and not {"--help", "-h", "--fast", "--offset"} & set(arguments):
        # Before our own imports: trafilatura's start-up is the longest step of a fetch.
        from local_websearch.programs.trafilatura import start_spare

        start_spare()
    from local_websearch.cli.app import run

    code = run(arguments)
    with suppress(OSError):
        sys.stdout.flush()
    _leave(code)
