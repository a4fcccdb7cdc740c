"""Becomes the browser, with stdin and stdout moved to descriptors 3 and 4, where it speaks the DevTools protocol.

`subprocess` can't choose a descriptor's number without a shell, or a hook that is unsafe beside threads.
"""

import os
import sys


def main() -> None:
    os.dup2(0, 3)
    os.dup2(1, 4)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        os.execv(sys.argv[1], sys.argv[1:])
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    main()
