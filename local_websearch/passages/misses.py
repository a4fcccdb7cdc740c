"""Telling that a corpus lacks what a query asks for: an identifier, or any answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from local_websearch.deadline import cancellable
from local_websearch.passages.candidates import Candidate
from local_websearch.passages.corpus import Corpus
from local_websearch.passages.labels import asked_name
from local_websearch.passages.lookup import resolve_name
from local_websearch.passages.names import is_literal, key, segments
from local_websearch.passages.question import Question
from local_websearch.passages.split import Passage
from local_websearch.passages.tokeniser import compound_terms, parts, token_terms, tokens
from local_websearch.text import quoted

# What can only be meant as a name in code: a flag, snake_case, camelCase, or a qualified name.
_IDENTIFIER = re.compile(
    r"--[A-Za-z][\w-]*|-[A-Za-z]|(?=.*(?:_|[a-z][A-Z]|\w\w(?:\.|::)\w\w|^\w\.\w{3}))[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*",
    re.A,
)
_WRITTEN_AS_CODE = re.compile(r"--[a-z][\w-]{0,60}+|(?<=`)[A-Za-z_]\w{2,60}+(?=`)|\b[A-Za-z_]\w{2,60}+(?==|: [A-Za-z])")
_KEYWORD_ARGUMENT = re.compile(r"[(,] ?(\w{1,60})=(?!=)")
_FILE_NAME = re.compile(r".*\.(?:py|[mc]?[jt]sx?|rs|go|html?|css|txt|md|toml|ya?ml|cfg|ini|conf|csv|com|org|net|io)")
_REMOVAL_TERMS = frozenset({"remov", "renam", "deprec", "drop", "replac"})
_MAX_IDENTIFIERS, _MAX_NEAREST, _MAX_HISTORY = 8, 3, 2
# Checking a spelling loads a page. Past this many passages, one with the name's terms is taken to have the name.
_MAX_CHECKED = 100
# rapidfuzz's ratio, out of 100. If no name is a good match, only the best is given.
_GOOD_SIMILARITY, _LEAST_SIMILARITY, _CONTEXT_BONUS = 65, 50, 15
# The share of the cap when nothing fits, when the query has little besides missing names, and at most for a weak match.
_UNANSWERED_SHARE, _MISSING_SUBJECT_SHARE, _WEAK_SHARE = 0.15, 0.25, 0.4
_FEW_WORDS = 2
# Over it, there is said to be no answer. Printed by `python -m scripts.training.train_ranker`.
_HIGH_DOUBT = 1.8


class MissingName(NamedTuple):
    name: str
    # The closest names that the corpus defines.
    nearest: list[str]
    # The passages of release notes that mention it, those on its removal first.
    history: list[Candidate]
    # Whether `nearest` are other owners' members of that name. It may be one, by inheritance or through a variable.
    has_other_owners: bool


class Miss(NamedTuple):
    names: list[MissingName]
    # Whether nothing that was found is likely to answer. A miss with neither this nor names is a weak match.
    is_unanswered: bool
    # The query's key words that the corpus never has.
    unknown_words: list[str]
    # Its first word, if that may be another library's name, which the corpus has only a few times.
    rare_word: str
    # The share of the cap that the passages deserve.
    share: float


def asked_identifiers(query: str) -> list[str]:
    """The names that the query takes the corpus to have. A lone version or operator is one too."""
    keywords = list(filter(_IDENTIFIER.fullmatch, _KEYWORD_ARGUMENT.findall(query)))
    if " " not in (whole := asked_name(query)) and (is_literal(whole) or _IDENTIFIER.fullmatch(whole)):
        return [whole, *keywords][:_MAX_IDENTIFIERS]
    found = []
    for word in query.split():
        # In an error's message, what is quoted is the user's own.
        if word[0] in "'\"":
            continue
        name = asked_name(word.strip("?,.;:").removeprefix("(").removesuffix("'s")).lstrip("@").partition("=")[0]
        is_marked_as_code = (word[0] == "`" or "()" in word) and name.isidentifier()
        if is_marked_as_code or (_IDENTIFIER.fullmatch(name) and not _FILE_NAME.fullmatch(name)):
            found.append(name)
    return list(dict.fromkeys(found + keywords))[:_MAX_IDENTIFIERS]


def _written_terms(name: str, language: str) -> list[str]:
    """The terms that a passage in that language has if it writes this name."""
    token = "".join(tokens(f"`{name}`")[:1])
    if not token:
        return []
    found = list(token_terms(token, language))
    return found[-1:] if token[0] == "-" else compound_terms(token) or found


def mentions(name: str, corpus: Corpus) -> Iterator[Candidate]:
    """The passages that write the name. Of a qualified one, the last two segments are enough."""
    path = segments(name)[-2:]
    # `::` ends a token, and a dot does not.
    written = path if "::" in name else [".".join(path)]
    spellings = {
        tuple(term for each in written for term in _written_terms(each, language)) for language in corpus.languages
    }
    for terms in sorted(spellings):
        yield from corpus.having(terms)


def is_known(name: str, corpus: Corpus) -> bool:
    """Whether the corpus defines the name, or names in it: a package often has no entry of its own."""
    if any(corpus.lookup(name)):
        return True
    prefix = key(name)
    longer = islice((each for each in corpus.name_keys() if each.startswith(prefix)), _MAX_CHECKED)
    return any(segments(each.name.text)[:1] == [name] for spelling in longer for each in corpus.lookup(spelling))


def _nearest(name: str, corpus: Corpus, context: str) -> list[str]:
    """The most similar names that the corpus defines, or that `context` writes as code."""
    from rapidfuzz import fuzz, process

    known, path = corpus.name_keys(), segments(name)
    scores: dict[str, float] = {}
    # A name with the same owner comes before one that only ends alike.
    for spelling, factor in {key(path[-1]): 0.9, key(".".join(path[-2:])): 1.0}.items():
        for other, score, _ in process.extract(spelling, known, scorer=fuzz.ratio, limit=20):
            names = (each.name for each in corpus.lookup(other))
            if text := next((each.text for each in names if " " not in each.text and not each.is_history), None):
                scores[text] = max(scores.get(text, 0), score * factor)
    # A parameter is seldom a definition of its own, so it is looked for in the best passages.
    for text in dict.fromkeys(_WRITTEN_AS_CODE.findall(context)):
        score = fuzz.ratio(key(text), key(path[-1])) + _CONTEXT_BONUS
        qualified = next((each for each in scores if len(path) > 1 and segments(each)[-2:] == [path[-2], text]), text)
        scores[qualified] = max(score, _GOOD_SIMILARITY) if text in parts(path[-1]) else score
    # Release notes may write the name itself.
    scores.pop(name, None)
    alike = {text: score for text, score in scores.items() if text.startswith("-") == name.startswith("-")}
    best = max([_LEAST_SIMILARITY, *alike.values()])
    least = min(best, max(_GOOD_SIMILARITY, best - _CONTEXT_BONUS))
    return sorted((text for text in alike if alike[text] >= least), key=lambda text: -alike[text])[:_MAX_NEAREST]


def _under_other_owners(name: str, corpus: Corpus) -> list[str]:
    """For `Group.invoke`, names such as `Command.invoke`. Those on its owner's page come first."""
    from rapidfuzz import fuzz

    if len(path := segments(name)) < 2:
        return []
    owners = resolve_name(path[-2], corpus.lookup)
    pages = {each.page for each in owners}
    # A class doesn't inherit from its own module.
    modules = {segment for each in owners for segment in segments(each.name.text)[:-1]}
    members = [
        each
        for each in cancellable(corpus.lookup(path[-1]))
        if segments(each.name.text)[-1:] == path[-1:]
        and modules.isdisjoint(segments(each.name.text)[-2:-1])
        and not each.name.is_history
    ]
    members.sort(key=lambda each: (each.name.is_item, each.page not in pages, -fuzz.ratio(name, each.name.text)))
    return list(dict.fromkeys(each.name.text for each in members))[:_MAX_NEAREST]


