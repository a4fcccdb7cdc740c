"""`call --stream`: one tool call as JSON lines, in which the host can lend its model."""

import base64
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

from pydantic import ValidationError

from local_websearch.deadline import Deadline, Task
from local_websearch.errors import WebToolError
from local_websearch.net.chat import Completion
from local_websearch.net.service import Shape
from local_websearch.settings.load import Config
from local_websearch.store import artifacts
from local_websearch.text import one_line
from local_websearch.tools import registry
from local_websearch.tools.call import Call, Result

_MAX_REPLY_BYTES = 10_000_000


class _ModelReply(Shape):
    id: int | None = None
    text: str = ""
    cut_off: bool = False
    error: str | None = None


class Stream:
    def __init__(self, replies: BinaryIO, write: Callable[[Any], None]) -> None:
        self._replies, self._write = replies, write
        self._writing, self._asking = threading.Lock(), threading.Lock()
        self._asked = 0

    def send(self, kind: str, **fields: Any) -> None:
        with self._writing:
            self._write({"type": kind, **fields})

    def ask(self, request: dict[str, Any]) -> Completion:
        """One request at a time, so each line on stdin answers the last request."""
        with self._asking:
            self._asked += 1
            self.send("model_request", id=self._asked, **request)
            line = self._replies.readline(_MAX_REPLY_BYTES)
        try:
            reply = _ModelReply.model_validate_json(line)
        except ValidationError:
            raise WebToolError("The host sent no valid model reply.") from None
        if reply.error:
            raise WebToolError(one_line(reply.error))
        return Completion(reply.text, reply.cut_off)

    def run(self, tool: str, prepare: Callable[[], tuple[Any, Config]], model_name: str | None, context: int) -> int:
        """The exit code. The last line is always the result."""
        outcome: Result | WebToolError
        try:
            arguments, config = prepare()
            model = _HostModel(model_name, context, self) if model_name else None
            call = Call(config, progress=lambda message: self.send("progress", message=one_line(message)), model=model)
            outcome = registry.run(tool, arguments, call)
        except WebToolError as error:
            outcome = error
        images = [
            {"data": base64.b64encode(image.data).decode(), "mime_type": image.media_type}
            for image in (outcome.images if isinstance(outcome, Result) else ())
        ]
        folders = [str(folder) for folder in artifacts.made_here()]
        self.send("result", **registry.envelope(outcome), images=images, folders=folders)
        return 0 if isinstance(outcome, Result) else outcome.exit_code


@dataclass(frozen=True)
class _HostModel:
    name: str
    context: int
    stream: Stream

    def context_tokens(self, deadline: Deadline) -> int | None:
        return self.context or None

    def complete(self, system: str, prompt: str, max_tokens: int, deadline: Deadline) -> Completion:
        task = Task(lambda: self.stream.ask({"system": system, "prompt": prompt, "max_tokens": max_tokens}))
        return task.result(deadline, f"waiting for {self.name}")
