"""How often one call returns the answer, beside the characters that it returns, on Debian's manuals.

    python -m scripts.bench.finding [entries] [focus] [docset] [deep] [speed] [--split tune] [--docsets DIR] [--misses]

Install python3.11-doc, postgresql-doc-15, git-doc, python-django-doc, cmake-doc and nodejs-doc first; and for `docset`,
python-sqlalchemy-doc, python-pytest-doc, sqlite3-doc, apache2-doc, ffmpeg-doc and python-click-doc too. The questions
are model-labelled. Tune on `--split tune` only: the default split is held out.
"""

import argparse
import random
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from scripts.bench.api_entries import measure_entries
from scripts.bench.big_texts import measure_speed
from scripts.bench.deep_search import measure_deep_search
from scripts.bench.docsets import MANUALS, QUESTIONS
from scripts.bench.misses import ALL_MANUALS, measure_docsets
from scripts.bench.python_docs import QuietFiles, Tally, letters, run, serving, shown
from scripts.bench.rig import COMMAND, configure, isolated

PARTS = ("entries", "focus", "docset", "deep", "speed")
ENTRIES = {"python": 150, "django": 50}


def record(tally: Tally, row: str, question: dict[str, Any], text: str) -> None:
    is_hit = any(letters(phrase) in shown(text) for phrase in question["phrases"])
    for name in (row, f"{row}: {question['kind']}"):
        tally.add(name, is_hit, text, question["question"])


def measure_focus(questions: list[dict[str, Any]], sites: dict[str, str], tally: Tally) -> None:
    for question in questions:
        url = f"{sites[question['manual']]}/{question['page']}"
        fetch = partial(run, "web_fetch", url=url, focus=question["question"], fast=True)
        record(tally, "focus, max_chars 2000", question, fetch(max_chars=2000).text)
        record(tally, "focus", question, fetch().text)


def add_docsets(folder: Path, places: dict[str, Path]) -> None:
    """Those that the folder lacks."""
    configure(docs_dir=folder)
    for name, place in places.items():
        if not (folder / f"{name}.sqlite3").exists():
            command = [COMMAND, "docs", "add", str(place), "--name", name, "--url", f"https://{name}.example/"]
            subprocess.run(command, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all, unless some are named")
    parser.add_argument("--split", choices=("held", "tune"), default="held")
    parser.add_argument("--node", type=Path, default=MANUALS["node"], help="where Node's manual is")
    parser.add_argument("--docsets", type=Path, help="a folder in which to keep the docsets between runs")
    parser.add_argument("--seed", type=int, default=0, help="for the API entries and their typos")
    parser.add_argument("--misses", action="store_true", help="list what was missed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"choose from {', '.join(PARTS)}, not {', '.join(unknown)}")
    parts, places = options.parts or PARTS, MANUALS | {"node": options.node.resolve()}
    questions = [question for question in QUESTIONS if question["split"] == options.split and "page" in question]
    questions = [question for question in questions if question["manual"] in MANUALS]
    tally, chance = Tally(lists_misses=options.misses), random.Random(options.seed)
    with isolated() as home, ExitStack() as stack:
        configure(cache_fresh_seconds=10**6)
        sites = {name: stack.enter_context(serving(partial(QuietFiles, directory=at))) for name, at in places.items()}
        for name, count in ENTRIES.items() if "entries" in parts else ():
            measure_entries(places[name], sites[name], count, chance, tally)
        if "focus" in parts:
            measure_focus(questions, sites, tally)
        if "docset" in parts:
            add_docsets(options.docsets or home / "docs", ALL_MANUALS | places)
            measure_docsets(options.split, tally)
        if "deep" in parts:
            measure_deep_search(places["python"], sites["python"], options.split, tally)
        if "speed" in parts:
            measure_speed(places["python"], chance)
    print(tally)


if __name__ == "__main__":
    main()
