"""A page to a Document."""

from collections.abc import Callable

import turbohtml

from local_websearch.errors import UnreadableError, UsageError
from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.html.page import Page


def read_page(page: Page, options: ExtractOptions, opinion: Callable[[], str | None]) -> Document:
    try:
        roots = page.tree.select(options.selector or "body")
    except turbohtml.SelectorSyntaxError as error:
        raise UsageError(f"selector is not valid CSS: {error}") from error
    content = "\n\n".join(root.to_markdown().strip() for root in roots)
    if not content:
        raise UnreadableError("The page has no readable text.")
    if options.extractor == "auto" and not options.selector:
        opinion()
    return Document(content, title=page.title)


def fragment_markdown(html: str, url: str) -> str:
    return Page(html.encode(), url=url, charset="utf-8").tree.to_markdown().strip()
