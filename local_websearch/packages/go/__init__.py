"""Go modules, at the versions in go.mod, from the module cache or vendor/. Go is never run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.packages.base import Package, PackagePage, Project
from local_websearch.packages.files import PackageFiles, read_text, real_path
from local_websearch.text import quoted

SUBPROJECT_MARKERS: Sequence[str] = ("go.mod",)
# No element may start with a dot, so neither can lead out of the cache.
_PATH = re.compile(r"\w[\w.~-]*(?:/\w[\w.~-]*)*", re.A)
_VERSION = re.compile(r"v\d[\w.+-]*", re.A)
_MAJOR_VERSION = re.compile(r"[./]v\d+$")


class _Module(NamedTuple):
    version: str
    is_direct: bool
    # The module that a `replace` puts in its place, or else its own path.
    source: str
    # For a module of the workspace, or one that is replaced by a folder.
    local_folder: Path | None = None


def find(project: Project, name: str, deadline: Deadline) -> Package | None:
    """By its path, by the path of one of its packages, or by its last elements if only one module ends so."""
    deadline.check("reading go.mod")
    modules, name = _modules_for_call(project, deadline), name.lower()
    endings = [path for path in modules if _ends_in(path.lower(), name)]
    enclosing = sorted((path for path in modules if f"{name}/".startswith(f"{path.lower()}/")), key=len)
    if name in map(str.lower, enclosing) or not endings:
        paths = enclosing[-1:]
    else:
        paths = [path for path in endings if modules[path].is_direct] or endings
    if len(paths) > 1:
        raise UsageError(f"Several Go modules end in {quoted(name)}. Name one: go:{', go:'.join(paths[:10])}.")
    return _package(project, paths[0], modules[paths[0]]) if paths else None


@lru_cache(maxsize=1)
def _modules_for_call(project: Project, deadline: Deadline) -> dict[str, _Module]:
    """Read once for a call, which its deadline identifies, as it may look up each word of a query."""
    return _modules(project)


def _ends_in(path: str, name: str) -> bool:
    """`github.com/redis/go-redis/v9` ends in `go-redis/v9`, `go-redis` and `redis`."""
    unversioned = _MAJOR_VERSION.sub("", path)
    spellings = (path, unversioned, re.sub(r"(?<=/)go-(?=[^/]+$)|[.-]go$", "", unversioned))
    return not _MAJOR_VERSION.fullmatch(f"/{name}") and any(f"/{each}".endswith(f"/{name}") for each in spellings)


def installed_names(project: Project) -> Iterable[str]:
    return _modules(project)


def direct_names(project: Project) -> Iterable[str]:
    return [path for path, module in _modules(project).items() if module.is_direct]


def pages(package: Package, files: PackageFiles, deadline: Deadline) -> Iterator[PackagePage]:
    from local_websearch.packages.go.api import declarations

    yield from files.documents(package.folder)
    yield from files.api_pages(declarations(package, files, set(_modules(package.project))), "go")


def _directives(path: Path, project: Project) -> Iterator[tuple[str, list[str], str]]:
    """Of a go.mod or go.work: each one's verb, words and comment. A block gives one for each line."""
    block = ""
    for line in (read_text(path, [project.root]) or "").splitlines():
        code, _, comment = line.partition("//")
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif block and words:
            yield block, words, comment
        elif words[1:]:
            yield words[0], words[1:], comment


def _nearest(project: Project, name: str) -> list[Path]:
    return [folder / name for folder in project.folders() if os.path.lexists(folder / name)][:1]


