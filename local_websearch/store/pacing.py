"""When a service may next be asked, as all processes see it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.store.locks import locked

_LONGEST_REST = 24 * 3600
# No call waits longer for a turn.
_LONGEST_QUEUE = 120


@dataclass
class Pace:
    # The latest turn that was handed out. It may still be in the future.
    last_turn: float = 0.0
    rest_until: float = 0.0
    # The kind of failure that it is resting from.
    reason: str = ""

    @property
    def rest_left(self) -> float:
        return max(0.0, self.rest_until - time.time())

    def rest(self, seconds: float, reason: str) -> None:
        if seconds > self.rest_left:
            self.rest_until, self.reason = time.time() + min(seconds, _LONGEST_REST), reason

    def wait_for_turn(self, interval: float) -> float:
        return max(0.0, self.last_turn + interval - time.time())


def _read(saved: bytes) -> Pace:
    """A damaged file, or one from before the clock was set back, counts as none."""
    with suppress(ValueError, TypeError):
        pace = Pace(**json.loads(saved))
        if pace.rest_left <= _LONGEST_REST and pace.wait_for_turn(0) <= _LONGEST_QUEUE:
            return pace
    return Pace()


@contextmanager
def shared_pace(cache_folder: Path, name: str, deadline: Deadline) -> Iterator[Pace]:
    """The service's state, locked. Changes to it are saved."""
    with locked(cache_folder, name, deadline) as file:
        pace = _read(file.read(1000))
        yield pace
        with suppress(OSError):
            file.seek(0)
            file.write(json.dumps(asdict(pace)).encode())
            file.truncate()
