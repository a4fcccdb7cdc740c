"""What a tool is given, and what it returns."""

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
    # No limit of its own: each tool sets one within it. A front cancels the call through it.
    deadline: Deadline = field(default_factory=Deadline)
    progress: Callable[[str], None] = lambda message: None
    # A model that the host lends.
    model: "Model | None" = None

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def max_bytes(self) -> int:
        """Of a result's whole text."""
        return self.settings.max_output_bytes or UNLIMITED


class Image(NamedTuple):
    data: bytes
    media_type: str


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
