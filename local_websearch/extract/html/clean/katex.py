"""TeX from KaTeX's HTML, for sites that turn its MathML off. It stacks scripts and fractions from the bottom up."""

from turbohtml import Element

from local_websearch.deadline import checkpoint
from local_websearch.extract.html.clean.mathml import symbols_as_tex
from local_websearch.extract.html.dom import child_elements

_MAX_DEPTH = 120


def to_tex(element: Element, depth: int = 0) -> str:
    checkpoint()
    children = child_elements(element)
    if not children or depth > _MAX_DEPTH:
        text = symbols_as_tex(element.text)
        return f"\\{text} " if element.has_class("mop") and text.isalpha() else text
    stack = element.select_one(".vlist") if element.matches(".msupsub, .mfrac, .op-limits, .sqrt") else None
    parts = [part for child in (child_elements(stack) if stack else children) if (part := to_tex(child, depth + 1))]
    if stack is None or not parts:
        return "".join(parts)
    if element.has_class("sqrt"):
        return f"\\sqrt{{{parts[0]}}}"
    if element.has_class("mfrac"):
        return f"\\frac{{{parts[-1]}}}{{{parts[0]}}}"
    # A second row holds the depth of what hangs below the line.
    is_lowered = children[0].has_class("vlist-t2")
    if element.has_class("op-limits") and len(parts) > 1:
        operator = parts.pop(1 if is_lowered else 0)
        return operator.rstrip() + _scripts(parts, is_lowered)
    return _scripts(parts, is_lowered)


def _scripts(parts: list[str], is_lowered: bool) -> str:
    return "".join(f"{sign}{{{part}}}" for sign, part in zip("_^" if is_lowered else "^", parts, strict=False))
