"""anydoc's document as marked Markdown. Its own Markdown escapes the text, which then can't be copied or found."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import anydoc

from local_websearch.extract import markup
from local_websearch.extract.document import Markup
from local_websearch.extract.office.typed_code import TypedCode

_MOST_TITLE_ROWS = 10
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


class _Piece(NamedTuple):
    # Code is bare, so that its lines can be joined. It stays at the margin, like a heading or a table.
    kind: Literal["prose", "item", "code", "margin"]
    text: str


def _plain(inlines: Iterable[anydoc.Inline]) -> str:
    return "".join("\n" if each.kind == "line_break" else each.text or _plain(each.content or ()) for each in inlines)


def _delimiter(inline: anydoc.Inline) -> str:
    style = inline.style
    return "" if not style else "`" if style.code else "~~" if style.strike else "**" * style.bold + "*" * style.italic


def _marker(listed: anydoc.List, number: int) -> str:
    label = str(number)
    if listed.marker.endswith("alpha") and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif listed.marker.endswith("roman") and 0 < number < 40:
        label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
    return "-" if listed.marker == "bullet" else f"{label.upper() if listed.marker.startswith('upper') else label}."


def _under(marker: str, pieces: Iterable[_Piece]) -> Iterator[_Piece]:
    margin = " " * min(len(marker) + 1, 4)
    for place, (kind, text) in enumerate(pieces):
        if not place and kind == "code" and "\n" not in text.rstrip():
            kind, text = "prose", markup.code_span(text.rstrip())
        if kind in ("prose", "item"):
            kind, text = "item", (margin + text if place else f"{marker} {text.lstrip()}").replace("\n", f"\n{margin}")
        elif not place and marker != "-":
            yield _Piece("item", marker)
        yield _Piece(kind, text)


def _table(rows: list[list[str]]) -> Iterator[_Piece]:
    """The first row is the header, after any that a sheet has for its title: those start at the left and are sparse."""
    columns = [number for number in range(max(map(len, rows))) if any(row[number : number + 1] > [""] for row in rows)]
    rows = [[row[number] if number < len(row) else "" for number in columns] for row in rows]
    first_rows = enumerate(rows[:-1][:_MOST_TITLE_ROWS])
    header = next((place for place, row in first_rows if not row[0] or 2 * row.count("") < len(row)), 0)
    yield from (_Piece("prose", markup.prose(" | ".join(filter(None, row)))) for row in rows[:header])
    yield _Piece("margin", markup.table(rows[header], rows[header + 1 :]))


class _Converter:
    def __init__(self, document: anydoc.Document, typed: TypedCode) -> None:
        self.typed = typed
        self.note_marks = {note.id: f"[^{number}]" for number, note in enumerate(document.notes, 1)}

    def inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                return inline.text or ""
            case "link":
                label, target = self.line(inline.content or ()), inline.target
                if not target or target.kind == "anchor":
                    # Bare, a note's number would run into the word before it.
                    return f"[{label}]" if label.isdecimal() else label
                address = target.value.replace(" ", "%20")
                return markup.link(label or address, address)
            case "image":
                url = inline.source.url if inline.source else None
                return markup.link(inline.alt or "", url, is_image=True) if url else inline.alt or ""
            case "note_ref":
                return self.note_marks.get(inline.note_id or "", "")
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return "\n" * (inline.kind == "line_break")

    def line(self, inlines: Iterable[anydoc.Inline], kept: str = "`~*") -> str:
        parts = []
        for delimiter, run in groupby(inlines, _delimiter):
            text = "".join(map(self.inline, run))
            if delimiter and delimiter[0] in kept and (words := text.strip()):
                styled = markup.code_span(words) if delimiter == "`" else markup.styled(delimiter, words)
                text = text.replace(words, styled, 1)
            parts.append(text)
        return "".join(parts)

    def cell(self, slot: anydoc.CellSlot) -> str:
        blocks = cell.blocks if (cell := slot.cell) else []
        # A sheet has very many cells, and nearly all are one plain run.
        runs = blocks[0].content if len(blocks) == 1 and not self.typed.lines else None
        if runs and len(runs) == 1 and runs[0].style and not _delimiter(runs[0]):
            return (runs[0].text or "").strip()
        lines: list[str] = []
        for kind, text in self.pieces(blocks):
            lines += map(markup.code_span, filter(str.strip, text.split("\n"))) if kind == "code" else [text.strip()]
        return "\n".join(lines)

    def table(self, table: anydoc.Table) -> Iterator[_Piece]:
        grid = table.grid
        if table.kind == "layout" or sum(map(len, grid)) == 1:
            yield from self.pieces(block for row in grid for slot in row if slot.cell for block in slot.cell.blocks)
        elif rows := [cells for row in grid if any(cells := list(map(self.cell, row)))]:
            yield from _table(rows)

    def pieces(self, blocks: Iterable[anydoc.Block]) -> Iterator[_Piece]:
        for block in blocks:
            kind, content = block.kind, block.content or ()
            code = self.typed.take(block.text or _plain(content))
            if kind == "heading" and (title := " ".join(self.line(content, "`").split())):
                yield _Piece("margin", markup.heading(block.level or 1, title))
            elif kind == "code_block" or (code and not any(each.kind in ("link", "note_ref") for each in content)):
                yield _Piece("code", code or block.text or "")
            elif kind == "paragraph" and (text := self.line(content).rstrip().lstrip("\n")):
                yield _Piece("prose", markup.prose(text))
            elif kind == "math":
                yield _Piece("prose", f"$${block.text}$$")
            elif kind == "block_quote":
                mark = markup.marked(Markup.STYLE, "> ")
                for piece in self.pieces(block.blocks or ()):
                    is_quoted = piece.kind in ("prose", "item")
                    yield piece._replace(text=mark + piece.text.replace("\n", f"\n{mark}")) if is_quoted else piece
            elif listed := block.list:
                for number, item in enumerate(listed.items, listed.start):
                    yield from _under(item.marker_label or _marker(listed, number), self.pieces(item.blocks))
            elif table := block.table:
                yield from self.table(table)


def _joined(kind: str, texts: Sequence[str]) -> str:
    if kind == "code":
        return markup.code_block("\n".join(texts).strip("\n"))
    return ("\n" if kind == "item" else "\n\n").join(texts)


def marked_text(document: anydoc.Document, typed: TypedCode) -> str:
    converter = _Converter(document, typed)
    pieces = list(converter.pieces(document.blocks))
    for note in document.notes:
        lines = _under(f"{converter.note_marks[note.id]}:", converter.pieces(note.blocks))
        pieces += (piece._replace(kind="prose") if piece.kind == "item" else piece for piece in lines)
    groups = groupby(pieces, lambda piece: piece.kind)
    return "\n\n".join(_joined(kind, [piece.text for piece in group]) for kind, group in groups)
