"""Line numbers beside code: known by their name, or because they count the lines."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

from turbohtml import Element, Text

from local_websearch.deadline import paced
from local_websearch.extract.html.clean.code import code_text, is_line
from local_websearch.extract.html.dom import child_elements, class_of, new, parents

_GUTTER_NAME = re.compile(
    r"(?:^|[\s_-])(?:gutters?|line-?(?:nos?|nums?|numbers?)(?:-rows|div)?|ln|lnt|ln-numbers|blob-num|crayon-nums)(?:$|\s|_)"
    r"|select-none",
    re.I,
)
_NUMBERS = re.compile(r"[\d\s]*")
_LINE_NUMBER = re.compile(r"\s*(\d{1,7})[.:|]?\s*\|?\s*")
# What highlighters call a number in the code itself.
_LITERAL_NAME = re.compile(
    r"(?:^|\s)(?:m[ifhob]?|il|dv|fl|pl-c1|lit|nu0|(?:hljs-|cm-)?num(?:ber|eric)?|constant)(?:$|\s)"
)
_SET_APART = re.compile(r"user-select|table-cell|inline-block|text-align|width|float")
_CODE_CELLS = "td.blob-code, td.code, td.hljs-ln-code, td.crayon-code, td.urvanov-syntax-highlighter-code"
_CODE_TABLE_NAME = re.compile(r"code|highlight|source|diff|syntax", re.I)
_DIFF_SIGNS = ("", "+", "-", "−")


def unwrap_gutter_tables(body: Element) -> None:
    for table in paced(list(body.iter_elements("table"))):
        first_row = table.select_one("tr")
        cells = child_elements(first_row) if first_row else []
        if len(cells) > 1 and all(map(_is_margin, cells[:-1])) and _holds_code(table, cells):
            _unwrap(table)


def _is_margin(cell: Element) -> bool:
    return cell.tag == "td" and (
        _NUMBERS.fullmatch(cell.text) is not None or cell.text.strip() in (*_DIFF_SIGNS, "...")
    )


def _holds_code(table: Element, cells: list[Element]) -> bool:
    if cells[-1].matches(_CODE_CELLS) or _is_named(class_of(cells[0])):
        return True
    if cells[-1].select_one("pre") and (cells[0].select_one("pre") or len(cells[0].text.split()) > 1):
        return True
    is_code = (
        table.closest("pre, code")
        or cells[-1].select_one("pre")
        or _CODE_TABLE_NAME.search(class_of(table))
        or "white-space" in (cells[-1].attr("style") or "")
    )
    if not is_code or (len(cells) > 2 and "diff" not in class_of(table)):
        return False
    rows = [child_elements(row) for row in paced(table.iter_elements("tr"))]
    return "diff" in class_of(table) or _count_up([row[0].text for row in rows if row])


def _unwrap(table: Element) -> None:
    lines = []
    rows = [(row, cells) for row in paced(table.iter_elements("tr")) if (cells := child_elements(row))]
    is_one_block = len(rows) == 1 and rows[0][1][-1].select_one("pre")
    for row, cells in paced(rows):
        line = cells[-1]
        line.tag = "div"
        # A diff marks the row, or has a column of signs.
        sign = cells[-2].text.strip() if len(cells) > 1 else ""
        line.attrs["class"] = f"{class_of(line)} {class_of(row)}"
        if sign and sign in _DIFF_SIGNS:
            line.attrs["data-diff"] = sign
        if not is_one_block and not line.text:
            line.append(Text("\n"))
        lines.append(line)
    code = new("div" if is_one_block else "pre", *lines)
    code.attrs["class"] = class_of(table)
    table.replace_with(code)


def drop_gutters(pre: Element) -> None:
    _drop_column_beside(pre)
    if not any(text[0].isdecimal() for text in islice(pre.stripped_strings, 3)):
        suspects = pre.select('[class*=line i], [class*=ln], [class*=gutter i], [class*=num], [class*="select-none"]')
    else:
        suspects = pre.select("[class]")
        for number in _counting_lines(pre) or _leading_column(pre):
            _empty(number)
    for element in paced(suspects):
        if _is_named(class_of(element)) and _NUMBERS.fullmatch(element.text):
            _empty(element)


def _empty(gutter: Element) -> None:
    """It stays as a bare span, since a line's id is often on its number."""
    gutter.clear()
    gutter.tag = "span"
    gutter.attrs.pop("class", None)


