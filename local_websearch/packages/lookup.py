"""From a name to an installed package, across the ecosystems."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.packages import cargo, go, man, npm, python
from local_websearch.packages.base import Ecosystem, Package, Project
from local_websearch.packages.project import subprojects
from local_websearch.text import quoted

# By their prefix in `docs`.
ECOSYSTEMS: dict[str, Ecosystem] = {"py": python, "npm": npm, "cargo": cargo, "go": go, "man": man}
# Man pages belong to no project, so they are searched only when their prefix is written.
_PROJECT_PREFIXES = [prefix for prefix in ECOSYSTEMS if prefix != "man"]
_MAX_NAME_CHARS, _MAX_QUERY_WORDS, _MAX_NAMED_IN_QUERY = 214, 40, 3
# As in a manifest or an install command: `httpx[http2]`, `httpx==0.28`, `zod@4`, `django 5.2`.
_REQUIREMENT = re.compile(r"(.*?\w)(?:\[[\w, -]*\])?(?:[ @=<>~^]+v?(\d[\w.*+-]*|latest))?")
_NAME_IN_QUERY = re.compile(r"@?[^\W\d][\w-]*(?:[./][\w-]+)*")


def _scopes(project: Project, prefix: str) -> list[Project]:
    """The project, then its subfolders that have packages of this ecosystem installed for themselves."""
    return [project, *subprojects(project, ECOSYSTEMS[prefix].SUBPROJECT_MARKERS)]


def _all_scopes(project: Project) -> Iterator[tuple[str, Project]]:
    for prefix in _PROJECT_PREFIXES:
        yield from ((prefix, scope) for scope in _scopes(project, prefix))


def has_prefix(written: str) -> bool:
    prefix, colon, _ = written.partition(":")
    return bool(colon) and prefix.strip().lower() in ECOSYSTEMS


def _comparable(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _is_direct(package: Package) -> bool:
    return _comparable(package.name) in map(_comparable, ECOSYSTEMS[package.ecosystem].direct_names(package.project))


def name_and_version(written: str) -> tuple[str, str]:
    """The version is empty if none is written."""
    found = _REQUIREMENT.fullmatch(written)
    return (found[1], found[2] or "") if found else (written, "")


def has_version(package: Package, asked: str) -> bool:
    """`4`, `4.x` and `4.1` all match 4.1.2."""
    return f"{package.version}.".removeprefix("v").startswith(asked.rstrip(".*x") + ".")


def _find_in_ecosystem(project: Project, prefix: str, written: str, deadline: Deadline) -> Package | None:
    """Of several installed versions, the one that is asked for, or else the nearest."""
    name, asked = name_and_version(written)
    by_version: dict[str, Package] = {}
    errors = []
    for scope in _scopes(project, prefix):
        deadline.check("looking for the package")
        try:
            if package := ECOSYSTEMS[prefix].find(scope, name, deadline):
                for copy in (package, *package.other_versions):
                    by_version.setdefault(copy.version, copy)
        except UsageError as error:
            errors.append(error)
    if errors and not by_version:
        raise errors[0]
    copies = sorted(by_version.values(), key=lambda each: not has_version(each, asked))
    return replace(copies[0], other_versions=tuple(copies[1:])) if copies else None


def find_package(project: Project, written: str, deadline: Deadline) -> Package | None:
    """`written` is NAME or PREFIX:NAME, perhaps with a version. Of namesakes, a direct dependency is preferred."""
    if len(written) > _MAX_NAME_CHARS or not written.isprintable():
        return None
    if has_prefix(written):
        prefix, _, name = written.partition(":")
        return _find_in_ecosystem(project, prefix.strip().lower(), name.strip(), deadline) if name.strip() else None
    found, errors = [], []
    for prefix in _PROJECT_PREFIXES:
        try:
            if package := _find_in_ecosystem(project, prefix, written, deadline):
                found.append(package)
        except UsageError as error:
            errors.append(error)
    if errors and not found:
        raise errors[0]
    if len(found) > 1:
        found = list(filter(_is_direct, found)) or found
    if len(found) > 1:
        choices = " or ".join(quoted(each.spelling) for each in found)
        raise UsageError(f"Several installed packages are named {quoted(written)}. Write {choices}.")
    return found[0] if found else None


def installed_names(project: Project) -> list[str]:
    return [name for prefix, scope in _all_scopes(project) for name in ECOSYSTEMS[prefix].installed_names(scope)]


def direct_dependencies(project: Project) -> list[tuple[str, str]]:
    """Each one's ecosystem and name."""
    pairs = (
        (prefix, name) for prefix, scope in _all_scopes(project) for name in ECOSYSTEMS[prefix].direct_names(scope)
    )
    return list(dict.fromkeys(pairs))


def _words_that_may_name(query: str) -> list[str]:
    """Each word, and its first one or two parts: `httpx.Client` names httpx, and `google.protobuf.Any` protobuf."""
    names = []
    for word in _NAME_IN_QUERY.findall(query):
        first_two = ".".join(word.split(".")[:2])
        names += [re.split(r"[./]", word)[0], first_two, word]
    return list(dict.fromkeys(name for name in names if name[0] != "@" or "/" in name))[:_MAX_QUERY_WORDS]


def packages_named_in(query: str, project: Project, deadline: Deadline) -> list[Package]:
    """The direct dependencies that the query names, by their own names or their import names."""
    spellings = []
    for prefix, scope in _all_scopes(project):
        if not (direct := set(map(_comparable, ECOSYSTEMS[prefix].direct_names(scope)))):
            continue
        for word in _words_that_may_name(query):
            deadline.check("looking for the packages that the query names")
            with suppress(UsageError):
                if (package := ECOSYSTEMS[prefix].find(scope, word, deadline)) and _comparable(package.name) in direct:
                    spellings.append(package.spelling)
    found = (find_package(project, each, deadline) for each in list(dict.fromkeys(spellings))[:_MAX_NAMED_IN_QUERY])
    return list(filter(None, found))
