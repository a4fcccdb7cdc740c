"""Which modules a Python package has, and loading one by its dotted name."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from local_websearch.extract.api.python.model import Module
from local_websearch.extract.api.python.parser import parse_module
from local_websearch.extract.api.python.stubs import with_stub
from local_websearch.file_trees.local import LocalTree
from local_websearch.packages.base import Package
from local_websearch.packages.files import PackageFiles, real_path
from local_websearch.packages.python.distribution import Distribution
from local_websearch.packages.python.environment import normalised

_NOT_API = re.compile(r"(^|\.)(tests|conftest|test_\w*|vendor|vendored|extern|__main__)(\.|$)")
# What lies beside the package in a checkout with no `src` folder.
_NOT_IN_PACKAGE = ("setup", "noxfile", "manage", "test", "docs", "examples", "scripts", "benchmarks", "build")


def _module_name(path: str) -> str:
    """Empty for a file that is no module. A compiled module counts, since its names may be re-exported."""
    if not (found := re.fullmatch(r"(.+?)(/__init__)?(\.pyi?|(\.[\w-]+)?\.so)", path)):
        return ""
    parts = found[1].replace("-stubs", "", 1).split("/")
    return ".".join(parts) if all(map(str.isidentifier, parts)) and not _NOT_API.search(".".join(parts)) else ""


class Modules:
    def __init__(self, package: Package, distribution: Distribution, files: PackageFiles) -> None:
        self._package, self._distribution, self._files = package, distribution, files
        paths = (real_path(path, package.editable_folders) for path in distribution.editable_paths())
        # What an editable install adds to the import path.
        self._source_folders = list(dict.fromkeys(filter(None, paths)))

    def _editable_names(self, folder: Path) -> list[str]:
        paths = LocalTree(folder).paths()
        names = [name for name in map(_module_name, paths) if name]
        tops = set(self._distribution.top_level_names())
        if not tops and any(name in paths for name in ("pyproject.toml", "setup.py")):
            tops = {path.partition("/")[0] for path in paths if re.fullmatch(r"[^/]+/__init__\.pyi?", path)}
            tops = tops - set(_NOT_IN_PACKAGE) | {normalised(self._package.name).replace("-", "_")}
        return [name for name in names if not tops or name.partition(".")[0] in tops]

    def names(self) -> list[str]:
        """The one that is named as the package is comes first: `attrs` before `attr`."""
        names = [_module_name(path) for path in self._distribution.files if not path.startswith("__editable__")]
        for folder in self._source_folders:
            names += self._editable_names(folder)
        return sorted(set(filter(None, names)), key=lambda name: (name != self._package.name, name))

    def folders_with_docs(self) -> Iterator[Path]:
        """An editable package's checkout, or else its top-level folders."""
        yield from self._package.editable_folders
        for path in self._distribution.files:
            if re.fullmatch(r"\w+/__init__\.py", path):
                yield self._package.folder / path.partition("/")[0]

    def _parsed(self, folder: Path, stem: str, ending: str) -> Module | None:
        for path in (f"{stem}/__init__{ending}", stem + ending):
            if real := self._files.resolve(folder / path):
                return self._files.parsed(real, partial(parse_module, file=str(real)))
        return None

    def _cython(self, folder: Path, stem: str) -> Module | None:
        if not (module := self._parsed(folder, stem, ".pyx")):
            return None
        for path in dict.fromkeys(module.includes):
            if included := self._parsed(Path(module.file).parent, path.removesuffix(".pxi"), ".pxi"):
                module = with_stub(module, included)
        return module

    def load(self, name: str) -> Module | None:
        """Any module of the environment, merged with its stub."""
        top, *rest = name.split(".")
        if not all(map(str.isidentifier, (top, *rest))):
            return None
        for folder in (*self._source_folders, self._package.folder):
            stem, stubs_stem = "/".join([top, *rest]), "/".join([f"{top}-stubs", *rest])
            source = self._parsed(folder, stem, ".py") or self._cython(folder, stem)
            stub = self._parsed(folder, stem, ".pyi") or self._parsed(folder, stubs_stem, ".pyi")
            if source or stub:
                return with_stub(source, stub) if source and stub else source or stub
        return None
