"""Text that shows only while the pointer is over a word, in prose or in code."""

import re
from itertools import islice

from turbohtml import Element, Node

from local_websearch.deadline import checkpoint
from local_websearch.extract.html.dom import child_elements, class_of

_NAMED = (
    ":is(span, small, em, i, abbr, dfn, code, sup, div)[class]"
    ":is([class*=tip i], [class*=pop i], [class*=hover i], [class*=hint i], .twoslash-meta-line, .twoslash-error-line)"
    ", ul.twoslash-completion-list"
)
_POSITIONED = "span[style*=absolute], div[style*=absolute]:is(pre *), :is(span, div).absolute:is(pre *)"
_INLINE = ("span", "small", "em", "i", "abbr", "dfn", "code", "sup")
_IN_TEXT = "p, li, dd, dt, td, th, pre, code, span, a, abbr, h1, h2, h3, h4, h5, h6"
# A colon belongs to a utility class, such as `hover:underline`.
_POPUP_NAME = re.compile(r"tool-?tip|pop-?(?:up|over|per)|(?<![a-z])(?:hover(?:card)?|tip|hint)(?![a-z:])(?!/)", re.I)
_PART_NAME = re.compile(r"(?:tip|up|over|hint)[_-]*(?:text|content|body|box|bubble|card|info|panel|inner|popup)", re.I)
_TRIGGER_NAME = re.compile(r"trigger|target|term|word|label|anchor|toggle|link|has-|with-", re.I)
_SHOWN_ON_HOVER = re.compile(r"(?:group|peer)-hover\S*:(?:visible|block|inline|flex|opacity-100|scale-100)")
_BESIDE_THE_CODE = re.compile(r"twoslash-(?:meta-line|error-line|completion-list|query-line|popup-container)")
_TIP_ATTRIBUTES = ("title", "data-tip", "data-tooltip", "data-title", "data-content", "aria-describedby", "href")
_LONGEST_POPUP = 3000


def drop_popups(body: Element) -> None:
    for element in body.select(f"{_NAMED}, {_POSITIONED}"):
        if _is_popup(element) or (element.matches(_POSITIONED) and _is_lifted_out(element)):
            element.extract()


def _is_popup(element: Element) -> bool:
    checkpoint()
    name, parent = class_of(element), element.parent
    # Most matches are utility classes.
    if not (_POPUP_NAME.search(name) or "absolute" in name or "twoslash" in name):
        return False
    if not isinstance(parent, Element) or not _is_in_a_line(element, parent):
        return False
    if _BESIDE_THE_CODE.search(name) or (_SHOWN_ON_HOVER.search(name) and "absolute" in name):
        return True
    if not _may_pop_up(element) or not (text := element.text.strip()) or len(text) > _LONGEST_POPUP:
        return False
    # Something must stay, to be pointed at. A box that is named "tip" and holds paragraphs is an admonition.
    beside = [node for node in _neighbours(element) if node.text.strip()]
    if not beside or (parent.tag not in ("span", "a", "abbr") and not re.search("tool|pop|hover", name, re.I)):
        return False
    if _is_named(parent):
        return not all(map(_may_pop_up, beside)) or not any(node.text.strip() for node in element.next_siblings)
    if any(map(_is_named, child_elements(element))) and not _PART_NAME.search(name):
        return False
    touches = (element.previous_sibling or element).text[-1:].isalnum() and element.previous_sibling is not None
    return (touches or parent.tag == "span" or bool(_PART_NAME.search(name))) and (" " in text or touches)


def _is_in_a_line(element: Element, parent: Element) -> bool:
    """Menus and dialogs have the same names, but are boxes among boxes."""
    if parent.closest("pre"):
        return True
    if element.tag in _INLINE:
        return parent.matches(_IN_TEXT) or _is_named(parent) or _PART_NAME.search(class_of(element)) is not None
    return "tooltip" in class_of(element).lower() and (parent.tag in _INLINE or _is_named(parent))


def _neighbours(element: Element) -> list[Node]:
    return [*islice(element.previous_siblings, 3), *islice(element.next_siblings, 3)]


def _is_named(element: Element) -> bool:
    return _POPUP_NAME.search(class_of(element)) is not None


def _may_pop_up(node: Node) -> bool:
    """Not the word that is pointed at, which is named so or carries its tip in an attribute."""
    if not isinstance(node, Element) or not _is_named(node) or any(map(node.attr, _TIP_ATTRIBUTES)):
        return False
    own = [name for name in class_of(node).split() if _POPUP_NAME.search(name)]
    return not any(_TRIGGER_NAME.search(name) or name == "twoslash-hover" for name in own)


def _is_lifted_out(element: Element) -> bool:
    """Positioned apart from the word that it is attached to. Editors position whole lines, which have no such word."""
    parent = element.parent
    is_positioned = element.has_class("absolute") or re.search(r"position\s*:\s*absolute", element.attr("style") or "")
    if not is_positioned or not isinstance(parent, Element) or parent.tag not in ("span", "a"):
        return False
    stays = (
        node for node in _neighbours(element) if not isinstance(node, Element) or "absolute" not in node.html[:200]
    )
    return any(node.text.strip() for node in stays)
