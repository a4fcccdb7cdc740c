"""Each formula once, as TeX, whichever library drew it."""

import re
from urllib.parse import unquote

from turbohtml import Element

from local_websearch.extract.html.dom import Role, class_of, mark, new, outermost, squeeze
from local_websearch.extract.html.mathml import to_tex

_TEX_SCRIPTS = 'script[type^="math/tex"]'
# MathJax 2 draws these beside the script that holds the source.
_DRAWN_FROM_SCRIPT = ".MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MJXc-display, [id^=MathJax-Element]"
_FORMULAS = "math, mjx-container, .katex, .katex-display, .mwe-math-element, [data-math], span.MathJax"
_DISPLAYED = "[display=block], [display=true], .katex-display, .math-block, .mwe-math-fallback-image-display"
_TEX_ATTRIBUTES = ("data-math", "data-latex", "data-tex", "alttext")
_TEX_COMMAND = re.compile(r"\\[A-Za-z]{2,}")
_TEX_IN_URL = re.compile(r"(?:[?&](?:chl|latex|tex|math|formula|eq)=([^&]+)|[?/]([^?/]+))")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_MATH_IMAGE_CLASS = re.compile(r"\b(?:la)?tex\b|\bmath\b|\bequation\b")


def write_formulas_as_tex(body: Element) -> None:
    if scripts := body.select(_TEX_SCRIPTS):
        for script in scripts:
            _replace(script, script.text, displayed="display" in (script.attr("type") or ""))
        body.remove(_DRAWN_FROM_SCRIPT)
    for formula in outermost(body.select(_FORMULAS)):
        if tex := _source_of(formula):
            _replace(formula, tex, displayed=formula.matches(_DISPLAYED) or bool(formula.select_one(_DISPLAYED)))
    for image in list(body.iter_elements("img")):
        if tex := _source_of_image(image):
            _replace(image, tex, displayed=tex.startswith("\\begin"))


def _source_of(formula: Element) -> str:
    markup = next(formula.iter_elements("math", include_self=True), None) or formula.select_one("mjx-math")
    if annotation := formula.select_one('annotation[encoding*="tex" i]:not([encoding^="text/"])'):
        return annotation.text
    for holder in filter(None, (formula, markup)):
        for attribute in _TEX_ATTRIBUTES:
            if tex := holder.attr(attribute):
                return tex
    if markup:
        return to_tex(markup)
    image = formula.select_one("img[alt]")
    return (image.attr("alt") or "") if image else ""


def _source_of_image(image: Element) -> str:
    alt = image.attr("alt") or ""
    if alt and ((_TEX_COMMAND.search(alt) and ":\\" not in alt) or _MATH_IMAGE_CLASS.search(class_of(image))):
        return alt.strip().strip("$")
    source = (image.attr("src") or "")[:4000]
    if "%5c" not in source.lower() and "\\" not in source:
        return ""
    for parameter, segment in _TEX_IN_URL.findall(source):
        tex = unquote(parameter.replace("+", " ") or segment).removeprefix("latex=")
        if _TEX_COMMAND.search(tex) and not re.search(r"\.(?:png|jpe?g|gif|webp|svg)\b", tex, re.I):
            named = re.search(r"(?:^|&)(?:chl|math|tex|eq)=(.*)", tex)
            return named[1] if named else tex
    return ""


def _replace(formula: Element, tex: str, *, displayed: bool) -> None:
    # A TeX comment runs to the end of its line, so it can't survive joining the lines.
    tex = squeeze(re.sub(r"(?<!\\)%.*\n", "\n", tex))
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    written = mark(new("span", tex), Role.DISPLAY_MATH if displayed else Role.MATH)
    if name := formula.attr("id"):
        written.attrs["id"] = name
    formula.replace_with(written)
