"""One trafilatura process that takes page after page.

On stdin it reads a single page, and starting it costs as much as four pages. So it runs on an --input-dir whose
files are named pipes: it starts before any page has arrived, and waits at each pipe until we write one.
"""

import errno
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from local_websearch.deadline import Deadline, Task
from local_websearch.programs import cleanup
from local_websearch.programs.runner import Child
from local_websearch.programs.trafilatura import DOING

_PIPES = 50
_POLL_SECONDS = 0.003
_SECONDS_TO_END = 0.3
# Above one, --parallel would deal the pipes out ten at a time.
_FLAGS = ("--input-dir", "in", "--output-dir", "out", "--keep-dirs", "--parallel", "1")

_Pipe = tuple[Path, BinaryIO]


class Worker:
    """For one thread at a time. Raises OSError without a temporary folder that can hold pipes."""

    def __init__(self, argv: list[str]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="local-websearch.work-"))
        cleanup.watch(self._folder)
        self._unused = [self._folder / "in" / f"{number}.html" for number in range(_PIPES)]
        self._waiting_at: _Pipe | None = None
        self._is_dismissed = False
        try:
            (self._folder / "in").mkdir()
            for path in self._unused:
                os.mkfifo(path)
            self._child = Child([*argv, *_FLAGS], folder=self._folder)
        except BaseException:
            cleanup.destroy(self._folder)
            raise
        self._process = Task(lambda: self._child.finish(Deadline(), DOING))

    @property
    def is_used_up(self) -> bool:
        return not self._unused

    def run(self, html: bytes, deadline: Deadline) -> bytes | None:
        """Its output for the page, or None if the process has ended."""
        if not (waiting_at := self._waiting_at or self._next_pipe(deadline)):
            return None
        path, pipe = waiting_at
        self._waiting_at = None
        with suppress(BrokenPipeError), pipe:
            pipe.write(html)
        # A page with no text leaves no file, so the sign that it is done is that the next one is asked for.
        self._waiting_at = self._next_pipe(deadline)
        if not self._waiting_at:
            return None
        output = next(self._folder.glob(f"out/{path.stem}.*"), None)
        return output.read_bytes() if output else b""

    def _next_pipe(self, deadline: Deadline) -> _Pipe | None:
        while not self._process.is_done_within(_POLL_SECONDS):
            deadline.check(DOING)
            if found := self._pipe_being_read():
                return found
        return None

    def _pipe_being_read(self) -> _Pipe | None:
        for path in self._unused:
            try:
                descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno == errno.ENXIO:  # Nobody is reading this one.
                    continue
                raise
            os.set_blocking(descriptor, True)
            self._unused.remove(path)
            return path, os.fdopen(descriptor, "wb")
        return None

    def dismiss(self) -> None:
        """Let an idle process end by itself: killed, it would leave its own child for init to reap."""
        with suppress(OSError):
            if waiting_at := self._waiting_at or self._pipe_being_read():
                with waiting_at[1]:
                    while self._unused:
                        self._unused.pop().unlink()
                self._is_dismissed = True

    def close(self) -> None:
        if not (self._is_dismissed and self._process.is_done_within(_SECONDS_TO_END)):
            self._child.interrupt()
            self._process.is_done_within(2)
        cleanup.destroy(self._folder)
