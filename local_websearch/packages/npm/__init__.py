"""npm packages: which are installed in a project, by npm, pnpm, Yarn or Bun, and what their manifests say."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path, PurePosixPath

from local_websearch.deadline import Deadline, checkpoint
from local_websearch.errors import UsageError
from local_websearch.packages.base import Package, PackagePage, Project
from local_websearch.packages.files import PackageFiles, read_text, real_path
from local_websearch.packages.npm.resolution import (
    PACKAGE_NAME,
    TYPED_SUFFIXES,
    Resolver,
    package_folder,
    read_manifest,
    section,
    types_package,
)
from local_websearch.text import quoted

SUBPROJECT_MARKERS: Sequence[str] = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "optionalDependencies")
_NO_TYPES = "No types are installed for it, so names that its code builds at run time can't be read and may exist."
_MAX_PATTERNS, _MAX_YAML_CHARS = 500, 200_000


def find(project: Project, name: str, deadline: Deadline) -> Package | None:
    """`hono/cors` stands for `hono`, and a package that has only types, such as `node`, for its `@types` package."""
    if not (found := PACKAGE_NAME.match("node" if name.startswith("node:") else name)):
        return None
    name = found[0]
    if copies := _copies(project, name, deadline):
        return replace(copies[0], other_versions=tuple(copies[1:]))
    declared, installed = _dependencies(project, deadline)
    aliases = [alias for alias, wanted in declared.items() if str(wanted).startswith(f"npm:{name}@")]
    for spelling in (name, name.lower(), *aliases, types_package(name)):
        folder = real_path(installed[spelling], [project.root]) if spelling in installed else None
        if folder and read_manifest(folder, project):
            return _package(project, spelling, folder)
        if spelling in declared:
            raise UsageError(_why_absent(project, spelling))
    return None


def _copies(project: Project, name: str, deadline: Deadline) -> list[Package]:
    """What the name resolves to for those who declare it: the project's own folders, then its workspace's members.

    The copy at the top of a workspace may be only a transitive dependency, while its members use another.
    """
    declaring = [folder for folder, names in _declarations(project, deadline).items() if name in names]
    importers = [project.folder if folder in project.folders() else folder for folder in declaring]
    copies: dict[Path, Package] = {}
    for importer in importers or [project.folder]:
        if (folder := package_folder(name, importer, project)) and folder not in copies:
            copies[folder] = _package(Project(importer, project.root), name, folder)
    return list(copies.values())


@lru_cache(maxsize=1)
def _declarations(project: Project, deadline: Deadline) -> dict[Path, dict[str, object]]:
    """Read once for a call, which its deadline identifies."""
    return deadline.run(lambda: _declared_by_folder(project), "reading the workspace's manifests")


@lru_cache(maxsize=1)
def _dependencies(project: Project, deadline: Deadline) -> tuple[dict[str, object], dict[str, Path]]:
    """Listed once for a call, which its deadline identifies, as it may look up each word of a query."""
    return deadline.run(lambda: (_declared(project), _installed(project)), "listing node_modules")


def installed_names(project: Project) -> Iterable[str]:
    return _installed(project)


def direct_names(project: Project) -> Iterable[str]:
    return _declared(project)


def pages(package: Package, files: PackageFiles, deadline: Deadline) -> Iterator[PackagePage]:
    from local_websearch.packages.npm.api import declarations

    yield from files.documents(package.folder)
    yield from files.api_pages(declarations(package, files), "ts")


def _why_absent(project: Project, name: str) -> str:
    declared = f"The project depends on the npm package {quoted(name)}, but"
    if any(os.path.lexists(folder / "node_modules" / name) for folder in project.folders()):
        return f"{declared} node_modules has a link for it that is broken or leads out of the project. Reinstall it."
    if any(os.path.lexists(folder / file) for folder in project.folders() for file in (".pnp.cjs", ".pnp.js")):
        return (
            f"{declared} Yarn's Plug'n'Play keeps it in an archive, which is not read. Use web_search, or the user "
            "can set `nodeLinker: node-modules` in .yarnrc.yml and run `yarn install`."
        )
    return f"{declared} it is not installed. Run `npm install`, or the same with the project's package manager."


def _workspace_members(project: Project, folder: Path) -> Iterator[Path]:
    workspaces = read_manifest(folder, project).get("workspaces")
    patterns = workspaces.get("packages") if isinstance(workspaces, dict) else workspaces
    if text := read_text(folder / "pnpm-workspace.yaml", [project.root]):
        import yaml

        try:
            patterns = dict(yaml.safe_load(text[:_MAX_YAML_CHARS]))["packages"]
        except (yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError):
            return
    if isinstance(patterns, list):
        # `**` is followed for two levels.
        bounded = {
            each.replace("**", stars)
            for each in patterns[:_MAX_PATTERNS]
            if isinstance(each, str)
            for stars in ("*", "*/*")
        }
        for pattern in sorted(bounded):
            yield from _matching_folders(str(folder), PurePosixPath(pattern).parts)


def _matching_folders(folder: str, parts: Sequence[str]) -> Iterator[Path]:
    """Unlike `Path.glob`, it follows no link and no `..`."""
    if not parts:
        yield Path(folder)
        return
    for name, entry in _entries(folder, scopes=False):
        if name != "node_modules" and fnmatch(name, parts[0]) and entry.is_dir(follow_symlinks=False):
            yield from _matching_folders(entry.path, parts[1:])


def _declared_by_folder(project: Project) -> dict[Path, dict[str, object]]:
    """With the versions asked for. At the top of a workspace, its members' dependencies count too."""
    folders = project.folders()
    nearest = next((folder for folder in folders if read_manifest(folder, project)), project.folder)
    manifests = {folder: read_manifest(folder, project) for folder in (*folders, *_workspace_members(project, nearest))}
    return {
        folder: {
            name: wanted
            for field in _DEPENDENCY_FIELDS
            for name, wanted in section(manifest, field).items()
            if PACKAGE_NAME.fullmatch(name)
        }
        for folder, manifest in manifests.items()
    }


