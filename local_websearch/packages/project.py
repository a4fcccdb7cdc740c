"""Which folder is the project."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from local_websearch.errors import UsageError
from local_websearch.packages.base import Project
from local_websearch.settings.files import home_folder
from local_websearch.text import quoted

_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    ".venv",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "go.work",
)
_NOT_SUBPROJECTS = frozenset(
    "node_modules vendor third_party target build dist test tests testdata fixtures examples".split()
)
_MAX_SUBFOLDERS = 1000


def _is_shared(folder: Path) -> bool:
    """A home or a temporary folder holds many projects, even if it has a repository or a manifest of its own."""
    return home_folder().resolve().is_relative_to(folder) or bool(folder.stat().st_mode & stat.S_ISVTX)


def is_project(folder: Path) -> bool:
    return not _is_shared(folder) and any(os.path.lexists(folder / name) for name in (".git", *_MANIFESTS))


def find_project(project_dir: str) -> Project:
    """An empty `project_dir` is the working folder."""
    folder = Path(os.path.realpath(project_dir or os.curdir))
    if not folder.is_dir():
        raise UsageError(
            f"The project's folder {quoted(str(folder), 300)} does not exist. The user can set project_dir."
        )
    candidates = [folder, *(each for each in folder.parents if not _is_shared(each))]
    repositories = (each for each in candidates if os.path.lexists(each / ".git"))
    projects = filter(is_project, reversed(candidates))
    return Project(folder, next(repositories, None) or next(projects, folder))


def _subfolders(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        names = sorted(entry.name for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False))
        yield from (folder / name for name in names if name[0] != "." and name not in _NOT_SUBPROJECTS)


def subprojects(project: Project, markers: Sequence[str]) -> list[Project]:
    """The folders up to two levels down, such as `backend` or `services/api`, that have one of these files."""
    if not markers or not is_project(project.root):
        return []
    children = list(islice(_subfolders(project.folder), _MAX_SUBFOLDERS))
    grandchildren = islice((each for child in children for each in _subfolders(child)), _MAX_SUBFOLDERS)
    return [
        Project(folder, project.root)
        for folder in (*children, *grandchildren)
        if any(os.path.lexists(f"{folder}/{marker}") for marker in markers)
    ]
