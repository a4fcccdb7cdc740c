"""Reading a package's files. A project may be a hostile clone, so each path is checked with its links resolved."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from local_websearch.deadline import checkpoint
from local_websearch.extract.api.declarations import Declaration, Language, api_body
from local_websearch.file_trees.base import source_body
from local_websearch.file_trees.docs_files import find_docs
from local_websearch.file_trees.local import LocalTree
from local_websearch.packages.base import Package, PackagePage

T = TypeVar("T")

MAX_FILE_BYTES = 10 << 20
_TYPE_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_INSTALL_FOLDER_NAMES = frozenset({"node_modules", "vendor"})


def real_path(path: Path, allowed_folders: Iterable[Path]) -> Path | None:
    """The path with its links resolved, or None if that is outside the folders or is a link's hidden target."""
    try:
        real = Path(os.path.realpath(path))
    except ValueError:  # A NUL in a path from a manifest.
        return None
    if ".git" in real.parts or (real.name.startswith(".") and real.name != path.name):
        return None
    return real if any(real.is_relative_to(folder) for folder in allowed_folders) else None


def read_text(path: Path, allowed_folders: Iterable[Path]) -> str | None:
    """For a manifest. None unless it is a regular file inside the folders, and within the size limit."""
    try:
        real = real_path(path, allowed_folders)
        if not real or not real.is_file() or real.stat().st_size > MAX_FILE_BYTES:
            return None
        return real.read_text("utf-8-sig", "replace")
    except OSError:
        return None


class PackageFiles:
    def __init__(
        self, package: Package, parse_results: dict[Path, Any] | None = None, *, with_api: bool = True
    ) -> None:
        """Without the API no source is parsed, so that listing the other pages is quick."""
        self._package, self._with_api = package, with_api
        # The caller saves them when time runs out, so that the next call goes on from here.
        self._parse_results = {} if parse_results is None else parse_results
        # Why each of these files could not be read or parsed. A search reports how many there are.
        self.failures: dict[Path, str] = {}
        self._tree = cache(LocalTree)
        checkouts = {package.project.root, *package.editable_folders}
        self._installations = set(package.allowed_folders) - checkouts

    def _is_private(self, real: Path) -> bool:
        """Whether it is a hidden or ignored file of the project, which may hold the user's secrets.

        git also ignores what is installed, and the types that a workspace's package builds. Those are read.
        """
        root = self._package.project.root
        if any(map(real.is_relative_to, self._installations)) or real.name.endswith(_TYPE_DECLARATIONS):
            return False
        # The real path decides, since a package's folder may be a link to any folder of the project.
        if _INSTALL_FOLDER_NAMES.intersection(real.parts[len(root.parts) :]):
            return False
        # A checkout inside the project has its own rules.
        folders = (each for each in real.parents if each.is_relative_to(root))
        return self._tree(next((each for each in folders if os.path.lexists(each / ".git")), root)).is_private(real)

    def resolve(self, path: Path) -> Path | None:
        """The file's real path, or None if it is no file that may be read."""
        real = real_path(path, self._package.allowed_folders)
        # Path.is_file raises for a name that is too long.
        if not real or real.name.startswith(".") or not os.path.isfile(real):  # noqa: PTH113
            return None
        return None if self._is_private(real) else real

    def text(self, path: Path) -> str | None:
        checkpoint()
        return read_text(path, self._package.allowed_folders) if self.resolve(path) else None

    def parsed(self, path: Path, parse: Callable[[str], T]) -> T | None:
        """`parse` of the file's text, computed once. Its result must be plain data that can be pickled."""
        if not self._with_api or not (real := self.resolve(path)):
            return None
        if real not in self._parse_results and real not in self.failures:
            try:
                if (text := self.text(real)) is None:
                    self.failures[real] = f"It can't be opened, or is over {MAX_FILE_BYTES >> 20} MB."
                else:
                    self._parse_results[real] = parse(text)
            except (SyntaxError, ValueError, RecursionError):
                self.failures[real] = "Its syntax can't be parsed."
        result: T | None = self._parse_results.get(real)
        return result

    def documents(self, folder: Path) -> Iterator[PackagePage]:
        """The README, changelog and bundled docs in this folder."""
        if real := real_path(folder, self._package.allowed_folders):
            tree = self._tree(real)
            for path in find_docs(tree.paths()).paths:
                if not self._is_private(real / path):
                    yield PackagePage(real / path, partial(source_body, tree, path))

    def api_pages(self, declarations: Iterable[Declaration], language: Language) -> Iterator[PackagePage]:
        """A page for each file that declares something."""
        by_file = defaultdict(list)
        for declaration in declarations:
            by_file[Path(declaration.file)].append(declaration)
        for path, declared in by_file.items():
            is_inside = path.is_relative_to(self._package.folder) or not self._package.editable_folders
            shown = os.path.relpath(path, self._package.folder if is_inside else self._package.project.root)
            if shown.startswith("../") and "/node_modules/" in str(path):
                shown = str(path).rpartition("/node_modules/")[2]
            yield PackagePage(path, partial(api_body, declared, language, shown))
