"""Following Python names through imports, aliases and base classes, without importing anything."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePath

from local_websearch.deadline import checkpoint
from local_websearch.extract.api.python.model import Definition, Import, Module

# A definition, or the dotted name of a module.
Target = Definition | str
_MAX_IMPORT_DEPTH = 50


class Resolver:
    def __init__(self, load: Callable[[str], Module | None]) -> None:
        """`load` returns the module of a dotted name."""
        self._load = load
        self.module = cache(self._register)
        # File -> the dotted name of its module, in which the names that a definition writes are looked up.
        self.module_names: dict[str, str] = {}
        self._targets: dict[tuple[str, str], Target | None] = {}
        self._exports: dict[str, list[str]] = {}
        self._ancestors: dict[Definition, list[Definition]] = {}
        # Those met during the outermost lookup. An import cycle may have cut them short, so they are not kept.
        self._provisional: dict[tuple[str, str], Target | None] = {}
        self._depth = 0

    def _register(self, name: str) -> Module | None:
        checkpoint()
        if module := self._load(name):
            self.module_names |= dict.fromkeys([module.file, *module.merged_files], name)
        return module

    def is_package(self, name: str) -> bool:
        module = self.module(name)
        return bool(module and PurePath(module.file).stem == "__init__")

    def absolute(self, imported: str, importer: str) -> str:
        if not (dots := len(imported) - len(imported.lstrip("."))):
            return imported
        parts = importer.split(".")
        package = parts if self.is_package(importer) else parts[:-1]
        return ".".join(filter(None, [*package[: max(0, len(package) - dots + 1)], imported[dots:]]))

    def lookup(self, module_name: str, name: str) -> Target | None:
        """What `from MODULE import NAME` gives."""
        key = module_name, name
        if key in self._targets:
            return self._targets[key]
        if key not in self._provisional and self._depth < _MAX_IMPORT_DEPTH:
            checkpoint()
            # An import cycle ends here, as in `from . import submodule`.
            submodule = f"{module_name}.{name}"
            self._provisional[key] = submodule if self.is_package(module_name) and self.module(submodule) else None
            self._depth += 1
            self._provisional[key] = self._best(self._candidates(module_name, name)) or self._provisional[key]
            self._depth -= 1
        target = self._provisional.get(key)
        if not self._depth:
            self._targets[key] = target
            self._provisional.clear()
        return target

    def _best(self, candidates: Iterator[Target | None]) -> Target | None:
        """A variable comes last, since it is mostly a wrapper of a function, or a None for when an import fails."""
        variable = None
        for candidate in filter(None, candidates):
            if not isinstance(candidate, Definition) or candidate.kind != "variable":
                return candidate
            variable = variable or candidate
        return variable

    def _candidates(self, module_name: str, name: str) -> Iterator[Target | None]:
        if not (module := self.module(module_name)):
            return
        for binding in module.bindings.get(name, ()):
            if isinstance(binding, Import):
                source = self.absolute(binding.module, module_name)
                yield self.lookup(source, binding.name) if binding.name else source
            else:
                aliased = self.resolve(binding.alias_of, binding) if binding.alias_of else None
                is_alias = isinstance(aliased, Definition) and aliased.kind != "variable" and not binding.docstring
                yield aliased if is_alias else binding
        if name not in module.bindings:
            for star_import in reversed(module.star_imports):
                if name in self.star_names(source := self.absolute(star_import, module_name)):
                    yield self.lookup(source, name)

    def resolve(self, dotted_name: str, writer: Definition) -> Target | None:
        """What a dotted name means in the module that holds `writer`."""
        return self.resolve_in(self.module_names[writer.file], dotted_name)

    def resolve_in(self, module_name: str, dotted_name: str) -> Target | None:
        target: Target | None = module_name
        for part in dotted_name.split("."):
            if isinstance(target, str):
                target = self.lookup(target, part)
            elif target:
                target = next((each.members[part] for each in self.ancestors(target) if part in each.members), None)
        return target

    def star_names(self, module_name: str) -> list[str]:
        """The names that `from MODULE import *` binds."""
        if module_name not in self._exports and (module := self.module(module_name)):
            self._exports[module_name] = module.all_names
            if not module.is_all_literal:
                names = [*module.all_names, *(name for name in module.bindings if not name.startswith("_"))]
                for star_import in module.star_imports:
                    names += self.star_names(self.absolute(star_import, module_name))
                self._exports[module_name] = list(dict.fromkeys(names))
        return self._exports.get(module_name, [])

    def ancestors(self, cls: Definition) -> list[Definition]:
        """The class and its bases, depth first with a shared base last, which is close to Python's own order."""
        if cls not in self._ancestors:
            self._ancestors[cls] = [cls]
            bases = (self.resolve(base, cls) for base in cls.bases)
            classes = [base for base in bases if isinstance(base, Definition) and base.kind == "class"]
            inherited = [each for base in classes for each in self.ancestors(base) if each is not cls]
            self._ancestors[cls] = [cls, *reversed(dict.fromkeys(reversed(inherited)))]
        return self._ancestors[cls]
