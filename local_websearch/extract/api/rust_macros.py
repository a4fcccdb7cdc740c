"""Expands a `macro_rules!` macro as text, to find the items that it declares. Matching never backtracks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from local_websearch.deadline import checkpoint

_TOKEN = re.compile(
    r"""(\s*)(//[^\n]*|/\*.*?(?:\*/|\Z)|b?r(#*)".*?(?:"\3|\Z)|b?"(?:\\.|[^"\\])*"?|b?'(?:\\.|[^'\\])'|[$']?\w+|=>|->|::|\S|\Z)""",
    re.S,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ONE_TOKEN = ("ident", "tt", "lifetime", "literal", "block")


class _Token(NamedTuple):
    """A pair of brackets with its contents is one token."""

    space: str
    text: str
    inner: list["_Token"]


class _Match(NamedTuple):
    variables: dict[str, Sequence[_Token]]
    # For each `$( … )*` in the pattern, what each of its rounds matched.
    repetitions: list[list["_Match"]]

    def names(self) -> set[str]:
        return {*self.variables, *(name for rounds in self.repetitions for each in rounds for name in each.names())}


def expand(rules: str, arguments: str) -> Iterator[str]:
    """Both are in their brackets. Yields the text of the first rule that matches, in pieces."""
    definition, given = _tokens(rules)[0].inner, _tokens(arguments)[0].inner
    for pattern, body in zip(definition[::4], definition[2::4], strict=False):
        found = _Match({}, [])
        if _match(pattern.inner, given, 0, found) == len(given):
            return _transcribe(body.inner, [found])
    return iter(())


def _tokens(text: str) -> list[_Token]:
    """A doc comment becomes the attribute that it stands for."""
    stack: list[list[_Token]] = [[]]
    for space, word, _ in _TOKEN.findall(text):
        if word.startswith("///"):
            stack[-1] += [_Token(space, "#", []), _Token("", "[", [_Token("", f'doc = r####"{word[3:]}"####', [])])]
        elif word in _CLOSING.values() and stack[1:]:
            stack.pop()
        elif word and not word.startswith(("//", "/*")):
            stack[-1].append(_Token(space, word, []))
            if word in _CLOSING:
                stack.append(stack[-1][-1].inner)
    return stack[0]


def _repetition(tokens: Sequence[_Token], at: int) -> tuple[list[_Token], str, int] | None:
    """If `$( … )` starts here: its contents, its separator, and the position after its `*`, `+` or `?`."""
    if tokens[at].text != "$" or at + 2 >= len(tokens):
        return None
    separator = tokens[at + 2].text
    return (tokens[at + 1].inner, "", at + 3) if separator in "*+?" else (tokens[at + 1].inner, separator, at + 4)


def _match(pattern: Sequence[_Token], given: Sequence[_Token], start: int, found: _Match) -> int | None:
    """Fills in `found`, and returns where the match ends."""
    checkpoint()
    at = 0
    while at < len(pattern):
        token = pattern[at]
        if repetition := _repetition(pattern, at):
            inner, separator, at = repetition
            found.repetitions.append([])
            resume = start
            while (end := _match(inner, given, resume, each := _Match({}, []))) is not None and end > resume:
                found.repetitions[-1].append(each)
                start = resume = end
                if separator and (end == len(given) or given[end].text != separator):
                    break
                if separator:
                    resume += 1
        elif token.text.startswith("$") and at + 2 < len(pattern):
            kind, following = pattern[at + 2].text, pattern[at + 3].text if at + 3 < len(pattern) else ""
            end = _fragment_end(kind, given, start, following)
            if end == start and kind != "vis":
                return None
            found.variables[token.text] = given[start:end]
            start, at = end, at + 3
        else:
            if start == len(given) or given[start].text != token.text:
                return None
            if _match(token.inner, given[start].inner, 0, found) != len(given[start].inner):
                return None
            start, at = start + 1, at + 1
    return start


def _fragment_end(kind: str, given: Sequence[_Token], start: int, following: str) -> int:
    words = [token.text for token in given[start : start + 2]]
    if kind == "vis":
        if words == ["pub", "("]:
            return start + 2
        return start + 1 if words[:1] == ["pub"] else start
    if kind in _ONE_TOKEN:
        return start + 1 if words and (kind != "ident" or words[0].isidentifier()) else start
    depth = 0
    for at in range(start, len(given)):
        word = given[at].text
        if kind == "item" and word in (";", "{"):
            return at + 1
        if kind != "item" and depth <= 0 and word in (",", ";", "=>", following):
            return at
        if kind in ("ty", "path"):
            depth += word.count("<") - (word == ">")
    return len(given)


def _variables(tokens: Sequence[_Token]) -> set[str]:
    return {name for token in tokens for name in (token.text, *_variables(token.inner)) if name.startswith("$")}


def _transcribe(body: Sequence[_Token], matches: Sequence[_Match]) -> Iterator[str]:
    """`matches` has the current round of each enclosing repetition, innermost first."""
    checkpoint()
    at = 0
    while at < len(body):
        token = body[at]
        if matches and (repetition := _repetition(body, at)):
            inner, separator, at = repetition
            used = _variables(inner).difference(*(each.variables for each in matches))
            candidates = (rounds for each in matches for rounds in each.repetitions)
            rounds = next((rounds for rounds in candidates if any(used & each.names() for each in rounds)), [])
            for number, each in enumerate(rounds):
                yield (separator if number else "") + token.space
                yield from _transcribe(inner, [each, *matches])
            continue
        at += 1
        yield token.space
        value = next((each.variables[token.text] for each in matches if token.text in each.variables), None)
        if value is None:
            yield token.text.replace("$crate", "crate")
            yield from _transcribe(token.inner, matches)
            yield _CLOSING.get(token.text, "")
        elif value:
            yield from _transcribe([value[0]._replace(space=""), *value[1:]], [])
