"""Small pages for the reader's tests."""

from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.html import Page, read_fragment, read_page

URL = "https://docs.example/guide/page.html"
PROSE = [
    f"Step {number} of the kettle manual explains how the heating coil, the thermostat and the lid work together, "
    f"and why valve {number} has to be descaled before the water can boil quickly again."
    for number in range(20)
]
MENU = "<nav><ul>" + "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Home", "Shop", "Blog")) + "</ul></nav>"
FOOTER = '<footer><p>© Kettle Works. All rights reserved.</p><a href="/privacy">Privacy</a></footer>'


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def article(middle="", after=""):
    """Long enough that the model, not the rule for short pages, chooses its blocks."""
    text = f"<h1>Kettle manual</h1>{paragraphs(PROSE[:10])}{middle}{paragraphs(PROSE[10:])}"
    return f"<title>Kettle manual</title>{MENU}<main><article>{text}</article>{after}</main>{FOOTER}"


def page(html, url=URL):
    return Page(html.encode(), url=url, charset="utf-8")


def read(html, xml=None, **options) -> Document:
    return read_page(page(html), ExtractOptions(**options), lambda: xml)


def markdown(html):
    return read_fragment(html, URL).content
