"""Ranking a corpus for a query: a name's definitions and the best passages, in the order in which to show them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import chain, islice

from local_websearch.deadline import cancellable
from local_websearch.passages.answerability import Answerability
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.corpus import Corpus, Page
from local_websearch.passages.duplicates import distinct, without_copies
from local_websearch.passages.labels import asked_name, identifiers, imported_name, is_code_like
from local_websearch.passages.lookup import Definition, ordered, resolve_name, resolve_query
from local_websearch.passages.misses import (
    asked_identifiers,
    is_known,
    mentions,
    miss_of,
    missing_names,
    no_entry_notice,
)
from local_websearch.passages.names import is_literal
from local_websearch.passages.parameters import parameter_descriptions
from local_websearch.passages.pasted_errors import (
    error_words,
    is_error,
    quoting,
    rejected_names,
    with_qualified_attribute,
)
from local_websearch.passages.question import Question
from local_websearch.passages.rerank import Reranked, rerank
from local_websearch.passages.scoring import Scored, log_odds, rank, scored, signals
from local_websearch.passages.split import Passage, split
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import ENGLISH, terms

# The least chance, for each thousand characters, that a passage holds the answer. Below it, the passage is filler.
# It is lower across pages, since the chances are then spread wider.
_ONE_PAGE_THRESHOLD, _MANY_PAGES_THRESHOLD = 0.017, 0.004
_LABEL_CHARS, _PROBABLE = 60, 0.4
# So that many passages as good as the best don't make each other filler.
_MAX_RIVALS = 10
# This many of the best passages are followed by the rest of the first one's entry, if it is short.
_BEFORE_CONTEXT, _SHORT_ENTRY = 3, 1500
# No call shows more of one definition.
_LONGEST_DEFINITION = 60_000
_MAX_IDENTIFIERS, _BEST_PASSAGES = 8, 5
# In a longer query, a word that is also a parameter's name is likelier to be just a word.
_MAX_PARAMETER_WORDS = 4

# A page's number -> the page, unless it has gone.
_Loader = Callable[[int], Structure | None]


def _worth_showing(ranked: Sequence[Scored], threshold: float) -> list[Scored]:
    """The likeliest, then those over the threshold by their chance for each character."""
    total = min(_MAX_RIVALS, sum(each.score for each in ranked))

    def worth(each: Scored) -> float:
        return each.score / total * 1000 / (_LABEL_CHARS + each.size)

    return [*ranked[:1], *sorted((each for each in ranked[1:] if worth(each) >= threshold), key=worth, reverse=True)]


def _located(ranked: Iterable[Scored], load: _Loader) -> Iterator[Passage]:
    for each in cancellable(ranked):
        if structure := load(each.page):
            yield Passage(structure, each.start, each.end, structure.entries.at(each.start), each.score)


def _extent(definition: Definition) -> range:
    return range(definition.name.start, min(definition.name.end, definition.name.start + _LONGEST_DEFINITION))


def _defining(definitions: Iterable[Definition], load: _Loader) -> Iterator[Passage]:
    """The start of each distinct definition, then the rest of each."""
    rests: dict[Passage, list[Passage]] = {}

    def starts() -> Iterator[Passage]:
        for each in definitions:
            if structure := load(each.page):
                entry, extent = structure.entries.at(each.name.start), _extent(each)
                pieces = split(structure, extent.start, extent.stop)
                first, *rest = (replace(piece, entry=entry, name=each.name) for piece in pieces)
                if rest and first.end <= entry.body + 2:
                    first = replace(first, end=rest.pop(0).end)
                rests[first] = rest
                yield first

    shown = []
    for start in distinct(starts()):
        shown.append(start)
        yield replace(start, score=1.0)
    for start in shown:
        yield from rests[start]


def _context(passage: Passage) -> list[Passage]:
    """The other passages of its entry, if that is short; or else what explains the code that it ends with."""
    entry, structure = passage.entry, passage.structure
    inner = structure.entries.between(entry.start + 1, entry.end)
    end = inner[0].start if inner else entry.end
    if structure.document.is_list or passage.end > end:
        return []
    if end - entry.start > _SHORT_ENTRY:
        is_code = passage.text.rstrip().endswith("```")
        return split(structure, passage.end, min(end, passage.end + _SHORT_ENTRY))[:1] if is_code else []
    return [*split(structure, passage.end, end), *reversed(split(structure, entry.start, passage.start))]


def _reduced_error(text: str, corpus: Corpus) -> tuple[str, list[str]]:
    """The words to search by, and the names that the error says don't exist."""
    text = with_qualified_attribute(text, lambda name: is_known(name, corpus))
    words = error_words(text, lambda name: any(mentions(name, corpus)), lambda name: any(corpus.lookup(name)))
    return words, rejected_names(text)


