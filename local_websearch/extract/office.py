"""Word, PowerPoint, Excel, OpenDocument and EPUB files as Markdown."""

from local_websearch.errors import UnreadableError
from local_websearch.extract.document import Document, check_size
from local_websearch.extract.readers import Job
from local_websearch.extract.text import markdown_document
from local_websearch.programs.parser import parser_failure, start_parser


def read_office(job: Job) -> Document:
    markdown = bytearray()

    def collect(chunk: bytes) -> None:
        markdown.extend(chunk)
        check_size(len(markdown) // 3)

    child = start_parser("office_child.py")
    finished = child.finish(job.deadline, "reading the document", stdin=job.body.data, on_output=collect)
    if finished.code:
        raise parser_failure(finished, "document")
    if not (text := markdown.decode().strip()):
        raise UnreadableError("The document has no text. web_get saves the file itself.")
    check_size(len(text))
    return markdown_document(text)
