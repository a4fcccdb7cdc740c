"""Keeps the list of running process groups and unfinished folders, so that none outlives this process."""

import atexit
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

_lock = threading.RLock()
_unfinished: set[int | Path] = set()
_reaper_pipe: int | None = None


def _start_reaper() -> int:
    read_end, write_end = os.pipe()
    try:
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py"))],
            {},
            file_actions=[
                (os.POSIX_SPAWN_DUP2, read_end, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setpgroup=0,
        )
    finally:
        os.close(read_end)
    return write_end


def _tell_reaper(sign: str, item: int | Path) -> None:
    global _reaper_pipe
    entry = str(item) if isinstance(item, int) else "/" + bytes(item).hex()
    # The reaper is a backstop: a call must not fail for want of it.
    with suppress(OSError):
        if _reaper_pipe is None:
            _reaper_pipe = _start_reaper()
        os.write(_reaper_pipe, f"{sign}{entry}\n".encode())


def watch(item: int | Path) -> None:
    """Have a process group killed, or a folder removed, if this process ends before `release`."""
    with _lock:
        _unfinished.add(item)
        _tell_reaper("+", item)


def release(item: int | Path) -> None:
    with _lock:
        _unfinished.discard(item)
        _tell_reaper("-", item)


def destroy(item: int | Path) -> None:
    if isinstance(item, int):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(item, signal.SIGKILL)
    else:
        import shutil

        shutil.rmtree(item, ignore_errors=True)
    release(item)


@atexit.register
def destroy_all() -> None:
    with _lock:
        for item in sorted(_unfinished, key=lambda item: isinstance(item, Path)):
            destroy(item)
