"""The names that a heading, a term or a first cell defines, and the name that a query asks for."""

import re
from collections.abc import Iterator
from functools import lru_cache

from local_websearch.passages.tokeniser import OPERATOR_CHARACTERS

_LONGEST_NAME, _MAX_WORDS = 80, 5
_FLAG_NAME = r"[A-Za-z0-9?][\w-]*+(?:[.:][A-Za-z][\w-]*+)*+"
_FLAG = re.compile(rf"(?<![\w<=-])--?(?:\[no-\])?{_FLAG_NAME}")
# As in psql's `\copy`, and a format's `%x`.
_ESCAPE = re.compile(r"(?<!\S)[\\%][A-Za-z_]++")
OPERATOR = re.compile(f"[{OPERATOR_CHARACTERS}]{{1,4}}")
VERSION = re.compile(r"(?<![\w.])[vV]?(\d+(?:\.\d+)+(?:-?[a-z]+\.?\d*)?)(?![\w]|\.\d)")
_MENTIONED_VERSION = re.compile(rf"\b(?:to|from|since|before|after|with|for) {VERSION.pattern}")
_ASKED_FLAG = re.compile(rf"(--?{_FLAG_NAME}|\\[A-Za-z_]++)(?:[=<\[+]\S*| <\S+>)?")
_ASKED_VERSION = re.compile(rf"(?i:version |release )?{VERSION.pattern}")
# An import of one name, in Python, JavaScript or Rust.
_IMPORT = re.compile(r"from ([\w.]++) import (\w++)|import (?:type )?\{ ?(\w++) ?\} from \S++|use (\w++(?:::\w++)++);?")
_NAME = r"[\w$@][\w$.:#<>*/-]*"
_RECEIVER = re.compile(r"^func \((?:\w+ )?\*?(\w+)[^()]*\) ")
_GENERICS = re.compile(r"(?<=\w)(?:::)?<[^()]{1,80}>(?=\(|::)")
# The arguments of a call that another follows, as in `z.string().email()`; and the dot before a bare `.email()`.
_CHAINED_CALL = re.compile(r"(?<=\w)\([^()]{0,80}\)\??(?=\.[A-Za-z_])|^\.(?=\w+\()")
# A signature: what comes before the name is a keyword or a type.
_CALL = re.compile(rf"(?:[\w:*&]+[ *&]+){{0,5}}?({_NAME})(?:\(| \( | \(\))")
_DECLARATION = re.compile(
    rf"(?:(?:class|exception|event|static|const|type|struct|enum|def|fn|func|property):? +)*['\"]?({_NAME})['\"]?"
    r"(?:$| *[=(\[{<]| *[:—–-] )",
    re.I,
)
# Part of the name, as in CMake's `string(REPLACE ...)`.
_KEYWORDS = re.compile(r"[A-Z_]{2,}(?: [A-Z_]{2,})?\b")
_STATEMENT = re.compile(r"([A-Z]{2,}) (?:\w+\.)?([a-z]\w*) ?[;=]")
_NUMBERING = re.compile(r"^(?:(?:\d+|[A-Z])(?:\.\d+)*\.|\(?\d+\))\s+")
_ITEM_LABEL = re.compile(
    rf"(?:[-*+>]|\d+[.)])?\s*((?:-[^\s:]+(?:[ =][A-Z_<\[][^\s:]*)?(?:,? +(?:[|/] |or )?)?)+|{_NAME})"
)
# What looks like code: a flag, or a word with a digit, a capital or punctuation inside it.
_CODE_LIKE = re.compile(r"(?:--?|[\\%])\w.*|[@$]?\w.*?(?:[._:#/-]\w|\(|(?<=[a-z])[A-Z]|\d).*|_\w+|\w+!\(?")


def is_code_like(word: str) -> bool:
    return " " not in word and bool(_CODE_LIKE.fullmatch(word) or OPERATOR.fullmatch(word))


@lru_cache(maxsize=5000)
def asked_name(query: str) -> str:
    """The query without the backticks, quotes, arguments or value that people type with a name."""
    name = query.strip(" \t\r\n`'\"")
    if flag := _ASKED_FLAG.fullmatch(name):
        return flag[1]
    if version := _ASKED_VERSION.fullmatch(name):
        return version[1]
    name = _CHAINED_CALL.sub("", _GENERICS.sub("", name))
    if "(" not in name or not (call := re.fullmatch(r"(\S+?)\((?:[^()]*\)[;:]?|\S*)", name)):
        return name
    return f"{call[1]}.{keywords[0]}" if (keywords := _KEYWORDS.match(name, call.end(1) + 1)) else call[1]


def imported_name(query: str) -> str:
    """The name that the query imports, if it is such a statement."""
    statement = _IMPORT.fullmatch(query.strip())
    return ".".join(filter(None, statement.groups())) if statement else ""


def identifiers(query: str) -> list[str]:
    return list(filter(is_code_like, (asked_name(word.rstrip("?,.")) for word in query.split())))


def item_label(line: str) -> str:
    """The part of a list item's first line that names it."""
    return found[1].rstrip(":.") if (found := _ITEM_LABEL.match(line)) else ""


def _symbols(label: str) -> list[str]:
    """The flags or escapes of a label that opens with one."""
    if label[:1] in ("\\", "%") and (escapes := _ESCAPE.findall(label)):
        return escapes
    if label[:1] == "-" and (flags := _FLAG.findall(label)):
        return [name for flag in flags for name in (flag.replace("[no-]", ""), flag.replace("[no-]", "no-"))]
    return []


def label_names(label: str, *, is_heading: bool = False) -> Iterator[str]:
    """Yields the names that a heading, a term or a first cell defines. A short label is also a name as a whole."""
    if symbols := _symbols(label):
        yield from symbols
        return
    label = _CHAINED_CALL.sub("", _GENERICS.sub("", _RECEIVER.sub(r"\1.", _NUMBERING.sub("", label))))
    if is_heading or VERSION.match(label):
        yield from VERSION.findall(_MENTIONED_VERSION.sub("", label))
    if call := _CALL.match(label):
        yield call[1]
        if keywords := _KEYWORDS.match(label, call.end()):
            yield f"{call[1]}.{keywords[0]}"
        return
    declared = [found[1].rstrip(":") for part in label.split(", ") if (found := _DECLARATION.match(part))]
    yield from declared
    # A part that the user chooses, as in `remote.<name>.url`.
    yield from (re.sub(r"\.<[\w-]+>\.", ".*.", name) for name in declared if ".<" in name)
    # A statement, such as `PRAGMA busy_timeout;`.
    if statement := _STATEMENT.match(label):
        yield f"{statement[1]}.{statement[2]}"
    if len(label) <= _LONGEST_NAME and label not in declared:
        yield label


def lesser_names(label: str, *, is_cell: bool) -> list[str]:
    """The names that a short label has among other words: "The --frozen flag", "retries optional", "json -> text"."""
    words = [word.strip("(),:;") or word for word in _NUMBERING.sub("", label).split()]
    if not 1 < len(words) <= _MAX_WORDS or _CALL.match(label):
        return []
    found = [word for word in words if is_code_like(word) and not (VERSION.match(word) or word[0].isdigit())]
    return found + words[:1] if is_cell and len(words) <= 3 else found
