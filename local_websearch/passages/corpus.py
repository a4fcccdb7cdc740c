"""What a Ranking searches: pages in memory, here, or stored indexes, in store/search.py."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from local_websearch.deadline import cancellable
from local_websearch.passages.candidates import Candidate, candidates
from local_websearch.passages.lookup import Definition
from local_websearch.passages.names import Names, key
from local_websearch.passages.plain_text_definitions import defined_in_lines
from local_websearch.passages.question import Question
from local_websearch.passages.scoring import DocumentFrequencies
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import language_of


class Page(NamedTuple):
    url: str
    title: str
    # For a stored page: its index's position among those searched, and its id there.
    source: int = 0
    page_id: int = 0


class Corpus(Protocol):
    # Candidates and definitions refer to a page by its position here. It may grow as they are found.
    pages: list[Page]
    languages: list[str]

    def retrieve(self, question: Question) -> tuple[list[Candidate], DocumentFrequencies]:
        """The passages worth scoring, and the frequencies of the question's terms in the whole corpus."""

    def lookup(self, name: str) -> Iterable[Definition]:
        """The definitions that have the name's key."""

    def name_keys(self) -> list[str]:
        """The keys of all the names that it defines."""

    def having(self, terms: Sequence[str]) -> Iterator[Candidate]:
        """The passages that have all of these terms."""

    def load(self, page: int, ranges: Sequence[range]) -> Structure | None:
        """At least those parts of the page, unless it has gone."""


class MemoryCorpus:
    def __init__(self, structures: Sequence[Structure]) -> None:
        self._structures, self._names = structures, list(map(Names, structures))
        self.pages = [Page(each.url, each.document.title) for each in structures]
        self.languages = [language_of(each.content) for each in structures]
        pages = enumerate(zip(structures, self._names, self.languages, strict=True))
        self._candidates = [each for number, page in pages for each in candidates(*page, number)]

    def retrieve(self, question: Question) -> tuple[list[Candidate], DocumentFrequencies]:
        spellings, counts = set[str]().union(*question.spellings.values()), Counter[str]()
        for each in cancellable(self._candidates):
            counts.update(spellings.intersection(f"{each.body} {each.label} {each.path}".split()))
        by_term = {term: sum(counts[each] for each in own) for term, own in question.spellings.items()}
        return self._candidates, DocumentFrequencies(len(self._candidates), by_term)

    def name_keys(self) -> list[str]:
        return [spelling for names in self._names for spelling in names.by_key]

    def having(self, terms: Sequence[str]) -> Iterator[Candidate]:
        for each in cancellable(self._candidates):
            if all(f" {term} " in f" {each.body} {each.label} {each.path} " for term in terms):
                yield each

    def lookup(self, name: str) -> Iterator[Definition]:
        for page, (structure, names) in enumerate(zip(self._structures, self._names, strict=True)):
            for found in names.by_key.get(key(name)) or defined_in_lines(structure, name):
                yield Definition(page, found, structure.document.title)

    def load(self, page: int, ranges: Sequence[range]) -> Structure:
        return self._structures[page]
