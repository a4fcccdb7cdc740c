"""Part of the finding benchmark: one call for an API entry, by its fragment or its name.

The entries, their signatures and their first sentences are read from Sphinx's HTML, not from the product's Markdown.
"""

import random
import re
import string
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import turbohtml

from scripts.bench.python_docs import Tally, letters, run, shown


class Entry(NamedTuple):
    page: str
    anchor: str
    displayed: str
    signature: str
    sentence: str

    @property
    def full_name(self) -> str:
        # Sphinx puts `c.` before the names of the C API.
        return self.anchor.removeprefix("c.")


def entries(docs: Path) -> Iterator[Entry]:
    """Every Python or C object that has an anchor and a description."""
    for path in sorted(docs.rglob("*.html")):
        for definition in turbohtml.parse(path.read_bytes()).select("dl.py, dl.c"):
            children = [child for child in definition.children if isinstance(child, turbohtml.Element)]
            if not (paragraph := children[-1].select_one("p") if children else None):
                continue
            sentence = re.split(r"(?<=[.:])\s", paragraph.text.strip())[0]
            for term in children[:-1]:
                if anchor := term.attrs.get("id"):
                    name = "".join(part.text for part in term.select(".sig-prename, .sig-name")).lstrip("@")
                    signature = term.text.replace("[source]", "")
                    yield Entry(str(path.relative_to(docs)), str(anchor), name, signature, sentence)


def with_typo(name: str, chance: random.Random) -> str:
    """One character dropped, added, replaced or swapped with the next, at any place, dots included."""
    while True:
        at, letter = chance.randrange(len(name)), chance.choice(string.ascii_lowercase)
        head, here, tail = name[:at], name[at], name[at + 1 :]
        typed = head + chance.choice([tail, letter + here + tail, letter + tail, tail[:1] + here + tail[1:]])
        if typed and typed.lower() != name.lower():
            return typed


def calls(entry: Entry, url: str, chance: random.Random) -> dict[str, dict[str, Any]]:
    return {
        "fragment": {"url": f"{url}#{entry.anchor}"},
        "focus, full name": {"url": url, "focus": entry.full_name},
        "focus, name as displayed": {"url": url, "focus": entry.displayed},
        "find, full name with a typo": {"url": url, "find_text": with_typo(entry.full_name, chance)},
        "find, name as displayed with a typo": {"url": url, "find_text": with_typo(entry.displayed, chance)},
    }


def measure_entries(docs: Path, site: str, count: int, chance: random.Random, tally: Tally) -> None:
    for entry in chance.sample(list(entries(docs)), count):
        for way, parameters in calls(entry, f"{site}/{entry.page}", chance).items():
            text = run("web_fetch", **parameters, fast=True).text
            is_hit = all(letters(part) in shown(text) for part in (entry.signature, entry.sentence))
            tally.add(f"API entry: {way}", is_hit, text, str(parameters))
