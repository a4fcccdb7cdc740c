"""What the TypeScript, Rust and Go parsers return, and the linker that follows re-exports and inheritance.

In these languages a declaration says whether it is exported, and all the declarations of a name add up. Python's rules
differ in both, so it has a linker of its own.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from local_websearch.deadline import checkpoint
from local_websearch.extract.api.declarations import Declaration

# The parts of a qualified name. The first is looked up in the enclosing scopes, and then by the language's own rules.
Reference = tuple[str, ...]

# A module or type may have any number of names, even circular ones. Its members are named under this many of them.
_MAX_PREFIXES = 4
_MAX_MINOR_NAMES = 4
# A property whose type has more members, as `style` has all of CSS, is not a set of options.
_MAX_PROPERTY_MEMBERS = 250
# Inheritance multiplies names. Past this count, a declaration that already has a name gets no more.
_MAX_NAMES = 400_000
_WORD = re.compile(r"[\w$]+")


class Base(NamedTuple):
    """Where more members come from: a supertype, a variable's type, an embedded field or a wildcard re-export."""

    reference: Reference
    only: frozenset[str] | None = None
    without: frozenset[str] = frozenset()
    # The generic types round it. It counts only if each of them is of the kind "wrapper".
    wrappers: tuple[Reference, ...] = ()


@dataclass(eq=False)
class Symbol:
    """A module, a declaration or an import. The linker never changes one, so that it can be saved as it was parsed."""

    name: str
    file: str
    line: int = 1
    signature: str = ""
    comment: str = ""
    kind: Literal["module", "class", "property", "wrapper", "other"] = "other"
    # The scope in which its references are looked up.
    parent: "Symbol | None" = None
    # What an import or a re-export stands for.
    target: Reference = ()
    members: dict[str, list["Symbol"]] = field(default_factory=dict)
    bases: list[Base] = field(default_factory=list)
    # The names that code in this scope sees, public or not, and its private wildcard imports.
    locals: dict[str, list["Symbol"]] = field(default_factory=dict)
    local_bases: list[Base] = field(default_factory=list)

    def declare(self, symbol: "Symbol", *, is_public: bool) -> None:
        self.locals.setdefault(symbol.name, []).append(symbol)
        if is_public:
            self.add_member(symbol)

    def add_member(self, symbol: "Symbol") -> None:
        self.members.setdefault(symbol.name, []).append(symbol)


class _Visit(NamedTuple):
    name: str
    # All that share the name: overloads, merged interfaces, a type and its impl blocks.
    symbols: list[Symbol]
    depth: int
    is_inherited: bool = False
    # A name of which users write only the end, such as `Config.server.port`. These are many, so few are kept.
    is_minor: bool = False


@dataclass
class _Entry:
    symbols: list[Symbol]
    # Each full name, with a sort key. The first is the entry's heading.
    names: dict[str, tuple[bool, int, bool]] = field(default_factory=dict)
    # The word before the last in each name.
    qualifiers: set[str] = field(default_factory=set)
    minor_count: int = 0
    members: list[str] = field(default_factory=list)


def _definition(symbols: Sequence[Symbol]) -> Symbol:
    """The one that identifies the group, by whichever re-export it was reached."""
    return next((symbol for symbol in symbols if not symbol.target), symbols[-1])


