"""An installed package, ready to search: the index of its files, and that of its manual."""

import os
import pickle
import re
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from local_websearch.deadline import Deadline, Task, checkpoint
from local_websearch.docsets.cached_index import (
    PROGRESS_SUFFIX,
    REMOTE_GROUP,
    CachedIndex,
    described_as_far_as_read,
    indexes_folder,
    unfinished_notices,
)
from local_websearch.docsets.sources.base import Source
from local_websearch.docsets.targets import Target
from local_websearch.errors import TimedOutError, WebToolError
from local_websearch.extract.kinds import is_source_name
from local_websearch.net.guard import refusal
from local_websearch.packages.base import Package, Project
from local_websearch.packages.repository_tags import github_repository
from local_websearch.settings.load import Config
from local_websearch.store.cache import Cache, key_for
from local_websearch.store.docset import Docset, DocsetInfo
from local_websearch.text import shown_url

_MAX_DOWNLOAD_SECONDS, _DOWNLOAD_SHARE = 12, 0.6
# How long a manual is not asked for again, after GitHub had none and after any other failure.
_MISSING_SECONDS, _FAILED_SECONDS = 24 * 3600, 900
_SOURCE_NAME = re.compile(r"\.(pyi?|[cm]?[jt]sx?|rs|go|mod|json|toml|gitignore)$")
_NOT_WATCHED = ("node_modules", "target", "__pycache__")


def project_group(project: Project) -> str:
    """Each project has indexes of its own, so that one's copy of a package is never served to another."""
    return key_for(str(project.root))


def package_details(package: Package) -> dict[str, str]:
    return {"ecosystem": package.ecosystem, "name": package.name, "version": package.version}


def package_label(package: Package) -> str:
    """Its name and version, each cut to one word, since they come from the package."""
    return " ".join(shown_url(each, 80) for each in (package.name, package.version) if each)


