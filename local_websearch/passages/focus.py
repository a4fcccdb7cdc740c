"""What to show for a query, in the order in which it deserves room: a name's definition, or the best passages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from local_websearch.passages.candidates import candidates
from local_websearch.passages.lines import defined_in_lines
from local_websearch.passages.lookup import Defined, definitions
from local_websearch.passages.names import Names, key
from local_websearch.passages.rank import Scored, rank
from local_websearch.passages.split import Passage, split
from local_websearch.passages.structure import Structure
from local_websearch.passages.terms import Question

# Under this share of the best score, a passage is not worth its tokens.
_RELEVANT_SHARE = 0.5
# This many of the best passages bring the rest of a short entry along, or else their neighbours.
_WIDENED, _SHORT_ENTRY = 3, 1500
# No call shows more of one definition.
_LONGEST_DEFINITION = 60_000

# A page's number -> the page, unless it has gone.
Pages = Callable[[int], Structure | None]


def located(ranked: Iterable[Scored], pages: Pages) -> Iterator[Passage]:
    for score, page, start, end in ranked:
        if structure := pages(page):
            yield Passage(structure, start, end, structure.entries.at(start), score)


def defining(found: Iterable[Defined], pages: Pages) -> Iterator[Passage]:
    """The start of each definition, then the rest of each."""
    rest: list[Passage] = []
    for page, name, _ in found:
        if structure := pages(page):
            entry = structure.entries.at(name.start)
            pieces = split(structure, name.start, min(name.end, name.start + _LONGEST_DEFINITION))
            first, *others = (replace(piece, entry=entry, name=name) for piece in pieces)
            if others and first.end <= entry.body + 2:
                first = replace(first, end=others.pop(0).end)
            yield replace(first, score=1.0)
            rest += others
    yield from rest


def _context(passage: Passage) -> list[Passage]:
    entry, structure = passage.entry, passage.structure
    low, high = max(entry.start, passage.start - 10_000), min(entry.end, passage.end + 10_000)
    before = [other for other in split(structure, low, passage.start) if other.entry is entry]
    after = [other for other in split(structure, passage.end, high) if other.entry is entry]
    if sum(other.end - other.start for other in [*before, passage, *after]) > _SHORT_ENTRY:
        return [
            other for other in [*after[:1], *before[-1:]] if passage.end == other.start or other.end == passage.start
        ]
    return [*after, *before]


def best(ranked: Sequence[Scored], pages: Pages) -> Iterator[Passage]:
    """The strong passages, with what is round the very best."""
    strong = [each for each in ranked if each.score >= _RELEVANT_SHARE * ranked[0].score]
    first = list(located(strong[:_WIDENED], pages))
    yield from first
    for passage in first:
        yield from () if passage.structure.document.is_list else _context(passage)
    yield from located(strong[_WIDENED:], pages)


class Ranking:
    """Of pages that are at hand. An index gives the same for pages that are not."""

    def __init__(self, structures: Sequence[Structure], query: str, standing: Sequence[float] = ()) -> None:
        self._structures, self._names = structures, list(map(Names, structures))
        found = (each for page, names in enumerate(self._names) for each in candidates(structures[page], names, page))
        self._ranked = rank(found, Question(query), standing=lambda page: standing[page] if standing else 1.0)
        self._defined = definitions(query, self._lookup, self._ranked)

    def _lookup(self, asked: str) -> Iterator[Defined]:
        for page, (structure, names) in enumerate(zip(self._structures, self._names, strict=True)):
            found = names.spelled(key(asked)) or defined_in_lines(structure, asked)
            yield from (Defined(page, name, structure.document.title) for name in found)

    def definitions(self) -> list[Passage]:
        return list(defining(self._defined, self._structures.__getitem__))

    def passages(self) -> Iterator[Passage]:
        """All that have anything to do with the query, best first."""
        return located(self._ranked, self._structures.__getitem__)

    def focus(self) -> list[Passage]:
        return self.definitions() or list(best(self._ranked, self._structures.__getitem__))


def focus(structures: Sequence[Structure], query: str) -> list[Passage]:
    return Ranking(structures, query).focus()
