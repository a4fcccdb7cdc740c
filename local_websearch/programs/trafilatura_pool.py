"""Pages that threads submit at about the same time share trafilatura's start-up, through --input-dir."""

import math
import os
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from local_websearch.deadline import Deadline, Task
from local_websearch.programs import cleanup
from local_websearch.programs.runner import Child
from local_websearch.programs.trafilatura import (
    DOING,
    Options,
    Trafilatura,
    checked,
    feed,
    raise_if_crashed,
    take_spare,
)

# Waiting longer than this for the next page costs more than another start-up would.
_QUIET_SECONDS = 0.2
_MAX_RUNS_AT_ONCE = 5


@dataclass
class _Group:
    pages: list[bytes] = field(default_factory=list)
    last_arrival: float = 0.0
    folder: Path | None = None
    run: Task[None] = field(init=False)

    def output(self, number: int, options: Options) -> bytes:
        path = self.folder and self.folder / "out" / f"{number}.{'xml' if options.output == 'xml' else 'txt'}"
        return path.read_bytes() if path and path.exists() else b""


class TrafilaturaPool(Trafilatura):
    """One run for each processor: --parallel deals files ten at a time, so it would give a batch one worker."""

    def __init__(self, configured_path: str, expected_pages: int, deadline: Deadline) -> None:
        super().__init__(configured_path)
        self._awaited = expected_pages
        self._group_size = math.ceil(expected_pages / min(os.cpu_count() or 1, _MAX_RUNS_AT_ONCE))
        self._may_take_spare = threading.Semaphore()
        self._lifetime = Deadline(parent=deadline)
        self._changed = threading.Condition()
        self._gathering: dict[Options, _Group] = {}
        self._groups: list[_Group] = []

    def warm_up(self, options: Options, deadline: Deadline) -> None:
        """A directory run can't start before its pages are there."""

    def run(self, html: bytes, options: Options, deadline: Deadline) -> str:
        argv = self.argv(options, deadline)
        # Only once: its replacement would still be starting up.
        spare = take_spare(argv) if self._may_take_spare.acquire(blocking=False) else None
        if spare:
            with self._changed:
                self._count_arrival()
            return feed(spare, html, options, deadline)
        with self._changed:
            group, number = self._join(html, options, argv)
            self._count_arrival()
        # A page that is done doesn't wait for the others, one of which may stall or crash the run.
        while True:
            has_ended = group.run.is_done_within(deadline.next_wait(DOING))
            if (output := group.output(number, options)).rstrip().endswith(b"</doc>") and options.output == "xml":
                return checked(output, options)
            if has_ended:
                break
        try:
            group.run.result(deadline, DOING)
        except OSError:
            return super().run(html, options, deadline)  # No usable temporary folder.
        return checked(output, options)

    def _count_arrival(self) -> None:
        self._awaited -= 1
        self._changed.notify_all()

    def _join(self, html: bytes, options: Options, argv: list[str]) -> tuple[_Group, int]:
        group = self._gathering.get(options)
        if not group or len(group.pages) >= self._group_size:
            group = self._gathering[options] = new = _Group()
            group.run = Task(lambda: self._run_group(new, options, argv))
            self._groups.append(group)
        group.pages.append(html)
        group.last_arrival = time.monotonic()
        return group, len(group.pages) - 1

    def _run_group(self, group: _Group, options: Options, argv: list[str]) -> None:
        with self._changed:
            while self._awaited > 0 and len(group.pages) < self._group_size:
                if not self._changed.wait(group.last_arrival + _QUIET_SECONDS - time.monotonic()):
                    break
            if self._gathering.get(options) is group:
                del self._gathering[options]
        self._lifetime.check(DOING)
        group.folder = folder = Path(tempfile.mkdtemp(prefix="local-websearch.work-"))
        cleanup.watch(folder)
        (folder / "in").mkdir()
        for number, html in enumerate(group.pages):
            (folder / "in" / f"{number}.html").write_bytes(html)
        flags = ["--input-dir", "in", "--output-dir", "out", "--keep-dirs", "--parallel", "1"]
        raise_if_crashed(Child([*argv, *flags], folder=folder).finish(self._lifetime, DOING))

    def close(self) -> None:
        self._lifetime.cancel()
        for group in self._groups:
            group.run.is_done_within(2)
            if group.folder:
                cleanup.destroy(group.folder)
