"""Cython source, masked so that Python's grammar reads its declarations. Every offset stays as it was."""

import math
import re
from collections.abc import Iterator

from local_websearch.deadline import cancellable

_STRING_OR_COMMENT = re.compile(
    rb'''"""(?:[^\\]|\\.)*?(?:"""|\Z)|\'\'\'(?:[^\\]|\\.)*?(?:\'\'\'|\Z)'''
    rb"""|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|#[^\n]*""",
    re.DOTALL,
)
_BRACKET_OR_LINE_END = re.compile(rb"[(\[{]|[)\]}]|(?<!\\)\n|\Z")
_CLASS = re.compile(rb"cdef (?:\w+ )*class +(\w+ *(?:\([^)]*\))?)")
# The name follows the return type, if there is one.
_FUNCTION = re.compile(rb"(?:async +|cp)?def\b[^(]*?\b(\w+) *\(")
_C_STATEMENT = re.compile(rb"(?:cdef|cpdef|ctypedef|cimport|include|DEF|IF|ELIF|ELSE|property)\b|from +\S+ +cimport\b")
_DOCSTRING = re.compile(rb'[rRuU]?"')
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def _statements(source: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each logical line's offset, indentation and code. In the code, a string is a run of quotes."""
    code = _STRING_OR_COMMENT.sub(lambda found: (b" " if found[0][:1] == b"#" else b'"') * len(found[0]), source)
    start = depth = 0
    for mark in cancellable(_BRACKET_OR_LINE_END.finditer(code)):
        if mark[0].strip():
            depth = depth + 1 if mark[0] in b"([{" else max(0, depth - 1)
        elif not depth:
            line = code[start : mark.start()]
            indentation = len(line) - len(line.lstrip())
            if line.strip():
                yield start + indentation, indentation, line.strip()
            start = mark.end()


def _header(keyword: bytes, code: bytes, kept: tuple[int, int], ending: bytes) -> bytes:
    """The keyword, the kept span in its place and the ending, in one line that is as long as the header."""
    start, end = kept
    # A body may follow on the same line.
    length = len(code) if code.endswith(b":") else code.find(b":", max(end, code.find(b")"))) + 1
    return (keyword.ljust(start) + code[start:end] + ending.rjust(length - end))[:length]


def _python_form(code: bytes, written: bytes) -> bytes:
    if found := _CLASS.match(code):
        return _header(b"class", code, found.span(1), b":")
    if found := _FUNCTION.match(code):
        return _header(b"def", code, found.span(1), b"():")
    return b"" if _C_STATEMENT.match(code) else written


def as_python(source: bytes) -> bytes:
    """Without C declarations, parameter lists, or any of a function's body but its docstring."""
    masked = bytearray(source.translate(_SPACES))
    # The lines of a statement with its decorators, which are kept or dropped together.
    pending: dict[int, bytes] = {}
    # Statements that are indented further than this are in a body that is left out.
    body_after, may_be_docstring = math.inf, False
    for start, indentation, code in _statements(source):
        written = source[start : start + len(code)]
        if indentation > body_after:
            python = written if may_be_docstring and _DOCSTRING.match(code) else b""
            may_be_docstring = False
        else:
            python = _python_form(code, written)
            may_be_docstring = bool(_FUNCTION.match(code))
            body_after = indentation if may_be_docstring or not python else math.inf
        pending[start] = python
        if not python.startswith(b"@"):
            if python:
                for offset, line in pending.items():
                    masked[offset : offset + len(line)] = line
            pending.clear()
    return bytes(masked)
