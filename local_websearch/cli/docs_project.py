"""`docs list --project`: the project's direct dependencies, and what docs each has."""

from collections.abc import Iterator
from typing import Any

from local_websearch.call import Result
from local_websearch.deadline import Deadline
from local_websearch.docsets.package_target import package_label
from local_websearch.errors import WebToolError
from local_websearch.packages.base import Package, Project
from local_websearch.packages.files import PackageFiles
from local_websearch.packages.lookup import ECOSYSTEMS, direct_dependencies, find_package
from local_websearch.packages.project import find_project
from local_websearch.packages.repository_tags import github_repository
from local_websearch.settings.model import Settings
from local_websearch.text import counted, one_line, shown_url


def _shipped_docs(package: Package) -> list[str]:
    pages = ECOSYSTEMS[package.ecosystem].pages(package, PackageFiles(package, with_api=False), Deadline())
    names = [page.path.name.upper() for page in pages]
    readmes = sum(name.startswith(("README", "METADATA", "PKG-INFO")) for name in names)
    changelogs = sum(name.startswith(("CHANGE", "HISTORY", "NEWS", "RELEASES")) for name in names)
    others = len(names) - readmes - changelogs
    kinds = {"README": readmes, "changelog": changelogs, counted(others, "bundled page"): others}
    return [kind for kind, count in kinds.items() if count]


def _describe(package: Package, settings: Settings) -> tuple[dict[str, Any], str]:
    repository = github_repository(package) if settings.package_manuals else ""
    docs = ["API", *_shipped_docs(package)]
    if repository:
        docs.append(f"manual from github.com/{repository}")
    facts: dict[str, Any] = {
        "ecosystem": package.ecosystem,
        "name": package.name,
        "version": package.version,
        "docs": docs,
    }
    facts |= {"repository": repository, "docs_url": package.docs_url}
    return facts, f"{package.ecosystem}:{package_label(package)}: {', '.join(docs)}"


def _described_versions(project: Project, settings: Settings) -> Iterator[tuple[dict[str, Any], str]]:
    """The details and the line for each installed version of each direct dependency."""
    deadline = Deadline()
    for ecosystem, name in direct_dependencies(project):
        try:
            package, problem = find_package(project, f"{ecosystem}:{name}", deadline), ""
        except WebToolError as error:
            package, problem = None, error.message
        if package:
            yield from (_describe(each, settings) for each in (package, *package.other_versions))
        else:
            absent = {"ecosystem": ecosystem, "name": name, "version": None, "docs": (), "problem": problem}
            yield absent, f"{ecosystem}:{shown_url(name, 214)}: not installed"


def list_project(settings: Settings) -> Result:
    project = find_project(settings.project_dir)
    described = list(_described_versions(project, settings))
    text = (
        "\n".join(line for _, line in described) or f"No dependencies are declared in {one_line(str(project.folder))}."
    )
    return Result(text, {"project": str(project.folder), "packages": [facts for facts, _ in described]}, "")
