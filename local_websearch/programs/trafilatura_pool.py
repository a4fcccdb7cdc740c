"""Pages that are read side by side share a few trafilatura processes."""

import math
import os
import threading
import time
from collections import defaultdict
from contextlib import suppress

from local_websearch.deadline import Cancelled, Deadline
from local_websearch.errors import WebToolError
from local_websearch.programs.spares import take_spare
from local_websearch.programs.trafilatura import DOING, Options, Trafilatura, checked, feed
from local_websearch.programs.trafilatura_worker import Worker

# A start-up costs as much as this many pages.
_PAGES_WORTH_A_WORKER = 4
_MAX_WORKERS = 5
_MOST_PAGES_EACH = 100
# When no page has been finished for this long, the workers are stuck on hard ones, and the rest get another.
_PATIENCE_SECONDS = 1.0


class TrafilaturaPool(Trafilatura):
    def __init__(self, configured_path: str, expected_pages: int) -> None:
        super().__init__(configured_path)
        self._size = min(os.cpu_count() or 1, math.ceil(expected_pages / _PAGES_WORTH_A_WORKER), _MAX_WORKERS)
        self._pages_each = min(expected_pages, _MOST_PAGES_EACH)
        self._may_take_spare = threading.Semaphore()
        self._changed = threading.Condition()
        self._workers: dict[Options, set[Worker]] = defaultdict(set)
        self._busy: set[Worker] = set()
        self._last_change = time.monotonic()
        self._is_closed = False

    def warm_up(self, options: Options, deadline: Deadline) -> None:
        # What goes wrong here is reported by `run`, if the page turns out to need it.
        with suppress(WebToolError, OSError):
            argv = self.argv(options, deadline)
            with self._changed:
                self._grow_to(self._size, options, argv)

    def run(self, html: bytes, options: Options, deadline: Deadline) -> str:
        argv = self.argv(options, deadline)
        # Only once: its replacement would still be starting up.
        if self._may_take_spare.acquire(blocking=False) and (spare := take_spare(argv)):
            return feed(spare, html, options, deadline)
        with suppress(OSError):
            if (output := self._run_on_worker(html, options, argv, deadline)) is not None:
                return checked(output, options)
        # No pipes could be made, or the worker died: a process for this page alone either works or says why not.
        return super().run(html, options, deadline)

    def _run_on_worker(self, html: bytes, options: Options, argv: list[str], deadline: Deadline) -> bytes | None:
        worker, output = self._reserve(options, argv, deadline), None
        try:
            output = worker.run(html, deadline)
        finally:
            with self._changed:
                self._busy.remove(worker)
                if output is None or worker.is_used_up:
                    self._workers[options].discard(worker)
                    worker.close(is_idle=output is not None)
                self._last_change = time.monotonic()
                self._changed.notify_all()
        return output

    def _reserve(self, options: Options, argv: list[str], deadline: Deadline) -> Worker:
        with self._changed:
            workers = self._workers[options]
            while not (idle := workers - self._busy):
                is_stuck = time.monotonic() - self._last_change > _PATIENCE_SECONDS
                if not self._grow_to(_MAX_WORKERS if is_stuck else self._size, options, argv):
                    self._changed.wait(deadline.next_wait(DOING))
            self._busy.add(worker := idle.pop())
            return worker

    def _grow_to(self, size: int, options: Options, argv: list[str]) -> bool:
        """By one worker at most."""
        if self._is_closed:
            raise Cancelled
        if len(self._workers[options]) >= size:
            return False
        self._workers[options].add(Worker(argv, self._pages_each))
        self._last_change = time.monotonic()
        return True

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            for workers in self._workers.values():
                for worker in workers:
                    worker.close(is_idle=worker not in self._busy)