class Linker:
    def __init__(self, separator: str, find_outside: Callable[[Symbol, str], list[Symbol]]) -> None:
        """`find_outside` is given a scope, and a name that it doesn't declare, such as another module's."""
        self._separator, self._find_outside = separator, find_outside
        self._merged: dict[Symbol, list[Symbol]] = {}
        self._resolved: dict[tuple[Symbol, Reference], list[Symbol]] = {}
        self._entries: dict[tuple[Symbol, str], _Entry] = {}
        self._prefix_counts: Counter[Symbol] = Counter()
        self._name_count = 0

    def merge(self, symbols: Sequence[Symbol], extension: Symbol) -> None:
        """Makes an impl block or a module augmentation a part of these symbols."""
        if symbols:
            first = _definition(symbols)
            self._merged[extension] = parts = self._merged.setdefault(first, [first])
            parts.append(extension)

    def resolve(self, scope: Symbol, reference: Reference) -> list[Symbol]:
        if (scope, reference) not in self._resolved:
            checkpoint()
            # A circular reference finds this.
            self._resolved[scope, reference] = []
            with suppress(RecursionError):
                self._resolved[scope, reference] = self._resolve(scope, reference)
        return self._resolved[scope, reference]

    def _resolve(self, scope: Symbol, reference: Reference) -> list[Symbol]:
        found: list[Symbol] = []
        enclosing: Symbol | None = scope
        while enclosing and not found:
            found, enclosing = self.member([enclosing], reference[0], with_locals=True), enclosing.parent
        found = found or self.follow(self._find_outside(scope, reference[0]))
        for position, name in enumerate(reference[1:], 2):
            public = self.member(found, name)
            # In Rust, a public function may have the name of the private module that holds it.
            if position < len(reference) and not any(each.members or each.bases or each.locals for each in public):
                public = []
            found = public or self.member(found, name, with_locals=True)
        return found

    def follow(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """Replaces re-exports by what they stand for. One stays if it adds something, or if its target is absent."""
        found: list[Symbol] = []
        for symbol in symbols:
            targets = self.resolve(symbol.parent or symbol, symbol.target) if symbol.target else []
            adds_something = symbol.comment or symbol.members or symbol.locals
            if not symbol.target or adds_something or (symbol.signature and not targets):
                found.append(symbol)
            found += targets
        return self._parts(found)

    def _parts(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return list(dict.fromkeys(part for symbol in symbols for part in self._merged.get(symbol, [symbol])))

    def _bases(self, symbols: Iterable[Symbol], *, with_locals: bool = False) -> Iterator[tuple[Base, list[Symbol]]]:
        for symbol in symbols:
            scope = symbol if symbol.kind == "module" else symbol.parent or symbol
            for base in symbol.bases + symbol.local_bases if with_locals else symbol.bases:
                wrappers = (self.resolve(scope, wrapper) for wrapper in base.wrappers)
                if all(found and found[-1].kind == "wrapper" for found in wrappers):
                    yield base, self._parts(self.resolve(scope, base.reference))

    def member(self, symbols: Sequence[Symbol], name: str, *, with_locals: bool = False) -> list[Symbol]:
        """The nearest one of that name, by a breadth-first search of the bases."""
        queue, seen = deque([self._parts(symbols)]), set(symbols)
        while queue:
            group = queue.popleft()
            found = [each for symbol in group for each in symbol.members.get(name, ())]
            if with_locals:
                # A namespace's `export { a }` is of an outer `a`, not of itself.
                found = [each for each in found if each.target != (name,)]
                found = [each for symbol in group for each in symbol.locals.get(name, ())] or found
            if found:
                return self.follow(found)
            # A quoted name is a module's path, which no base can hold.
            if not name.startswith('"'):
                for _, inherited in self._bases(group, with_locals=with_locals):
                    queue.append([symbol for symbol in inherited if symbol not in seen])
                    seen.update(inherited)
        return []

    def _all_members(self, symbols: Sequence[Symbol], seen: set[Symbol]) -> dict[str, list[Symbol]]:
        """Their own come first, and hide inherited ones of the same name."""
        checkpoint()
        symbols = [symbol for symbol in symbols if symbol not in seen]
        seen.update(symbols)
        members: dict[str, list[Symbol]] = {}
        for symbol in symbols:
            for name, declared in symbol.members.items():
                members[name] = members.get(name, []) + declared
        with suppress(RecursionError):
            for base, inherited in self._bases(symbols):
                for name, declared in self._all_members(inherited, seen).items():
                    if name not in base.without and (base.only is None or name in base.only):
                        members.setdefault(name, declared)
        return members

    def add_entries(self, roots: Iterable[tuple[str, list[Symbol]]], *, is_exported: bool = True) -> None:
        """Names all that is reachable from these, breadth first, so that each gets its shortest names."""
        first = [_Visit(name, symbols, 0, is_minor=not is_exported) for name, symbols in roots if symbols]
        queue: deque[Iterable[_Visit]] = deque([first])
        while queue:
            for visit in queue.popleft():
                if entry := self._add_name(visit):
                    queue.append(self._member_visits(visit, entry))

    def _add_name(self, visit: _Visit) -> _Entry | None:
        """None if the declaration has enough names without this one."""
        *_, qualifier, word = ["", *visit.name.split(self._separator)]
        entry = self._entries.setdefault((_definition(visit.symbols), word.rpartition("/")[2]), _Entry(visit.symbols))
        if entry.names and self._name_count > _MAX_NAMES:
            return None
        if visit.is_minor:
            if qualifier in entry.qualifiers or entry.minor_count == _MAX_MINOR_NAMES:
                return None
            entry.minor_count += 1
        self._name_count += 1
        entry.qualifiers.add(qualifier)
        # A module, at depth 0, ranks after depth 1: `lodash.debounce` is a better heading than `lodash/debounce`.
        entry.names.setdefault(visit.name, (visit.is_minor, visit.depth or 2, visit.is_inherited))
        return entry

    def _member_visits(self, visit: _Visit, entry: _Entry) -> Iterator[_Visit]:
        definition = _definition(visit.symbols)
        is_property = definition.kind == "property"
        self._prefix_counts[definition] += 1
        if visit.depth and self._prefix_counts[definition] > (1 if is_property else _MAX_PREFIXES):
            return
        # A module's named exports hide the properties of its default export.
        modules = [symbol for symbol in visit.symbols if symbol.kind == "module"]
        members = self._all_members(visit.symbols, set(modules)) | self._all_members(modules, set())
        own = dict.fromkeys(word for symbol in visit.symbols for word in symbol.members)
        entry.members = list(own if is_property else members)
        if is_property and len(members) > _MAX_PROPERTY_MEMBERS:
            return
        for word, declared in members.items():
            is_inherited = word not in own and not modules
            is_minor = visit.is_minor or is_property or (is_inherited and self._prefix_counts[definition] > 1)
            if found := self.follow(declared):
                name = f"{visit.name}{self._separator}{word}" if visit.name else word
                yield _Visit(name, found, visit.depth + 1, is_inherited, is_minor)

    def named_symbols(self) -> list[Symbol]:
        return [symbol for entry in self._entries.values() for symbol in entry.symbols]

    def declarations(self) -> Iterator[Declaration]:
        for entry in self._entries.values():
            name, *aliases = sorted(entry.names, key=entry.names.__getitem__)
            defined = [symbol for symbol in entry.symbols if not symbol.target] or entry.symbols
            signature = "\n".join(dict.fromkeys(symbol.signature for symbol in defined if symbol.signature))
            comment = "\n\n".join(dict.fromkeys(symbol.comment for symbol in entry.symbols if symbol.comment))
            source = min(defined, key=lambda symbol: (not symbol.signature, not symbol.comment))
            shown = set(_WORD.findall(signature))
            members = [member for member in entry.members if member not in shown]
            if name and (signature or comment or members):
                yield Declaration(name, signature, comment, source.file, source.line, aliases, members)
