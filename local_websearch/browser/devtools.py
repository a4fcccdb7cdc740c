"""A running browser, and the DevTools protocol over its pipes: JSON messages, each ended by a NUL."""

import itertools
import json
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BufferedWriter
from typing import Any

from local_websearch.deadline import Deadline, Task
from local_websearch.errors import ChangedFormatError, TooLargeError, WebToolError, as_failure
from local_websearch.programs import chrome, cleanup
from local_websearch.text import quoted

Json = dict[str, Any]
# Called with an event's name and parameters, on the thread that reads the pipe: it must not wait.
Listener = Callable[[str, Json], None]

# The session of the browser itself.
ROOT = ""
_MAX_MESSAGE_BYTES = 100 << 20
_SECONDS_TO_DIE = 5


class CommandError(WebToolError):
    """The browser refused a command, as it does when the page has moved on."""


class Connection:
    def __init__(self, path: str, *, sandbox: bool) -> None:
        self.listeners: dict[str, Listener] = {}
        # Why the browser is gone, once it is.
        self.ended: WebToolError | None = None
        self._child, self._profile = chrome.start(path, sandbox=sandbox)
        self._numbers = itertools.count(1)
        self._awaited: dict[int, queue.SimpleQueue[Json]] = {}
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._partial = bytearray()
        # A thread of its own writes, so that a browser that has stopped reading holds up no caller.
        threading.Thread(target=self._write, args=(BufferedWriter(self._child.take_stdin()),), daemon=True).start()
        self._reader = Task(self._read)

    def send(self, session: str, method: str, /, **params: Any) -> None:
        """A command whose outcome doesn't matter. A session runs its commands in order."""
        self._post(next(self._numbers), session, method, params)

    def call(self, session: str, method: str, wait: Callable[[], float], /, **params: Any) -> Json:
        """`wait` says how long to block before asking it again, or raises."""
        number = next(self._numbers)
        answers = self._awaited[number] = queue.SimpleQueue()
        try:
            self._post(number, session, method, params)
            while not self.ended:
                with suppress(queue.Empty):
                    answer = answers.get(timeout=wait())
                    if "error" in answer:
                        raise CommandError(f"The browser refused {method}: {quoted(answer['error']['message'])}.")
                    return dict(answer["result"])
            raise self.ended
        finally:
            del self._awaited[number]

    def close(self) -> None:
        """Returns when the processes and the profile are gone."""
        self._child.interrupt()
        self._reader.is_done_within(_SECONDS_TO_DIE)

    def _post(self, number: int, session: str, method: str, params: Json) -> None:
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        if not self.ended:
            self._outbox.put(json.dumps(message).encode() + b"\0")

    def _write(self, pipe: BufferedWriter) -> None:
        with suppress(OSError), pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()

    def _read(self) -> None:
        try:
            ended = chrome.failure(self._child.finish(Deadline(), "", on_output=self._receive))
        except Exception as error:
            ended = as_failure(error)
        cleanup.destroy(self._profile)
        self.ended = ended
        self._outbox.put(b"")

    def _receive(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\0")
        for end in ends:
            try:
                message = json.loads((self._partial + end).decode(errors="replace"))
            except ValueError:
                raise ChangedFormatError(
                    "What the browser sent is not the DevTools protocol. Check browser_path."
                ) from None
            self._partial.clear()
            if "id" in message:
                if answers := self._awaited.get(message["id"]):
                    answers.put(message)
            elif listener := self.listeners.get(message.get("sessionId", ROOT)):
                listener(message["method"], message.get("params", {}))
        self._partial += rest
        if len(self._partial) > _MAX_MESSAGE_BYTES:
            raise TooLargeError(f"The page made the browser send over {_MAX_MESSAGE_BYTES >> 20} MB at once.")