def _is_written(name: str, candidate: Candidate, corpus: Corpus) -> bool:
    """Whether the passage or a heading above it spells the name. Its terms don't tell `max_knot` from `maxKnots`."""
    if not (structure := corpus.load(candidate.page, [range(candidate.start, candidate.end)])):
        return False
    passage = Passage(structure, candidate.start, candidate.end, structure.entries.at(candidate.start))
    text = "\n".join([structure.document.title, *passage.heading_path, passage.plain])
    spelling = r"(?:\.|::)".join(map(re.escape, segments(name)[-2:]))
    return bool(re.search(rf"(?<![^\W_]){spelling}(?![^\W_])", text, re.I))


def _release_notes_if_missing(name: str, corpus: Corpus, *, is_whole_query: bool) -> list[Candidate] | None:
    """None if the corpus defines the name or mentions it outside release notes. Otherwise, its mentions there."""
    if any(not each.name.is_history or is_literal(name) for each in resolve_name(name, corpus.lookup)):
        return None
    # In `order.save`, an unknown owner may be the asker's own variable.
    path = segments(name)
    is_variable = len(path) > 1 and not is_whole_query and not is_known(path[-2], corpus)
    wanted, history = path[-1] if is_variable else name, []
    for number, candidate in enumerate(mentions(wanted, corpus)):
        if number < _MAX_CHECKED and not is_literal(wanted) and not _is_written(wanted, candidate, corpus):
            continue
        if not candidate.is_history:
            return None
        history.append(candidate)
    return history


