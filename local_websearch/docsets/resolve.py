"""From what a caller wrote as `docs` to open indexes."""

import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property

from local_websearch.deadline import Deadline
from local_websearch.docsets.cited_pages import find_indexed_page, not_indexed
from local_websearch.docsets.docset_target import docset_holding, docset_target
from local_websearch.docsets.naming import is_url
from local_websearch.docsets.package_target import package_label, package_target
from local_websearch.docsets.repository_target import repository_target
from local_websearch.docsets.sources.repository_url import RepositoryUrl
from local_websearch.docsets.targets import Target
from local_websearch.errors import NetworkError, UsageError, WebToolError
from local_websearch.net.url import parse_url
from local_websearch.packages import lookup
from local_websearch.packages.base import Package, Project
from local_websearch.packages.project import find_project
from local_websearch.settings.load import Config
from local_websearch.store.docset import Docset
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docsets import docset_names, opened
from local_websearch.text import quoted, shown_url

MAX_ITEMS, _MAX_CHARS = 8, 4000
# Building an index may take this share of a call's time. The rest is for the search.
_BUILDING_SHARE = 0.75
_NAMES_SHOWN, _OTHER_VERSIONS_SHOWN = 12, 3
_OTHER_KINDS = "docs also takes man:NAME, and the URL of a documentation site or of a GitHub repository."
# The rest of a range of versions, as in `httpx>=0.27,<1`.
_VERSION_BOUND = re.compile(r"\s*[<>=!~]")


def _split(docs: str) -> list[str]:
    """At commas, but for one inside a URL: there a comma separates only before a space or another URL."""
    items: list[str] = []
    for piece in docs.split(","):
        is_in_url = (
            items and "://" in items[-1] and re.match(r"[^\s:]*[/#?=.][^:]*$", piece) and not lookup.has_prefix(piece)
        )
        if is_in_url and not is_url(piece):
            items[-1] += f",{piece}"
        elif piece.strip() and not (items and _VERSION_BOUND.match(piece)):
            items.append(piece.strip())
    return list(dict.fromkeys(items))


def _listed(names: list[str]) -> str:
    shown = ", ".join(shown_url(name, 60) for name in names[:_NAMES_SHOWN])
    return f"{shown} and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else shown


def _is_docset_of(docset: Docset, package: Package) -> bool:
    return (docset.about.source, docset.about.details.get("version")) == (package.spelling, package.version)


def _adds_nothing(docset: Docset, package: Package, installed: Target) -> bool:
    """Whether it is a copy of the installed package, with no manual that the search would otherwise lack."""
    has_manual = len(installed.docsets) > 1
    return _is_docset_of(docset, package) and (has_manual or not docset.about.details.get("has_manual"))


