"""A project's Python environment, and the dependencies that the project declares."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from local_websearch.packages.base import Project
from local_websearch.packages.files import read_text, real_path
from local_websearch.packages.project import subprojects
from local_websearch.settings.files import APP_NAME

_USUAL_NAMES = (".venv", "venv", "env", ".pixi/envs/default")
SUBPROJECT_MARKERS: Sequence[str] = [f"{name}/pyvenv.cfg" for name in _USUAL_NAMES]
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[(<>=!~;@#\\]|$)")


def normalised(name: str) -> str:
    """A distribution's name as PEP 503 compares it."""
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def requirement_name(requirement: str) -> str:
    found = _REQUIREMENT.match(requirement)
    return normalised(found[1]) if found else ""


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (each for each in value if isinstance(each, str))
    elif isinstance(value, dict):
        for group in value.values():
            yield from _strings(group)


def _toml(path: Path, project: Project) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return tomllib.loads(read_text(path, [project.root]) or "")
    return {}


def _requirements(folder: Path, project: Project) -> Iterator[str]:
    # A manifest of an unexpected shape gives what came before the surprise.
    with suppress(AttributeError, TypeError):
        manifest, pipfile = _toml(folder / "pyproject.toml", project), _toml(folder / "Pipfile", project)
        yield from _strings(manifest.get("project", {}).get("dependencies"))
        yield from _strings(manifest.get("project", {}).get("optional-dependencies"))
        yield from _strings(manifest.get("dependency-groups"))
        yield from {**pipfile.get("packages", {}), **pipfile.get("dev-packages", {})}
        yield from _strings(manifest.get("tool", {}).get("uv", {}).get("dev-dependencies"))
        poetry = manifest.get("tool", {}).get("poetry", {})
        for group in (poetry, *poetry.get("group", {}).values()):
            yield from {**group.get("dependencies", {}), **group.get("dev-dependencies", {})}
    for pattern in ("*requirements*.txt", "*requirements*.in", "requirements/*.txt"):
        for file in sorted(folder.glob(pattern)):
            # A link could have the lines of any file of the project listed as dependencies.
            if not file.is_symlink():
                yield from (read_text(file, [project.root]) or "").splitlines()


def declared_names(project: Project) -> list[str]:
    """At the top of a uv workspace, its members' dependencies count too."""
    folders = project.folders()
    if "[tool.uv.workspace]" in (read_text(project.folder / "pyproject.toml", [project.root]) or ""):
        folders += (member.folder for member in subprojects(project, ["pyproject.toml"]))
    names = (requirement_name(each) for folder in folders for each in _requirements(folder, project))
    return [name for name in dict.fromkeys(names) if name not in ("", "python")]


def _site_packages(environment: Path) -> Path | None:
    folders = (real_path(each, [environment]) for each in environment.glob("lib/*/site-packages"))
    # A link could make any folder of the project count as installed packages.
    genuine = (each for each in folders if each and each.name == "site-packages")
    # An upgrade of Python leaves the old version's folder behind.
    return max(genuine, key=lambda each: each.stat().st_mtime, default=None)


def _environments_inside(project: Project) -> Iterator[Path]:
    for folder in project.folders():
        others = sorted(
            marker.parent for pattern in ("*/pyvenv.cfg", "*/conda-meta") for marker in folder.glob(pattern)
        )
        for candidate in (*(folder / name for name in _USUAL_NAMES), *others):
            if environment := real_path(candidate, [project.root]):
                yield environment


def _active_environment(project: Project) -> Path | None:
    if not (named := os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")):
        return None
    environment = Path(os.path.realpath(named))
    # Where only subfolders have a Python project, one that is active elsewhere, such as conda's base, is not theirs.
    if not declared_names(project) and subprojects(project, SUBPROJECT_MARKERS):
        return None
    # A launcher such as `uv run` activates our own environment, whose packages are not the project's.
    is_ours = environment == Path(sys.prefix).resolve() and not environment.is_relative_to(project.root)
    return None if is_ours and APP_NAME not in declared_names(project) else environment


def site_packages(project: Project) -> Path | None:
    """That of an environment inside the project, the active one first; or else of the active one."""
    active = _active_environment(project)
    first = active if active and active.is_relative_to(project.root) else None
    for environment in (first, *_environments_inside(project), active):
        with suppress(OSError):
            if environment and (folder := _site_packages(environment)):
                return folder
    return None