def _modules(project: Project) -> dict[str, _Module]:
    workspace = _nearest(project, "go.work")
    used = [
        work.parent / words[0] / "go.mod"
        for work in workspace
        for verb, words, _ in _directives(work, project)
        if verb == "use"
    ]
    # A workspace's replacements come last, and so override its modules'.
    files = [*_nearest(project, "go.mod"), *used, *workspace]
    directives = [(file.parent, *directive) for file in files for directive in _directives(file, project)]
    modules: dict[str, _Module] = {}
    for _, verb, (path, *rest), comment in directives:
        if verb == "require" and _PATH.fullmatch(path) and rest and _VERSION.fullmatch(rest[0]):
            earlier = modules.get(path, _Module(rest[0], False, path))
            version = max(earlier.version, rest[0], key=lambda each: [int(n) for n in re.findall(r"\d{1,20}", each)])
            modules[path] = _Module(version, earlier.is_direct or "indirect" not in comment, path)
    required = dict(modules)
    for folder, verb, (path, *rest), _ in directives:
        if verb == "replace" and path in required and "=>" in rest[:-1] and rest[0] in ("=>", required[path].version):
            source, *versions = rest[rest.index("=>") + 1 :]
            if not versions:
                modules[path] = required[path]._replace(local_folder=folder / source)
            elif _PATH.fullmatch(source) and _VERSION.fullmatch(versions[0]):
                modules[path] = required[path]._replace(source=source, version=versions[0])
    for folder, verb, (path, *_), _ in directives:
        if verb == "module" and _PATH.fullmatch(path):
            modules[path] = _Module("", False, path, folder)
    return modules


def _module_cache() -> Path:
    """By the environment, or by the file that `go env -w` writes."""
    from platformdirs import user_config_path

    file = user_config_path("go") / "env"
    written = dict(re.findall(r"^(\w+)=(.*)$", read_text(file, [file.resolve()]) or "", re.M))
    cache, gopath = (os.environ.get(name) or written.get(name, "") for name in ("GOMODCACHE", "GOPATH"))
    return Path(cache or f"{gopath.partition(os.pathsep)[0] or '~/go'}/pkg/mod").expanduser().resolve()


def _package(project: Project, path: str, module: _Module) -> Package:
    if module.local_folder:
        folder = real_path(module.local_folder, [project.root])
        if not folder or not os.path.isdir(folder):  # noqa: PTH112 (Path raises for a name that is too long)
            raise UsageError(f"go.mod replaces {path} by a folder that is not inside the project, so it is not read.")
        return Package(
            "go", path, "local", project=project, folder=folder, allowed_folders=(project.root,), watched=(folder,)
        )
    cache = _module_cache()
    escaped = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", f"{module.source}@{module.version}")
    # The cache has the whole module, and vendor/ only the packages that the project imports.
    places = [(cache / escaped, cache, cache / escaped / "go.mod")]
    for listing in _nearest(project, "vendor/modules.txt"):
        vendored = rf"^# {re.escape(path)} (?:.* )?{re.escape(module.version)}$"
        if re.search(vendored, read_text(listing, [project.root]) or "", re.M):
            places.append((listing.parent / path, project.root, listing))
    for place, allowed, watched in places:
        if (folder := real_path(place, [allowed])) and os.path.isdir(folder):  # noqa: PTH112
            url, subfolder = _repository(module.source)
            commit = re.search(r"[.-]\d{14}-([0-9a-f]{12})", module.version)
            tag = f"{subfolder}/{module.version.removesuffix('+incompatible')}".lstrip("/")
            return Package(
                ecosystem="go",
                name=path,
                version=module.version,
                project=project,
                folder=folder,
                allowed_folders=(allowed,),
                watched=(watched,),
                repository_url=url,
                repository_folder=subfolder,
                docs_url=f"https://pkg.go.dev/{module.source}@{module.version}",
                ref=commit[1] if commit else tag,
            )
    command = "go mod vendor" if _nearest(project, "vendor/modules.txt") else f"go mod download {path}"
    raise UsageError(f"The module {path} {module.version} is in go.mod, but it is not downloaded. Run `{command}`.")


def _repository(path: str) -> tuple[str, str]:
    """Its address and the module's folder in it, for the hosts whose paths say that by a fixed rule."""
    path = re.sub(r"^golang\.org/x/", "github.com/golang/", _MAJOR_VERSION.sub("", path))
    path = re.sub(r"^gopkg\.in/([^/]+)$", r"gopkg.in/go-\1/\1", path).replace("gopkg.in/", "github.com/")
    found = re.fullmatch(r"(github\.com/[^/]+/[^/]+)/?(.*)", path)
    return (f"https://{found[1]}", found[2]) if found else ("", "")
