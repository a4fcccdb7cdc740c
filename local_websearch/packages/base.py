"""What every ecosystem is given, and what it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from local_websearch.deadline import Deadline
from local_websearch.extract.body import Body

if TYPE_CHECKING:
    from local_websearch.packages.files import PackageFiles


class Project(NamedTuple):
    """Both paths have their links resolved."""

    folder: Path
    # The root of the repository that holds the folder, or else of the outermost project that does.
    root: Path

    def folders(self) -> list[Path]:
        """From the folder up to the root."""
        return [each for each in (self.folder, *self.folder.parents) if each.is_relative_to(self.root)]


@dataclass(frozen=True)
class Package:
    # Its prefix in `docs`, such as `py`.
    ecosystem: str
    name: str
    version: str
    # Where it is installed, with links resolved.
    folder: Path
    # Only files in these folders are read, whatever its metadata, links or imports say.
    allowed_folders: tuple[Path, ...]
    # Its index is rebuilt when one of these changes: its manifest, or the source folders of an editable package.
    watched: tuple[Path, ...]
    # In which it was found, as the packages that it refers to must be.
    project: Project
    # As its metadata gives them. `repository_folder` is its place in a repository that holds several packages.
    repository_url: str = ""
    repository_folder: str = ""
    docs_url: str = ""
    # A commit or tag that is known to be this version. Without one, the usual spellings of a tag are tried.
    ref: str = ""
    # The commit from which it was published. It may never have been pushed, so the usual tags are tried after it.
    published_commit: str = ""
    # A sentence on the part of its API that can't be read, since a name that a search misses may be there.
    unread_api: str = ""
    # Its other versions, which other parts of the project use.
    other_versions: tuple["Package", ...] = ()

    @property
    def editable_folders(self) -> list[Path]:
        return [path for path in self.watched if path.is_dir()]

    @property
    def spelling(self) -> str:
        """As `docs` takes it."""
        return f"{self.ecosystem}:{self.name}"


class PackagePage(NamedTuple):
    # The file that a citation names.
    path: Path
    load: Callable[[], Body]


class Ecosystem(Protocol):
    """A module of this package."""

    # A subfolder that has one of these files has its own installed packages.
    SUBPROJECT_MARKERS: Sequence[str]

    def find(self, project: Project, name: str, deadline: Deadline) -> Package | None:
        """By any spelling that the ecosystem accepts. Raises UsageError if it is declared but not downloaded."""

    def installed_names(self, project: Project) -> Iterable[str]:
        """Transitive dependencies included."""

    def direct_names(self, project: Project) -> Iterable[str]:
        """The dependencies that the project declares."""

    def pages(self, package: Package, files: "PackageFiles", deadline: Deadline) -> Iterable[PackagePage]:
        """Its README, changelog, bundled docs and API. It runs under `Deadline.run`."""
