"""Part of the finding benchmark: how long a find takes in 5 MB."""

import random
import string
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import turbohtml

from scripts.bench.python_docs import QuietFiles, run, serving

BIG_BYTES = 5_000_000
NEEDLE = "\n\nThe lighthouse keeper's ledger. 灯塔看守人的账本记录。\n"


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


def measure_speed(docs: Path, chance: random.Random) -> None:
    with TemporaryDirectory() as folder, serving(partial(QuietFiles, directory=folder)) as site:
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
