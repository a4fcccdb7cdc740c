"""The URL that a site generator gives the page that it builds from a source file."""

import re
from collections.abc import Callable
from pathlib import Path

from local_websearch.extract.kinds import is_source_name
from local_websearch.file_trees.base import read_or_none
from local_websearch.file_trees.local import LocalTree

# From a source file's path without its ending, and its text, to the page's path below the site's base.
_Rule = Callable[[str, str], str]
_FRONT_PAGE = re.compile(r"(^|/)(index|README)$")
_NUMBER_PREFIX = re.compile(r"(^|/)\d+[-_. ]+(?=\D)")


def _setting(text: str, name: str) -> str:
    found = re.search(rf"""^[ \t]*{name}\s*[:=]\s*["']?([^"'\s,#]+)""", text, re.MULTILINE)
    return found[1] if found else ""


def _as_file(stem: str, _text: str) -> str:
    return _FRONT_PAGE.sub(r"\1index", stem) + ".html"


def _as_folder(stem: str, _text: str) -> str:
    return _FRONT_PAGE.sub(r"\1", stem) if _FRONT_PAGE.search(stem) else f"{stem}/"


def _without_ending(stem: str, _text: str) -> str:
    return _FRONT_PAGE.sub(r"\1", stem)


def _docusaurus(stem: str, text: str) -> str:
    front_matter = text.partition("\n---")[0] if text.startswith("---") else ""
    stem = _NUMBER_PREFIX.sub(r"\1", stem)
    name = _setting(front_matter, "slug") or _setting(front_matter, "id")
    if name.startswith("/"):
        return ("docs/" if stem.startswith("docs/") else "") + name[1:]
    return _without_ending(stem[: stem.rfind("/") + 1] + name if name else stem, text)


def _find_rule(folder: Path) -> tuple[_Rule, str] | None:
    """The rule, and the subfolder that holds the sources if the configuration is in the folder itself."""
    for place in (folder, folder.parent):
        for config in (*place.glob("mkdocs.y*ml"), *place.glob("book.toml"), *place.glob(".vitepress/config.*")):
            text = config.read_text("utf-8", "replace") if config.is_file() and not config.is_symlink() else ""
            rule: _Rule
            if config.name == "book.toml":
                rule, sources = _as_file, _setting(text, "src") or "src"
            elif config.stem == "mkdocs":
                rule = _as_file if _setting(text, "use_directory_urls").lower() == "false" else _as_folder
                sources = _setting(text, "docs_dir") or "docs"
            else:
                rule = _without_ending if _setting(text, "cleanUrls") == "true" else _as_file
                sources = _setting(text, "srcDir")
            return rule, sources.strip("./") if place == folder else ""
        if any(place.glob("docusaurus.config.*")):
            return _docusaurus, ""
    # Sphinx, for which a README is a page like any other.
    return (lambda stem, _text: f"{stem}.html", "") if (folder / "conf.py").is_file() else None


class BuiltUrls:
    def __init__(self, tree: LocalTree) -> None:
        self._tree, self._generator = tree, _find_rule(tree.root)

    def path_of(self, path: str) -> str | None:
        """Below the site's base, or None if it is outside the site's sources. With no known generator, its own path."""
        path = re.sub(r"(?i)\.gz$", "", path)
        if not self._generator:
            return path
        rule, sources = self._generator
        if sources and not path.startswith(f"{sources}/"):
            return None
        inside = path.removeprefix(f"{sources}/")
        if not is_source_name(path):
            return inside
        text = (read_or_none(self._tree, path) or b"")[:4000].decode("utf-8-sig", "replace")
        return rule(inside.rpartition(".")[0], text)
