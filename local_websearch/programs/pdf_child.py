"""Run as a program: a PDF on stdin, its title and page texts as JSON on stdout.

PDFium is native code reading a stranger's file, so it gets a process of its own and a memory limit.
"""

import json
import resource
import sys
from contextlib import closing, suppress

_MAX_MEMORY = 2 << 30


def main() -> None:
    import pypdfium2

    # macOS doesn't take this limit, and a lower one may be in force already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    try:
        pdf = pypdfium2.PdfDocument(sys.stdin.buffer.read())
        pages = []
        for page in pdf:
            with closing(page), closing(page.get_textpage()) as text:
                pages.append(text.get_text_bounded())
        reply = {"title": pdf.get_metadata_value("Title"), "pages": pages}
    except pypdfium2.PdfiumError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    main()
