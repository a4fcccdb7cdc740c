"""MathML to TeX, for formulas that come without their source. It also reads MathJax's `mjx-` copy of MathML."""

import re
import unicodedata

from turbohtml import Element

from local_websearch.extract.html.dom import child_elements, squeeze

_MAX_DEPTH = 60
_COMMANDS = dict(
    zip(
        "αβγδϵεζηθικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΦΨΩ∑∏∫∮∂∇∞±∓×÷⋅·∘≠≤≥≈≡∼∝∈∉⊂⊆⊃⊇∪∩∅∀∃¬∧∨→←↔⇒⇐⇔↦…⋯⋮⋱⟨⟩⊕⊗⋆ℓℏ",
        """alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
        phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega sum prod int oint partial nabla
        infty pm mp times div cdot cdot circ ne le ge approx equiv sim propto in notin subset subseteq supset supseteq
        cup cap emptyset forall exists neg land lor to leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow
        mapsto ldots cdots vdots ddots langle rangle oplus otimes star ell hbar""".split(),
        strict=True,
    )
)
_SYMBOLS = str.maketrans(
    {symbol: f"\\{name} " for symbol, name in _COMMANDS.items()}
    | {symbol: f"\\{symbol}" for symbol in "{}%#&$"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")
    | {"−": "-", "′": "'", "∗": "*"}
)
_FUNCTIONS = frozenset({"sin", "cos", "tan", "log", "ln", "exp", "lim", "min", "max", "det", "sup", "inf"})
_ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "¯": "bar",
    "‾": "bar",
    "~": "tilde",
    "˜": "tilde",
    "˙": "dot",
    "\\to": "vec",
    "\u20d7": "vec",
    "¨": "ddot",
    "⏞": "overbrace",
}
_ENCLOSURES = {"top": "overline", "bottom": "underline", "box": "boxed", "updiagonalstrike": "cancel"}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_TEMPLATES = {
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    "msub": "{0}_{{{1}}}",
    "munder": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
# MathJax wraps the operands of these in boxes, and orders them as they are drawn.
_DRAWN_PARTS = {
    "mfrac": ("mjx-num", "mjx-den"),
    "munder": ("mjx-base", "mjx-under"),
    "mover": ("mjx-base", "mjx-over"),
    "munderover": ("mjx-base", "mjx-under", "mjx-over"),
}
_UNDRAWN = frozenset({"annotation", "annotation-xml", "mphantom", "surd"})
_GLYPH_CLASS = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_ITALIC = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71bℎ]")
_NEEDLESS_SPACE = re.compile(r" +(?=[_^)])")


def to_tex(formula: Element) -> str:
    return _NEEDLESS_SPACE.sub("", squeeze(_tex(formula, 0)))


def _tex(element: Element, depth: int) -> str:
    name = element.tag.removeprefix("mjx-")
    if name in _UNDRAWN:
        return ""
    if name in ("mi", "mn", "mo", "mtext", "ms") or depth > _MAX_DEPTH:
        return _token(name, element)
    parts = [_tex(operand, depth + 1) for operand in _operands(name, element)]
    if name == "mover" and len(parts) == 2 and (accent := _ACCENTS.get(parts[1].strip())):
        return f"\\{accent}{{{parts[0]}}}"
    if name == "mfrac" and len(parts) == 2 and element.attr("linethickness") in ("0", "0px", "0pt", "0em"):
        return f"{{{parts[0]} \\atop {parts[1]}}}"
    if name in _TEMPLATES:
        return _TEMPLATES[name].format(*parts, "", "", "")
    match name:
        case "msqrt":
            return f"\\sqrt{{{''.join(parts)}}}"
        case "menclose" if enclosure := _ENCLOSURES.get(element.attr("notation") or ""):
            return f"\\{enclosure}{{{''.join(parts)}}}"
        case "mfenced":
            return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
        case "mtable" if len(parts) > 1:
            environment = "aligned" if "right" in (element.attr("columnalign") or "") else "matrix"
            return f"\\begin{{{environment}}} " + " \\\\ ".join(parts) + f" \\end{{{environment}}}"
        case "mtr":
            return " & ".join(parts)
        case "mlabeledtr" if parts:
            return " & ".join(parts[1:]) + f" \\qquad {parts[0]}"
        case "mspace":
            return " "
    return "".join(parts)


def _operands(name: str, element: Element) -> list[Element]:
    children = child_elements(element)
    if not element.tag.startswith("mjx-"):
        return children
    if name == "msubsup" and len(children) == 2:
        return [children[0], *reversed([part for part in child_elements(children[1]) if part.tag != "mjx-spacer"])]
    if name == "mtable":
        return _nearest(element, "mjx-mtr")
    if name in _DRAWN_PARTS:
        return [part for tag in _DRAWN_PARTS[name] for part in _nearest(element, tag)[:1]] or children
    return children


def _nearest(element: Element, tag: str) -> list[Element]:
    """The shallowest descendants with this tag: deeper ones belong to an operand."""
    level = [element]
    while level := [child for parent in level for child in child_elements(parent)]:
        if found := [candidate for candidate in level if candidate.tag == tag]:
            return found
    return []


def _token(name: str, element: Element) -> str:
    text = element.text or "".join(chr(int(code, 16)) for code in _GLYPH_CLASS.findall(element.inner_html))
    text = _ITALIC.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    if name == "mtext":
        return f"\\text{{{text}}}" if any(map(str.isalpha, text)) else text
    text = text.strip()
    if text in _FUNCTIONS:
        return f"\\{text} "
    if font := _FONTS.get(element.attr("mathvariant") or ""):
        return f"\\{font}{{{text.translate(_SYMBOLS)}}}"
    if name == "mi" and len(text) > 1 and text.isalpha():
        return f"\\mathrm{{{text}}}"
    return text.translate(_SYMBOLS)
