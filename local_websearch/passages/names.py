"""Entries that a query names. An API page's anchors hold the full names that its text shortens."""

import re

from local_websearch.passages.structure import Structure
from local_websearch.passages.words import fold


def _squeezed(name: str) -> str:
    return re.sub(r"\W+", "", fold(name))


def named_offsets(structure: Structure, query: str, *, typos: int = 0) -> dict[int, float]:
    """Offset -> closeness, up to 1, for anchors that the query spells: whole, or their last dotted parts."""
    wanted = _squeezed(query.partition("(")[0])
    spellings: list[str] = []
    targets: list[tuple[int, float]] = []
    for anchor, offset in structure.document.anchors.items():
        parts = anchor[:200].split(".")
        for index in range(len(parts)):
            spellings.append(_squeezed("".join(parts[index:])))
            # Among equals, the one written in the query's own case.
            is_verbatim = ".".join(parts[index:]) == query.strip()
            targets.append((offset, (0.85 if index else 0.9) + 0.1 * is_verbatim))
    found = [(index, 0) for index, spelling in enumerate(spellings) if spelling == wanted]
    if not found and typos and len(wanted) > 2:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extract(wanted, spellings, scorer=OSA.distance, score_cutoff=typos, limit=50)
        found = [(index, int(distance)) for _, distance, index in near]
    return dict(sorted((targets[index][0], targets[index][1] - 0.2 * errors) for index, errors in found if wanted))
