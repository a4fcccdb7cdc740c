"""Resolving a name, as a programmer writes it, to its definitions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from local_websearch.deadline import cancellable
from local_websearch.passages.labels import asked_name, identifiers
from local_websearch.passages.names import Name, closeness, is_literal, key, keys, segments
from local_websearch.passages.question import Question
from local_websearch.passages.scoring import Scored
from local_websearch.passages.tokeniser import parts, terms

# Definitions this close to the best are kept. One in another case, or a mere table row, is further off.
_SLACK = 0.04
_MAX_DEFINITIONS, _MAX_WORDS = 20, 5
# An import alias or a variable, such as `np`, `z` or `self`. It says nothing about what follows it.
_ALIAS = re.compile(r"[a-z_$]{1,3}|self|this")
_SHORTEST_ABBREVIATION = 3


class Definition(NamedTuple):
    page: int
    name: Name
    page_title: str


# A name -> the definitions that have its key.
Lookup = Callable[[str], Iterable[Definition]]


def _closest(scores: dict[Definition, float]) -> list[Definition]:
    best = max(scores.values(), default=0)
    close = [each for each in scores if scores[each] > best - _SLACK]
    return [each for each in close if not each.name.is_item] or close


def _depth(definition: Definition) -> int:
    return max(2, len(segments(definition.name.text)))


def _without_rivals(found: list[Definition], asked: str) -> list[Definition]:
    """A qualified name means its API entry with the shortest path. A guide's section stays if that has little text."""
    declared = [each for each in found if each.name.is_anchor]
    if not declared or len(segments(asked)) < 2:
        return found
    shortest = min(map(_depth, declared))
    entries = [each for each in declared if _depth(each) == shortest]
    if all(each.name.is_short for each in entries):
        return entries + [each for each in found if not each.name.is_anchor]
    return entries


def _by_alias(asked: str, lookup: Lookup) -> Iterator[Definition]:
    """Yields each definition that has an alias with this ending, under the shortest such alias."""
    path, wanted = segments(asked), key(asked)
    if len(path) > 1:
        owner = path[-2].lower()
        for each in cancellable(lookup(path[-1])):
            aliases = [alias for alias in each.name.aliases.split() if owner in alias.lower() and wanted in keys(alias)]
            if aliases:
                yield each._replace(name=each.name._replace(text=min(aliases, key=len), aliases=""))


def _exact(asked: str, lookup: Lookup) -> dict[Definition, float]:
    """The definitions that have this name or end in it, each with its closeness."""
    # `remote.origin.url` is defined as `remote.<name>.url`, and a shell's `$?` as `?`.
    spellings = [asked, re.sub(r"^([A-Za-z]+)\.\S+\.(\w+)$", r"\1.*.\2", asked), asked.removeprefix("$")]
    # A class may be documented under another of the paths that it can be imported by.
    path = [] if " " in asked else segments(asked)
    spellings += [".".join(path[first:]) for first in range(1, len(path) - 1)]
    for spelling in dict.fromkeys(spellings):
        found = chain(lookup(spelling), _by_alias(spelling, lookup))
        if scores := {each: closeness(spelling, each.name) for each in cancellable(found)}:
            return scores
    return {}


def _has_qualifier(definition: Definition, qualifier: str) -> bool:
    """Whether its own qualifiers, its parent or its page's title have that word, or one that it abbreviates."""
    around = [*segments(definition.name.text)[:-1], definition.name.parent, definition.page_title]
    identifiers = re.findall(r"\w+", " ".join(around))
    words = [word for each in identifiers for word in (each, *parts(each))]
    # The class `Engine` is not the module `engine`.
    known = {word.lower() for word in words if not (qualifier[0].isupper() and word.islower())}
    wanted = key(qualifier)
    if qualifier.islower() and len(wanted) >= _SHORTEST_ABBREVIATION:
        return any(word.startswith(wanted) for word in known)
    return wanted in known


def _is_alias(qualifier: str, lookup: Lookup) -> bool:
    """Not if the docs define it, as they do `os`. A row or some class's attribute named `df` doesn't count."""
    names = (each.name for each in lookup(qualifier))
    return bool(_ALIAS.fullmatch(qualifier)) and all(
        name.is_item or (name.is_short and len(segments(name.text)) > 1) for name in names
    )


