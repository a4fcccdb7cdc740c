"""Telling code from prose, and giving it back its spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from local_websearch.extract.pdf.lines import Line, Run, Type
from local_websearch.extract.pdf.prose import LEADERS, fills_its_line, is_item

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|;|%|--\s|\(\*)")
_OPENS_A_BLOCK = re.compile(r"(\{|\w\([^()]{0,99}\):)$")
_PLACEHOLDER = re.compile(r"\[.*\]|<.*>|(…|\. ?\. ?\.).*")
# Sphinx breaks a line that is too long, marks the space at the break, and starts the rest with an arrow.
_WRAP_ARROW, _WRAP_SPACE = re.compile("˓→|↪"), "␣"
# Typewriter fonts call their straight quotes curly.
STRAIGHT = str.maketrans("‘’", "`'")
_ROMAN_SPACE = 0.27
_WIDEST_GAP, _MOST_BLANK_LINES = 200, 2


def _is_plain_code(line: Line) -> bool:
    """All of fixed pitch, but for symbols that the font lacks and a comment in roman type."""
    if line.fixed_share == 1 or _WRAP_ARROW.match(line.text):
        return True
    if not line.fixed_share or LEADERS.search(line.text):
        return False
    roman = next((place for place, run in enumerate(line.runs) if not run.is_fixed and _is_wordy(run)), None)
    if roman is None:
        return line.runs[0].is_fixed and line.runs[-1].is_fixed
    before = " ".join(run.text for run in line.runs[:roman])
    return line.runs[0].is_fixed and bool(_COMMENT.search(before[-4:]) or _COMMENT.match(line.runs[roman].text))


def _is_wordy(run: Run) -> bool:
    return run.text.isascii() or any(map(str.isalpha, run.text))


def _indented_statements(lines: Sequence[Line], body: Type) -> Iterator[range]:
    """Code in roman type shows only by a line that opens a block, with the next indented under it."""

    def is_short_and_next(above: Line, below: Line) -> bool:
        return below.baseline - above.baseline < 1.3 * body.leading * body.size and not fills_its_line(above, below)

    stop = 0
    for number, (line, below) in enumerate(pairwise(lines)):
        if number < stop or line.fixed_share or below.left < line.left + 0.4 * line.size:
            continue
        if _OPENS_A_BLOCK.search(line.text) and is_short_and_next(line, below) and not is_item(below):
            stop = number + 2
            while stop < len(lines) and is_short_and_next(lines[stop - 1], lines[stop]):
                stop += 1
            yield range(number, stop)


def code_flags(lines: Sequence[Line], body: Type) -> list[bool]:
    """For each of some neighbouring lines, whether it is part of a code block."""
    flags = [_is_plain_code(line) for line in lines]
    for statements in _indented_statements(lines, body):
        flags[statements.start : statements.stop] = [True] * len(statements)
    if not any(flags):
        return flags

    def is_close(number: int) -> bool:
        """To the line below."""
        return lines[number + 1].baseline - lines[number].baseline < 1.12 * body.leading * body.size

    def wraps(number: int) -> bool:
        is_aligned = abs(lines[number + 1].left - lines[number].left) < 3 * body.size
        return is_close(number) and is_aligned and fills_its_line(lines[number], lines[number + 1])

    pairs = range(len(lines) - 1)
    # A long name or address can take a whole line of a paragraph.
    for number in pairs:
        if flags[number + 1] and not flags[number] and wraps(number) and not lines[number].text.endswith(":"):
            is_last = number + 2 == len(lines) or not flags[number + 2] or not is_close(number + 1)
            flags[number + 1] = not is_last and not fills_its_line(lines[number + 1], lines[number + 2])
    # Code may have placeholders and remarks in roman type.
    for number in pairs[1:]:
        if flags[number - 1] and is_close(number - 1) and _PLACEHOLDER.fullmatch(lines[number].text):
            flags[number] = flags[number + 1] or flags[number]
    for known, other in [
        *((number, number + 1) for number in pairs),
        *((number + 1, number) for number in pairs[::-1]),
    ]:
        line = lines[other]
        if flags[known] and not flags[other] and line.runs[0].is_fixed and is_close(min(known, other)):
            flags[other] = (
                line.fixed_share > 0.5 or len(line.cells) > 1 or line.right < line.frame.right - 5 * line.size
            )
    # Terms have their description indented right below them.
    for number in pairs[::-1]:
        line, below = lines[number : number + 2]
        if flags[number] and not flags[number + 1] and is_close(number):
            is_above_its_text = below.left > line.left + line.size and below.fixed_share < 0.9
            is_next_term = below.runs[0].is_fixed and abs(below.left - line.left) < 1
            flags[number] = not (is_above_its_text or is_next_term or (below.left <= line.left + 1 and wraps(number)))
    # Or an example, when the description that follows that is indented too.
    for are_code, group in groupby(range(len(lines)), flags.copy().__getitem__):
        first, *rest = group
        if are_code and rest and rest[-1] + 1 < len(lines):
            margin = lines[rest[-1] + 1].left
            if lines[first].left + body.size < margin < min(lines[number].left for number in rest) - body.size:
                flags[first] = False
    return flags


def _spaced(line: Line, pitch: float) -> str:
    text, edge = "", line.left
    for run in line.runs:
        gap = (run.left - edge) / pitch
        spaces = max(round(gap), gap > 0.3) if text else 0
        text += " " * min(spaces, _WIDEST_GAP) + (run.text.translate(STRAIGHT) if run.is_fixed else run.text)
        edge = run.right
    return (text if "“" in text else text.replace("”", '"')).replace("\ufffe", "-")


def code_lines(lines: Sequence[Line]) -> list[tuple[int, str]]:
    """Each with its page. Blank lines and indentation are measured from the positions."""
    fixed = [run for line in lines for run in line.runs if run.is_fixed]
    widest = max(fixed, key=lambda run: len(run.text), default=None)
    pitch = max(0.1, (widest.right - widest.left) / len(widest.text) if widest else _ROMAN_SPACE * lines[0].size)
    steps = [
        below.baseline - above.baseline if above.frame is below.frame else 0
        for above, below in zip([lines[0], *lines], lines, strict=False)
    ]
    size = median(line.size for line in lines)
    step = min([each for each in steps if size * 0.9 < each < size * 1.9], default=size * 1.2)
    margin = min(line.indent for line in lines if line is lines[0] or not _WRAP_ARROW.match(line.text))
    written: list[tuple[int, str]] = []
    for line, distance in zip(lines, steps, strict=True):
        text, page = _spaced(line, pitch), line.frame.page.number
        if written and (arrow := _WRAP_ARROW.match(text)):
            page, start = written.pop()
            written.append((page, (start[:-1] + " " if start.endswith(_WRAP_SPACE) else start) + text[arrow.end() :]))
        else:
            written += [(page, "")] * min(int(distance / step - 0.6), _MOST_BLANK_LINES)
            written.append((page, " " * min(round((line.indent - margin) / pitch), _WIDEST_GAP) + text))
    return written
