"""Everything that shortens the command's start-up. No result depends on it, and a library caller gets none of it."""

import gc
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from itertools import count
from typing import NoReturn

_COMMANDS_THAT_READ_PAGES = ("fetch", "batch_web_fetch", "deep_search")
_LONG_RUNNING_COMMANDS = ("extract", "docs")
_TRAFILATURA = "trafilatura.cli"
# Start-up makes much and frees little, and each collection costs 20 ms. Only a long run needs them.
_GC_THRESHOLD_AT_START = 500_000
_GC_THRESHOLD_IN_A_LONG_RUN = 50_000
# Lets curl's request, or the server's reply, be written before a busy thread could delay it.
_HEAD_START_SECONDS = 0.03
_CALLS_PER_FULL_COLLECTION = 25

_calls = count(1)


def _preload_reader(wait: Callable[[], object] = lambda: None) -> None:
    """On another thread, once `wait` returns, import what only a downloaded page needs."""
    from local_websearch.deadline import Task

    def prepare() -> None:
        wait()
        time.sleep(_HEAD_START_SECONDS)
        import_module("local_websearch.extract.web_page")
        import_module("local_websearch.extract.html")
        import_module("local_websearch.extract.html.choose.classifier").load_model()
        import_module("local_websearch.show.reading")
        import_module("local_websearch.store.artifacts").sweep()

    Task(prepare)


def begin(arguments: list[str]) -> None:
    """To be called before any other import of ours."""
    words = arguments[1:2] if arguments[:1] == ["call"] else arguments[:1]
    command = "".join(words).removeprefix("web_").replace("-", "_")
    gc.set_threshold(_GC_THRESHOLD_IN_A_LONG_RUN if command in _LONG_RUNNING_COMMANDS else _GC_THRESHOLD_AT_START)
    # A thread that tends a pipe should not wait long for one that imports or extracts.
    sys.setswitchinterval(0.001)
    # Looking for plugins means reading every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if {"--help", "-h"} & set(arguments):
        return
    if command == "search":
        from local_websearch.programs.pool import prewarm

        prewarm("ddgr")
    elif command in _COMMANDS_THAT_READ_PAGES:
        from local_websearch.programs.pool import prewarm

        # trafilatura takes longer to load than our imports and the download together.
        if command == "fetch" and not {"--fast", "--offset"} & set(arguments):
            prewarm(_TRAFILATURA)
        from local_websearch.programs import curl

        _preload_reader(curl.has_started.wait)


def tend_server() -> None:
    """To be called once the handshake is over, since hosts give that only a few seconds, and before each call."""
    _warm_server()
    # The last call's few cycles may hold whole pages, and would wait hundreds of calls for the raised threshold.
    gc.collect(1 if next(_calls) % _CALLS_PER_FULL_COLLECTION else 2)


@cache
def _warm_server() -> None:
    from local_websearch.programs.pool import prewarm

    # What has been loaded stays for good, so no collection need look at it.
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD_IN_A_LONG_RUN)
    prewarm(_TRAFILATURA, always=True)
    _preload_reader()


def leave(code: int) -> NoReturn:
    """Stop children and exit at once: the interpreter's teardown would add a tenth to a fetch."""
    if "local_websearch.programs.cleanup" in sys.modules:
        from local_websearch.programs import cleanup

        cleanup.destroy_all()
    os._exit(code)
