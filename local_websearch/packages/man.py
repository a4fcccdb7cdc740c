"""The system's man pages."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.extract.man_page import page_body
from local_websearch.packages.base import Package, PackagePage, Project
from local_websearch.packages.files import PackageFiles, real_path
from local_websearch.programs.man import format_page, locate_page
from local_websearch.settings.files import home_folder
from local_websearch.text import quoted

SUBPROJECT_MARKERS: Sequence[str] = ()
_HEADER = re.compile(r"^\. *(TH|Dd) +(.*)", re.M)
_ARGUMENT = re.compile(r'"([^"]*)"|((?:\\.|\S)+)')
# Fonts, strings, registers, special characters, and the keywords of a version control system.
_NOT_TEXT = re.compile(r"\\[f*n]?(?:\(..|\[.*?\])|\\[f*n].|\\&|\$\w+:?")
_HEADER_BYTES = 50_000


def _search_path(project: Project) -> str:
    """PATH without the project's folders, such as `.venv/bin`, which could bring a `man` or pages of their own."""
    # A host may start us in the home folder, or in `/`. Those are no clone.
    untrusted = [] if home_folder().resolve().is_relative_to(project.root) else [project.root]
    folders = (*os.get_exec_path(), *os.defpath.split(os.pathsep))
    return os.pathsep.join(each for each in folders if each.startswith("/") and not real_path(Path(each), untrusted))


def _version(path: Path) -> str:
    """What the page's footer shows, as one word: its source if that has a number, as `Git-2.39.5`, or else its date."""
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        if header := _HEADER.search(file.read(_HEADER_BYTES).decode(errors="replace")):
            # `.TH NAME SECTION DATE SOURCE`, or `.Dd DATE`.
            arguments = ["".join(each) for each in _ARGUMENT.findall(header[2])]
            for field in reversed(arguments[2:4]) if header[1] == "TH" else [header[2]]:
                text = _NOT_TEXT.sub("", field).replace("\\", "")
                if re.search(r"\bv?\d", text):
                    return "-".join(re.findall(r"[\w.+/]+", text))[:60]
    return date.fromtimestamp(path.stat().st_mtime).isoformat()


def find(project: Project, name: str, deadline: Deadline) -> Package | None:
    name = "-".join(name.split())  # `git commit` is git-commit(1).
    if not (page := locate_page(name, _search_path(project), deadline)):
        raise UsageError(f"This machine has no man page named {quoted(name)}. Write man:NAME or man:NAME.SECTION.")
    path = page.path.resolve()
    version = _version(path).removeprefix(f"{name}-")
    return Package("man", name, version, path.parent, allowed_folders=(), watched=(path,), project=project)


def installed_names(project: Project) -> Iterable[str]:
    """None are listed: there are thousands, and `man:` is always written."""
    return ()


def direct_names(project: Project) -> Iterable[str]:
    return ()


def pages(package: Package, files: PackageFiles, deadline: Deadline) -> Iterable[PackagePage]:
    search_path = _search_path(package.project)
    if page := locate_page(package.name, search_path, deadline):
        text = format_page(page, search_path, deadline)
        yield PackagePage(page.path.resolve(), partial(page_body, text))
