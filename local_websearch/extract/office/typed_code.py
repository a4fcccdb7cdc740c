"""The lines of a Word or PowerPoint file that are of fixed pitch. anydoc drops fonts, tabs and empty lines."""

import io
import re
import zipfile
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, parse

_TEXT_PART = re.compile(r"word/document\.xml|ppt/slides/[^/]+\.xml")
_FIXED_PITCH = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|\bcode\b", re.I)


def _value(element: Element, path: str, attribute: str = "val") -> str:
    """Each edition of the format has its own namespaces."""
    found = element.find(path)
    values = found.attrib.items() if found is not None else ()
    return next((value for name, value in values if name.rpartition("}")[2] == attribute), "")


def _font(element: Element) -> str:
    return _value(element, "{*}rPr/{*}rFonts", "ascii") or _value(element, "{*}rPr/{*}latin", "typeface")


def _style_fonts(root: Element) -> dict[str, str]:
    styles = {_value(style, ".", "styleId"): style for style in root.iterfind("{*}style")}

    def inherited(name: str, steps_left: int = 10) -> str:
        if name not in styles or not steps_left:
            return ""
        return _font(styles[name]) or inherited(_value(styles[name], "{*}basedOn"), steps_left - 1)

    return {name: inherited(name) for name in styles}


def _text(paragraph: Element) -> Iterator[str]:
    for element in paragraph.iter():
        name = element.tag.rpartition("}")[2]
        # A tab with attributes is a tab stop.
        yield (
            (element.text or "")
            if name == "t"
            else "\n" * (name == "br") + "\t" * (name == "tab" and not element.attrib)
        )


def _is_fixed(paragraph: Element, fonts: dict[str, str]) -> bool:
    own = fonts.get(_value(paragraph, "{*}pPr/{*}pStyle"), "")
    runs = (run for run in paragraph.iterfind(".//{*}r") if "".join(_text(run)).strip())
    return all(_FIXED_PITCH.search(_font(run) or fonts.get(_value(run, "{*}rPr/{*}rStyle")) or own) for run in runs)


def _without_spaces(line: str) -> str:
    return "".join(line.split())


class TypedCode:
    def __init__(self, data: bytes) -> None:
        # For each line, in their order: as it was typed, with the empty lines after it; or nothing, if it is prose.
        self.lines: dict[str, deque[str]] = defaultdict(deque)
        with suppress(zipfile.BadZipFile, ParseError), zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            fonts = _style_fonts(parse(archive.open("word/styles.xml")).getroot()) if "word/styles.xml" in names else {}
            for name in filter(_TEXT_PART.fullmatch, names):
                self._add(parse(archive.open(name)).getroot(), fonts)

    def _add(self, root: Element, fonts: dict[str, str]) -> None:
        latest = deque([""])
        for paragraph in root.iterfind(".//{*}p"):
            is_fixed = _is_fixed(paragraph, fonts)
            for line in "".join(_text(paragraph)).replace("\xa0", " ").split("\n"):
                if line.strip():
                    latest = self.lines[_without_spaces(line)]
                    latest.append(line * is_fixed)
                elif latest[-1]:
                    latest[-1] += "\n"

    def take(self, text: str) -> str:
        """anydoc's text as it was typed, if all of it is code. Only its white space can differ."""
        found = (self.lines.get(_without_spaces(line)) for line in text.split("\n") if line.strip())
        lines = [each.popleft() if each else "" for each in found]
        return "\n".join(lines) if all(lines) else ""
