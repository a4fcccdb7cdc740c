"""Running the product as its users do, and watching its processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from local_websearch.call import Call
from local_websearch.errors import WebToolError
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry

COMMAND = str(Path(sys.executable).with_name("local-websearch"))


def cli(*arguments, stdin="", **options):
    return subprocess.run(
        [COMMAND, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=60, **options
    )


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def tool(name, /, **arguments):
    """In this process, which is quicker than the command."""
    return registry.run(name, arguments, Call(load_config()))


def failure(name, /, **arguments):
    try:
        result = tool(name, **arguments)
    except WebToolError as error:
        return error
    raise AssertionError(f"Expected a failure, but got: {result.text}")


def fetch(url, **arguments):
    """Without trafilatura, for tests that are not about extraction."""
    return tool("web_fetch", url=url, **{"fast": True} | arguments)


def fetch_failure(url, **arguments):
    return failure("web_fetch", url=url, **{"fast": True} | arguments)


def temporary_files():
    return [path.name for path in Path(os.environ["TMPDIR"]).iterdir()]


def wait_until(condition, seconds=10):
    end = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return met


def _command_lines():
    if not Path("/proc/self").exists():
        yield from subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], text=True).splitlines()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield (folder / "cmdline").read_text(errors="replace").replace("\0", " ")


def processes_with(text):
    """The command lines of live processes that hold this text."""
    return [line for line in _command_lines() if text in line]


def stand_in(path, code, version="99.0"):
    """An executable Python script in place of a program."""
    prologue = f"import os, sys, time\nif '--version' in sys.argv: print('{version}'); sys.exit()\n"
    path.write_text(f"#!{sys.executable}\n{prologue}{code}\n")
    path.chmod(0o755)
    return str(path)
