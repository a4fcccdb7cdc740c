"""Score docs_search on installed packages, offline.

    python -m scripts.bench.packages PROJECT [PROJECT ...] [--parts questions names speed] [--split held-out]

Each PROJECT has some of the packages of `package_questions_*.jsonl` installed, in `.venv` or `node_modules`. The
questions are model-labelled. A hit is a result that holds one of a question's phrases.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.errors import WebToolError
from local_websearch.packages.base import Package
from local_websearch.packages.lookup import find_package
from local_websearch.packages.project import find_project
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry
from scripts.bench.docsets import measured

# The truth for names is what Python itself finds on importing the package, in the project's own interpreter.
LIST_NAMES = """
import importlib, inspect, json, pkgutil, sys, warnings
warnings.simplefilter("ignore")
top = importlib.import_module(sys.argv[1])
inner = [f"{top.__name__}.{m.name}" for m in pkgutil.iter_modules(top.__path__) if m.name[0] != "_"]
found = []

def add(name, value):
    value = inspect.unwrap(value.fget if isinstance(value, property) else getattr(value, "__func__", value))
    if (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__.lstrip("_").startswith(top.__name__):
        found.append((name, value.__name__))
        return True

for module_name in [top.__name__, *(each for each in inner if "test" not in each.rpartition(".")[2])]:
    try:
        module = importlib.import_module(module_name)
    except Exception:
        continue
    own = [n for n, v in vars(module).items() if module is top or getattr(v, "__module__", "") == module_name]
    for name in (each for each in getattr(module, "__all__", own) if each[0] != "_"):
        try:
            value = getattr(module, name)
            if add(f"{module_name}.{name}", value) and inspect.isclass(value):
                for member in (each for each in dir(value) if each[0] != "_"):
                    add(f"{module_name}.{name}.{member}", inspect.getattr_static(value, member))
        except Exception:
            pass
print(json.dumps(found))
"""


def search(package: Package, query: str) -> Result | None:
    os.environ["LOCAL_WEBSEARCH_PROJECT_DIR"] = str(package.project.folder)
    arguments = {"query": query, "docs": package.spelling, "timeout_ms": 120_000}
    try:
        return registry.run("docs_search", arguments, Call(load_config()))
    except WebToolError as error:
        print(f"{package.spelling} {query}: {error}", file=sys.stderr)
        return None


def collapsed(text: str) -> str:
    return " ".join(text.split()).lower()


def grep(package: Package, docs: str, query: str) -> str:
    """What `grep -rn` prints for the query's longest word, the likeliest to be rare."""
    folder = package.folder / docs.removeprefix("py:") if package.ecosystem == "py" else package.folder
    word = max(re.findall(r"\w+", query), key=len)
    command = ["grep", "-rnIF", "-e", word, "."]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace").stdout


def verdict(result: Result | None) -> str:
    if not result:
        return "failed"
    if not (miss := result.details["miss"]):
        return "not flagged"
    return "no answer" if miss["no_answer"] else "missing name" if miss["names"] else "weak match"


def score_questions(packages: dict[str, Package], questions: list[dict[str, Any]], verbose: bool) -> None:
    rows, verdicts = defaultdict(list), defaultdict[str, Counter[str]](Counter)
    for question in (each for each in questions if each["docs"] in packages):
        package = packages[question["docs"]]
        result = search(package, question["query"])
        text, grepped = result.text if result else "", grep(package, question["docs"], question["query"])
        hit, grep_hit = (
            any(collapsed(answer) in collapsed(shown) for answer in question["answers"])
            for shown in (text, grepped[:4000])
        )
        for group in ("all", question["style"], package.ecosystem):
            rows[group].append((hit, len(text), grep_hit, len(grepped)))
        verdicts["its own"][verdict(result)] += 1
        if others := sorted(packages.keys() - {question["docs"]}):
            other = random.Random(question["query"]).choice(others)
            verdicts["another"][verdict(search(packages[other], question["query"]))] += 1
        if verbose and not hit:
            print(f"miss: {question['docs']} {question['query']}")
    print("| Questions | Count | Hits | Mean characters | grep: hits in its first 4,000 | Median characters |")
    for group, scores in rows.items():
        hits, sizes, grep_hits, grep_sizes = zip(*scores, strict=True)
        ours = f"{statistics.mean(hits):.0%} | {statistics.mean(sizes):,.0f}"
        peer = f"{statistics.mean(grep_hits):.0%} | {statistics.median(grep_sizes):,.0f}"
        print(f"| {group} | {len(hits)} | {ours} | {peer} |")
    for asked, counts in verdicts.items():
        print(f"Put to {asked} package:", ", ".join(f"{count} {name}" for name, count in counts.most_common()))


def score_names(packages: dict[str, Package], sample: int, verbose: bool) -> None:
    """A hit is a result whose first passage is an entry that declares the name's last word."""
    hits, sizes = [], []
    for docs, package in packages.items():
        if package.ecosystem != "py":
            continue
        command = [str(package.folder.parents[2] / "bin/python"), "-B", "-c", LIST_NAMES, docs.removeprefix("py:")]
        names = json.loads(subprocess.check_output(command).splitlines()[-1])
        for name, _ in random.Random(0).sample(names, min(sample, len(names))):
            result = search(package, name)
            first = next(iter(result.details["passages"]), {"text": ""})["text"] if result else ""
            hits.append(bool(re.match(rf"## \S*\.{name.rpartition('.')[2]}\n", first)))
            sizes.append(len(result.text) if result else 0)
            if verbose and not hits[-1]:
                print(f"miss: {name}: {first[:60]!r}")
    print(f"Python names: {sum(hits)} of {len(hits)}, in a mean of {statistics.mean(sizes):,.0f} characters")


def time_first_call(package: Package) -> tuple[float, float]:
    """Seconds and peak megabytes, the latter for the command and its children added up."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(LOCAL_WEBSEARCH_CACHE_DIR=cache, LOCAL_WEBSEARCH_PROJECT_DIR=str(package.project.folder))
        command = [sys.executable, "-m", "local_websearch", "docs-search", "timeout", "--docs", package.spelling]
        usage = measured([*command, "--timeout-ms", "120000"], Path(cache))
        return usage.seconds, usage.megabytes


def score_speed(packages: dict[str, Package], questions: list[dict[str, Any]]) -> None:
    print("| Package | First call, seconds | Peak MB | Later calls, median seconds |")
    cache = os.environ["LOCAL_WEBSEARCH_CACHE_DIR"]
    for docs, package in packages.items():
        seconds, megabytes = time_first_call(package)
        os.environ["LOCAL_WEBSEARCH_CACHE_DIR"] = cache
        search(package, "timeout")
        times = []
        for query in (each["query"] for each in questions if each["docs"] == docs):
            started = time.monotonic()
            search(package, query)
            times.append(time.monotonic() - started)
        print(
            f"| {package.name} {package.version} | {seconds:.1f} | {megabytes:.0f} | {statistics.median(times):.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--parts", nargs="+", default=["questions", "names", "speed"])
    parser.add_argument("--split", choices=["held-out", "tune", "all"], default="held-out")
    parser.add_argument("--names", type=int, default=40, help="How many to draw from each package.")
    parser.add_argument("--cache", help="A folder in which to keep the indexes between runs.")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    files = sorted(Path(__file__).parent.glob("package_questions_*.jsonl"))
    questions = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    questions = [each for each in questions if options.split in ("all", each["split"])]
    packages = {
        docs: package
        for docs in dict.fromkeys(each["docs"] for each in questions)
        for project in options.projects
        if (package := find_package(find_project(project), docs, Deadline()))
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            LOCAL_WEBSEARCH_CACHE_DIR=options.cache or scratch,
            LOCAL_WEBSEARCH_CACHE_MAX_MB="2000",
            LOCAL_WEBSEARCH_DOCS_DIR=scratch,
            LOCAL_WEBSEARCH_OFFLINE="true",
        )
        if "questions" in options.parts:
            score_questions(packages, questions, options.verbose)
        if "names" in options.parts:
            score_names(packages, options.names, options.verbose)
        if "speed" in options.parts:
            score_speed(packages, questions)


if __name__ == "__main__":
    main()
