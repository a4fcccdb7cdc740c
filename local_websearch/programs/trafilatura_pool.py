"""Pages that threads submit at about the same time share one trafilatura start-up, through --input-dir."""

import os
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from local_websearch.deadline import Deadline, Task
from local_websearch.errors import TimedOutError, UnreadableError
from local_websearch.programs import cleanup
from local_websearch.programs.runner import Child
from local_websearch.programs.trafilatura import Options, Trafilatura, checked

# Waiting longer than this for the next page costs more than another start-up would.
_QUIET_SECONDS = 0.25


@dataclass
class _Group:
    pages: list[bytes] = field(default_factory=list)
    last_arrival: float = 0.0
    folder: Path | None = None
    run: Task[None] = field(init=False)


class TrafilaturaPool(Trafilatura):
    def __init__(self, configured_path: str, expected_pages: int, deadline: Deadline) -> None:
        super().__init__(configured_path)
        self._awaited = expected_pages
        self._lifetime = Deadline(parent=deadline)
        self._changed = threading.Condition()
        self._gathering: dict[Options, _Group] = {}
        self._groups: list[_Group] = []

    def warm_up(self, options: Options, deadline: Deadline) -> None:
        """A directory run can't start before its pages are there."""

    def run(self, html: bytes, options: Options, deadline: Deadline) -> str:
        argv = self.argv(options, deadline)
        with self._changed:
            if not (group := self._gathering.get(options)):
                group = self._gathering[options] = _Group()
                group.run = Task(lambda: self._run_group(options, argv))
                self._groups.append(group)
            number = len(group.pages)
            group.pages.append(html)
            group.last_arrival = time.monotonic()
            self._awaited -= 1
            self._changed.notify_all()
        try:
            group.run.result(deadline, "running trafilatura")
        except OSError:
            return super().run(html, options, deadline)  # No usable temporary folder.
        except (TimedOutError, UnreadableError):
            # Another page may have stalled or crashed the run after this one was done.
            if not self._output(group, number):
                raise
        return checked(self._output(group, number), options)

    @staticmethod
    def _output(group: _Group, number: int) -> bytes:
        outputs = group.folder.glob(f"out/**/{number}.*") if group.folder else ()
        return b"".join(path.read_bytes() for path in outputs)

    def _run_group(self, options: Options, argv: list[str]) -> None:
        with self._changed:
            group = self._gathering[options]
            while self._awaited > 0 and (left := group.last_arrival + _QUIET_SECONDS - time.monotonic()) > 0:
                self._changed.wait(left)
            del self._gathering[options]
        group.folder = folder = Path(tempfile.mkdtemp(prefix="local-websearch.work-"))
        cleanup.watch(folder)
        (folder / "in").mkdir()
        for number, html in enumerate(group.pages):
            (folder / "in" / f"{number}.html").write_bytes(html)
        workers = min(len(group.pages), os.cpu_count() or 1, 8)
        flags = ["--input-dir", "in", "--output-dir", "out", "--keep-dirs", "--parallel", str(workers)]
        finished = Child([*argv, *flags], folder=folder).finish(self._lifetime, "running trafilatura")
        if finished.code:
            raise UnreadableError(f"trafilatura crashed ({finished.last_words()})")

    def close(self) -> None:
        self._lifetime.cancel()
        for group in self._groups:
            with suppress(Exception):
                group.run.result(Deadline(2), "stopping trafilatura")
            if group.folder:
                cleanup.destroy(group.folder)