def _by_last_segment(asked: str, lookup: Lookup) -> dict[Definition, float]:
    """For a qualified name that no definition spells: `Span::new` on the page of Span, `c.req.param`, `np.argsort`.

    The qualifier next to the last segment must be found round the definition, unless it is an alias.
    """
    if " " in asked or len(path := segments(asked)) < 2:
        return {}
    *_, owner, last = path
    named = [each for each in cancellable(lookup(last)) if segments(each.name.text)[-1:] == [last]]
    found = [each for each in named if _has_qualifier(each, owner)]
    if not found and _is_alias(owner, lookup):
        found = [each for each in named if not each.name.is_item]
        # An alias is mostly some of its owner's letters: `np` of numpy, `df` of DataFrame, `c` of Context.
        letters = re.compile(".*?".join(map(re.escape, owner)), re.I)
        found = [each for each in found if any(map(letters.match, segments(each.name.text)[-2:-1]))] or found
    elif not found and _is_alias(path[0], lookup):
        # A guide's section `.email()` names no owner, so none contradicts that of `z.string().email()`.
        found = [each for each in named if each.name.text == last and not each.name.is_item]
    scores = {}
    for each in found:
        matched = sum(_has_qualifier(each, qualifier) for qualifier in path[:-1])
        is_as_deep = len(segments(each.name.text)) <= len(path)
        scores[each] = closeness(last, each.name) + matched + 2 * _SLACK * is_as_deep
    return scores


def resolve_name(asked: str, lookup: Lookup) -> list[Definition]:
    """The closest definitions in the reference, and then the closest in release notes."""
    exact = _exact(asked, lookup)
    history = {each: score for each, score in exact.items() if each.name.is_history}
    reference = {each: score for each, score in exact.items() if each not in history}
    if all(each.name.is_item for each in reference):
        loose = {each: score for each, score in _by_last_segment(asked, lookup).items() if not each.name.is_history}
        if not reference or not all(each.name.is_item for each in loose):
            reference = loose
    # Beside a real entry, a changelog's bullets on it are mostly old fixes.
    if not all(each.name.is_item for each in reference):
        history = {each: score for each, score in history.items() if not each.name.is_item}
    return _without_rivals(_closest(reference), asked) + _closest(history)


def resolve_query(query: str, lookup: Lookup) -> list[Definition]:
    """Its definitions, if it is a name, or one name with words that only say where that is, as in `git log -S`."""
    names, words = identifiers(query), query.split()
    # A key has no punctuation, so `log -S` would spell `logs`.
    has_flag = " " in asked_name(query) and any(map(is_literal, names))
    found = [] if has_flag else resolve_name(asked_name(query), lookup)
    if " " in asked_name(query) and not names:
        # A row or a release note that happens to have these words says little about the topic.
        return [each for each in found if not (each.name.is_item or each.name.is_history)]
    if found:
        return found
    if len(names) != 1 or not 1 < len(words) <= _MAX_WORDS:
        return []
    rest = set(Question(" ".join(word for word in words if not identifiers(word))).terms) - {"option", "flag"}

    def lookup_there(name: str) -> Iterable[Definition]:
        return (each for each in lookup(name) if rest <= {*terms(each.page_title), *terms(each.name.text)})

    # In `httpx.get params`, the other word must not turn a full name into `httpx.QueryParams.get`.
    if _exact(names[0], lookup) and not _exact(names[0], lookup_there):
        return []
    return resolve_name(names[0], lookup_there)


def ordered(found: Sequence[Definition], ranked: Sequence[Scored]) -> list[Definition]:
    """API entries first and release notes last; then by depth, the page's own subject first, and by rank.

    Of two that overlap, one is kept.
    """
    scores = {(each.page, each.start): each.score for each in ranked} if found else {}

    def order(each: Definition) -> tuple[bool, bool, int, bool, float]:
        name = each.name
        is_subject = each.page_title.partition(" ")[0] == name.text
        return (
            name.is_history,
            not name.is_anchor,
            _depth(each),
            not is_subject,
            -scores.get((each.page, name.start), 0),
        )

    kept: list[Definition] = []
    for each in sorted(found, key=order)[: 4 * _MAX_DEFINITIONS]:
        start, end = each.name.start, each.name.end
        others = [
            other for other in kept if other.page == each.page and other.name.start < end and start < other.name.end
        ]
        if not others:
            kept.append(each)
        elif start < others[0].name.start and end == others[0].name.end:
            # A heading, and the signature under it.
            kept[kept.index(others[0])] = each
    return kept[:_MAX_DEFINITIONS]
