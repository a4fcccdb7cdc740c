"""Text that is not HTML: it stays as it is."""

import codecs
import re
from contextlib import suppress

from local_websearch.extract.document import Document
from local_websearch.extract.readers import Job
from local_websearch.extract.scanner import scan


def decode(body: bytes, charset: str | None) -> str:
    if charset and not body.startswith(codecs.BOM_UTF8):
        import turbohtml.detect  # noqa: F401 (registers codecs that read labels as browsers do)

        with suppress(LookupError):
            return body.decode(f"whatwg-{charset}", "replace").removeprefix("\ufeff")
    with suppress(UnicodeDecodeError):
        return body.decode("utf-8-sig")
    from turbohtml.detect import detect

    text = body.decode("utf-8-sig", "replace")
    # A detector rules UTF-8 out for one stray byte, and would then garble every other letter.
    if 10 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        return text
    return body.decode(detect(body).codec or "utf-8", "replace").removeprefix("\ufeff")


def markdown_document(text: str, title: str = "") -> Document:
    """For Markdown that came ready-made."""
    document = Document(text, spans=scan(text))
    declared = re.search(r"""^title: *["']?(.+?)["']?\r?$""", text[:2000], re.MULTILINE)
    document.title = title or (declared[1] if declared else document.top_heading())
    return document


def _lines(job: Job) -> str:
    """Line ends stay, since the text may be a patch, unless they are CR alone, which nothing else takes for one."""
    text = decode(job.body.data, job.body.charset)
    return text if "\n" in text.rstrip() else re.sub(r"\r(?!\n)", "\n", text)


def read_text(job: Job) -> Document:
    return Document(_lines(job), is_markdown=False)


def read_markdown(job: Job) -> Document:
    return markdown_document(_lines(job))
