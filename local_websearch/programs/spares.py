"""Bundled programs that start before their work is known, since start-up takes longer than most of that work."""

import json
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from local_websearch.errors import WebToolError
from local_websearch.programs.locate import bundled
from local_websearch.programs.runner import Child

# The module that holds each command's `main`.
_MODULES = {"ddgr": "ddgr", "trafilatura": "trafilatura.cli"}

_lock = threading.Lock()
# By the path of the command that each stands in for.
_waiting: dict[str, "_Spare"] = {}


class _Spare(Child):
    def __init__(self, name: str, renew: bool) -> None:
        super().__init__([sys.executable, "-P", str(Path(__file__).with_name("spare_child.py")), _MODULES[name]])
        self.name, self.renew = name, renew

    def begin(self, argv: list[str], env: Mapping[str, str]) -> bool:
        """False if it has died, or if the line is more than its pipe holds."""
        line = f"{json.dumps([argv, dict(env)])}\n".encode()
        with suppress(OSError):
            return self.is_running() and self._pipes["stdin"].write(line) == len(line)
        return False


def start_spare(name: str, *, renew: bool = False) -> None:
    """With `renew`, another starts whenever one is taken."""
    with _lock, suppress(WebToolError):
        if (path := bundled(name)) and path not in _waiting:
            _waiting[path] = _Spare(name, renew)


def take_spare(argv: list[str], env: Mapping[str, str] | None = None) -> Child | None:
    """The command, already running, if a spare of it was waiting."""
    with _lock:
        if not (spare := _waiting.pop(argv[0], None)):
            return None
    has_begun = spare.begin(argv, env or {})
    if spare.renew:
        start_spare(spare.name, renew=True)
    if has_begun:
        return spare
    spare.kill()
    return None


def spare_or_new(argv: list[str], env: Mapping[str, str] | None = None) -> Child:
    return take_spare(argv, env) or Child(argv, env)
