"""The crates in a project's Cargo.lock, and where the source of each is."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from local_websearch.deadline import checkpoint
from local_websearch.packages.base import Project
from local_websearch.packages.files import read_text, real_path

_MAX_SEARCH_DEPTH = 4

Table = dict[str, Any]


class Crate(NamedTuple):
    name: str
    version: str
    # Empty for a member of the workspace or a path dependency.
    source: str
    # Each is a name, and its version if several are locked.
    dependencies: list[list[str]]


def normalized(name: str) -> str:
    return name.lower().replace("-", "_")


def table(parent: Table, name: str) -> Table:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


class Lockfile:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests: dict[Path, Table] = {}
        home = Path(os.environ.get("CARGO_HOME") or "~/.cargo").expanduser()
        self._registries, self._checkouts = (home / "registry/src").resolve(), (home / "git/checkouts").resolve()
        self.allowed_folders = (project.root, self._registries, self._checkouts)
        paths = [folder / "Cargo.lock" for folder in project.folders()]
        self.path = next(filter(os.path.lexists, paths), paths[0])
        entries = self._toml(self.path).get("package")
        self.crates = list(filter(None, map(_crate, entries))) if isinstance(entries, list) else []

    def _toml(self, path: Path) -> Table:
        try:
            return tomllib.loads(read_text(path, self.allowed_folders) or "")
        except (ValueError, RecursionError):
            return {}

    def manifest(self, folder: Path) -> Table:
        if folder not in self._manifests:
            self._manifests[folder] = self._toml(folder / "Cargo.toml")
        return self._manifests[folder]

    def declared(self, folder: Path) -> dict[str, str]:
        """The name by which its code knows each dependency, and the crate's own name."""
        manifest = self.manifest(folder)
        platforms = [table(table(manifest, "target"), name) for name in table(manifest, "target")]
        declared = {}
        for parent in (manifest, table(manifest, "workspace"), *platforms):
            for kind in ("dependencies", "dev-dependencies", "build-dependencies"):
                for name in table(parent, kind):
                    declared[normalized(name)] = str(table(table(parent, kind), name).get("package", name))
        return declared

    def versions(self, name: str) -> list[Crate]:
        """Newest first."""
        versions = [crate for crate in self.crates if normalized(crate.name) == normalized(name)]
        return sorted(versions, key=lambda crate: list(map(int, re.findall(r"\d+", crate.version))), reverse=True)

    def users(self, name: str, dependents: list[Crate]) -> dict[str, Crate]:
        """If several versions are locked: each that these crates use, in their order, and the first to use it."""
        versions, users = self.versions(name), dict[str, Crate]()
        for dependent in dependents:
            wanted = [dependency[:2] for dependency in dependent.dependencies]
            for crate in versions:
                if [crate.name, crate.version] in wanted:
                    users.setdefault(crate.version, dependent)
        return users

    def named(self, name: str, dependents: list[Crate]) -> Crate | None:
        """Of several versions, the one that the first of these crates uses, or else the newest."""
        versions = self.versions(name)
        used = (crate for version in self.users(name, dependents) for crate in versions if crate.version == version)
        return next(used, versions[0] if versions else None)

    def folder(self, crate: Crate) -> Path | None:
        for candidate in self._candidates(crate):
            package = table(self.manifest(candidate), "package")
            # A version that is inherited from the workspace is a table.
            version = package.get("version", {})
            if package.get("name") == crate.name and (version == crate.version or isinstance(version, dict)):
                return real_path(candidate, self.allowed_folders)
        return None

    def _candidates(self, crate: Crate) -> Iterator[Path]:
        versioned = f"{crate.name}-{crate.version}"
        if not crate.source:
            yield from _crate_folders(self._project.root)
            return
        yield from (self.path.parent / "vendor" / name for name in (versioned, crate.name))
        if commit := re.fullmatch(r"git\+.*#([0-9a-f]{7})[0-9a-f]*", crate.source):
            for checkout in sorted(self._checkouts.glob(f"*/{commit[1]}*")):
                yield from _crate_folders(checkout)
        else:
            yield from sorted(self._registries.glob(f"*/{versioned}"))


def _crate(entry: object) -> Crate | None:
    """None unless its name and version can be part of a folder's name."""
    if not isinstance(entry, dict):
        return None
    name, version, dependencies = str(entry.get("name")), str(entry.get("version")), entry.get("dependencies")
    if not re.fullmatch(r"[\w-]{1,100}", name) or not re.fullmatch(r"\d[\w.+-]{0,100}", version):
        return None
    listed = dependencies if isinstance(dependencies, list) else []
    return Crate(name, version, str(entry.get("source", "")), [str(each).split(" ") for each in listed])


def _crate_folders(root: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(root):
        checkpoint()
        if "Cargo.toml" in files:
            yield Path(parent)
        searched = [name for name in sorted(folders) if name[0] != "." and name not in ("target", "node_modules")]
        folders[:] = searched if len(Path(parent).relative_to(root).parts) < _MAX_SEARCH_DEPTH else []
