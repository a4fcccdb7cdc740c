"""Python packages, from the project's environment."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.packages.base import Package, PackagePage, Project
from local_websearch.packages.files import PackageFiles, real_path
from local_websearch.packages.python import environment
from local_websearch.packages.python.distribution import Distribution, distributions
from local_websearch.packages.python.environment import declared_names, normalised, requirement_name, site_packages
from local_websearch.text import one_line, quoted

SUBPROJECT_MARKERS = environment.SUBPROJECT_MARKERS
_REPOSITORY_LABELS = ("source", "repository", "code", "github", "homepage", "")


def _installed(project: Project) -> dict[str, Distribution]:
    folder = site_packages(project)
    return distributions(folder) if folder else {}


@lru_cache(maxsize=1)
def _installed_for_call(project: Project, deadline: Deadline) -> dict[str, Distribution]:
    """Listed once for a call, which its deadline identifies, as it may look up each word of a query."""
    return _installed(project)


def _by_import_name(installed: dict[str, Distribution], name: str) -> Distribution | None:
    if not installed or not all(map(str.isidentifier, name.split("."))):
        return None
    # Reading every RECORD is slow, so first see whether there is such a module.
    folder, top = next(iter(installed.values())).site_packages, name.partition(".")[0].lower()
    if any(each.name.partition(".")[0].lower() == top for each in folder.iterdir()):
        owners = [owner for owner, each in installed.items() if each.has_module(name)]
    else:
        owners = [owner for owner, each in installed.items() if each.has_editable_module(name)]
    if len(owners) > 1:
        raise UsageError(f"Several packages install {name}. Name one of them: {one_line(', '.join(owners))}.")
    return installed[owners[0]] if owners else None


def _repository(urls: dict[str, str]) -> str:
    """Labels are free text, so the repository is told by its host, and the label only decides between several."""
    on_github = {
        label: url for label, url in urls.items() if re.search(r"//(www\.)?github\.com/(?!sponsors|orgs)", url)
    }
    return next((url for wanted in _REPOSITORY_LABELS for label, url in on_github.items() if wanted in label), "")


def _editable_folders(distribution: Distribution, name: str, project: Project) -> tuple[Path, ...]:
    paths = [each for each in distribution.editable_paths() if not real_path(each, [distribution.site_packages])]
    inside = tuple(dict.fromkeys(filter(None, (real_path(path, [project.root]) for path in paths))))
    if paths and not inside and not any(each.endswith((".pyi", "/__init__.py")) for each in distribution.files):
        raise UsageError(
            f"{quoted(name)} is an editable install from {quoted(str(paths[0]), 200)}, which is outside this project, "
            "so it is not read. The user can add that folder's docs with `local-websearch docs add`."
        )
    # The README and the docs may lie above the modules, as beside a `src` folder.
    checkout = real_path(distribution.checkout, [project.root]) if inside and distribution.checkout else None
    return (*inside, checkout) if checkout and checkout not in inside else inside


def _unread_api(distribution: Distribution) -> str:
    if not (modules := sorted(distribution.opaque_modules(), key=lambda name: name.count("._"))):
        return ""
    return f"Names that are defined in compiled code, such as {quoted(modules[0], 80)}, can't be read and may exist."


def find(project: Project, name: str, deadline: Deadline) -> Package | None:
    installed = _installed_for_call(project, deadline)
    distribution = installed.get(normalised(name)) or _by_import_name(installed, name)
    if not distribution or not distribution.metadata["Version"]:
        if normalised(name) in declared_names(project):
            place = "its environment" if installed else "any environment that is active or inside the project"
            raise UsageError(
                f"The project depends on {normalised(name)}, but it is not installed in {place}. "
                "Install the project's dependencies, or give the URL of its docs."
            )
        return None
    metadata, urls = distribution.metadata, distribution.project_urls()
    name = distribution.name
    # Their stubs, re-exports and base classes are part of its API.
    stubs = [normalised(each) for each in (f"types-{name}", f"{name}-stubs")]
    related = [*stubs, *(requirement_name(str(each)) for each in metadata.get_all("Requires-Dist", []))]
    manifests = [installed[each].metadata_file for each in dict.fromkeys(map(normalised, related)) if each in installed]
    editable = _editable_folders(distribution, name, project)
    # typeshed holds the stubs of many packages, and has neither tags nor a manual for any of them.
    repository = "" if normalised(name).startswith("types-") else _repository(urls)
    return Package(
        "py",
        name,
        str(metadata["Version"]),
        distribution.site_packages,
        allowed_folders=(*editable, distribution.site_packages),
        watched=(distribution.metadata_file, *manifests, *editable),
        project=project,
        repository_url=repository,
        repository_folder="".join(re.findall(r"/tree/[^/]+/([^?#]+)", repository)).strip("/"),
        docs_url=next((url for label, url in urls.items() if label.startswith("doc")), urls["homepage"]),
        unread_api="" if installed.keys() & stubs else _unread_api(distribution),
    )


def installed_names(project: Project) -> Iterable[str]:
    return _installed(project)


def direct_names(project: Project) -> Iterable[str]:
    """With no manifest, those that the installer marked as asked for by name."""
    if declared := declared_names(project):
        return declared
    requested = (name for name, each in _installed(project).items() if os.path.lexists(each.folder / "REQUESTED"))
    return [name for name in requested if name not in ("pip", "setuptools", "wheel")]


def pages(package: Package, files: PackageFiles, deadline: Deadline) -> Iterator[PackagePage]:
    from local_websearch.extract.api.python.linker import public_declarations
    from local_websearch.packages.python.modules import Modules

    distribution = distributions(package.folder)[normalised(package.name)]
    modules = Modules(package, distribution, files)
    if distribution.metadata.get_payload() and not package.editable_folders:
        yield PackagePage(distribution.metadata_file, distribution.readme)
    for folder in modules.folders_with_docs():
        yield from files.documents(folder)
    yield from files.api_pages(public_declarations(modules.names(), modules.load), "python")
