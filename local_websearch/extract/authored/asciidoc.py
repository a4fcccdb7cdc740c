"""AsciiDoc, as Asciidoctor reads its common parts. No maintained Python library parses it."""

import re
import textwrap
from collections import deque
from functools import partial

from local_websearch.deadline import checkpoint
from local_websearch.extract import markup
from local_websearch.extract.authored.includes import NOT_INCLUDED_START, Includes, not_included, source_text
from local_websearch.extract.block_writer import BlockWriter, bold, spanned_rows
from local_websearch.extract.document import Document, check_size
from local_websearch.extract.reader_input import ReaderInput

_DELIMITER = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|={4,}|\*{4,}|_{4,}|--|[|,]={3,}|```\w*")
_ITEM = re.compile(r"[ \t]*+(\*{1,5}|-|\.{1,5}|\d{1,9}\.|<\d+>)[ \t]++(.*)")
_TERM = re.compile(r"[ \t]*+(\S.{0,300}?)(?<![: ])(?::{2,4}|;;)(?:[ \t]++(.*))?")
_BLOCK_ATTRIBUTES = re.compile(r"\[[\w\[#.%,\"].*\]")
_COMMENT_OR_ATTRIBUTE = re.compile(r"//(?!//).*|:!?[\w-]++!?:(?: .*)?")
_CONTINUED_ATTRIBUTE = re.compile(r"^:[\w-]++: (?:.*+(?<= \\)\n)++", re.M)
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_INLINE = re.compile(
    r"""\\(?P<escaped>[*_`{<\[])
    | (?<![\w`])`(?:\+(?P<literal>[^`]+)\+|(?P<code>[^`\s][^`]*+)(?<!\s))`(?!\w) | ``(?P<tight_code>[^`]++)``
    | (?:pass:\w*|kbd:|btn:)\[(?P<plain>[^\[\]]*+)\] | \+\+\+?(?P<passed>[^+\s][^+]*+)(?<!\s)\+\+\+?
    | (?<![\w*])\*\*?(?P<strong>[^\s*][^*]*+)(?<!\s)\*\*?(?![\w*])
    | (?<!\w)_(?P<emphasis>[^\s_][^_]*+)(?<!\s)_(?!\w)
    | <<(?P<id>[^\s<>,]++)(?:,(?P<id_label>[^<>]*+))?>>
    | (?:\blink:|\bxref:|\bimage::?|(?=https?://|\{url))(?P<target>[^\s\[]{1,500}+)\[(?P<label>[^\[\]]*+)\]
    | (?P<url>https?://[^\s<>\[]*[^\s<>\[.,;:!?)'"])
    | \[\[(?P<anchor>[\w:.-]++)(?:,[^\[\]]*+)?\]\]""",
    re.X,
)
_CHARACTERS = {
    "nbsp": " ",
    "sp": " ",
    "empty": "",
    "plus": "+",
    "asterisk": "*",
    "vbar": "|",
    "tilde": "~",
    "caret": "^",
}
_CELL_START = re.compile(r"(?:(?<!\S)(?:(\d{1,2})?(?:\.(\d{1,2}))?[+*])?[<^>]?(?:\.[<^>])?[adehlms]?)?(?<!\\)\|")
_MAX_DEPTH, _LONGEST_ATTRIBUTE = 10, 1000


class _Reader:
    def __init__(self, includes: Includes) -> None:
        self.out, self.includes = BlockWriter(), includes
        self.attributes = dict(_CHARACTERS)
        # Where the open definition starts, and whether any text has followed its terms.
        self.definition: int | None = None
        self.is_described = False
        self.depth = self.added = 0

    def substituted(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            self.added += len(replacement := self.attributes.get(found[1], found[0]))
            check_size(self.added)
            return replacement

        return re.sub(r"(?<!\\)\{([\w-]++)\}", value, text)

    def preprocessed(self, text: str, level_offset: int = 0) -> list[str]:
        """The lines, with includes in place. Both sides of a condition are kept: the build is unknown."""
        lines: list[str] = []
        for line in _CONTINUED_ATTRIBUTE.sub(lambda found: found[0].replace(" \\\n", " "), text).split("\n"):
            checkpoint()
            if include := re.fullmatch(r"include::([^\[]++)\[(.*)\]", line := line.rstrip()):
                options = dict(re.findall(r'\b(tags?|lines|leveloffset)=("[^"]*+"|[^,]*+)', include[2]))
                part = (options.get("tag") or options.get("tags") or options.get("lines", "")).strip('"')
                target, offset = self.substituted(include[1]), options.get("leveloffset", "").strip("+")
                with self.includes.text(f"{target}#{part}" if part else target) as included:
                    added = int(offset) if offset in ("1", "2", "3") else 0
                    lines += self.preprocessed(included, level_offset + added) if included else [not_included(target)]
            elif condition := re.fullmatch(r"(ifn?def|ifeval|endif)::[^\[]*+\[(.*)\]", line):
                if condition[2] and condition[1] != "ifeval":
                    lines.append(condition[2])
            else:
                if attribute := re.fullmatch(r":([\w-]++): *(.*)", line):
                    self.attributes[attribute[1]] = self.substituted(attribute[2])[:_LONGEST_ATTRIBUTE]
                lines.append("=" * level_offset + line if re.match(r"=+ \S", line) else line)
        return lines

    def inline(self, text: str) -> str:
        return _INLINE.sub(self.written, self.substituted(text))

    def written(self, found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        text = found[kind]
        match kind:
            case "literal" | "code" | "tight_code":
                return markup.code_span(text)
            case "strong" | "emphasis":
                return markup.styled("**" if kind == "strong" else "*", _INLINE.sub(self.written, text))
            case "label":
                is_image = found[0].startswith("image")
                # An image's size follows its text, and `^` opens a link in a new window.
                label = re.sub(r"(?:,(?: ?\d++| ?\w++=[^,]*+)){1,9}$", "", text) if is_image else text.rstrip("^")
                return markup.link(label or found["target"], found["target"], is_image=is_image)
            case "url":
                return markup.bare_link(text)
            case "anchor":
                self.out.next_anchors.append(text)
                return ""
        return text.strip()

    def end_definition(self) -> None:
        if self.definition is not None:
            self.out.end_definition(self.definition)
        self.definition = None

    def blocks(self, lines: deque[str]) -> None:
        out, style, is_attached = self.out, "", False
        while lines:
            checkpoint()
            line = lines.popleft()
            is_title = bool(lines) and line[:1].isalnum() and abs(len(lines[0]) - len(line)) < 2 and not style
            if not line or _COMMENT_OR_ATTRIBUTE.fullmatch(line) or line in ("<<<", "'''", "toc::[]"):
                continue
            if line == "+":
                is_attached = True
                continue
            if _BLOCK_ATTRIBUTES.fullmatch(line) and not line.startswith(NOT_INCLUDED_START):
                out.next_anchors += re.findall(r"^\[(?:\[|\w*#)([\w:-]++)", line)
                style = style if line.startswith(("[[", "[#")) else line[1:-1]
                continue
            if re.match(r"\.[^\s.]", line):
                out.paragraph(bold(self.inline(line[1:])))
                continue
            if style in _ADMONITIONS:
                out.paragraph(bold(f"{style.capitalize()}:"))
            if title := re.fullmatch(r"(={1,9}|#{1,6}) ++(.+)", line):
                self.end_definition()
                out.heading(len(title[1]), self.inline(title[2]))
            elif is_title and re.fullmatch(r"([=~^-])\1+", lines[0]):
                self.end_definition()
                out.heading("=-~^".index(lines.popleft()[0]) + 1, self.inline(line))
            elif _DELIMITER.fullmatch(line):
                self.delimited(line, style, lines)
            else:
                self.text_block(line, style, lines, is_attached=is_attached)
            if attribution := re.fullmatch(r"(?:quote|verse), *+(.+)", style):
                out.paragraph(f"— {self.inline(attribution[1])}")
            style, is_attached = "", False

    def delimited(self, opening: str, style: str, lines: deque[str]) -> None:
        closing, inner = "```" if opening[0] == "`" else opening, list[str]()
        while lines and (line := lines.popleft()) != closing:
            inner.append(line)
        if opening[0] == "/":
            return
        if opening[0] in "|," and self.depth < _MAX_DEPTH:
            self.table(inner, style, is_csv=opening[0] == ",")
        elif (opening[0] in "-.+`" and opening != "--") or style.startswith("source") or self.depth >= _MAX_DEPTH:
            self.code("\n".join(inner), style or f",{opening[len(closing) :]}")
        else:
            self.nested(inner)

    def nested(self, lines: list[str]) -> None:
        outer, self.definition, self.depth = self.definition, None, self.depth + 1
        self.blocks(deque(lines))
        self.end_definition()
        self.definition, self.is_described, self.depth = outer, True, self.depth - 1

    def code(self, code: str, style: str) -> None:
        language = re.match(r"(?:source[^,]*)?, *([\w+#-]++)(?!=)", style)
        self.out.code(self.substituted(code) if "attributes" in style else code, language[1] if language else "")

    def text_block(self, first: str, style: str, lines: deque[str], *, is_attached: bool) -> None:
        out, item = self.out, _ITEM.fullmatch(first)
        is_literal = style.startswith(("source", "literal", "listing", "verse"))
        term = None if item or is_literal else _TERM.fullmatch(first)
        awaits_text = self.definition is not None and not self.is_described
        is_literal = is_literal or (first[0] in " \t" and not (item or term or awaits_text))
        rest = []
        while lines and lines[0] not in ("", "+") and not _DELIMITER.fullmatch(lines[0]):
            starts_item = _ITEM.fullmatch(lines[0]) or _TERM.fullmatch(lines[0]) or lines[0].startswith("[[")
            if starts_item and not is_literal and (item or term or is_attached or awaits_text):
                break
            if not _COMMENT_OR_ATTRIBUTE.fullmatch(line := lines.popleft()) or is_literal:
                rest.append(line)
        if is_literal:
            self.code(textwrap.dedent("\n".join([first, *rest])), style)
            return
        if (term and self.is_described) or not (term or item or is_attached or awaits_text):
            self.end_definition()
        if term:
            start = out.term(bold(self.inline(term[1])))
            self.definition, first = start if self.definition is None else self.definition, term[2] or ""
        elif item:
            mark = item[1]
            marker = "- " if mark[0] in "*-" else "1. " if mark[0] == "." else f"{mark} "
            with out.item("  " * (len(mark) - 1 if mark[0] in "*." else 0) + marker, is_named=item[2].startswith("`")):
                out.paragraph(self.inline(_joined([item[2], *rest])))
        text = "" if item else _joined([first, *rest])
        out.paragraph(self.inline(text))
        self.is_described = bool(text or item)

    def table(self, lines: list[str], style: str, *, is_csv: bool) -> None:
        text = "\n".join(lines).strip()
        first_line, _, after = text.partition("\n")
        if is_csv or "format=" in style or "separator=" in style:
            self.out.code(text)
            return
        pieces = _CELL_START.split(text)
        columns = re.search(r'cols=(?:"([^"]*+)"|([^,]*+))', style)
        specs = re.split(r"[,;]", columns[1] or columns[2] or "") if columns else []
        counts = [re.match(r" *(\d{1,3})\*" if len(specs) > 1 else r"(\d{1,3})", spec) for spec in specs]
        width = sum(int(count[1]) if count else 1 for count in counts) or len(_CELL_START.findall(first_line)) or 1
        has_header = "noheader" not in style and ("header" in style or after.startswith("\n"))
        self.out.paragraph(self.inline(pieces[0].strip()))
        cells = []
        for across, down, content in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            inner = content.strip().replace("\\|", "|").split("\n")
            cells.append((self.out.cell(partial(self.nested, inner)), int(across or 1), int(down or 1)))
        self.out.table(spanned_rows(cells, width), has_header=has_header)


def _joined(lines: list[str]) -> str:
    return " ".join(line.strip().removesuffix(" +") for line in lines).strip()


def read_asciidoc(source: ReaderInput) -> Document:
    reader = _Reader(Includes(source.body))
    reader.blocks(deque(reader.preprocessed(source_text(source.body.data, source.body.charset))))
    reader.end_definition()
    document = reader.out.document()
    document.title, document.is_rewritten = document.top_heading(), True
    return document
