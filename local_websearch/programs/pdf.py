"""The text of a PDF, page by page, from a child process."""

import sys
from pathlib import Path

from pydantic import BaseModel

from local_websearch.deadline import Deadline
from local_websearch.errors import UnreadableError
from local_websearch.programs.runner import Child


class PdfText(BaseModel):
    title: str
    pages: list[str]


def read_pdf(body: bytes, deadline: Deadline) -> PdfText:
    # -P keeps the script's folder, and the modules in it, off the import path.
    child = Child([sys.executable, "-P", str(Path(__file__).with_name("pdf_child.py"))])
    finished = child.finish(deadline, "reading the PDF", stdin=body, max_bytes=50_000_000)
    if finished.code:
        reason = finished.last_words()
        problem = "is encrypted and needs a password" if "password" in reason.lower() else f"is broken ({reason})"
        raise UnreadableError(f"The PDF {problem}. web_get saves the file itself.")
    return PdfText.model_validate_json(finished.stdout)
