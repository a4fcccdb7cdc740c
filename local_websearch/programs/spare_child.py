"""Run as a script: load a bundled program, then run it with the arguments and environment on stdin's first line."""

import gc
import json
import os
import sys
from importlib import import_module

if __name__ == "__main__":
    # Imports make no garbage, and looking for it is a twentieth of trafilatura's time on a page.
    gc.disable()
    program = import_module(sys.argv[1])
    gc.freeze()
    gc.enable()
    sys.argv, environment = json.loads(sys.stdin.buffer.readline())
    os.environ.update(environment)
    program.main()
