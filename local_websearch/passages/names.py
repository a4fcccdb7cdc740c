"""Entries that a query names. An API page's anchors hold the full names that its text shortens."""

import re
from collections import defaultdict
from functools import cached_property

from local_websearch.passages.structure import Structure
from local_websearch.passages.words import fold

# The closeness that parts a name spelled right from one with a typo.
SPELLED = 0.8
_MAX_PARTS = 6
_NOT_WORD = re.compile(r"\W+")


class Names:
    def __init__(self, structure: Structure) -> None:
        self._anchors = structure.document.anchors

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Each anchor, and each of its dotted endings, without case or punctuation -> the anchors."""
        spellings = defaultdict(list)
        for anchor in self._anchors:
            parts = fold(anchor[-200:]).rsplit(".", _MAX_PARTS)
            spelling = ""
            for part in reversed(parts):
                spelling = _NOT_WORD.sub("", part) + spelling
                spellings[spelling].append(anchor)
        return dict(spellings)

    def named(self, query: str, *, typos: int = 0) -> dict[int, float]:
        """Offset -> closeness, up to 1, for anchors that the query spells: whole, or their last dotted parts."""
        name = query.partition("(")[0].strip()
        wanted = _NOT_WORD.sub("", fold(name))
        found = [wanted] if wanted and wanted in self._spellings else []
        if not found and typos and len(wanted) > 1:
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            near = process.extract(wanted, list(self._spellings), scorer=OSA.distance, score_cutoff=typos, limit=50)
            found = [spelling for spelling, _, _ in near if len(spelling) > 2]
        named: dict[int, float] = {}
        for spelling in found:
            for anchor in self._spellings[spelling]:
                # A whole name beats an ending, and among equals the one in the query's own case wins.
                is_whole = _NOT_WORD.sub("", fold(anchor)) == spelling
                is_verbatim = f".{anchor}".endswith(f".{name}")
                closeness = 0.85 + 0.05 * is_whole + 0.1 * is_verbatim - 0.2 * (spelling != wanted)
                named[self._anchors[anchor]] = max(closeness, named.get(self._anchors[anchor], 0))
        return named
