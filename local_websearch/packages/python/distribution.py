"""Installed Python distributions: their metadata, and where their modules are."""

import csv
import os
import re
from collections.abc import Iterator
from email.message import Message
from email.parser import Parser
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from local_websearch.extract.body import Body
from local_websearch.packages.files import read_text
from local_websearch.packages.python.environment import normalised

# A line of the finder that setuptools writes for an editable install.
_MAPPING = re.compile(r"^MAPPING\b.*", re.MULTILINE)
_CHECKOUT_URL = re.compile(r'"url":\s*"file://(/[^"]*)"')
_COMPILED_MODULE = re.compile(r"(?!\w*__mypyc)[\w/]+\.(cpython-[\w-]+|abi3)\.so", re.ASCII)
_FOLDER_NAME = re.compile(r"(\w[\w.]*)(-.*)?\.(dist|egg)-info", re.ASCII)


class Distribution:
    """A `.dist-info` or `.egg-info` folder. Unlike importlib.metadata, it follows no link out of site-packages."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.site_packages = folder, folder.parent
        self.metadata_file = folder / ("METADATA" if folder.suffix == ".dist-info" else "PKG-INFO")

    def _text(self, path: Path) -> str:
        return read_text(path, [self.site_packages]) or ""

    @cached_property
    def metadata(self) -> Message:
        return Parser().parsestr(self._text(self.metadata_file), headersonly=True)

    @property
    def name(self) -> str:
        """As the metadata spells it, unless that is another name than the folder's."""
        written, own = str(self.metadata["Name"]).strip(), normalised(self.folder.stem.partition("-")[0])
        return written if normalised(written) == own else own

    @cached_property
    def checkout(self) -> Path | None:
        """The folder of an editable install, as PEP 610 records it."""
        origin = self._text(self.folder / "direct_url.json")
        found = _CHECKOUT_URL.search(origin) if re.search(r'"editable":\s*true', origin) else None
        return Path(unquote(found[1])) if found else None

    def top_level_names(self) -> list[str]:
        """Only setuptools records them."""
        return [name for name in self._text(self.folder / "top_level.txt").split() if name.isidentifier()]

    @cached_property
    def files(self) -> list[str]:
        """Relative to site-packages."""
        if record := self._text(self.folder / "RECORD"):
            lines = (line[:4096] for line in record.splitlines())
            return [row[0] for line in lines for row in csv.reader([line]) if row and ".." not in row[0].split("/")]
        found = (
            path
            for name in self.top_level_names()
            for each in (f"{name}.py", f"{name}/**/*.py*")
            for path in self.site_packages.glob(each)
        )
        return [path.relative_to(self.site_packages).as_posix() for path in found]

    def has_module(self, dotted_name: str) -> bool:
        path = dotted_name.replace(".", "/").lower()
        return any(
            each.lower().startswith((f"{path}/", f"{path}.")) and ".dist-info/" not in each for each in self.files
        )

    def opaque_modules(self) -> list[str]:
        """The compiled modules that come with no stub and no source."""
        # A top-level stub describes what the package takes from its extensions.
        if any(re.fullmatch(r"[\w-]+/__init__\.pyi", path) for path in self.files):
            return []
        readable = {path.rpartition(".")[0] for path in self.files if path.endswith((".py", ".pyi", ".pyx"))}
        stems = (path.partition(".")[0] for path in self.files if _COMPILED_MODULE.fullmatch(path))
        return [stem.replace("/", ".") for stem in stems if stem not in readable]

    def has_editable_module(self, dotted_name: str) -> bool:
        stems = (folder / dotted_name.replace(".", "/") for folder in self.editable_paths())
        paths = (f"{stem}{ending}" for stem in stems for ending in (".py", "/__init__.py"))
        return bool(self.checkout) and any(map(os.path.isfile, paths))

    def editable_paths(self) -> Iterator[Path]:
        """What an editable install adds to the import path. Its `.pth` file or its finder is read, and never run."""
        for name in self.files:
            if PurePosixPath(name).suffix == ".pth":
                lines = map(str.strip, self._text(self.site_packages / name).splitlines())
                yield from (
                    self.site_packages / line for line in lines if line and not line.startswith(("#", "import"))
                )
            elif re.fullmatch(r"__editable__\w+_finder\.py", name):
                for mapping in _MAPPING.findall(self._text(self.site_packages / name)):
                    for module, path in re.findall(r"'([\w.]+)': '([^']+)'", mapping):
                        yield Path(os.path.normpath(path + "/.." * len(module.split("."))))

    def readme(self) -> Body:
        """The metadata's description. Its format is reStructuredText unless it says otherwise."""
        media_type = str(self.metadata["Description-Content-Type"] or "text/x-rst")
        name = "README.md" if "markdown" in media_type else "README.rst" if "rst" in media_type else "README.txt"
        return Body(str(self.metadata.get_payload()).encode(), name=name)

    def project_urls(self) -> dict[str, str]:
        """By lower-case label."""
        pairs = (str(each).partition(",") for each in self.metadata.get_all("Project-URL", []))
        urls = {label.strip().lower(): url.strip() for label, _, url in pairs}
        return {"homepage": str(self.metadata.get("Home-page", "")).strip()} | urls


def distributions(site_packages: Path) -> dict[str, Distribution]:
    """By normalised name."""
    found = filter(None, (_FOLDER_NAME.fullmatch(each.name) for each in sorted(site_packages.iterdir())))
    return {normalised(each[1]): Distribution(site_packages / each[0]) for each in found}