class Resolver:
    """What it opens stays open until `stack` closes."""

    def __init__(
        self, query: str, config: Config, deadline: Deadline, progress: Callable[[str], None], stack: ExitStack
    ) -> None:
        self._query, self._config, self._settings = query, config, config.settings
        self._deadline, self._building = deadline, deadline.share(_BUILDING_SHARE)
        self._progress, self._stack = progress, stack
        self._docset_names = docset_names(config.settings)
        # About what was passed over.
        self.notices: list[str] = []

    @cached_property
    def _project(self) -> Project:
        return find_project(self._settings.project_dir)

    def _open_docsets(self, names: list[str]) -> tuple[list[Docset], dict[str, WebToolError]]:
        found = self._stack.enter_context(opened(self._settings, names))
        return found.docsets, found.problems

    def targets(self, docs: str) -> list[Target]:
        if len(docs) > _MAX_CHARS:
            raise UsageError(f"docs has {len(docs):,} characters, and the limit is {_MAX_CHARS:,}.")
        if not (items := _split(docs)):
            return self._by_default()
        if len(items) > MAX_ITEMS:
            raise UsageError(f"docs names {len(items)} things, and the limit is {MAX_ITEMS}.")
        targets = (self._target(item) for item in items)
        # Two spellings may name one package, but two URLs may name different parts of one docset.
        return list({(target.description, target.accepts): target for target in targets}.values())

    def _by_default(self) -> list[Target]:
        """Every docset, and any direct dependency that the query names. One that can't be read is passed over."""
        docsets, problems = self._open_docsets(self._docset_names)
        targets = []
        for package in lookup.packages_named_in(self._query, self._project, self._deadline):
            try:
                target = self._package_target(package)
            except WebToolError as error:
                problems[package.name] = error
            else:
                targets.append(target)
                docsets = [each for each in docsets if not _adds_nothing(each, package, target)]
        for docset in docsets:
            try:
                targets.append(docset_target(docset, self._settings))
            except WebToolError as error:
                problems[docset.name] = error
        if not targets:
            raise next(iter(problems.values()), None) or self._nothing_to_search()
        self.notices += (f"Not searched: {name}. {error.message}" for name, error in problems.items())
        return targets

    def _package_target(self, package: Package) -> Target:
        self._progress(f"Reading {package_label(package)}")
        target = package_target(package, self._config, self._stack, self._building, self._deadline)
        for other in package.other_versions[:_OTHER_VERSIONS_SHOWN]:
            place = quoted(str(other.project.folder.relative_to(other.project.root)), 100)
            spelling = quoted(f"{other.spelling}@{other.version}", 300)
            target.notices.append(f"The folder {place} uses {package_label(other)}. For that, set docs to {spelling}.")
        return target

    def _target(self, item: str) -> Target:
        if item.lower() in self._docset_names:
            return self._named_docset(item.lower())
        if item.lower().startswith("file://"):
            return self._at_file("file" + item[len("file") :])
        if "://" not in item and (target := self._named_package(item)):
            return target
        if RepositoryUrl.parse(item) or (is_url(item) and not lookup.has_prefix(item)):
            return self._at_url(item)
        raise self._unknown(item)

    def _named_package(self, item: str) -> Target | None:
        if not (package := lookup.find_package(self._project, item, self._deadline)):
            return None
        target, (_, asked) = self._package_target(package), lookup.name_and_version(item)
        if asked and not lookup.has_version(package, asked):
            target.notices.append(
                f"This is the installed version, which may not be {quoted(asked)}. "
                "For another, set docs to its GitHub URL with /tree/TAG."
            )
        return target

    def _named_docset(self, name: str) -> Target:
        docsets, problems = self._open_docsets([name])
        if not docsets:
            raise problems[name]
        target = docset_target(docsets[0], self._settings)
        with suppress(WebToolError):
            package = lookup.find_package(self._project, name, self._deadline)
            if package and not _is_docset_of(docsets[0], package):
                spelling = quoted(package.spelling)
                target.notices.append(f"{package_label(package)} is installed. To search that, set docs to {spelling}.")
        return target

    def _at_file(self, url: str) -> Target:
        """A page of a docset, or a folder of its pages; or the package that holds such a page."""
        key = page_key(url)
        for docset in self._open_docsets(self._docset_names)[0]:
            if docset.page_id(key) or (key.endswith("/") and docset.page_count(key)):
                return docset_target(docset, self._settings, key)
        if page := find_indexed_page(url, self._config, self._building, self._stack):
            docset, _, package = page.holder
            return self._package_target(package) if package else self._named_docset(docset.name)
        raise UsageError(not_indexed(url, self._config).message)

    def _at_url(self, written: str) -> Target:
        docsets, _ = self._open_docsets(self._docset_names)
        if repository := RepositoryUrl.parse(written):
            for docset in docsets:
                if docset.about.source.lower() == str(repository).lower():
                    return docset_target(docset, self._settings)
            self._progress(f"Reading {repository}")
            return repository_target(repository, self._config, self._stack, self._building)
        url = parse_url(written)
        if held := docset_holding(url, docsets, may_crawl=not self._settings.offline):
            return docset_target(held[0], self._settings, held[1])
        from local_websearch.docsets.live_search import site_target

        try:
            return site_target(url, self._query, self._config, self._deadline, self._progress, self._stack)
        except NetworkError as error:
            # It may have been meant as a name.
            raise error.followed_by("" if "/" in written else self._unknown(written).message) from None

    def _unknown(self, item: str) -> UsageError:
        import difflib

        installed = lookup.installed_names(self._project)
        name = item.rpartition(":")[2].lower()[:100]
        similar = difflib.get_close_matches(name, {*self._docset_names, *installed}, n=5, cutoff=0.7)
        containing = [each for each in installed if len(name) > 2 and name in each.lower()][:3]
        sentences = [
            f"{quoted(item, 70)} is neither a docset nor installed in {quoted(str(self._project.folder), 200)}."
        ]
        if item.removeprefix("py:").partition(".")[0] in sys.stdlib_module_names:
            sentences.append("For Python's standard library, set docs to https://docs.python.org/3/.")
        if nearest := list(dict.fromkeys([*similar, *containing])):
            sentences.append(f"Nearest: {_listed(nearest)}.")
        if self._docset_names:
            sentences.append(f"The docsets are: {_listed(self._docset_names)}.")
        if not installed:
            sentences.append("No environment or installed packages were found there; the user can set project_dir.")
        return UsageError(" ".join([*sentences, _OTHER_KINDS]), docsets=self._docset_names, nearest=nearest)

    def _nothing_to_search(self) -> UsageError:
        if direct := list(dict.fromkeys(name for _, name in lookup.direct_dependencies(self._project))):
            advice = f"Set docs to an installed package, such as {_listed(direct)}."
        else:
            advice = "Set docs to an installed package."
        message = f"There are no docsets, and the query names no direct dependency. {advice} {_OTHER_KINDS}"
        return UsageError(message, docsets=[])
