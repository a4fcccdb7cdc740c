"""When a provider may next be asked, as all processes see it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.store.locks import locked


@dataclass
class Pace:
    last_request: float = 0.0
    rest_until: float = 0.0
    # The kind of failure that it is resting from.
    reason: str = ""

    @property
    def rest_left(self) -> float:
        return max(0.0, self.rest_until - time.time())


@contextmanager
def shared_pace(cache_folder: Path, name: str, deadline: Deadline) -> Iterator[Pace]:
    """The provider's state, locked. Changes to it are saved."""
    with locked(cache_folder, name, deadline) as file:
        try:
            pace = Pace(**json.load(file))
        except (ValueError, TypeError, OSError):
            pace = Pace()
        yield pace
        with suppress(OSError):
            file.seek(0)
            file.write(json.dumps(asdict(pace)).encode())
            file.truncate()
