"""Declarations as a Document: an entry for each, with its signature, comment, file and line."""

import json
import re

from local_websearch.extract.api.declarations import Declaration
from local_websearch.extract.document import Document
from local_websearch.extract.markup import Writer, code_block, heading, prose, verbatim
from local_websearch.extract.reader_input import ReaderInput
from local_websearch.extract.text import markdown_part
from local_websearch.text import one_line

# Entries are siblings, so that a class's name returns the class without the text of all its members.
_ENTRY_LEVEL = 2
# A reST title with an underline of tildes, which Markdown takes for a code fence. A line that ends in a colon has one.
_TILDE_TITLE = re.compile(r"((?:\A|\n\n)(?!~)\S.*+(?<!:)\n)(~{4,}+)$", re.M)


def _as_markdown(docstring: str) -> str:
    return _TILDE_TITLE.sub(lambda title: title[1] + "-" * len(title[2]), docstring)


def read_api(source: ReaderInput) -> Document:
    page, writer = json.loads(source.body.data), Writer()
    is_python = page["language"] == "python"
    for declaration in (Declaration(*fields) for fields in page["declarations"]):
        start = writer.write(heading(_ENTRY_LEVEL, one_line(verbatim(declaration.name), 500)))
        for name in (declaration.name, *declaration.aliases):
            writer.anchors.setdefault(name, start)
        if declaration.signature:
            place = f"{'#' if is_python else '//'} {one_line(page['path'], 500)}:{declaration.line}"
            writer.write(code_block(verbatim(f"{place}\n{declaration.signature}"), page["language"]))
        if declaration.comment:
            comment = _as_markdown(declaration.comment) if is_python else declaration.comment
            writer.include(markdown_part(comment), below=_ENTRY_LEVEL)
        if declaration.members:
            writer.write(prose(verbatim(f"Members: {', '.join(declaration.members)}")))
    return writer.document(page["path"])
