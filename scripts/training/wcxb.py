"""What the benchmark and the trainer share: WCXB's pages, its score, the split by host, and running trafilatura."""

import gzip
import json
import re
import subprocess
import sys
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from local_websearch.extract.html import Page

# What the product asks of trafilatura by default.
XML_FLAGS = ("--xml", "--with-metadata", "--formatting", "--links", "--no-comments")


@dataclass(frozen=True)
class Sample:
    name: str
    url: str
    page_type: str
    truth: str
    path: Path

    @property
    def site(self) -> str:
        """The registered domain, near enough: a site's subdomains often share templates."""
        labels = (urlsplit(self.url).hostname or "").split(".")
        return ".".join(
            labels[-3:] if len(labels) > 2 and labels[-2] in ("co", "com", "org", "ac", "gov") else labels[-2:]
        )

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.site.encode()) % 10 < 3

    def body(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())

    def page(self) -> Page:
        # WCXB stores every page as UTF-8, whatever its <meta> says.
        return Page(self.body(), url=self.url, charset="utf-8")


def load_samples(folder: Path) -> list[Sample]:
    """`folder` holds `html/N.html.gz` and `ground-truth/N.json`."""
    samples = []
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        page_type = record.get("_internal", {}).get("page_type", {}).get("primary", "unknown")
        truth = record["ground_truth"].get("main_content") or ""
        samples.append(Sample(path.stem, record["url"], page_type, truth, folder / "html" / f"{path.stem}.html.gz"))
    return samples


def word_bag(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def f1(text: str, truth: str) -> float:
    found, wanted = word_bag(text), word_bag(truth)
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1.0


def run_trafilatura(pages: Iterable[tuple[str, bytes]], flags: Iterable[str], folder: Path) -> dict[str, str]:
    """Each page's output by name; a page with none is absent. A finished run in `folder` is reused."""
    output, finished = folder / "out", folder / "finished"
    if not finished.exists():
        (folder / "in").mkdir(parents=True, exist_ok=True)
        for name, body in pages:
            (folder / "in" / f"{name}.html").write_bytes(body)
        program = Path(sys.executable).with_name("trafilatura")
        command = [program, "--input-dir", "in", "-o", "out", "--keep-dirs", "--parallel", "1", *flags]
        subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL)
        finished.touch()
    return {path.stem: path.read_text(encoding="utf-8") for path in output.rglob("*.*")}


def opinions(samples: list[Sample], work: Path) -> dict[str, str]:
    pages = ((sample.name, sample.page().for_trafilatura()) for sample in samples)
    return run_trafilatura(pages, XML_FLAGS, work / "xml")
