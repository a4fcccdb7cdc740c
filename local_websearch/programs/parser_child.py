"""Run as a program: caps this process's memory, then runs the script that the first argument names."""

import resource
import runpy
import sys
from contextlib import suppress
from pathlib import Path

_MAX_MEMORY = 2 << 30

if __name__ == "__main__":
    # macOS doesn't take this limit, and a lower one may be in force already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    # The caller may have found this package by a path of its own.
    sys.path.append(str(Path(__file__).parents[2]))
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
