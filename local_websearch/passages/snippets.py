"""Turning matches into snippets with context, within a budget that the queries share."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from local_websearch.extract.document import Document
from local_websearch.passages.find import Finding
from local_websearch.passages.window import Budget

CONTEXT_CHARS = 500
_LABEL_ALLOWANCE = " " * 50


class Snippet(NamedTuple):
    in_left_out: bool
    start: int
    end: int
    text: str
    counts: dict[str, int]
    spans: list[tuple[int, int]]


class _Range(NamedTuple):
    in_left_out: bool
    start: int
    end: int

    def text(self, document: Document) -> str:
        return (document.left_out if self.in_left_out else document.content)[self.start : self.end]


def _joined(ranges: list[_Range], new: _Range) -> list[_Range]:
    touching = [old for old in ranges if old[0] == new[0] and old.start <= new.end and new.start <= old.end]
    merged = _Range(new[0], min(part.start for part in [new, *touching]), max(part.end for part in [new, *touching]))
    return sorted([merged, *(old for old in ranges if old not in touching)])


def _choose(document: Document, findings: list[Finding], budget: Budget) -> list[_Range]:
    found = [finding for finding in findings if finding.matches]
    label = _LABEL_ALLOWANCE + "".join(f"{finding.query[:60]:<8}    " for finding in found)
    # Every query gets one snippet, with less context if need be, before any gets a second.
    share = budget.less(label * len(found)).split(len(found))
    bytes_per_char = 1 if document.content.isascii() else 3
    room = max(1, min(share.chars, share.size // bytes_per_char))
    ranges: list[_Range] = []
    for matches in zip_longest(*(finding.matches for finding in found)):
        any_fitted = False
        for finding, match in zip(found, matches, strict=True):
            if not match:
                continue
            length = min(match.end - match.start, max(room, len(finding.query)))
            context = max(0, min(CONTEXT_CHARS, (room - length) // 2))
            new = _Range(finding.in_left_out, max(0, match.start - context), match.start + length + context)
            candidate = _joined(ranges, new)
            if not ranges or budget.less("".join(label + part.text(document) for part in candidate)).least >= 0:
                ranges, any_fitted = candidate, True
        if not any_fitted:
            break
    return ranges


def snippets(document: Document, findings: list[Finding], budget: Budget) -> list[Snippet]:
    """In the order of the text. Snippets that would overlap are one."""
    result = []
    for part in _choose(document, findings, budget) if any(finding.matches for finding in findings) else ():
        text = part.text(document)
        end = part.start + len(text)
        inside = [
            (finding.query, match)
            for finding in findings
            if finding.in_left_out == part.in_left_out
            for match in finding.matches
            if part.start <= match.start < end
        ]
        spans = sorted({(low, min(high, end)) for _, match in inside for low, high in match.spans if low < end})
        result.append(Snippet(part.in_left_out, part.start, end, text, Counter(query for query, _ in inside), spans))
    return result
