"""Keeps what a run's format means, which anydoc drops: superscripts, hidden text, and code in a monospaced font."""

import re
from collections.abc import Iterator
from itertools import groupby
from string import ascii_letters
from typing import NamedTuple

from local_websearch.extract.office.archive import Archive, Element, add_child, attributes, local_name

# Unicode noncharacters, which anydoc leaves as they are. CODE starts a line of code; LINK comes before a cell's URL.
CODE, LINK, SPACE, TAB, NEWLINE = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"

_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|\bcode\b", re.I)
_FONT_PROPERTIES = ("rFonts", "latin", "font-name", "font-family")
_STYLE_REFERENCES = ("{*}pPr/{*}pStyle", "{*}rPr/{*}rStyle")
# Inside a paragraph, these hold other paragraphs, or no prose.
_NOT_RUNS = frozenset(("p", "pPr", "rPr", "oMath", "frame", "note", "del", "moveFrom", "rPh"))
_MAX_STYLE_DEPTH, _MAX_SPACES, _MAX_EXPONENT = 10, 1000, 4
_SYMBOL_FONT = dict(
    zip(
        ascii_letters + "£¥®°±³´¸¹»",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤∞→°±≥×÷≠≈",
        strict=True,
    )
)

# Property name to value, as in {"vertAlign": "superscript"}.
Format = dict[str, str]


class _Run(NamedTuple):
    element: Element
    # OpenDocument has text between its elements too.
    field: str
    format: Format

    @property
    def text(self) -> str:
        return getattr(self.element, self.field) or ""

    def write(self, text: str) -> None:
        setattr(self.element, self.field, text)

    def is_hidden(self) -> bool:
        return self.format.get("vanish") in ("true", "1", "on") or self.format.get("display") == "none"

    def position(self) -> str:
        """`super`, `sub`, or nothing."""
        value = self.format.get("vertAlign") or self.format.get("baseline") or self.format.get("text-position", "")
        if re.match(r"sub|-", value):
            return "sub"
        # Word can also raise text by hand, in half points.
        is_raised = re.fullmatch(r"[5-9]|1\d", self.format.get("position", "")) and len(self.text) <= _MAX_EXPONENT
        return "super" if is_raised or re.match(r"super|[1-9]", value) else ""


def _own_format(element: Element) -> Format:
    found: Format = {}
    for properties in element.iterchildren("{*}rPr", "{*}text-properties"):
        found |= attributes(properties)
        for child in properties:
            values = attributes(child) or {"val": "true"}
            if value := values.get("val") or values.get("ascii") or values.get("asciiTheme") or values.get("typeface"):
                found[local_name(child)] = value
    return {"font" if name in _FONT_PROPERTIES else name: value for name, value in found.items()}


def style_formats(roots: list[Element]) -> dict[str, Format]:
    """The format of each named style, with what it inherits."""
    elements = (style for root in roots for style in root.iter("{*}style"))
    styles = {
        name: each for each in elements if (name := attributes(each).get("styleId", attributes(each).get("name")))
    }

    def inherited(name: str, depth: int = 0) -> Format:
        if name not in styles or depth > _MAX_STYLE_DEPTH:
            return {}
        style = styles[name]
        parent = attributes(style).get("parent-style-name") or attributes(style.find("{*}basedOn")).get("val", "")
        return inherited(parent, depth + 1) | _own_format(style)

    return {name: inherited(name) for name in styles}


def _character(element: Element) -> str:
    """The text that an element stands for."""
    values = attributes(element)
    match local_name(element):
        case "s":
            return SPACE * min(int(values.get("c", 1)), _MAX_SPACES)
        case "sym" if values.get("font") == "Symbol":
            return _SYMBOL_FONT.get(chr(int(values.get("char", "0"), 16) & 0xFF), "\ufffd")
        case "ruby":
            return "".join(text for base in element.iter("{*}rubyBase", "{*}ruby-base") for text in base.itertext())
    return {"tab": TAB, "noBreakHyphen": "-"}.get(local_name(element), "")


def _runs(element: Element, outer: Format, styles: dict[str, Format], is_open_document: bool) -> Iterator[_Run]:
    """Also replaces each element that stands for a character with that character."""
    if text := _character(element):
        element.clear(keep_tail=True)
        element.tag = element.tag.removesuffix(local_name(element)) + ("span" if is_open_document else "t")
        element.text = text
    if is_open_document:
        format = outer | styles.get(attributes(element).get("style-name", ""), {})
    elif len(element):
        names = (attributes(element.find(path)).get("val") for path in _STYLE_REFERENCES)
        format = outer | styles.get(next(filter(None, names), ""), {}) | _own_format(element)
    else:
        format = outer
    if element.text and (is_open_document or local_name(element) == "t"):
        yield _Run(element, "text", format)
    for child in element:
        if local_name(child) not in _NOT_RUNS:
            yield from _runs(child, format, styles, is_open_document)
        if child.tail and is_open_document:
            yield _Run(child, "tail", format)


def _write_scripts(runs: list[_Run]) -> None:
    for position, group in groupby(runs, _Run.position):
        first, *rest = group
        text = first.text + "".join(run.text for run in rest)
        if position and text.strip():
            from local_websearch.extract.html.render.inline import script_text

            first.write(text.replace(text.strip(), script_text(text.strip(), raised=position == "super")))
            for run in rest:
                run.write("")


def rewrite_runs(root: Element, styles: dict[str, Format], archive: Archive) -> None:
    is_open_document = local_name(root) == "document-content"
    last_code = None
    for paragraph in list(root.iter("{*}p", "{*}h", "{*}si", "{*}is")):
        # A sheet has very many cells, and nearly all have no format.
        if last_code is None and not paragraph.attrib and all(local_name(child) == "t" for child in paragraph):
            continue
        runs = list(_runs(paragraph, {}, styles, is_open_document))
        if hidden := [run for run in runs if run.is_hidden() and run.text.strip()]:
            archive.omitted["hidden passage"] += 1
        for run in hidden:
            run.write("")
        _write_scripts(runs)
        words = [run for run in runs if run.text.strip(f" \t\xa0{SPACE}{TAB}")]
        if words and all(_MONOSPACED.search(run.format.get("font", "")) for run in words):
            runs[0].write(CODE + runs[0].text)
            last_code = paragraph
        elif not words and last_code is not None and paragraph.getprevious() is last_code:
            # An empty line, which anydoc would drop.
            add_child(paragraph if is_open_document else add_child(paragraph, "r"), "t", CODE)
            last_code = paragraph