class Ranking:
    """Every search goes through this. A stored page is loaded only when one of its passages is reached."""

    def __init__(self, corpus: Corpus, query: str, *, is_one_page: bool = False, priors: Sequence[float] = ()) -> None:
        """`priors` has a factor for each page's odds."""
        query = imported_name(query) or query
        is_pasted_error = is_error(query)
        query, asked = _reduced_error(query, corpus) if is_pasted_error else (query, asked_identifiers(query))
        self._corpus, self._is_one_page = corpus, is_one_page
        # As it is searched: of an error, only its message.
        self.query = query
        # Sentences about the ranking, which every tool shows.
        self.notices: list[str] = []
        # For the pages loaded so far.
        self.page_of: dict[Structure, Page] = {}
        question = Question(query, set(corpus.languages))
        candidates, frequencies = corpus.retrieve(question)
        named = (resolve_name(name, corpus.lookup) for name in identifiers(query)[:_MAX_IDENTIFIERS])
        entries = {(each.page, each.name.start) for found in named for each in found}
        # The inputs of the two fitted models are public for scripts/training.
        self.signals = list(signals(candidates, question, frequencies, entries))
        self._ranked = rank(self.signals, priors)
        self._definitions = ordered(resolve_query(query, corpus.lookup), self._ranked)
        # Whether the definitions are the whole answer.
        self.is_lookup = self._is_lookup()
        missing = list(missing_names(asked, query, corpus, self._best_text, is_error=is_pasted_error))
        guesses = {term for each in missing for term in terms(each.name)}
        self.answerability = Answerability(question, guesses, frequencies, self.signals, is_error=is_pasted_error)
        reranked = Reranked(self._ranked) if self.is_lookup else rerank(query, self._ranked, self.located)
        self._ranked = reranked.ranked
        self.notices += reranked.notices
        self._parameters = [] if is_pasted_error or self.is_lookup else list(self._described_parameters())
        # Even a page that has the answer may have nothing very similar to the query.
        doubt = self._doubt() + (0 if is_one_page else reranked.doubt)
        self.miss = miss_of(question, missing, corpus, doubt, self.answerability.foreign_name())
        self._first = self._leading(quoting(query, candidates) if is_pasted_error else [])
        if not (is_one_page or missing):
            self.notices += no_entry_notice("".join(asked) if is_pasted_error else asked_name(query), corpus)
        # What resembles a flag or a version is another one.
        if any(is_literal(each.name) and each.name == asked_name(query) for each in missing):
            self._ranked = []

    def _loader(self, definitions: Iterable[Definition], ranked: Sequence[Scored]) -> _Loader:
        """Loads each page once, with the parts that these need."""
        ranges = defaultdict(list)
        for definition in definitions:
            ranges[definition.page].append(_extent(definition))
        for each in ranked:
            margin = _SHORT_ENTRY if each is ranked[0] else 0
            ranges[each.page].append(range(max(0, each.start - margin), each.end + margin))

        @cache
        def load(number: int) -> Structure | None:
            if structure := self._corpus.load(number, ranges[number]):
                self.page_of[structure] = self._corpus.pages[number]
            return structure

        return load

    def located(self, ranked: Sequence[Scored]) -> Iterator[Passage]:
        """Those passages, with their text. One whose page has gone is skipped."""
        return _located(ranked, self._loader((), ranked))

    def _leading(self, quotations: list[Candidate]) -> list[Scored]:
        """What precedes the ranked passages: release notes on a missing name, the error's text, or a parameter's."""
        missing = self.miss.names if self.miss else []
        first = [candidate for each in missing for candidate in each.history]
        if missing and self.miss and self.miss.share < 1:
            # There is little room, and the entry that the query names shows what exists instead.
            named_openings = [pair for pair in self.signals if pair[1].is_named and pair[1].is_opening]
            first += [each for each, _ in nlargest(1, named_openings, key=lambda pair: log_odds(pair[1]))]
        return [scored(candidate, 1) for candidate in first + quotations] + self._parameters

    def _described_parameters(self) -> Iterator[Scored]:
        """In `read_csv parse_dates`, the entry's own description of that parameter. Its examples would outrank it."""
        words = [word.partition("=")[0].strip("`,") for word in self.query.split()]
        if not 1 < len(words) <= _MAX_PARAMETER_WORDS:
            return
        definitions = resolve_name(asked_name(words[0]), self._corpus.lookup)
        for each in ordered([each for each in definitions if not each.name.is_history], self._ranked)[:1]:
            if structure := self._corpus.load(each.page, [_extent(each)]):
                for found in parameter_descriptions(structure, _extent(each), set(words[1:])):
                    yield Scored(1, each.page, found.start, found.stop, len(found), hash(found))

    def _doubt(self) -> float:
        if self._definitions or self._parameters:
            return -math.inf
        if not self._ranked:
            return math.inf
        return self.answerability.doubt() if ENGLISH in self._corpus.languages else -math.inf

    def _best_text(self) -> str:
        return "\n".join(each.plain for each in self.located(self._ranked[:_BEST_PASSAGES]))

    def _is_lookup(self) -> bool:
        """Whether the definitions are the whole answer. Plain words that spell a name are as likely to be a topic."""
        names, asked = [each.name for each in self._definitions], asked_name(self.query)
        if not names or any(map(is_literal, [asked, *identifiers(self.query)])):
            return bool(names)
        first = names[0]
        if first.is_history:
            return False
        if " " in asked:
            return len(identifiers(self.query)) == 1 and not (first.is_short or first.is_item)
        if self._is_one_page:
            # A word that is only a flag without its dashes may as well be a parameter.
            return is_code_like(asked) or any(name.text[0] != "-" for name in names)
        if is_code_like(self.query):
            return not (first.is_short and first.is_item)
        is_ending = first.text.endswith((f".{asked}", f"::{asked}"))
        # One word is the end of an API name, unless that has little to say, as a `timeout` attribute has.
        return is_ending and not first.is_item and not (first.is_short and asked.islower())

    def passages(self, threshold: float | None = None) -> Iterator[Passage]:
        """The definitions; then, unless they are the whole answer, the passages that are over the threshold."""
        if threshold is None:
            threshold = _ONE_PAGE_THRESHOLD if self._is_one_page else _MANY_PAGES_THRESHOLD
        elif threshold and sum(each.score for each in self._ranked) < 1 / _PROBABLE:
            # The best passage is probably the answer, so its page is hardly in doubt.
            threshold = max(threshold, _ONE_PAGE_THRESHOLD)
        ranked = [] if self.is_lookup else self._first + _worth_showing(without_copies(self._ranked), threshold)
        load = self._loader(self._definitions, ranked)
        # What changed comes after how things are.
        is_late = (
            not (self.is_lookup or self._first) and bool(self._definitions) and self._definitions[0].name.is_history
        )
        passages = distinct(_located(ranked, load))
        if not is_late:
            yield from _defining(self._definitions, load)
        best = list(islice(passages, _BEFORE_CONTEXT))
        yield from best
        if is_late:
            yield from _defining(self._definitions, load)
        if best:
            yield from _context(best[0])
        yield from passages

    def pages(self) -> list[Page]:
        """Best first."""
        numbers = chain((each.page for each in self._definitions), (each.page for each in self._first + self._ranked))
        return [self._corpus.pages[number] for number in dict.fromkeys(numbers)]

    def best(self, page: Page) -> Passage | None:
        number = self._corpus.pages.index(page)
        definitions = [each for each in self._definitions if each.page == number][:1]
        ranked = [each for each in self._ranked if each.page == number][:1]
        load = self._loader(definitions, ranked)
        return next(chain(_defining(definitions, load), _located(ranked, load)), None)
