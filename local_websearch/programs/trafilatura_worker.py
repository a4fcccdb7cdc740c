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

_POLL_SECONDS = 0.003
_SECONDS_TO_END = 1
_FLAGS = ("--input-dir", "in", "--output-dir", "out", "--keep-dirs", "--parallel", "1")


class Worker:
    """For one thread at a time. Raises OSError without a temporary folder that can hold pipes."""

    def __init__(self, argv: list[str], pages: int) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="local-websearch.work-"))
        cleanup.watch(self._folder)
        self._pages = pages
        self._finished = 0
        # The pipe at which the process is waiting, once we have seen that it is.
        self._pipe: BinaryIO | None = None
        try:
            for number in range(pages + 1):
                self._place("in", number).mkdir()
                os.mkfifo(self._place("in", number) / "a.html")
            self._child = Child([*argv, *_FLAGS], folder=self._folder)
        except BaseException:
            cleanup.destroy(self._folder)
            raise
        self._process = Task(lambda: self._child.finish(Deadline(), DOING))

    def _place(self, side: str, number: int) -> Path:
        """Each pipe is a folder deeper than the last, which fixes the order in which they are read."""
        return self._folder / side / ("b/" * number)

    @property
    def is_used_up(self) -> bool:
        return self._finished == self._pages

    def run(self, html: bytes, deadline: Deadline) -> bytes | None:
        """Its output for the page, or None if the process has ended."""
        if not (pipe := self._await_reader(deadline)):
            return None
        self._pipe = None
        with suppress(BrokenPipeError), pipe:
            pipe.write(html)
        self._finished += 1
        # A page with no text leaves no file, so the sign that it is done is that the next one is asked for.
        if not self._await_reader(deadline):
            return None
        output = next(self._place("out", self._finished - 1).glob("a.*"), None)
        return output.read_bytes() if output else b""

    def _await_reader(self, deadline: Deadline) -> BinaryIO | None:
        while not self._open_pipe() and not self._process.is_done_within(_POLL_SECONDS):
            deadline.check(DOING)
        return self._pipe

    def _open_pipe(self) -> BinaryIO | None:
        if not self._pipe:
            try:
                descriptor = os.open(self._place("in", self._finished) / "a.html", os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno == errno.ENXIO:  # Nobody is reading it yet.
                    return None
                raise
            os.set_blocking(descriptor, True)
            self._pipe = os.fdopen(descriptor, "wb")
        return self._pipe

    def close(self, *, is_idle: bool) -> None:
        """An idle process is left to end by itself: killed, it would leave its own child for init to reap."""
        pipe = None
        with suppress(OSError):
            pipe = self._open_pipe() if is_idle else None
        if not pipe:
            self._child.interrupt()
        cleanup.destroy(self._folder)
        if pipe:
            pipe.close()
            Task(self._see_off)

    def _see_off(self) -> None:
        if not self._process.is_done_within(_SECONDS_TO_END):
            self._child.interrupt()
