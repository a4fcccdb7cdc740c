"""From what the user typed to a docset's source and name."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from local_websearch.deadline import Deadline
from local_websearch.docsets.sources.repository_url import RepositoryUrl
from local_websearch.docsets.sources.site.scope import address_of
from local_websearch.errors import RefusedError, UsageError
from local_websearch.file_trees.gitignore import IgnoreRules
from local_websearch.net.url import is_address, parse_url
from local_websearch.packages.lookup import find_package, has_prefix
from local_websearch.packages.project import find_project, is_project
from local_websearch.settings.model import Settings
from local_websearch.store.docset import DocsetInfo
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docsets import docset_name, opened
from local_websearch.text import quoted

_ADDRESS = re.compile(
    r"<?(https?://|//|([\w-]+(\.[\w-]+)+|\[[0-9a-f:]+\]|localhost|[\w-]+(?=:\d))(:\d+)?([/?#]|$))", re.I
)
_LIBRARY = re.compile(r"[\w.-]+\.js|[\w.-]*[a-z][\w.-]*\.(\d+|x)", re.IGNORECASE)
_GENERIC = frozenset(
    "www doc docs documentation api html htmldocs _build build dist site public manual en en-us latest stable "
    "current readthedocs github content website source src pages book guide readme index".split()
)


def is_url(text: str) -> bool:
    """Libraries are named like hosts too: `node.js`, `django-5.2`."""
    return bool(_ADDRESS.match(text)) and not _LIBRARY.fullmatch(text)


def _check_links(path: Path) -> None:
    """A link that came with a clone may lead to the user's private files, so the user must name such a target."""
    for link in filter(Path.is_symlink, (path, *path.parents)):
        target, place = Path(os.path.realpath(link)), link.parent.resolve()
        project = find_project(str(place)).root
        is_in_project = is_project(project)
        rules = IgnoreRules.of(place)
        # Homebrew's links and pnpm's are in a repository, but not of it.
        if rules.ignores(place / link.name, is_folder=False):
            continue
        shared = Path(os.path.commonpath([place, target]))
        is_hidden = any(part.startswith(".") for part in target.relative_to(shared).parts)
        is_outside = is_in_project and not target.is_relative_to(project)
        is_ignored = is_in_project and not is_outside and IgnoreRules.of(target.parent).ignores(target, is_folder=True)
        if is_hidden or is_outside or is_ignored:
            raise RefusedError(
                f"{quoted(str(link), 300)} is a link to {quoted(str(target), 300)}, which is hidden, ignored "
                f"or outside the project. If you mean to read it, add {quoted(os.path.realpath(path), 300)} instead."
            )


def _local_source(path: Path, base_url: str | None) -> DocsetInfo:
    _check_links(path.absolute())
    base = parse_url(base_url) if base_url else None
    folder = re.sub(r"index\.html?$", "", base.path).rstrip("/") if base else ""
    # A link stays as it was named, since an upgrade points Homebrew's at another version's folder.
    named = path.resolve() if ".." in path.parts else path.absolute()
    return DocsetInfo(
        str(named), f"{base.origin}{folder}/" if base else "", real_folder=str(path.resolve()), kind="folder"
    )


def wanted_from(source: str, base_url: str | None, settings: Settings) -> DocsetInfo:
    """A path that exists wins over a package, and a package over a URL with no scheme."""
    text = source.strip()
    written = unquote(urlsplit(text).path) if text.lower().startswith("file://") else text
    path = Path(written).expanduser() if written.startswith("~/") else Path(written)
    if text and os.path.exists(path):  # noqa: PTH110 (Path raises for a name that is too long)
        return _local_source(path, base_url)
    project = find_project(settings.project_dir)
    if "://" not in text and (package := find_package(project, text, Deadline())):
        wanted = DocsetInfo(package.spelling, kind="package", details={"project": str(package.project.folder)})
    elif repository := RepositoryUrl.parse(text):
        wanted = DocsetInfo(str(repository), kind="repository")
    elif is_url(text) and not has_prefix(text):
        wanted = DocsetInfo(address_of(parse_url(text)))
    else:
        raise UsageError(f"{quoted(text, 300)} is not a file, a folder, an http(s) URL or an installed package.")
    if base_url:
        raise UsageError("--url gives the public address of a folder, and this is no folder.")
    return wanted


def _default_name(wanted: DocsetInfo) -> str:
    if wanted.is_folder:
        path = Path(wanted.source)
        parts = [*path.parent.parts[1:], path.name.partition(".")[0] if path.is_file() else path.name]
        words = [part for part in parts if part.lower() not in _GENERIC][-1:]
    elif wanted.kind == "package":
        words = [wanted.source.partition(":")[2].removeprefix("github.com/")]
    elif repository := RepositoryUrl.parse(wanted.source):
        words = [repository.repository.partition("/")[2]]
    else:
        url = parse_url(wanted.source)
        labels = [url.host] if is_address(url.host) else url.host.split(".")[:-1] or [url.host]
        folders = [each for each in url.path.split("/") if each and not re.search(r"\.[a-z]{2,5}$", each)]
        words = [word for word in [*labels, *folders] if word.lower() not in _GENERIC][:3]
    return re.sub(r"[^\w.+]+", "-", "-".join(words).lower())[:64].strip("-._+") or "docs"


def is_same_source(first: DocsetInfo, second: DocsetInfo) -> bool:
    if first.is_folder and second.is_folder:
        return os.path.realpath(first.source) == os.path.realpath(second.source)
    if "package" in (first.kind, second.kind):
        return (first.source, first.details.get("project")) == (second.source, second.details.get("project"))
    return page_key(first.source).removesuffix("/") == page_key(second.source).removesuffix("/")


def name_for(wanted: DocsetInfo, given: str | None, settings: Settings) -> str:
    if given is not None:
        return docset_name(given)
    with opened(settings) as found:
        names = (each.name for each in found.docsets if is_same_source(each.about, wanted))
        return next(names, _default_name(wanted))
