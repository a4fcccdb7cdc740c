"""Words for what is drawn: the icons in a table's cells, and diagrams."""

import re
from itertools import islice

from turbohtml import Element, Text

from local_websearch.deadline import paced
from local_websearch.extract.html.clean.hidden import FOR_SCREEN_READERS
from local_websearch.extract.html.dom import class_of, new, outermost, small_number, squeeze

_CELLS = "td, th, [role=cell], [role=gridcell]"
_LIGATURES = '.material-icons, [class*="material-symbols"], mat-icon'
_ICONS = f"svg, img, input[type=checkbox], [role=img], {_LIGATURES}, :is(i, span, em, div):empty, [icon], [name$=icon]"
_NOT_SHOWN = f"svg, {FOR_SCREEN_READERS}, {_LIGATURES}"
_LABEL_ATTRIBUTES = ("aria-label", "alt", "title", "data-tooltip", "data-title")
_NAME_ATTRIBUTES = ("class", "data-icon", "data-testid", "icon", "name", "src", "href", "xlink:href")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+")
# Generated names and sizes, which have digits, and utility classes.
_NOT_OF_THE_ICON = re.compile(r"(?<![^\W_])[A-Za-z]*+\d[^\W_]*|\bno-\w+|-x-(?=\d|auto|hidden)|\b(?:css|sc)-\w+")
_VERDICTS = {
    **dict.fromkeys(("check", "checkmark", "tick", "done", "yes", "true", "supported", "ok"), "Yes"),
    **dict.fromkeys(("x", "xmark", "times", "cross", "close", "cancel", "no", "false", "unsupported", "ban"), "No"),
}
_NO_PLACE_FOR_A_DIAGRAM = "a, button, pre, nav, header, footer, h1, h2, h3, [aria-hidden=true]"
_LONGEST_LABEL = 100
_LONGEST_DESCRIPTION = 1000
_SMALLEST_PICTURE = 100


def label_of(element: Element) -> str:
    title = element.select_one(":scope > title, :scope > desc") if element.tag == "svg" else None
    return squeeze(next(filter(None, map(element.attr, _LABEL_ATTRIBUTES)), title.text if title else ""))


def name_icons_in_cells(body: Element) -> None:
    """An icon that is all of a cell gives its label; a tick or a cross is a word anywhere in a cell."""
    for cell in paced(body.select(_CELLS)):
        if (len(cell) == 1 and isinstance(cell[0], Text) and cell[0].data.strip()) or cell.select_one(_CELLS):
            continue
        icons = [icon for icon in outermost(cell.select(_ICONS)[:8]) if not icon.closest("a, button, pre, summary")]
        shown = len(squeeze(cell.text))
        if shown > _LONGEST_LABEL:
            continue
        unseen = outermost(cell.select(_NOT_SHOWN))
        if "".join(cell.text.split()) == "".join("".join(part.text for part in unseen).split()):
            _fill(cell, icons)
        else:
            for icon in icons:
                verdict = _verdict(icon) if icon.tag != "input" else ""
                if verdict and verdict.lower() not in _shown_words(cell, icon):
                    icon.replace_with(Text(f" {verdict} "))


def _shown_words(cell: Element, icon: Element) -> list[str]:
    hidden = "".join(part.text for part in cell.select(FOR_SCREEN_READERS))
    return _NAME_PART.findall(cell.text.replace(icon.text, "", 1).replace(hidden, "", 1).lower())


def _fill(cell: Element, icons: list[Element]) -> None:
    spoken = [part for part in cell.select(FOR_SCREEN_READERS) if not part.closest("a, button")]
    words = [squeeze(part.text) for part in spoken] or [_word_for(icon, cell) for icon in icons]
    if not any(words) and not cell.select_one("img, a, button, input"):
        words = [label_of(cell) if icons or cell.attr("aria-label") else "", _named_verdict(cell)]
        words = [next(filter(None, words), "")]
    if any(words):
        for icon in icons:
            icon.extract()
        cell.append(Text(" ".join(word[:_LONGEST_LABEL] for word in words if word)))


def _word_for(icon: Element, cell: Element) -> str:
    if icon.tag == "input":
        is_fixed = icon.attr("disabled") is not None or icon.attr("readonly") is not None
        return "Yes" if icon.attr("checked") is not None else "No" if is_fixed else ""
    # Any other image is the splitter's, which knows whether images are wanted.
    if icon.tag == "img":
        return _verdict(icon)
    wrappers = (
        wrapper for wrapper in islice(icon.ancestors, 2) if isinstance(wrapper, Element) and cell in wrapper.ancestors
    )
    label = next(filter(None, map(label_of, (icon, *wrappers))), "")
    return label or _verdict(icon) or (icon.text.strip() if icon.matches(_LIGATURES) else "")


def _verdict(icon: Element) -> str:
    if label := label_of(icon):
        words = [word.lower() for word in _NAME_PART.findall(label)]
        if len(label) < 3 or (len(words) <= 3 and not _VERDICTS.keys().isdisjoint(words)):
            return label
        return ""
    return next(filter(None, map(_named_verdict, (icon, *icon.select("use")[:1]))), "")


def _named_verdict(element: Element) -> str:
    written = [(element.attr(name) or "")[-200:].rpartition("/")[2] for name in _NAME_ATTRIBUTES]
    names = _NOT_OF_THE_ICON.sub("", " ".join([*written, element.text if element.matches(_LIGATURES) else ""]))
    words = [word.lower() for word in _NAME_PART.findall(names)]
    verdicts = {_VERDICTS[word] for word in words if word in _VERDICTS}
    verdict = verdicts.pop() if len(verdicts) == 1 else ""
    return "No" if verdict and "not" in words else verdict


def describe_drawings(body: Element) -> None:
    """An inline SVG that has text in it, or a label and the size of a picture, leaves a placeholder."""
    for drawing in paced(outermost(body.iter_elements("svg"))):
        if not drawing.select_one("text, foreignObject, title, desc") and not drawing.attr("aria-label"):
            continue
        if drawing.closest(_NO_PLACE_FOR_A_DIAGRAM) or drawing.select_one("symbol"):
            continue
        parts = outermost(drawing.select("text, foreignObject"))
        text = squeeze(" ".join(" ".join(part.stripped_strings) for part in paced(parts)))
        label = label_of(drawing)
        # An avatar has a letter or two.
        if len(text) > 2 or (label and _is_picture(drawing)):
            described = ": ".join(dict.fromkeys(filter(None, (label, text))))
            cut = described if len(described) <= _LONGEST_DESCRIPTION else f"{described[:_LONGEST_DESCRIPTION]}…"
            placeholder = new("span", f" [Diagram: {cut}] ")
            placeholder.attrs.update(
                {name: value for name in ("id", "style", "hidden") if (value := drawing.attr(name)) is not None}
            )
            drawing.replace_with(placeholder)


def _is_picture(drawing: Element) -> bool:
    if re.search("icon|logo", class_of(drawing), re.I):
        return False
    width = small_number((drawing.attr("width") or "").removesuffix("px"), 0)
    stands_alone = isinstance(drawing.parent, Element) and drawing.parent.tag in ("figure", "p", "article", "section")
    return width >= _SMALLEST_PICTURE or (not width and (stands_alone or drawing.closest("figure") is not None))
