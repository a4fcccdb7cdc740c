"""Running the product as its users do, and watching its processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from local_websearch.errors import WebToolError
from local_websearch.settings.load import load_config
from local_websearch.tools import registry
from local_websearch.tools.call import Call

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


def processes_with(text):
    """The command lines of live processes that hold this text."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "stat=,args="], capture_output=True, text=True, check=True)
    return [line for line in listing.stdout.splitlines() if text in line and not line.lstrip().startswith("Z")]


def stand_in(path, code, version="99.0"):
    """An executable Python script in place of a program."""
    prologue = f"import os, sys, time\nif '--version' in sys.argv: print('{version}'); sys.exit()\n"
    path.write_text(f"#!{sys.executable}\n{prologue}{code}\n")
    path.chmod(0o755)
    return str(path)
