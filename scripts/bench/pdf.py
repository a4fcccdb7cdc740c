"""Score the PDF reader against the HTML edition of the same manual, beside other programs.

    python -m scripts.bench.pdf [--liteparse PYTHON] [--also NAME=PROGRAM] [--misses FILE] [PDF=HTML ...]

HTML is a file or a pattern. PYTHON is an interpreter that has liteparse, and PROGRAM is another local-websearch.
With no manuals named, it takes those of Debian's bash-doc, r-doc-pdf, r-doc-html and debian-reference-en.
"""

import argparse
import glob
import gzip
import re
import resource
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import turbohtml

MANUALS = [
    "/usr/share/doc/bash/bashref.pdf=/usr/share/doc/bash/bashref.html",
    "/usr/share/R/doc/manual/R-intro.pdf=/usr/share/R/doc/manual/R-intro.html",
    "/usr/share/R/doc/manual/R-exts.pdf=/usr/share/R/doc/manual/R-exts.html",
    "/usr/share/debian-reference/debian-reference.en.pdf=/usr/share/debian-reference/*.en.html",
]
LITEPARSE = """
import sys, liteparse
parser = liteparse.LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
print(parser.parse(sys.argv[1]).text)
"""
FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)\n\1$", re.M | re.S)
MEASURES = ("code", "headings", "paragraphs")


class Truth(NamedTuple):
    code: list[str]
    headings: list[str]
    paragraphs: list[str]


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def letters(text: str) -> str:
    return words(text).replace(" ", "")


def truth_of(pattern: str) -> Truth:
    truth = Truth([], [], [])
    for name in sorted(glob.glob(pattern, recursive=True)):  # noqa: PTH207 (the pattern is absolute)
        tree = turbohtml.parse(Path(name).read_bytes().decode(errors="replace"))
        truth.code.extend(pre.text for pre in tree.select("pre") if len(shape(pre.text)[0]) > 1)
        headings = (heading.text.strip() for heading in tree.select("h1, h2, h3, h4, h5, h6"))
        truth.headings.extend(text for text in headings if re.match(r"(\d+|[A-Z]\.\d+)(\.\d+)*\.?\s", text))
        truth.paragraphs.extend(p.text for p in tree.select("p") if len(p.text) > 200 and not p.select("a[href]"))
    return truth


def shape(code: str) -> tuple[list[str], list[int]]:
    """The lines that have a letter or digit, and whether each is indented more, less or as much as the one above."""
    lines = [line for line in code.replace("\xa0", " ").expandtabs().splitlines() if letters(line)]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    return list(map(letters, lines)), [(below > above) - (below < above) for above, below in pairwise(indents)]


def holds(block: tuple[list[str], list[int]], wanted: tuple[list[str], list[int]]) -> bool:
    (lines, steps), count = block, len(wanted[0])
    starts = (start for start, line in enumerate(lines) if line == wanted[0][0])
    return any((lines[start : start + count], steps[start : start + count - 1]) == wanted for start in starts)


def misses(markdown: str, truth: Truth) -> Truth:
    blocks = [shape(found[2]) for found in FENCED.finditer(markdown)]
    headings = {letters(title) for title in re.findall(r"^#{1,6} (.+)", FENCED.sub("", markdown), re.M)}
    text = f" {words(markdown)} "
    return Truth(
        [code for code in truth.code if (wanted := shape(code)) and not any(holds(each, wanted) for each in blocks)],
        [heading for heading in truth.headings if letters(heading) not in headings],
        [paragraph for paragraph in truth.paragraphs if f" {words(paragraph)} " not in text],
    )


def convert(command: list[str], pdf: Path) -> tuple[str, float]:
    """The Markdown, and the CPU seconds of the program and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    markdown = subprocess.run([*command, str(pdf)], capture_output=True, check=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return markdown, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(name: str, tool: str, counts: Counter[str]) -> None:
    shares = (f"{counts[each] / max(1, counts[f'all {each}']):.1%} of {counts[f'all {each}']}" for each in MEASURES)
    print(f"| {name} | {tool} | {' | '.join(shares)} | {counts['ms'] / 1000:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", nargs="*", default=MANUALS, metavar="PDF=HTML")
    parser.add_argument("--liteparse", metavar="PYTHON")
    parser.add_argument("--also", action="append", default=[], metavar="NAME=PROGRAM")
    parser.add_argument("--misses", type=argparse.FileType("w"), help="write what we missed to this file")
    arguments = parser.parse_args()
    tools = {"local-websearch": [sys.executable, "-m", "local_websearch", "extract"]}
    tools |= {"liteparse": [arguments.liteparse, "-c", LITEPARSE]} if arguments.liteparse else {}
    tools |= {name: [program, "extract"] for name, program in (each.split("=", 1) for each in arguments.also)}
    totals = {tool: Counter[str]() for tool in tools}
    print("| Manual | Program | Code blocks | Headings | Paragraphs | CPU seconds |\n" + "|---" * 6 + "|")
    for manual in arguments.manuals:
        name, pattern = manual.split("=", 1)
        truth, data = truth_of(pattern), Path(name).read_bytes()
        with tempfile.NamedTemporaryFile(suffix=".pdf") as pdf:
            Path(pdf.name).write_bytes(gzip.decompress(data) if name.endswith(".gz") else data)
            for tool, command in tools.items():
                markdown, seconds = convert(command, Path(pdf.name))
                counts = Counter(ms=round(seconds * 1000))
                for measure, wanted, missed in zip(MEASURES, truth, misses(markdown, truth), strict=True):
                    counts.update({measure: len(wanted) - len(missed), f"all {measure}": len(wanted)})
                    if arguments.misses and tool == "local-websearch":
                        arguments.misses.writelines(f"== {measure} {Path(name).name}\n{each}\n" for each in missed)
                report(Path(name).name, tool, counts)
                totals[tool] += counts
    for tool, counts in totals.items():
        report("All", tool, counts)


if __name__ == "__main__":
    main()
