"""A page as it was at one moment: what the cache keeps and the tools show."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from local_websearch.extract.document import Document
from local_websearch.net.guard import Hop


@dataclass
class Snapshot:
    document: Document
    url: str
    status: int = 200
    media_type: str = ""
    # The fragment that a redirect added, if any.
    fragment: str = ""
    # Who supplied the text, when it is not the page's own server.
    via: str = ""
    hops: list[Hop] = field(default_factory=list)
    # URL -> the headers that ask its server whether this copy is still right.
    validators: dict[str, dict[str, str]] = field(default_factory=dict)
    fetched_at: float = field(default_factory=time.time)
    may_be_kept: bool = True
    # Where a body that is not text was saved. The document is then empty.
    file: Path | None = None

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(self.document.content.encode(errors="replace")).hexdigest()[:16]

    @property
    def age(self) -> float:
        return max(0.0, time.time() - self.fetched_at)
