"""`docs_search` with and without the ranking model: answers found, time and memory.

    python -m scripts.bench.rerank [hits] [speed] [--split tune]

Run `local-websearch model install` first, and add the manuals of scripts.bench.finding as docsets, under its
names for them. Questions about a docset that is absent are skipped. They are model-labelled.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

from local_websearch.passages.embedding import is_installed, model_folder
from local_websearch.settings.load import load_config
from local_websearch.store.docsets import docs_folder
from scripts.bench.docsets import QUESTIONS
from scripts.bench.finding import record
from scripts.bench.python_docs import Tally, run
from scripts.bench.rig import COMMAND, McpClient, configure, isolated

PARTS = ("hits", "speed")
TIMED_QUESTIONS = 15

Question = dict[str, Any]


def measure_hits(questions: list[Question], row: str, tally: Tally) -> None:
    for question in questions:
        record(tally, row, question, run("docs_search", query=question["question"], docs=question["manual"]).text)


def median_seconds(ask: Callable[[str, str], object], questions: list[Question]) -> float:
    seconds = []
    for question in questions:
        started = time.perf_counter()
        ask(question["question"], question["manual"])
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def ask_command(query: str, docs: str) -> None:
    subprocess.run([COMMAND, "docs-search", query, "--docs", docs], check=True, capture_output=True)


def measure_speed(questions: list[Question], row: str) -> None:
    plain = [each for each in questions if each["kind"] == "natural"]
    plain = plain[:: max(1, len(plain) // TIMED_QUESTIONS)]
    server = McpClient([COMMAND, "mcp"])
    served = median_seconds(lambda query, docs: server.succeed("docs_search", query=query, docs=docs), plain)
    kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)]))
    server.close()
    commanded = median_seconds(ask_command, plain)
    print(f"{row}: a median of {served:.2f} s on a server of {kilobytes >> 10} MB, and {commanded:.2f} s as a command")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="both, unless one is named")
    parser.add_argument("--split", choices=("held", "tune"), default="held")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"choose from {', '.join(PARTS)}, not {', '.join(unknown)}")
    if not is_installed():
        parser.error("run `local-websearch model install` first")
    parts, model, docs = options.parts or PARTS, model_folder(), docs_folder(load_config().settings).resolve()
    questions = [each for each in QUESTIONS if each["split"] == options.split]
    questions = [each for each in questions if (docs / f"{each['manual']}.sqlite3").exists()]
    tally = Tally(lists_misses=False)
    for row, has_model in {"words alone": False, "with the model": True}.items():
        with isolated():
            configure(docs_dir=docs, offline=True)
            if has_model:
                model_folder().parent.mkdir(parents=True)
                model_folder().symlink_to(model)
            if "hits" in parts:
                measure_hits(questions, row, tally)
            if "speed" in parts:
                measure_speed(questions, row)
    if "hits" in parts:
        print(tally)


if __name__ == "__main__":
    main()