@lru_cache(maxsize=512)
def _is_named(name: str) -> bool:
    return _GUTTER_NAME.search(name) is not None


def _count_up(texts: Sequence[str]) -> bool:
    numbers = [int(match[1]) for text in texts if (match := _LINE_NUMBER.fullmatch(text))]
    return len(numbers) == len(texts) > 1 and all(after == before + 1 for before, after in pairwise(numbers))


def _counting_lines(pre: Element) -> list[Element]:
    """Elements alike, each with only a number and first on its line, that count up through all the lines."""
    numbers: list[Element] = []
    is_line_start, is_glued, follows_number = True, False, False
    for node in paced(pre.descendants):
        if isinstance(node, Element):
            # The box that holds a line's code may follow the number.
            is_line_start |= node.tag == "br" or (not follows_number and is_line(node))
            is_line_start |= follows_number and is_line(node) and _opens_with_like(node, numbers[-1])
        elif isinstance(node, Text) and node.data:
            holder = node.parent
            is_alone = isinstance(holder, Element) and holder != pre and len(holder) == 1
            if is_line_start and is_alone and isinstance(holder, Element) and _LINE_NUMBER.fullmatch(node.data):
                numbers.append(holder)
                is_line_start, follows_number = False, True
                continue
            if is_line_start and node.data.strip():
                return []
            is_glued |= follows_number and not node.data[0].isspace() and node.data[0] not in ".,:;)"
            is_line_start, follows_number = is_line_start or node.data.rstrip(" ").endswith("\n"), False
    if not numbers or _LITERAL_NAME.search(class_of(numbers[0])) or (all(map(is_line, numbers[:2])) and not is_glued):
        return []
    first = numbers[0]
    is_set_apart = (
        _SET_APART.search(first.attr("style") or "") is not None
        or first.attr("aria-hidden") == "true"
        or (isinstance(code := first.next_sibling, Element) and code.tag == "div")
    )
    counts = _count_up([number.text for number in numbers])
    is_gutter = is_set_apart or (counts and (is_glued or first.tag == "a" or bool(class_of(first))))
    has_code = len(pre.text.strip()) > sum(len(number.text.strip()) + 1 for number in numbers)
    return numbers if is_gutter and has_code else []


def _opens_with_like(line: Element, number: Element) -> bool:
    """After an empty line, the next number follows at once."""
    first = next(line.iter_elements(), None)
    is_like = first is not None and (first.tag, class_of(first)) == (number.tag, class_of(number))
    return is_like and first is not None and _count_up([number.text, first.text])


def _leading_column(pre: Element) -> list[Element]:
    """One element at the start, with all the numbers."""
    first = next((node for node in pre.descendants if isinstance(node, Text) and node.data.strip()), None)
    for column in islice(parents(first), 4) if first else ():
        if column == pre:
            break
        if (count := _lines_counted_by(column)) and abs(code_text(pre).count("\n") + 1 - 2 * count) <= max(2, count):
            rest = pre.text.replace(column.text, "", 1)
            if rest.strip() and not _NUMBERS.fullmatch(rest):
                return [column]
    return []


def _drop_column_beside(pre: Element) -> None:
    for code in (pre, *islice(parents(pre), 2)):
        before = (node for node in islice(code.previous_siblings, 2) if isinstance(node, Element))
        column = next(before, None)
        if column is None or not next(column.stripped_strings, "")[:1].isdecimal() or len(code.parent or code) > 7:
            continue
        if _lines_counted_by(column) - code_text(pre).count("\n") - 1 in (0, 1) and _lines_counted_by(column):
            _empty(column)
            return


def _lines_counted_by(column: Element) -> int:
    numbers = " ".join(column.stripped_strings).split()
    return len(numbers) if _count_up(numbers) else 0
