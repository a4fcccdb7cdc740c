"""Markdown to plain text: code stays exact; link targets and markup go."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from local_websearch.extract.document import Document

_FENCE = re.compile(r"((?:[ \t]*(?:>|[-*+] |\d{1,9}[.)] ))*+[ \t]*)(`{3,}+(?!.*`)|~{3,})")
_QUOTE_MARKS = re.compile(r"(?:[ \t]*> ?)+")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+")
_RULE_OR_DELIMITER_ROW = re.compile(r"[ \t]*(?:\|[-:| \t]*-[-:| \t]*+|[-*_=]{3,}+[ \t]*)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_MAY_HOLD_MARKUP = re.compile(r"[`*\[\\~<_]")
# Every repeat is bounded or stops at its own opening mark, which keeps a line of stray marks linear.
_TARGET = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_INLINE = re.compile(
    rf"""(?<!`)(?P<ticks>`{{1,8}})(?!`)(?P<code>.{{1,2000}}?)(?<!`)(?P=ticks)(?!`)
    | (?P<math>\$\$[^$]++\$\$ | (?<![\w$])\$(?=\S)[^$`]{{1,500}}+(?<=\S)\$(?!\w))
    | \\(?P<escaped>[\\`*_\[\]<>#|+.!~-])
    | !?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}
    | <(?P<address>https?://[^\s<>]++)>
    | (?P<strong>\*\*\*|\*\*|~~)(?=[^\s*,])(?P<stressed>.{{1,1000}}?)(?<=[^\s(])(?P=strong)
    | (?<![\w*])\*(?=[^\s*,])(?P<starred>[^*]++)(?<=[^\s(])\*(?![\w*])
    | (?<!\w)_(?=[^\s_])(?P<underscored>[^_]++)(?<=\S)_(?!\w)
    | (?P<line_break><br>)""",
    re.X,
)


def as_text(document: Document) -> Document:
    """The same document as plain text, with its anchors moved to match."""
    if not document.is_markdown:
        return document
    lines = document.content.split("\n")
    plain = list(_plain_lines(lines))
    old_starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    new_starts = list(accumulate((0 if line is None else len(line) + 1 for line in plain), initial=0))
    content = "\n".join(line for line in plain if line is not None)
    anchors = {
        name: min(new_starts[bisect_right(old_starts, offset) - 1], len(content))
        for name, offset in document.anchors.items()
    }
    return replace(document, content=content, anchors=anchors, is_markdown=False)


def _plain_lines(lines: list[str]) -> Iterator[str | None]:
    """One result for each line: None for a line that is only markup."""
    fence = margin = ""
    for line in lines:
        if fence:
            code = line[len(margin) :] if line.startswith(margin) else line.lstrip("> " if ">" in margin else " ")
            if code.lstrip().startswith(fence) and not code.strip().strip(fence[0]):
                fence = ""
                yield None
            else:
                yield code
        elif opening := _FENCE.match(line):
            margin, fence = re.sub(r"[^>\t]", " ", opening[1]), opening[2]
            yield None
        else:
            yield _plain_line(line)


def _plain_line(line: str) -> str | None:
    if quoted := _QUOTE_MARKS.match(line):
        line = line[quoted.end() :]
    if _RULE_OR_DELIMITER_ROW.fullmatch(line[:2000]):
        return None
    if heading := _HEADING.match(line):
        line = line[heading.end() :]
    elif line.lstrip().startswith("|"):
        cells = _CELL_BORDER.split(line.strip().removesuffix("|"))[1:]
        return "\t".join(_plain_inline(cell.strip().replace("\\|", "|")) for cell in cells)
    return _plain_inline(line)


def _plain_inline(text: str) -> str:
    return _INLINE.sub(_unmarked, text) if _MAY_HOLD_MARKUP.search(text) else text


def _unmarked(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    text = match[kind]
    if kind == "code":
        return text[1:-1] if text.startswith(" ") and text.endswith(" ") and text.strip() else text
    if kind == "line_break":
        return " "
    return text if kind in ("math", "escaped", "address") else _plain_inline(text)
