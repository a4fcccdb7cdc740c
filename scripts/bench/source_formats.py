"""Score the reST reader against the HTML that Sphinx built from the same sources. It needs no labels.

    python -m scripts.bench.source_formats [text] [answers] [--manual NAME] [--pages N] [--verbose]

Install python3.11-doc, cmake-doc, python-pytest-doc, python-click-doc, python-flask-doc, python-werkzeug-doc and
sphinx-doc first. `text` passes over pages that take text from code (autodoc) or from a file that Debian doesn't ship.
`answers` asks the questions whose answer is in the sources, of a docset of each kind.
"""

import argparse
import re
import shutil
import subprocess
import time
import zlib
from collections import Counter
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.extract.authored.includes import with_includes
from local_websearch.extract.body import Body
from local_websearch.extract.document import Document, ExtractOptions, Markup
from local_websearch.extract.readers import read
from local_websearch.extract.to_plain_text import plain_text
from local_websearch.programs.trafilatura import Trafilatura
from scripts.bench.docsets import QUESTIONS
from scripts.bench.extraction import code_lines
from scripts.bench.manuals import Manual, truth_of
from scripts.bench.python_docs import letters, share
from scripts.bench.rig import COMMAND, McpClient, isolated
from scripts.training.wcxb import word_bag

PACKAGES = {
    "python": "python3.11",
    "cmake": "cmake-data",
    "pytest": "python-pytest-doc",
    "click": "python-click-doc",
    "flask": "python-flask-doc",
    "werkzeug": "python-werkzeug-doc",
    "sphinx": "sphinx-doc",
}
GENERATED = re.compile(r"^ *\.\. (auto\w+|cmake-module|miscnews|limited-api-list|audit-event-table)::", re.M)
WHOLE = Manual("", "", "[role=main]", ".headerlink, .linenos")
# A table of contents repeats the headings of this page and of others.
WITHOUT_CONTENTS = WHOLE._replace(navigation=f"{WHOLE.navigation}, .toctree-wrapper, .contents")


def html_folder(manual: str) -> Path:
    return Path("/usr/share/doc", PACKAGES[manual], "html")


def read_source(root: Path, file: Path) -> Document:
    def included(path: str) -> bytes | None:
        return next((each.read_bytes() for each in (root / path, root / f"{path}.txt") if each.is_file()), None)

    path = file.relative_to(root).as_posix().removesuffix(".txt")
    body = with_includes(Body(file.read_bytes(), name=path), path, included)
    return read(body, ExtractOptions(), Trafilatura(""), Deadline())


def text_row(manual: str, limit: int, *, is_verbose: bool) -> str:
    root, totals, seconds = html_folder(manual) / "_sources", Counter[str](), 0.0
    for file in sorted(root.rglob("*.rst.txt"), key=lambda path: zlib.crc32(bytes(path)))[:limit]:
        built = root.parent / file.relative_to(root).as_posix().replace(".rst.txt", ".html")
        started = time.process_time()
        document = read_source(root, file)
        seconds += time.process_time() - started
        totals["bytes"] += file.stat().st_size
        if not built.is_file() or GENERATED.search(file.read_text()) or "which was not read.]" in document.content:
            totals["passed over"] += 1
            continue
        found = word_bag(plain_text(document))
        blocks = (span for span in document.spans if span.kind is Markup.CODE_BLOCK)
        fenced = {code_lines(document.content[span.inner_start : span.inner_end]) for span in blocks}
        whole, own = (truth_of(built.read_bytes(), part) for part in (WHOLE, WITHOUT_CONTENTS))
        lost = [block for block in own.code if block not in fenced]
        totals.update(pages=1, whole=whole.inside.total(), whole_kept=(found & whole.inside).total())
        totals.update(own=own.inside.total(), own_kept=(found & own.inside).total(), code=len(own.code), lost=len(lost))
        if is_verbose:
            print(file, (own.inside - found).most_common(5), [block[0] for block in lost])
    return (
        f"| {manual} | {totals['pages']} | {totals['passed over']} | {totals['own_kept'] / totals['own']:.1%} "
        f"| {totals['whole_kept'] / totals['whole']:.1%} | {share(totals['code'] - totals['lost'], totals['code'])} "
        f"| {totals['bytes'] / 1000 / seconds:.0f} |"
    )


def answer_row(manual: str, folder: Path) -> str:
    html, sources = html_folder(manual), folder / manual
    shutil.copytree(html / "_sources", sources)
    for file in list(sources.rglob("*.rst.txt")):
        file.rename(file.with_suffix(""))
    text = letters(" ".join(re.sub(r":[\w:]+:`", "", file.read_text()) for file in sources.rglob("*.rst")))
    questions = [each for each in QUESTIONS if each["manual"] == manual]
    questions = [each for each in questions if any(letters(phrase) in text for phrase in each["phrases"])]
    scores = []
    for name, source in ((f"{manual}-rst", sources), (f"{manual}-html", html)):
        subprocess.run(
            [COMMAND, "docs", "add", source, "--name", name, "--max-pages", "100000"], capture_output=True, check=True
        )
        server, hits = McpClient([COMMAND, "mcp"]), 0
        for question in questions:
            reply = server.succeed("docs_search", query=question["question"], docs=name)
            hits += any(letters(phrase) in letters(reply["content"][0]["text"]) for phrase in question["phrases"])
        server.close()
        scores.append(share(hits, len(questions)))
    return f"| {manual} | {' | '.join(scores)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["text", "answers"])
    parser.add_argument("--manual", action="append", choices=PACKAGES, help="only this one; repeatable")
    parser.add_argument("--pages", type=int, default=10_000, help="of each manual, for `text`")
    parser.add_argument("--verbose", action="store_true", help="list what each page lacks")
    options = parser.parse_args()
    manuals = options.manual or list(PACKAGES)
    if "text" in options.parts:
        print("| Manual | Pages | Passed over | Words | With tables of contents | Code blocks | KB a CPU second |")
        print("|---" * 7 + "|")
        for manual in manuals:
            print(text_row(manual, options.pages, is_verbose=options.verbose), flush=True)
    if "answers" in options.parts:
        print("\n| Manual | Answered from reST | From HTML |\n|---|---|---|")
        with isolated() as folder:
            for manual in (each for each in manuals if each in ("python", "cmake")):
                print(answer_row(manual, folder), flush=True)


if __name__ == "__main__":
    main()
