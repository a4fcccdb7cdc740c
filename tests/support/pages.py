"""Small pages and files, written for the tests."""

import html
import io
from dataclasses import replace
from urllib.parse import quote

from local_websearch.extract.text import markdown_document

PROSE = "The harbour office keeps a ledger of every ship, with its cargo, its berth and the hour that it sailed. "


def article(body="", title="Harbour guide", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav><a href='/'>Home</a></nav>"
        f"<article><h1>{title}</h1><p>{PROSE * 4}</p>{body}</article></body></html>"
    )


def manual(sections=40):
    """A long page of numbered sections, each with an anchor."""
    parts = (f"<h2 id='s{n}'>Section {n}</h2><p>Topic{n}x is covered here. {PROSE * 6}</p>" for n in range(sections))
    return article("".join(parts))


def duckduckgo_page(links, snippet="About it."):
    """`links` are (title, href) pairs."""
    results = "".join(
        f'<div class="links_main"><h2 class="result__title"><a href="{html.escape(href)}">{title}</a>'
        f'</h2><a class="result__snippet" href="{html.escape(href)}">{snippet}</a></div>'
        for title, href in links
    )
    return f'<html><body><div id="links">{results}</div></body></html>'


def wrapped(url):
    return f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=0"


def pdf(*pages, trailer=""):
    """One line of text on each page; an empty string makes a page with no text layer."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for text in pages:
        stream = f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET" if text else ""
        resources = f"/Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {resources} >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    ending = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(file)}\n%%EOF"
    return f"{file}xref\n0 {size}\n{table}{ending}".encode()


def picture(size=(8, 6), format="PNG", mode="RGB", **options):
    from PIL import Image

    buffer = io.BytesIO()
    Image.new(mode, size).save(buffer, format, **options)
    return buffer.getvalue()


def scanned(markdown, **fields):
    return replace(markdown_document(markdown), **fields)
