"""A PDF as a Document: a heading and an anchor for each page."""

from dataclasses import replace

from local_websearch.errors import UnreadableError
from local_websearch.extract.document import Document
from local_websearch.extract.markup import Writer, heading
from local_websearch.extract.readers import Job
from local_websearch.programs.pdf import read_pdf

# PDFium reports a hyphen at a line's end as one of these, and drops the line break.
_LINE_END_HYPHENS = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\r": ""})


def read_pdf_body(job: Job) -> Document:
    pdf = read_pdf(job.body.data, job.deadline)
    texts = [page.translate(_LINE_END_HYPHENS).strip() for page in pdf.pages]
    if not any(texts):
        raise UnreadableError("The PDF has no text layer: it is probably a scan. web_get saves the file, for OCR.")
    writer = Writer()
    for number, text in enumerate(texts, 1):
        writer.anchors[f"page={number}"] = writer.write(heading(2, f"Page {number}"))
        writer.write(text or "(no text layer)")
    blank = texts.count("")
    notices = [f"{blank} of {len(texts)} pages have no text layer."] if blank else []
    return replace(writer.document(pdf.title), notices=notices)
