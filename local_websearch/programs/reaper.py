"""Cleans up after a parent that could not: one killed by SIGKILL, or by a signal that it doesn't handle.

The parent runs this file and reports on a pipe what it has started and finished. The pipe closes however the
parent ends, and whatever is still listed then is killed or removed. It imports almost nothing, to start fast.
"""

import os
import sys

_SIGKILL = 9


def main() -> None:
    unfinished: set[bytes] = set()
    for line in sys.stdin.buffer:
        (unfinished.add if line.startswith(b"+") else unfinished.discard)(line[1:-1])
    # Process groups first, so that nothing is still writing to the folders.
    for entry in sorted(unfinished, key=bytes.isdigit, reverse=True):
        try:
            if entry.isdigit():
                os.killpg(int(entry), _SIGKILL)
            else:
                import shutil

                shutil.rmtree(bytes.fromhex(entry[1:].decode()))
        except OSError:
            continue


if __name__ == "__main__":
    main()
