"""Code blocks: the exact text and its language, whatever the highlighter."""

import re
from itertools import islice

from turbohtml import Element, Text

from local_websearch.extract.html.dom import child_elements, class_of, new, outermost, parents

LANGUAGE_ATTRIBUTE = "data-language"
_GUTTER_NAME = re.compile(
    r"(?:^|[\s_-])(?:gutters?|line-?(?:nos?|nums?|numbers?)(?:-rows|div)?|ln|lnt|ln-numbers|blob-num|crayon-nums)(?:$|\s|_)",
    re.I,
)
_TOOLBAR_NAME = re.compile(r"code\w*[_-]+(?:header|toolbar|title)|copy-?(?:code-?)?(?:button|btn)|toolbar", re.I)
_LINE_NAME = re.compile(r"(?:^|\s)(?:line|code-line|token-line|ec-line|cm-line|CodeLine\S*)(?:$|\s)")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_NUMBERS = re.compile(r"[\d\s]*")
_CODE_WITHOUT_PRE = (
    "div.code-block, div.codeblock, div.highlight, div.cm-content, div.CodeMirror-code, div.view-lines, div.fragment, "
    'div[style*="white-space" i], xmp, listing'
)
_PRESERVED_SPACE = re.compile(r"white-space\s*:\s*pre\b(?!-line)", re.I)
_CODE_CELLS = "td.blob-code, td.code, td.hljs-ln-code, td.crayon-code, td.urvanov-syntax-highlighter-code"
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-text-|highlight-|brush:\s*|sourceCode\s+|src-)([\w+#-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = frozenset({"none", "default", "plain", "plaintext", "text", "txt", "nohighlight", "undefined", "auto"})
_KNOWN_LANGUAGES = frozenset(
    """bash c clojure cpp csharp css dart diff dockerfile elixir erlang go graphql haskell html http ini java
    javascript js json jsx julia kotlin lua makefile markdown nginx ocaml perl php powershell py python r ruby rust
    scala sh shell sql swift toml ts tsx typescript xml yaml yml zig""".split()
)


def gather_code(body: Element) -> None:
    """Make every code block one `<pre>`, outside any table that only holds its gutter."""
    for table in list(body.iter_elements("table")):
        _unwrap_gutter_table(table)
    for element in outermost(filter(_is_code_without_pre, body.select(_CODE_WITHOUT_PRE))):
        element.tag = "pre"
    for code in list(body.iter_elements("code")):
        if code.select_one("pre"):
            code.tag = "div"
        elif _is_block_of_code(code):
            code.wrap(new("pre"))


def _unwrap_gutter_table(table: Element) -> None:
    first_row = table.select_one("tr")
    cells = child_elements(first_row) if first_row else []
    if len(cells) < 2 or not all(_NUMBERS.fullmatch(cell.text) for cell in cells[:-1]):
        return
    named = cells[-1].matches(_CODE_CELLS) or _GUTTER_NAME.search(class_of(cells[0]))
    if not (named or (cells[0].select_one("pre") and cells[-1].select_one("pre"))):
        return
    code_cells = [row_cells[-1] for row in table.iter_elements("tr") if (row_cells := child_elements(row))]
    one_block = len(code_cells) == 1 and code_cells[0].select_one("pre")
    for cell in code_cells:
        cell.tag = "div"
        if not one_block and not cell.text:
            cell.append(Text("\n"))
    code = new("div" if one_block else "pre", *code_cells)
    code.attrs["class"] = class_of(table)
    table.replace_with(code)


def _is_code_without_pre(element: Element) -> bool:
    if element.tag != "div" or element.matches(".cm-content, .CodeMirror-code, .view-lines"):
        return True
    if element.select_one("pre, p, h1, h2, h3, h4, table, ul"):
        return False
    style = element.attr("style") or ""
    if _PRESERVED_SPACE.search(style) and re.search(r"mono|courier|consolas", style, re.I):
        return True
    if element.matches(".highlight, .fragment"):
        return element.select_one(".line") is not None
    return element.matches(".code-block, .codeblock") and not element.select_one("img, a, div div")


def _is_block_of_code(code: Element) -> bool:
    """A `<code>` of several lines that a style sheet, not a `<pre>`, lays out."""
    parent = code.parent
    if not isinstance(parent, Element) or parent.tag == "pre":
        return False
    drawn_as_lines = code.select_one("br, div, .line") or _PRESERVED_SPACE.search(code.attr("style") or "")
    if not drawn_as_lines and not ("\n" in code.text.strip() and _stands_alone(code)):
        return False
    return code.closest("pre") is None and "\n" in code_text(code)


def _stands_alone(code: Element) -> bool:
    beside = (code.previous_sibling, code.next_sibling)
    return not any(isinstance(node, Text) and node.data.strip() for node in beside)


def code_text(pre: Element) -> str:
    pieces: list[str] = []
    _collect(pre, pieces)
    lines = "".join(pieces).replace("\xa0", " ").replace("\u200b", "").replace("\r\n", "\n").split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return "\n".join(lines[filled[0] : filled[-1] + 1]) if filled else ""


def _collect(element: Element, pieces: list[str]) -> None:
    # A line element ends its own line; a newline or <br> right after it is the same break.
    after_line = False
    for node in element:
        if isinstance(node, Text):
            if text := node.data.removeprefix("\n") if after_line else node.data:
                pieces.append(text)
            after_line = False
        elif isinstance(node, Element):
            name = class_of(node)
            if node.tag == "br":
                if not after_line:
                    pieces.append("\n")
                after_line = False
            elif _is_furniture(node, name):
                continue
            elif node.tag in _LINE_TAGS or _LINE_NAME.search(name) or node.attr("data-line") is not None:
                after_line = _collect_line(node, pieces)
            else:
                _collect(node, pieces)
                after_line = False


def _collect_line(line: Element, pieces: list[str]) -> bool:
    """True if the line's break had to be supplied."""
    if line.tag in _LINE_TAGS and pieces and not pieces[-1].endswith("\n"):
        pieces.append("\n")
    start = len(pieces)
    _collect(line, pieces)
    if len(pieces) > start and pieces[-1].endswith("\n"):
        return False
    pieces.append("\n")
    return True


def _is_furniture(element: Element, name: str) -> bool:
    if element.tag == "button" or (len(name) > 6 and _TOOLBAR_NAME.search(name) and not element.select_one("code")):
        return True
    if name and (_GUTTER_NAME.search(name) or "select-none" in name):
        return bool(_NUMBERS.fullmatch(element.text))
    if element.previous_sibling is not None or not isinstance(code := element.next_sibling, Element):
        return False
    # An unnamed gutter: a bare number, followed by the box that holds the line, or that can't be selected.
    unselectable = "user-select" in (element.attr("style") or "")
    return (code.tag == "div" or unselectable) and element.text.strip().isdecimal()


def language_of(pre: Element) -> str:
    holders = [*islice(pre.iter_elements("code"), 1), pre, *islice(parents(pre), 4)]
    for holder in holders:
        # Further out, `lang-en` and the like name the page's language.
        if holder.tag in ("body", "html", "main", "article"):
            break
        declared = holder.attr(LANGUAGE_ATTRIBUTE) or holder.attr("data-lang") or holder.attr("language")
        if not declared and (named := _LANGUAGE_CLASS.search(class_of(holder))):
            declared = named[1]
        declared = declared or next((name for name in class_of(holder).split() if name in _KNOWN_LANGUAGES), None)
        declared = declared or (holder.attr("lang") if holder.attr("lang") in _KNOWN_LANGUAGES else None)
        if declared and _LANGUAGE_NAME.fullmatch(declared):
            language = declared.lower()
            return "" if language in _NO_LANGUAGE else "python" if language == "python3" else language
    return ""