def _declared(project: Project) -> dict[str, object]:
    return {name: wanted for each in _declared_by_folder(project).values() for name, wanted in each.items()}


def _installed(project: Project) -> dict[str, Path]:
    """A breadth-first walk of nested node_modules and of pnpm's and Bun's stores, so that the nearest copy wins."""
    members = [member for folder in project.folders() for member in _workspace_members(project, folder)]
    tops = (real_path(folder / "node_modules", [project.root]) for folder in (*project.folders(), *members))
    queue = deque(dict.fromkeys(str(top) for top in tops if top))
    installed: dict[str, str] = {}
    while queue:
        for name, entry in _entries(queue.popleft()):
            if PACKAGE_NAME.fullmatch(name):
                installed.setdefault(name, entry.path)
            if entry.is_symlink():
                continue
            holders = [entry.path]
            if name in (".pnpm", ".bun"):
                holders += [each.path for _, each in _entries(entry.path, scopes=False) if not each.is_symlink()]
            queue += [inner for holder in holders if not os.path.islink(inner := f"{holder}/node_modules")]  # noqa: PTH114
    for member in members:
        if PACKAGE_NAME.fullmatch(name := str(read_manifest(member, project).get("name", ""))):
            installed.setdefault(name, str(member))
    return {name: Path(path) for name, path in installed.items()}


def _entries(folder: str, *, scopes: bool = True) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """With `scopes`, a folder such as `@vue` gives `@vue/shared` and its other packages."""
    checkpoint()
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name, reverse=True):
            if scopes and entry.name.startswith("@") and not entry.is_symlink():
                yield from ((f"{entry.name}/{name}", each) for name, each in _entries(entry.path, scopes=False))
            else:
                yield entry.name, entry


def _has_own_types(folder: Path, project: Project) -> bool:
    entry = Resolver(project).entry_file([folder], ".")
    return not entry or entry.name.endswith(TYPED_SUFFIXES)


def _package(project: Project, name: str, folder: Path) -> Package:
    manifest = read_manifest(folder, project)
    is_editable = "node_modules" not in folder.relative_to(project.root).parts
    watched = [folder if is_editable else folder / "package.json"]
    if types := package_folder(types_package(name), folder, project):
        watched.append(types / "package.json")
    repository = section(manifest, "repository") or {"url": manifest.get("repository")}
    url, subfolder = _repository_url(str(repository.get("url") or ""))
    return Package(
        ecosystem="npm",
        name=name,
        version=str(manifest.get("version") or "unversioned"),
        project=project,
        folder=folder,
        allowed_folders=(project.root,),
        watched=tuple(watched),
        # DefinitelyTyped holds thousands of packages, and has neither tags nor a manual for any of them.
        repository_url="" if name.startswith("@types/") else url,
        repository_folder=str(repository.get("directory") or subfolder).removeprefix("./").strip("/"),
        docs_url=str(manifest.get("homepage") or ""),
        unread_api="" if types or _has_own_types(folder, project) else _NO_TYPES,
    )


def _repository_url(written: str) -> tuple[str, str]:
    """As a web address, and the folder that it names. It may be `owner/name`, `github:…`, `git@…` or `git+ssh://…`."""
    url = re.sub(r"^(?:github:)?(?=[\w-]+/[\w.-]+(?:#|$))", "github.com/", written.strip())
    url = re.sub(r"^(?:[\w+]+://)?(?:[^/@]+@)?(?:www\.)?", "", url.partition("#")[0])
    found = re.fullmatch(r"([\w-]+\.[\w.-]+)[:/]([^/]+/[^/]+?)(?:\.git)?(?:/(?:tree|blob)/[^/]+(.*)|/)?", url)
    return (f"https://{found[1]}/{found[2]}", found[3] or "") if found else ("", "")
