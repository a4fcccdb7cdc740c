"""Finding strings in a Document's complete text."""

import re
from itertools import islice
from typing import Literal, NamedTuple

from local_websearch.extract.document import Document
from local_websearch.passages.fuzzy import MAX_MATCHES, FuzzyIndex, Match
from local_websearch.passages.names import named_offsets
from local_websearch.passages.structure import Structure

FindMode = Literal["fuzzy", "exact", "lower"]


class Finding(NamedTuple):
    query: str
    # Best first, and at most MAX_MATCHES of the `total`.
    matches: list[Match]
    total: int
    is_approximate: bool = False
    in_left_out: bool = False


def _literal(content: str, query: str, *, keep_case: bool) -> Finding:
    found = re.finditer(re.escape(query), content, 0 if keep_case else re.IGNORECASE)
    matches = [Match(*hit.span(), (hit.span(),), 1.0) for hit in islice(found, MAX_MATCHES)]
    return Finding(query, matches, len(matches) + sum(1 for _ in found))


def _with_definitions_first(structure: Structure, query: str, matches: list[Match]) -> list[Match]:
    """A name's definition outranks its mentions, even where the text shows only the name's last part."""
    content = structure.content
    named = []
    has_literal = any(match.score >= 1 for match in matches)
    for offset, closeness in named_offsets(structure, query, typos=1).items():
        line_end = content.find("\n", offset, offset + 300)
        end = line_end if line_end > 0 else min(len(content), offset + 300)
        inside = [match for match in matches if offset <= match.start < end]
        if inside or closeness > 0.8 or not has_literal:
            matches = [match for match in matches if match not in inside]
            spans = tuple(span for match in inside for span in match.spans)
            named.append(Match(offset, max([end, *(match.end for match in inside)]), spans, 2 + closeness))
    return named + matches


def _fuzzy(structure: Structure, index: FuzzyIndex, query: str) -> Finding:
    literal = _literal(structure.content, query.strip(), keep_case=False)
    covered = {start for match in literal.matches for start in range(match.start, match.end)}
    loose = [match for match in index.search(query) if not any(start in covered for start, _ in match.spans)]
    if literal.matches:
        # Beside the real thing, a near miss is noise.
        loose = [match for match in loose if match.score > 0.9]
    matches = _with_definitions_first(structure, query, literal.matches + loose)
    matches.sort(key=lambda match: -match.score)
    is_approximate = not literal.matches and not any(0.9 < match.score < 2 or match.score > 2.8 for match in matches)
    return Finding(query, matches[:MAX_MATCHES], len(matches) + literal.total - len(literal.matches), is_approximate)


def _search(structure: Structure, queries: list[str], mode: FindMode) -> list[Finding]:
    if mode != "fuzzy":
        return [_literal(structure.content, query, keep_case=mode == "exact") for query in queries]
    index = FuzzyIndex(structure.content)
    return [_fuzzy(structure, index, query) for query in queries]


def find(structure: Structure, queries: list[str], mode: FindMode) -> list[Finding]:
    """What the content lacks, or has only roughly, is looked for in what extraction left out."""
    findings = {finding.query: finding for finding in _search(structure, queries, mode)}
    wanting = [query for query, finding in findings.items() if not finding.matches or finding.is_approximate]
    left_out = Structure(Document(structure.document.left_out, is_markdown=False))
    for other in _search(left_out, wanting, mode) if wanting and left_out.content else ():
        if other.matches and not (findings[other.query].matches and other.is_approximate):
            findings[other.query] = other._replace(in_left_out=True)
    return list(findings.values())
