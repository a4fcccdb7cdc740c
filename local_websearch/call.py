"""What a tool is given, and what it returns."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from local_websearch.deadline import Deadline
from local_websearch.settings.load import Config
from local_websearch.settings.model import Settings
from local_websearch.text import UNLIMITED

if TYPE_CHECKING:
    from local_websearch.llm.base import Model


@dataclass(frozen=True)
class Call:
    config: Config
    # It has no limit: each tool sets its own within it. The caller uses it to cancel.
    deadline: Deadline = field(default_factory=Deadline)
    progress: Callable[[str], None] = lambda message: None
    # The host's own model, if it offers one.
    model: "Model | None" = None
    # The seconds between the call's arrival and the tool's start.
    waited: float = 0.0

    def seconds(self, timeout_ms: int) -> float:
        """What is left of a timeout, which counts from the call's arrival."""
        return timeout_ms / 1000 - self.waited

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def max_bytes(self) -> int:
        """The cap on a result's whole text."""
        return self.settings.max_output_bytes or UNLIMITED


class Image(NamedTuple):
    data: bytes
    media_type: str

    def as_base64(self) -> str:
        return base64.b64encode(self.data).decode()


@dataclass(frozen=True)
class Result:
    # What a model should see: a header, then capped content.
    text: str
    details: dict[str, Any]
    # The whole content, with no header and no cap.
    content: str = field(repr=False)
    images: tuple[Image, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return self.text
