"""Finding a parameter's description in an API entry, as docstrings and generated references write it."""

import re
from collections.abc import Iterator

from local_websearch.deadline import cancellable
from local_websearch.passages.structure import Structure

_LONGEST_DESCRIPTION = 2000
_LINE = re.compile(r"^([ \t>]*+)(\S[^\n]*+)", re.M)
# `:param int name:` and `@param {T} name`; or, perhaps after a bullet, `name : T`, `name (T):` and `**name=1** - text`.
_TAGGED = re.compile(r":(?:param|arg|key|keyword) (?:[^:\s]++ )?[*\\]*+(\w++)[:=]|@param (?:\{[^{}]*+\} )?\[?(\w++)")
_LISTED = re.compile(
    r"(?:[-*] \[?)?[*`\\]*+(\w++)(?:=[^*\n]*+(?=\*\*))?[*`]*+(?:\]\([^()\s]*+\))?"
    r"(?: ?:(?: |$)| [-–—](?: |$)| \\?[(<{\[])"
)


def _described_name(line: str) -> str:
    found = _TAGGED.match(line) or _LISTED.match(line)
    return found[found.lastindex or 0] if found else ""


def _description_end(content: str, first: re.Match[str], stop: int) -> int:
    """It goes on through deeper lines, and through wrapped lines that describe no other parameter."""
    end = first.end()
    for line in _LINE.finditer(content, first.end(), stop):
        is_wrapped = line.start() == end + 1 and not _described_name(line[2])
        if line.end() - first.start() > _LONGEST_DESCRIPTION or not (is_wrapped or len(line[1]) > len(first[1])):
            break
        end = line.end()
    return end


def parameter_descriptions(structure: Structure, entry: range, names: set[str]) -> Iterator[range]:
    """The first description of each of the names in that part of the page. A signature is none."""
    wanted = set(names)
    for line in cancellable(_LINE.finditer(structure.content, entry.start, entry.stop)):
        if (name := _described_name(line[2])) in wanted and not structure.fence_at(line.start()):
            wanted.remove(name)
            yield range(line.start(), _description_end(structure.content, line, entry.stop))
