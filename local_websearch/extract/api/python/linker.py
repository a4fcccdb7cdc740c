"""A Python package's public declarations, each under the names that users import."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from local_websearch.deadline import cancellable
from local_websearch.extract.api.declarations import Declaration
from local_websearch.extract.api.python.model import Definition, Import, Module
from local_websearch.extract.api.python.resolver import Resolver

_MAX_FIELD_CHARS = 120
_NO_SOURCE = "(Exported, but the package has no Python source or stub for it.)"
_TYPE_VARIABLE = re.compile(r"\w+ = [\w.]*TypeVar\(")
_FIXTURE = re.compile(r"@(\w+\.)?fixture\b")
_SHORT_CONSTANT = re.compile(r"\w+(: [^=]+)? = (?![\w.]+\(\)$).{1,100}", re.DOTALL)


def _is_private(dotted_name: str) -> bool:
    return any(part.startswith("_") for part in dotted_name.split("."))


def _is_public_member(name: str, member: Definition) -> bool:
    is_special = name.startswith("__") and name.endswith("__") and name not in ("__init__", "__new__")
    return not name.startswith("_") or (is_special and member.kind == "function" and bool(member.docstring))


class _Linker:
    def __init__(self, module_names: Sequence[str], load: Callable[[str], Module | None]) -> None:
        self._module_names, self._resolver = module_names, Resolver(load)
        self._own_modules = set(module_names)
        # (definition, last word) -> its full names, best first. Each last word makes an entry of its own.
        self._names: dict[tuple[Definition, str], list[str]] = defaultdict(list)
        # (member, its name, the public class whose entry it belongs to) -> the member's full names.
        self._member_names: dict[tuple[Definition, str, Definition], list[str]] = defaultdict(list)
        self._public_classes: set[Definition] = set()
        # Last word -> an exported name that leads to no source: the statement that exports it, and its full names.
        self._unresolved: dict[str, tuple[Definition, list[str]]] = {}

    def _is_reexport(self, binding: Import, module_name: str, module: Module) -> bool:
        """Without `__all__`, a package exports what it imports from its own modules, and a module from private ones."""
        source = self._resolver.absolute(binding.module, module_name)
        is_gathering = self._resolver.is_package(module_name) or _is_private(source)
        return binding.is_redundant_alias or (
            not module.is_all_literal and is_gathering and source in self._own_modules
        )

    def _exported_names(self, module_name: str, module: Module) -> list[str]:
        names = list(module.all_names)
        for name, bindings in module.bindings.items():
            imports = [each for each in bindings if isinstance(each, Import)]
            if module.definition(name) or any(self._is_reexport(each, module_name, module) for each in imports):
                names.append(name)
        if not module.is_all_literal:
            for star_import in module.star_imports:
                source = self._resolver.absolute(star_import, module_name)
                if starred := self._resolver.module(source):
                    names += starred.all_names
                    names += (name for name in self._resolver.star_names(source) if self._is_own(source, name))
        return [name for name in dict.fromkeys(names) if not name.startswith("_")]

    def _is_own(self, module_name: str, name: str) -> bool:
        """Whether the name is defined in that module or in this package, and not just imported from elsewhere."""
        target = self._resolver.lookup(module_name, name)
        definer = self._resolver.module_names[target.file] if isinstance(target, Definition) else ""
        return definer == module_name or definer in self._own_modules

    def _attach_docstrings(self) -> None:
        for module_name in self._module_names:
            if not (module := self._resolver.module(module_name)):
                continue
            for names, docstring in module.attached_docstrings:
                # A name that stands alone is in the package of the module that documents it.
                holder, *path = names if len(names) > 1 else (self._resolver.absolute(".", module_name), *names)
                if isinstance(target := self._resolver.resolve_in(holder, ".".join(path)), Definition):
                    target.docstring = target.docstring or docstring

    def _collect_fixtures(self) -> None:
        """A pytest fixture is used by its name and never imported, so a private module's is public too."""
        for module_name in filter(_is_private, self._module_names):
            if not (module := self._resolver.module(module_name)):
                continue
            for name in module.bindings:
                found = module.definition(name)
                if (
                    found
                    and _FIXTURE.match(found.signature)
                    and not name.startswith("_")
                    and (found, name) not in self._names
                ):
                    self._names[found, name].append(f"{module_name}.{name}")

    def _naming_order(self, module_name: str) -> tuple[bool, int]:
        """The shallowest first. A plain module with star imports, such as `pylab`, mostly repeats others' names."""
        module = self._resolver.module(module_name)
        is_repeating = bool(module and module.star_imports and not self._resolver.is_package(module_name))
        return is_repeating, module_name.count(".")

    def _collect_exports(self) -> Iterator[Declaration]:
        """Yields the modules that have a docstring. An entry is headed by the first name that is found for it."""
        public = [name for name in self._module_names if not _is_private(name)] or self._module_names
        for module_name in sorted(public, key=self._naming_order):
            if not (module := self._resolver.module(module_name)):
                continue
            if module.docstring:
                yield Declaration(module_name, "", module.docstring, module.file, 1)
            for name in self._exported_names(module_name, module):
                target = self._resolver.lookup(module_name, name)
                if isinstance(target, Definition) and not _TYPE_VARIABLE.match(target.signature):
                    self._names[target, name].append(f"{module_name}.{name}")
                elif not target and (statement := self._exporting_statement(name, module_name, module)):
                    self._unresolved.setdefault(name, (statement, []))[1].append(f"{module_name}.{name}")

    def _exporting_statement(self, name: str, module_name: str, module: Module) -> Definition | None:
        """The import or the `__all__` that exports a name."""
        if name not in module.all_names and not self._resolver.is_package(module_name):
            return None
        for binding in module.bindings.get(name, ()):
            if isinstance(binding, Import):
                alias = "" if binding.name == name else f" as {name}"
                signature = f"from {binding.module} import {binding.name}{alias}"
                return Definition("variable", signature, _NO_SOURCE, binding.file, binding.line)
        # A computed `__all__` may quote names in order to leave them out.
        if module.is_all_literal:
            return Definition("variable", f'__all__ = [… "{name}" …]', _NO_SOURCE, module.file, module.all_line)
        return None

    def _collect_unresolved(self) -> None:
        """Names that are compiled or made at run time. One that is only imported lazily has a better entry."""
        defined = {name for _, name in self._names}
        for name, (statement, names) in self._unresolved.items():
            if name not in defined:
                self._names[statement, name] = names

    def _collect_mentioned(self) -> None:
        """A private constant, alias or class that a public signature mentions is needed to read that signature."""
        exported = {definition for definition, _ in self._names}
        for definition in cancellable(list(dict.fromkeys(definition for definition, _ in self._names))):
            owners = self._resolver.ancestors(definition)
            members = (
                member
                for owner in owners
                for name, member in owner.members.items()
                if not name.startswith("_") or name in ("__init__", "__init_subclass__")
            )
            for user in (definition, *members):
                for written in dict.fromkeys([*user.annotation_names, *user.default_names]):
                    target, name = self._resolver.resolve(written, user), written.rpartition(".")[2]
                    if (
                        not isinstance(target, Definition)
                        or target in exported
                        or _TYPE_VARIABLE.match(target.signature)
                    ):
                        continue
                    module_name = self._resolver.module_names[target.file]
                    if module_name in self._own_modules and self._resolver.lookup(module_name, name) is target:
                        exported.add(target)
                        self._names[target, name].append(f"{module_name}.{name}")

    def _constructor(self, cls: Definition) -> Definition | None:
        """The nearest `__init__` or `__new__`, unless a nearer class declares fields from which one is generated."""
        for ancestor in self._resolver.ancestors(cls):
            if constructor := ancestor.members.get("__init__") or ancestor.members.get("__new__"):
                return constructor if constructor.kind == "function" else None
            if any(member.is_field for member in ancestor.members.values()) and ancestor.signature.startswith("@"):
                break
        return None

    def _members(self, definition: Definition) -> dict[str, tuple[Definition, Definition]]:
        """Name -> a public member, inherited ones included, and the nearest public class at or below its definer."""
        members: dict[str, tuple[Definition, Definition]] = {}
        owners = [definition]
        for ancestor in self._resolver.ancestors(definition):
            if ancestor in self._public_classes:
                owners.append(ancestor)
            owner = next((each for each in reversed(owners) if ancestor in self._resolver.ancestors(each)), definition)
            for name, member in ancestor.members.items():
                if _is_public_member(name, member):
                    members.setdefault(name, (member, owner))
        if constructor := self._constructor(definition):
            members |= {name: (option, definition) for name, option in constructor.members.items()}
        return members

    def _signature(self, definition: Definition) -> str:
        """With a class's constructor or fields, and the values of the constants that are defaults."""
        signature, callable_ = definition.signature, definition
        if definition.kind == "class":
            constructor = self._constructor(definition)
            fields = [
                each
                for name, each in definition.members.items()
                if each.kind == "variable" and not name.startswith("_")
            ]
            shown = [constructor] if constructor else []
            if "__init__" not in definition.members:
                shown[:0] = [each for each in fields if len(each.signature) <= _MAX_FIELD_CHARS]
            if shown:
                signature += ":\n" + textwrap.indent("\n".join(each.signature for each in shown), "    ")
            callable_ = constructor or definition
        for name in dict.fromkeys(callable_.default_names):
            value = self._resolver.resolve(name, callable_)
            # A sentinel, such as `object()`, says nothing.
            if isinstance(value, Definition) and _SHORT_CONSTANT.fullmatch(value.signature):
                signature += f"\n# {' '.join(value.signature.split())}"
        return signature

    def _declaration(self, definition: Definition, names: list[str], docstring: str) -> Declaration:
        names = list(dict.fromkeys(names))
        signature, members = self._signature(definition), []
        if definition.kind == "class":
            shown = set(re.findall(r"^    (\w+)[: ]", signature, re.MULTILINE))
            members = [name for name in self._members(definition) if not name.startswith("_") and name not in shown]
            if (constructor := self._constructor(definition)) and constructor.docstring:
                docstring = f"{docstring}\n\n{constructor.docstring}".strip()
        return Declaration(names[0], signature, docstring, definition.file, definition.line, names[1:], members)

    def _collect_members(self, definition: Definition, names: list[str]) -> None:
        for name, (member, owner) in self._members(definition).items():
            full_names = self._member_names[member, name, owner]
            if owner is definition:
                full_names[:0] = [f"{each}.{name}" for each in names]
                if member.members:
                    self._collect_members(member, [f"{names[0]}.{name}"])
            else:
                full_names.append(f"{names[0]}.{name}")

    def _inherited_docstring(self, name: str, owner: Definition) -> str:
        overridden = (each.members.get(name) for each in self._resolver.ancestors(owner))
        return next((each.docstring for each in overridden if each and each.docstring), "")

    def declarations(self) -> Iterator[Declaration]:
        self._attach_docstrings()
        yield from self._collect_exports()
        self._collect_fixtures()
        self._public_classes = {definition for definition, _ in self._names if definition.kind == "class"}
        self._collect_mentioned()
        self._collect_unresolved()
        # In reverse, since each puts its names first.
        for (definition, name), names in cancellable(reversed(self._names.items())):
            docstring = definition.docstring
            # An object such as `logger` is used through its class's methods. A constant is not.
            if definition.kind != "variable" or definition.alias_of or name.islower():
                self._collect_members(definition, names)
            if definition.kind == "variable" and name.islower():
                docstring = docstring or "".join(each.docstring for each in self._resolver.ancestors(definition)[1:2])
            yield self._declaration(definition, names, docstring)
        for (member, name, owner), names in cancellable(self._member_names.items()):
            # `alias = method` in a class's body.
            aliased = owner.members.get(member.alias_of)
            docstring = member.docstring or self._inherited_docstring(name, owner)
            yield self._declaration(member, names, docstring or (aliased.docstring if aliased else ""))


def public_declarations(module_names: Sequence[str], load: Callable[[str], Module | None]) -> list[Declaration]:
    """Of these modules, in the order of their source. `load` may be asked for other packages' modules too."""
    return sorted(_Linker(module_names, load).declarations(), key=lambda each: (each.line, each.name))
