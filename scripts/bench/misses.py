"""Part of the finding benchmark: pasted errors, wrong guesses at names, and questions that a manual can't answer."""

import random
from typing import Any

from scripts.bench.docsets import ALL_QUESTIONS, DOCS, MANUALS
from scripts.bench.python_docs import Tally, letters, run, shown

ALL_MANUALS = MANUALS | {
    "sqlalchemy": DOCS / "python-sqlalchemy-doc/html",
    "pytest": DOCS / "python-pytest-doc/html",
    "sqlite": DOCS / "sqlite3",
    "apache": DOCS / "apache2-doc/manual/en",
    "ffmpeg": DOCS / "ffmpeg/manual",
    "click": DOCS / "python-click-doc/html",
}


def misplaced(question: dict[str, Any]) -> list[dict[str, Any]]:
    """The question as put to two other manuals. A few of these do answer it, which counts against the product."""
    others = random.Random(question["question"]).sample(sorted(ALL_MANUALS.keys() - {question["manual"]}), 2)
    return [question | {"manual": other, "phrases": []} for other in others]


def measure_docsets(split: str, tally: Tally) -> None:
    for question in (each for each in ALL_QUESTIONS if each["split"] == split):
        query, kind = question["question"], question["kind"]
        result = run("docs_search", query=query, docs=question["manual"])
        miss = result.details["miss"]
        if kind == "invented":
            tally.add("Flagged: an invented name", bool(miss), result.text, query)
            continue
        is_hit = any(letters(phrase) in shown(result.text) for phrase in question["phrases"])
        for row in ("docs_search", f"docs_search: {kind}"):
            tally.add(row, is_hit, result.text, query)
        if miss and not miss["names"]:
            tally.add("docs_search: flagged all the same", is_hit, result.text, query)
        tally.add("Not flagged as having no answer", not (miss and miss["no_answer"]), result.text, query)
        tally.add("Not flagged as that, or as a weak match", not miss or bool(miss["names"]), result.text, query)
        for other in misplaced(question):
            result = run("docs_search", query=query, docs=other["manual"])
            for row in ("Flagged: another manual's question", f"Flagged: another manual's question: {kind}"):
                tally.add(row, bool(result.details["miss"]), result.text, f"{other['manual']}: {query}")
