"""The HTML reader: bytes to Markdown, rendered from the page's own tree. It starts no process and does no I/O."""

from local_websearch.extract.html.page import Page
from local_websearch.extract.html.reader import fragment_markdown, read_page

__all__ = ["Page", "fragment_markdown", "read_page"]
