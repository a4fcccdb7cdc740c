"""Reducing a pasted error or traceback to the words that documentation would share with it."""

import re
from collections.abc import Callable, Iterable
from heapq import nlargest

from local_websearch.passages.candidates import Candidate
from local_websearch.passages.labels import is_code_like
from local_websearch.passages.tokeniser import terms

_MAX_WORDS, _QUOTED_WORDS = 40, 5
# What opens a message: an exception's class, or a log's level.
_MESSAGE_START = re.compile(
    r"\b[A-Z]\w{0,60}(?:Error|Exception|Warning)(?::| \[)|\bError \[|^(?:\w{1,40}\.){2,8}[A-Z]\w{0,60}: "
    r"|\b(?i:error|fatal|warning|panic)(?:\[\w+\]|\sTS\d+)?[:\]]|^CMake (?:Error|Warning)|^E {3}"
    r"|\bpanicked at\b|\b[Ee]rror (?:near|at|on) line \d",
    re.M,
)
# What marks a log's line: a memory address, or a timestamp at its start.
_LOG_VALUE = re.compile(r"@ 0x[0-9a-f]{4}|\b0x[0-9a-f]{12}\b|^\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")
# A stack frame of Python, with its source lines; of JavaScript or Java; of native code; and two kinds of trailer.
_FRAME = re.compile(
    r"^( *+)File \"[^\n]*+(?:\n\1  ++[^\n]*+)*+|^[ \t]++at \S[^\n]*[:)][^\n]*+|^[ \t]*+#?\d++:? +0x[^\n]*+"
    r"|^\[(?:SQL|parameters):[^\n]*+|^Node\.js v[^\n]*+",
    re.M,
)
_PYTHON_TRACEBACK = "Traceback (most recent call last):"
# What differs from user to user: a path or URL, an object's repr, and an address, a number or a time.
_PARTICULAR = re.compile(r"(?<!\S)\S{0,300}?[/\\]\S*+|<[^<>\n]{1,100}>|(?<![\w-])(?:\d[\w:.-]*+|[0-9a-f]{12,}\b)")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\n]{0,200}'|"[^"\n]{0,200}")(?!\w)""")
_REJECTED_NAME = re.compile(
    r"(?:keyword argument|no attribute|import name|export named"
    r"|(?:unknown|unrecognized|no such|bad) (?:option|flag|argument)s?:?)"
    r" ['\"`]?(-{0,2}[A-Za-z_][\w-]*(?:\.\w+)*)",
    re.I,
)
# Python's wording, which has the owner apart from the attribute.
_MISSING_ATTRIBUTE = re.compile(r"(?:'(\w+)' object|(?:module|type object) '([\w.]+)') has no attribute '(\w+)'")
_COMPLAINT = re.compile(r"\b(?:not|no|cannot|can.t|failed|invalid|unknown|missing|already|violates)\b", re.I)
_MODULE_PATH = re.compile(r"\b(?:\w{1,60}+\.){1,8}(?=[A-Z]\w+:)")


def is_error(text: str) -> bool:
    if _PYTHON_TRACEBACK in text or text.count("\n") > 1 or _MESSAGE_START.search(text) or _LOG_VALUE.search(text):
        return True
    has_label = re.match(r"\S{1,80}: (?:\S+ ){7}", text)
    has_value = any(is_code_like(value[1:-1]) for value in _QUOTED.findall(text))
    return bool(has_label or (has_value and _COMPLAINT.search(text) and "?" not in text))


def with_qualified_attribute(text: str, is_defined: Callable[[str], bool]) -> str:
    """`'Engine' object has no attribute 'run'` is about `Engine.run`, if the docs define that owner."""

    def qualified(found: re.Match[str]) -> str:
        owner = found[1] or found[2]
        # With None, the fault is in the value and not in the attribute's name.
        return f"no attribute '{owner}.{found[3]}'" if owner != "NoneType" and is_defined(owner) else found[0]

    return _MISSING_ATTRIBUTE.sub(qualified, text)


def rejected_names(text: str) -> list[str]:
    """The parameter, attribute or option that the error says does not exist."""
    return _REJECTED_NAME.findall(text)[-1:]


def error_words(text: str, is_mentioned: Callable[[str], bool], is_defined: Callable[[str], bool]) -> str:
    """The exception and its message, without frames, paths and values.

    A name is the library's, and not the user's, if the docs mention it; or, if it is quoted, if they define it.
    """
    rejected = rejected_names(text)

    def unless_a_value(quotation: re.Match[str]) -> str:
        inner = quotation[0][1:-1]
        is_kept = inner in rejected or inner.count(" ") > 2 or (is_code_like(inner) and is_defined(inner))
        return inner if is_kept else " "

    def known_parts(word: str) -> list[str]:
        """Of `settings.DEBUG`, the docs may mention each part but never the whole."""
        if not (is_code_like(word) or word.istitle()) or word in rejected or is_mentioned(word):
            return [word]
        return [part for part in word.split(".") if part != word and is_defined(part)]

    # Of chained exceptions, the last is the one that was raised.
    before, is_traceback, after = text.replace("\r\n", "\n").rpartition(_PYTHON_TRACEBACK)
    message = _FRAME.sub("", after if is_traceback and after.strip() else before + after)
    if not is_traceback and (start := _MESSAGE_START.search(message)):
        message = message[message.rfind("\n", 0, start.start()) + 1 :]
    message = _PARTICULAR.sub(" ", _MODULE_PATH.sub("", _QUOTED.sub(unless_a_value, message)))
    words = re.findall(r"-{0,2}\w+(?:[.'-]\w+)*", message)[: 2 * _MAX_WORDS]
    return " ".join([part for word in words for part in known_parts(word)][:_MAX_WORDS]) or text


def quoting(message: str, candidates: Iterable[Candidate]) -> list[Candidate]:
    """The passage outside release notes that quotes most of the message word for word, if any does."""
    words = message.split()
    runs = (" ".join(words[at : at + _QUOTED_WORDS]) for at in range(len(words) - _QUOTED_WORDS + 1))
    shingles = {f" {' '.join(terms(run))} " for run in runs}
    counts = {each: sum(run in f" {each.body} " for run in shingles) for each in candidates if not each.is_history}
    return nlargest(1, filter(counts.__getitem__, counts), key=counts.__getitem__)
