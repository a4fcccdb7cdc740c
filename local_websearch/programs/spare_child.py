"""Run as a script: load a bundled program, then run it for each request on stdin.

A request is a line of JSON: the arguments, the environment and the size of the input that follows. If there is a
size, a NUL ends the output and the next request is awaited.
"""

import gc
import io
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
    requests = sys.stdin.buffer
    original = sys.stdin  # Dropped, it would close the pipe.
    while line := requests.readline():
        sys.argv, environment, size = json.loads(line)
        os.environ.update(environment)
        sys.stdin = original if size is None else io.TextIOWrapper(io.BytesIO(requests.read(size)))
        program.main()
        if size is None:
            break
        print(end="\0", flush=True)
