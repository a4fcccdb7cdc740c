"""What extraction takes and gives."""

from dataclasses import dataclass, field
from typing import Literal

Extractor = Literal["auto", "trafilatura", "full"]
Format = Literal["markdown", "text", "html", "xml"]


@dataclass(frozen=True)
class ExtractOptions:
    format: Format = "markdown"
    extractor: Extractor = "auto"
    selector: str | None = None
    include_links: bool = True
    abs_links: bool = True
    include_tables: bool = True
    include_images: bool = False
    include_comments: bool = False
    fast: bool = False


@dataclass
class Document:
    content: str
    title: str = ""
    # False for text that only looks like Markdown here and there: source, JSON, XML.
    is_markdown: bool = True
    # Fragment id -> offset of the line where its block starts. Of several at one offset, the best to cite is first.
    anchors: dict[str, int] = field(default_factory=dict)
    # The page's visible text that is not in `content`, so that a find can search it too.
    left_out: str = ""
    notices: list[str] = field(default_factory=list)
    xml: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
