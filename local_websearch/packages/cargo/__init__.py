"""Rust crates, at the versions in Cargo.lock. Cargo is never run."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.packages.base import Package, PackagePage, Project
from local_websearch.packages.cargo.lockfile import Crate, Lockfile, normalized, table
from local_websearch.packages.files import PackageFiles, read_text
from local_websearch.text import quoted

SUBPROJECT_MARKERS: Sequence[str] = ("Cargo.lock",)


def find(project: Project, name: str, deadline: Deadline) -> Package | None:
    """`-` and `_` are the same, and a path such as `tokio::net` stands for its crate."""
    lockfile, name = _lockfile(project, deadline), normalized(name.partition("::")[0])
    declared = {key: crate for folder in project.folders()[::-1] for key, crate in lockfile.declared(folder).items()}
    crate = lockfile.named(declared.get(name, name), _own_crates(project, lockfile))
    if not crate:
        if name in declared:
            raise UsageError(f"The crate {quoted(name)} is in Cargo.toml, but not in a Cargo.lock. Run `cargo fetch`.")
        return None
    if folder := deadline.run(lambda: lockfile.folder(crate), "finding the crate's source"):
        others = deadline.run(lambda: tuple(_other_versions(project, lockfile, crate)), "finding the crate's source")
        return replace(_package(project, lockfile, crate, folder), other_versions=others)
    locked = f"The crate {crate.name} {crate.version} is in Cargo.lock, but"
    if crate.source:
        raise UsageError(f"{locked} it is not downloaded. Run `cargo fetch`.")
    raise UsageError(f"{locked} its folder was not found inside the project, and nothing outside it is read.")


@lru_cache(maxsize=1)
def _lockfile(project: Project, deadline: Deadline) -> Lockfile:
    """Read once for a call, which its deadline identifies, as it may look up each word of a query."""
    return Lockfile(project)


def installed_names(project: Project) -> Iterable[str]:
    return dict.fromkeys(crate.name for crate in Lockfile(project).crates)


def direct_names(project: Project) -> Iterable[str]:
    lockfile = Lockfile(project)
    declared = [name for folder in project.folders() for name in lockfile.declared(folder).values()]
    locked = [dependency[0] for crate in _own_crates(project, lockfile) for dependency in crate.dependencies]
    return dict.fromkeys(declared + locked)


def pages(package: Package, files: PackageFiles, deadline: Deadline) -> Iterator[PackagePage]:
    from local_websearch.packages.cargo.api import declarations

    yield from files.documents(package.folder)
    yield from files.api_pages(declarations(package, files), "rust")


def _own_crates(project: Project, lockfile: Lockfile) -> list[Crate]:
    """The workspace's members, starting with the one that holds the project's folder."""
    enclosing = [table(lockfile.manifest(folder), "package").get("name") for folder in project.folders()]
    return sorted((crate for crate in lockfile.crates if not crate.source), key=lambda each: each.name not in enclosing)


def _other_versions(project: Project, lockfile: Lockfile, crate: Crate) -> Iterator[Package]:
    """Those that the workspace's members use, and that are downloaded."""
    users = lockfile.users(crate.name, _own_crates(project, lockfile))
    for other in lockfile.versions(crate.name):
        if other.version != crate.version and other.version in users and (folder := lockfile.folder(other)):
            member_folder = lockfile.folder(users[other.version]) or project.folder
            yield _package(Project(member_folder, project.root), lockfile, other, folder)


def _package(project: Project, lockfile: Lockfile, crate: Crate, folder: Path) -> Package:
    metadata = table(lockfile.manifest(folder), "package")
    repository, documentation = (
        each if isinstance(each := metadata.get(key), str) else "" for key in ("repository", "documentation")
    )
    commit = subfolder = ref = ""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        published = json.loads(read_text(folder / ".cargo_vcs_info.json", lockfile.allowed_folders) or "{}")
        commit, subfolder = str(published["git"]["sha1"]), str(published.get("path_in_vcs", ""))
    if checkout := re.fullmatch(r"git\+([^?#]*).*#(\w+)", crate.source):
        repository, ref = checkout[1], checkout[2]
    # The address may be that of the crate's folder in the repository.
    repository, *inside = re.split(r"/tree/[^/]+/?", repository.rstrip("/").removesuffix(".git"), maxsplit=1)
    return Package(
        ecosystem="cargo",
        name=crate.name,
        version=crate.version,
        project=project,
        folder=folder,
        allowed_folders=lockfile.allowed_folders,
        # The lockfile decides the versions of the crates that it re-exports.
        watched=(folder / "Cargo.toml" if crate.source else folder, lockfile.path),
        repository_url=repository,
        repository_folder=subfolder or "".join(inside),
        docs_url=f"https://docs.rs/{crate.name}/{crate.version}"
        if crate.source.startswith(("registry", "sparse"))
        else documentation,
        ref=ref,
        published_commit=commit if re.fullmatch(r"[0-9a-f]{40}", commit) else "",
    )
