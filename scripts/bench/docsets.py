"""Crawl Debian's manuals on loopback: speed and memory beside wget and trafilatura, search time, and one call alone.

    python -m scripts.bench.docsets [crawl] [peers] [scale] [call] [--manual NAME] [--node DIR] [--every N]

Install wget, python3.11-doc, postgresql-doc-15, git-doc, python-django-doc, cmake-doc and nodejs-doc first. Linux only.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from scripts.bench.python_docs import QuietFiles, letters, serving, share
from scripts.bench.rig import BIN, COMMAND, McpClient, configure, isolated

DOCS = Path("/usr/share/doc")
MANUALS = {
    "python": DOCS / "python3.11/html",
    "postgresql": DOCS / "postgresql-doc-15/html",
    "git": DOCS / "git-doc",
    "django": DOCS / "python-django-doc/html",
    "node": DOCS / "nodejs/api",
    "cmake": DOCS / "cmake-data/html",
}
# A question's kind is `keywords`, `agent` (a goal with likely names), `guess` (one of those names is wrong), `error`,
# `natural` (plain words), or `invented` (about a name that the manual lacks). Only the last has no answer.
ALL_QUESTIONS = list(map(json.loads, Path(__file__).with_name("manual_questions.jsonl").read_text().splitlines()))
QUESTIONS = [each for each in ALL_QUESTIONS if each["phrases"]]
COPIES = 10


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    # The peak of the resident memory of the command and all that it started, added up.
    megabytes: float


class Copies(QuietFiles):
    """/copies/N/ is one manual N times over, below /copies/N/copy0/ and so on. Each copy has its own titles."""

    def do_GET(self) -> None:
        if not (found := re.fullmatch(r"/copies/(\d+)/(?:copy(\d+)/([\w./-]*\.html))?", self.path)):
            return super().do_GET()
        count, number, name = found.groups()
        body = "".join(f'<p><a href="copy{each}/index.html">Copy {each}</a>' for each in range(int(count))).encode()
        if name and not (path := Path(self.directory, "copied", name)).is_file():
            return self.send_error(404)
        if name:
            body = path.read_bytes().replace(b"<title>", f"<title>Copy {number}: ".encode(), 1)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)
        return None


def resident_pages(pid: int | str) -> int:
    with suppress(OSError):
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        own = Path(f"/proc/{pid}/statm").read_text()
        # Until it runs its program, a child shows its parent's memory.
        others = (child for child in children if Path(f"/proc/{child}/statm").read_text() != own)
        return int(own.split()[1]) + sum(map(resident_pages, others))
    return 0


def measured(argv: Sequence[object], folder: Path) -> Run:
    before, began, peak = os.times(), time.monotonic(), 0
    with (folder / "output").open("w+") as output, subprocess.Popen(list(map(str, argv)), stdout=output) as process:
        while process.poll() is None:
            peak = max(peak, resident_pages(process.pid))
            time.sleep(0.05)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    megabytes = peak * os.sysconf("SC_PAGE_SIZE") / (1 << 20)
    return Run((folder / "output").read_text(), time.monotonic() - began, cpu, megabytes)


def questions(manual: str) -> list[dict[str, Any]]:
    return [each for each in QUESTIONS if each["manual"] == manual and each["split"] == "held"]


def is_answered(question: dict[str, Any], reply: Any) -> bool:
    text = letters(reply["content"][0]["text"])
    return any(letters(phrase) in text for phrase in question["phrases"])


def crawl_row(name: str, manual: str, url: str, folder: Path) -> str:
    run = measured([COMMAND, "docs", "add", url, "--name", name, "--max-pages", 100_000, "--json"], folder)
    pages = json.loads(run.output)["details"]["pages"]
    server, times, hits = McpClient([COMMAND, "mcp"]), [], 0
    server.succeed("docs_search", query="warm up", docs=name)
    for question in questions(manual):
        began = time.monotonic()
        reply = server.succeed("docs_search", query=question["question"], docs=name)
        times.append(time.monotonic() - began)
        hits += is_answered(question, reply)
    server.close()
    size = (folder / "docs" / f"{name}.sqlite3").stat().st_size / (1 << 20)
    return (
        f"| {name} | {pages} | {run.seconds:.1f} | {pages / run.seconds:.0f} | {run.cpu_seconds:.0f} "
        f"| {run.megabytes:.0f} | {size:.0f} | {statistics.median(times):.3f} | {max(times):.3f} "
        f"| {share(hits, len(times))} |"
    )


def peer_row(manual: str, url: str, folder: Path) -> str:
    saved, read = folder / f"wget-{manual}", folder / f"trafilatura-{manual}"
    # Python's server closes each connection. wget would try to use it again, and then pause for a second.
    wget = ["wget", "-q", "--no-http-keep-alive", "-r", "-l", "inf", "-np", "-A", "html", "-P", saved, url]
    trafilatura = [BIN / "trafilatura", "--input-dir", saved, "--output-dir", read, "--markdown"]
    runs = measured(wget, folder), measured(trafilatura, folder)
    pages, seconds = sum(1 for _ in saved.rglob("*.html")), sum(run.seconds for run in runs)
    return (
        f"| {manual} | {pages} | {seconds:.1f} | {pages / seconds:.0f} | {sum(run.cpu_seconds for run in runs):.0f} "
        f"| {max(run.megabytes for run in runs):.0f} |"
    )


def call_rows(manuals: Sequence[str], site: str, folder: Path, every: int) -> Iterator[str]:
    """Each question meets an empty cache and no docset."""
    configure(docs_dir=folder / "none")
    server = McpClient([COMMAND, "mcp"])
    for manual in manuals:
        hits, times = 0, []
        for question in questions(manual)[::every]:
            subprocess.run([COMMAND, "cache", "clear"], capture_output=True, check=True)
            began = time.monotonic()
            reply = server.succeed("docs_search", query=question["question"], docs=f"{site}/{manual}/")
            times.append(time.monotonic() - began)
            hits += is_answered(question, reply)
        yield f"| {manual} | {share(hits, len(times))} | {statistics.median(times):.1f} |"
    server.close()


def table(heads: str, rows: Iterator[str]) -> None:
    print(f"\n| {heads} |\n{'|---' * (heads.count('|') + 1)}|")
    for row in rows:
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["crawl", "peers", "scale", "call"])
    parser.add_argument("--manual", action="append", choices=MANUALS, help="only this one; repeatable")
    parser.add_argument("--node", type=Path, default=MANUALS["node"], help="where Node's manual is")
    parser.add_argument("--copied", choices=MANUALS, default="postgresql", help="the manual that `scale` multiplies")
    parser.add_argument("--every", type=int, default=1, help="`call` asks every Nth question")
    options = parser.parse_args()
    manuals, places = options.manual or list(MANUALS), MANUALS | {"node": options.node.resolve()}
    heads = "Manual | Pages | Seconds | Pages a second | CPU seconds | Peak MB"
    our_heads = f"{heads} | File MB | Search, median s | Slowest | Answered"
    with isolated() as folder, serving(partial(Copies, directory=folder / "site")) as site:
        (folder / "site").mkdir()
        for name, place in (places | {"copied": places[options.copied]}).items():
            (folder / "site" / name).symlink_to(place)
        configure(docs_dir=folder / "docs")
        if "crawl" in options.parts:
            table(our_heads, (crawl_row(each, each, f"{site}/{each}/", folder) for each in manuals))
        if "peers" in options.parts:
            table(heads, (peer_row(each, f"{site}/{each}/", folder) for each in manuals))
        if "scale" in options.parts:
            rows = (crawl_row(f"x{n}", options.copied, f"{site}/copies/{n}/", folder) for n in (1, COPIES))
            table(our_heads, rows)
        if "call" in options.parts:
            table("Manual | Answered in one call | Median seconds", call_rows(manuals, site, folder, options.every))


if __name__ == "__main__":
    main()
