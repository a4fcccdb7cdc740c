"""The HTML reader: bytes to Markdown, rendered from the page's own tree. It starts no process and does no I/O."""

from local_websearch.extract.html.page import Page
from local_websearch.extract.html.reader import read_fragment, read_page

__all__ = ["Page", "read_fragment", "read_page"]
