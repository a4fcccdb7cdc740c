"""PDFs drawn for the tests. Distances are in points from the top left of a page of 600 by 800."""

import textwrap

from local_websearch.deadline import Deadline
from local_websearch.extract.body import Body
from local_websearch.extract.document import ExtractOptions
from local_websearch.extract.readers import read

FONTS = {"roman": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}
STORY = (
    "The harbour office keeps a ledger of every ship that calls, with its cargo and its berth and the hour that it "
    "sailed, and the clerk who keeps that ledger copies it each evening into a second book which is stored inland"
)


def text(x, y, words, font="roman", size=10):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return [f"BT /{font} {size} Tf {x} {800 - y} Td ({escaped}) Tj ET"]


def lines(x, y, texts, font="roman", size=10, step=12):
    return [drawn for number, words in enumerate(texts) for drawn in text(x, y + step * number, words, font, size)]


def paragraph(y, words=STORY):
    return lines(72, y, textwrap.wrap(words, 90))


def rule(x0, y0, x1, y1):
    return [f"{x0} {800 - y0} m {x1} {800 - y1} l S"]


def grid(y, rows, columns=(72, 200, 330), step=16, head="bold"):
    return [
        drawn
        for number, row in enumerate(rows)
        for x, cell in zip(columns, row, strict=True)
        if cell
        for drawn in text(x, y + step * number, cell, "roman" if number else head)
    ]


def pdf(*pages, bookmarks=(), page_options=""):
    """Each page is a list of things drawn. A bookmark is a title and a page number."""
    first_page, first_mark = 4, 4 + 2 * len(pages)
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>"
        for name, base in FONTS.items()
    )
    kids = " ".join(f"{first_page + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /Resources << /Font << {fonts} >> >> >>",
        f"<< /First {first_mark} 0 R >>" if bookmarks else "<< >>",
    ]
    for page in pages:
        stream = "\n".join(page)
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {page_options} {contents} >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    for number, (title, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + number} 0 R" if number < len(bookmarks) else ""
        objects.append(f"<< /Title ({title}) /Parent 3 0 R /Dest [{first_page + 2 * page - 2} 0 R /Fit] {following} >>")
    parts, table, size = ["%PDF-1.4\n"], ["0000000000 65535 f \n"], 9
    for number, content in enumerate(objects, 1):
        table.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{content}\nendobj\n")
        size += len(parts[-1])
    ending = f"trailer\n<< /Size {len(table)} /Root 1 0 R >>\nstartxref\n{size}\n%%EOF"
    return "".join([*parts, f"xref\n0 {len(table)}\n", *table, ending]).encode("cp1252")


def document(*pages, part="", format="markdown", **options):
    return read(Body(pdf(*pages, **options)), ExtractOptions(format=format), None, Deadline(60), part)


def markdown(*pages, **options):
    return document(*pages, **options).content.removeprefix("[Page 1]\n\n")
