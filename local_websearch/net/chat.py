"""The Chat Completions reply, which model endpoints and Aliyun share."""

import re
from typing import NamedTuple

from pydantic import Field

from local_websearch.errors import WebToolError
from local_websearch.net.service import Shape


class Completion(NamedTuple):
    text: str
    cut_off: bool = False

    def checked(self, model: str) -> "Completion":
        """Without a thinking model's thoughts. An answer that was nothing else is a failure."""
        text = re.sub(r"\A\s*<think>.*?(</think>|\Z)", "", self.text, flags=re.DOTALL).strip()
        if not text:
            cause = " It spent its tokens thinking: raise smart_query_max_tokens." if self.cut_off or self.text else ""
            raise WebToolError(f"{model} gave an empty answer.{cause}")
        return self._replace(text=text)


class _Message(Shape):
    content: str | None = None


class _Choice(Shape):
    message: _Message
    finish_reason: str | None = None


class ChatReply(Shape):
    choices: list[_Choice] = Field(min_length=1)

    def completion(self) -> Completion:
        return Completion(self.choices[0].message.content or "", self.choices[0].finish_reason == "length")
