"""How often one default-size call shows an API entry, and how long a find takes in 5 MB.

    python -m scripts.bench.finding [--seed N] [--misses]

Needs Debian's python3.11-doc. The entries, their signatures and their first sentences are read from the HTML,
not from the product's Markdown.
"""

import random
import re
import string
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import turbohtml

from scripts.bench.python_docs import QuietFiles, arguments, configure, docs_site, letters, run, serving, share

BIG_BYTES = 5_000_000
NEEDLE = "\n\nThe lighthouse keeper's ledger. 灯塔看守人的账本记录。\n"
TARGETS = {"fragment": 1.0, "focus": 0.95, "find": 0.95}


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
            if not (paragraph := children[-1].select_one("p")):
                continue
            sentence = re.split(r"(?<=[.:])\s", paragraph.text.strip())[0]
            for term in children[:-1]:
                if anchor := term.attrs.get("id"):
                    name = "".join(part.text for part in term.select(".sig-prename, .sig-name")).lstrip("@")
                    yield Entry(str(path.relative_to(docs)), str(anchor), name, term.text, sentence)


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


def measure_entries(drawn: list[Entry], site: str, chance: random.Random, *, list_misses: bool) -> bool:
    hits, characters = Counter[str](), Counter[str]()
    for entry in drawn:
        for way, parameters in calls(entry, f"{site}/{entry.page}", chance).items():
            text = run("web_fetch", **parameters).text
            # The marker lines repeat the query and the anchor, which must not pass for the signature.
            shown = letters(re.sub(r"(?m)^\[[0-9a-f]{6} .*", "", text.partition("follows]")[2]))
            is_hit = letters(entry.signature) in shown and letters(entry.sentence) in shown
            hits[way] += is_hit
            characters[way] += len(text)
            if list_misses and not is_hit:
                print(f"Missed {entry.anchor}: {parameters}")
    for way, count in hits.items():
        print(f"{way}: {share(count, len(drawn))}, {characters[way] // len(drawn)} characters a call")
    return all(count >= TARGETS[way.partition(",")[0]] * len(drawn) for way, count in hits.items())


def big_texts(docs: Path, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """Name, text and query. Each text gets one more sentence, `NEEDLE`, at its end."""
    prose = "\n\n".join(turbohtml.parse(path.read_bytes()).text for path in sorted(docs.glob("library/*.html")))
    typo = "lighthuose keeper's ledger"
    yield "documentation", prose, typo
    yield "documentation, very common words", prose, "the value of the object is a"
    yield "one giant line", " ".join(prose.split()), typo
    random_words = ("".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))) for _ in range(600_000))
    yield "500,000 distinct words", " ".join(random_words), typo
    yield (
        "five words, repeated",
        " ".join(chance.choices(["the", "a", "of", "to", "in"], k=2_000_000)),
        "to, the; a. of",
    )
    han = [*map(chr, range(0x4E00, 0x4E00 + 3000)), *"，。的" * 100, *["\n\n"] * 10]
    yield "Chinese", "".join(chance.choices(han, k=BIG_BYTES // 2)), "灯塔看守人的帐本记录"


def measure_speed(docs: Path, chance: random.Random) -> bool:
    slowest = 0.0
    with TemporaryDirectory() as folder, serving(partial(QuietFiles, directory=folder)) as site:
        configure(allow_hosts=site)
        for number, (name, text, query) in enumerate(big_texts(docs, chance)):
            body = text.encode()[:BIG_BYTES].decode(errors="ignore") + NEEDLE
            Path(folder, f"{number}.txt").write_text(body, encoding="utf-8")
            run("web_fetch", url=f"{site}/{number}.txt")
            started, cpu_started = time.perf_counter(), time.process_time()
            result = run("web_fetch", url=f"{site}/{number}.txt", find_text=query)
            seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
            matches = result.details["find"]["counts"][query]
            print(
                f"find in {len(body.encode()) / 1e6:.1f} MB, {name}: {seconds:.2f} s ({cpu:.2f} s CPU), {matches} found"
            )
            slowest = max(slowest, seconds if matches else float("inf"))
    return slowest < 1


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--entries", type=int, default=200, help="0 measures only the speed")
    options = parser.parse_args()
    docs, chance = options.docs.resolve(), random.Random(options.seed)
    everything = list(entries(docs))
    print(f"{options.entries} of {len(everything)} entries, seed {options.seed}")
    with docs_site(options) as site:
        drawn = chance.sample(everything, options.entries)
        is_accurate = measure_entries(drawn, site, chance, list_misses=options.misses)
        is_quick = measure_speed(docs, chance)
    return int(not (is_accurate and is_quick))


if __name__ == "__main__":
    raise SystemExit(main())