def _source_files(editable_folder: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(editable_folder):
        checkpoint()
        if "pyvenv.cfg" in names:
            subfolders.clear()
        subfolders[:] = sorted(each for each in subfolders if each[0] != "." and each not in _NOT_WATCHED)
        yield from (Path(folder, name) for name in sorted(names) if _SOURCE_NAME.search(name) or is_source_name(name))


def _stamp(package: Package) -> list[object]:
    """An installer may restore a file's modification time, but not its change time."""
    stamp: list[object] = [package.version]
    for watched in package.watched:
        for path in _source_files(watched) if watched.is_dir() else [watched]:
            checkpoint()
            with suppress(OSError):
                status = path.stat()
                stamp.append((str(path), status.st_size, status.st_ctime_ns))
    return stamp


class _PackageIndex(CachedIndex):
    def __init__(self, package: Package, config: Config, deadline: Deadline) -> None:
        identity = package.spelling, str(package.folder)
        stamp = deadline.run(lambda: _stamp(package), f"checking {package_label(package)} for changes")
        super().__init__(config.settings, project_group(package.project), identity, stamp)
        self._package = package
        self._parse_results: dict[Path, object] = {}

    def open_source(self) -> Source:
        from local_websearch.docsets.sources.package import InstalledFiles

        return InstalledFiles(self._package, self._parse_results)

    def fill(self, docset: Docset, source: Source, deadline: Deadline) -> bool:
        """The parsed files are kept while the index is unfinished, since listing its pages needs them all."""
        if not docset.path:
            return super().fill(docset, source, deadline)
        saved = docset.path.with_suffix(PROGRESS_SUFFIX)
        with suppress(OSError, pickle.UnpicklingError, EOFError):
            self._parse_results.update(pickle.loads(saved.read_bytes()))
        count = len(self._parse_results)
        is_finished = super().fill(docset, source, deadline)
        with suppress(OSError):
            if is_finished:
                saved.unlink()
            elif len(self._parse_results) > count:
                saved.write_bytes(pickle.dumps(dict(self._parse_results)))
        return is_finished


def open_package_index(package: Package, config: Config, building: Deadline, deadline: Deadline) -> Docset:
    """An index that is already built is still returned after `building` has run out."""
    index = _PackageIndex(package, config, deadline)
    details = {"project": str(package.project.folder), "version": package.version}
    info = DocsetInfo(package.spelling, kind="package", details=details)
    return index.open(info, index.open_source, building)


class _Manual:
    """Its download starts at once, and runs while the installed files are indexed."""

    def __init__(self, package: Package, config: Config, deadline: Deadline) -> None:
        self._package, self._config, self._deadline = package, config, deadline
        settings, repository = config.settings, github_repository(package)
        identity = (
            settings.github_url,
            repository,
            package.repository_folder,
            package.name,
            package.version,
            package.ref,
        )
        self._index = CachedIndex(settings, REMOTE_GROUP, identity)
        self._cache, self._failure_key = Cache(settings, deadline), key_for("manual", identity)
        self._task: Task[Docset] | None = None
        self._stored = self._index.stored() if repository and settings.package_manuals else None
        # Why it is not searched, where that is not the user's choice.
        self.problem = ""
        is_wanted = repository and settings.package_manuals and not settings.offline and indexes_folder(settings)
        if is_wanted and not (self._stored and self._stored.about.state == "complete"):
            memo = self._cache.memo(self._failure_key)
            if memo and memo[1] < memo[0]["seconds"]:
                self.problem = memo[0]["problem"]
            else:
                info = DocsetInfo(f"https://github.com/{repository}", kind="repository", details={"is_pinned": True})
                self._task = Task(lambda: self._index.open(info, self._download, deadline))

    def _download(self) -> Source:
        from local_websearch.docsets.sources.package import NoManualError, open_manual

        seconds = min(_MAX_DOWNLOAD_SECONDS, self._deadline.remaining() * _DOWNLOAD_SHARE)
        try:
            return open_manual(self._package, self._config, Deadline(seconds, self._deadline, advice=""))
        except WebToolError as error:
            self.problem = error.summary
            if isinstance(error, TimedOutError):
                command = f"local-websearch docs add {shlex.quote(shown_url(self._package.spelling))}"
                self.problem = f"its download was too slow. The user can run `{command}`."
            kept_seconds = _MISSING_SECONDS if isinstance(error, NoManualError) else _FAILED_SECONDS
            self._cache.keep_memo(self._failure_key, {"problem": self.problem, "seconds": kept_seconds})
            raise

    def open(self, stack: ExitStack, deadline: Deadline) -> Docset | None:
        docset = stack.enter_context(closing(self._stored)) if self._stored else None
        if self._task:
            try:
                docset = stack.enter_context(closing(self._task.result(deadline, "reading the manual")))
            except (WebToolError, OSError) as error:
                self.problem = self.problem or (
                    error.summary if isinstance(error, WebToolError) else "it can't be stored."
                )
        if docset and (refused := refusal(docset.hops(), self._config.settings)):
            docset, self.problem = None, refused.summary
        return docset if docset and docset.page_count() else None


def package_target(
    package: Package, config: Config, stack: ExitStack, building: Deadline, deadline: Deadline
) -> Target:
    """Building stops at `building`, which leaves time before `deadline` for the search."""
    manual = _Manual(package, config, building)
    installed = stack.enter_context(closing(open_package_index(package, config, building, deadline)))
    label = package_label(package)
    description = described_as_far_as_read(installed, f"{label} (installed)")
    target = Target(shown_url(package.name, 80), description, [installed], unfinished_notices(installed, label))
    target.version, target.details = package.version, {"packages": [package_details(package)]}
    if package.unread_api:
        target.advice.append(f"{label}: {package.unread_api}")
    # The manual may take half of the time that was kept for the search.
    if docset := manual.open(stack, deadline.within((building.remaining() + deadline.remaining()) / 2)):
        target.description += f" and {described_as_far_as_read(docset, 'its manual')}"
        target.docsets.append(docset)
        target.notices += unfinished_notices(docset, "its manual")
    elif package.repository_url or package.docs_url:
        target.description += " without its manual"
        has_site = package.docs_url.startswith(("http://", "https://"))
        site = f"Its docs, perhaps of another version, are at {shown_url(package.docs_url, 200)}" if has_site else ""
        if manual.problem:
            target.notices.append(f"The manual of {label} was not searched: {manual.problem} {site}".strip())
        elif site:
            target.advice.append(site)
    if not any(each.page_count() for each in target.docsets):
        if installed.about.state != "complete":
            raise TimedOutError(" ".join(target.notices))
        problem = f"{label} is installed, but has no README or source that can be read."
        raise WebToolError(" ".join([problem, *target.notices, *target.advice]))
    return target