def missing_names(
    identifiers: Sequence[str], query: str, corpus: Corpus, best_text: Callable[[], str], *, is_error: bool
) -> Iterator[MissingName]:
    """`best_text` returns the text of the query's best passages."""
    for name in identifiers:
        history = _release_notes_if_missing(name, corpus, is_whole_query=len(query.split()) == 1)
        if history is not None:
            nearest = [] if name[0].isdigit() else _nearest(name, corpus, best_text())
            history.sort(key=lambda each: _REMOVAL_TERMS.isdisjoint(f"{each.body} {each.label}".split()))
            # An error has already shown that the name is not inherited.
            other_owners = [] if is_error or history else _under_other_owners(name, corpus)
            yield MissingName(name, other_owners or nearest, history[:_MAX_HISTORY], bool(other_owners))


def no_entry_notice(name: str, corpus: Corpus) -> list[str]:
    """For a qualified name that the corpus mentions but doesn't define, so that no other entry is taken for its own."""
    is_qualified = _IDENTIFIER.fullmatch(name) and len(segments(name)) > 1 and not _FILE_NAME.fullmatch(name)
    if not is_qualified or resolve_name(name, corpus.lookup):
        return []
    nearest = ", ".join(quoted(each, 80) for each in _nearest(name, corpus, ""))
    notice = f"{quoted(name, 80)} is mentioned, but has no entry of its own."
    return [f"{notice} Nearest names: {nearest}." if nearest else notice]


def miss_of(
    question: Question, names: list[MissingName], corpus: Corpus, doubt: float, foreign_name: str
) -> Miss | None:
    """`doubt` is the log odds that there is no answer."""
    if not names and doubt <= 0:
        return None
    key_words = [token for token in dict.fromkeys(question.tokens) if question.subject.intersection(token_terms(token))]
    unmatched = question.subject - question.matched_subject()
    doubtful = [word for word in key_words if unmatched.intersection(token_terms(word))]
    unknown = [word for word in doubtful[:_MAX_IDENTIFIERS] if not any(mentions(word, corpus))]
    # A weak match gets less room, the weaker it is.
    share = 1 if doubt <= 0 else _WEAK_SHARE - (_WEAK_SHARE - _UNANSWERED_SHARE) * min(1, doubt / _HIGH_DOUBT)
    if names and len(key_words) - len(names) <= _FEW_WORDS:
        share = min(share, _MISSING_SUBJECT_SHARE)
    return Miss(names, doubt > _HIGH_DOUBT, unknown, "" if foreign_name in unknown else foreign_name, share)
