"""How often deep_search's keyless evidence pack holds the passage that answers a question.

    python -m scripts.bench.deep_search [--questions scripts/bench/deep_search_tuning.jsonl] [--misses]

Needs Debian's python3.11-doc. The search engine is a SearXNG look-alike on loopback, which ranks pages with
SQLite's BM25, returns only titles and URLs, and knows nothing of the answers. The questions are model-labelled.
Tune on deep_search_tuning.jsonl only: deep_search_questions.jsonl is held out.
"""

import json
import re
import sqlite3
import statistics
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import turbohtml

from local_websearch.passages.words import STOP_WORDS
from local_websearch.tools.deep_search import DeepSearchRequest
from scripts.bench.python_docs import arguments, configure, docs_site, letters, run, serving, share

CAP = DeepSearchRequest.model_fields["max_chars"].default
TARGET = 0.85
# Lists of links, which web search engines leave out too.
NOT_CONTENT = re.compile(r"genindex.*|py-modindex|contents|search")
STRETCH_WORDS = 120


class Index:
    """Ranks pages as a plain web engine would: by all of a page's text, and by its best stretch of words."""

    def __init__(self, docs: Path, site: str) -> None:
        self._titles: dict[str, str] = {}
        self._tables = sqlite3.connect(":memory:", check_same_thread=False)
        for table in ("pages", "stretches"):
            self._tables.execute(
                f"CREATE VIRTUAL TABLE {table} USING fts5(title, body, url UNINDEXED, tokenize=porter)"
            )
        for path in sorted(docs.rglob("*.html")):
            page = turbohtml.parse(path.read_bytes())
            title, body = page.select_one("title"), page.select_one("[role=main]")
            if title and body and not NOT_CONTENT.fullmatch(path.stem):
                self._add(f"{site}/{path.relative_to(docs)}", title.text, body.text.split())

    def _add(self, url: str, title: str, words: list[str]) -> None:
        self._titles[url] = title
        self._tables.execute("INSERT INTO pages VALUES (?, ?, ?)", (title, " ".join(words), url))
        stretches = (" ".join(words[at : at + STRETCH_WORDS]) for at in range(0, len(words), STRETCH_WORDS // 2))
        self._tables.executemany("INSERT INTO stretches VALUES (?, ?, ?)", ((title, each, url) for each in stretches))

    def _scores(self, table: str, clauses: list[str], title_weight: int) -> dict[str, float]:
        """Each page's best row, as a share of the best of all."""
        select = f"SELECT url, -bm25({table}, ?, 1) FROM {table} WHERE {table} MATCH ? ORDER BY 2 DESC LIMIT 500"
        rows = self._tables.execute(select, (title_weight, " OR ".join(clauses))).fetchall()
        return {url: score / rows[0][1] for url, score in reversed(rows)}

    def search(self, query: str) -> list[dict[str, str]]:
        terms = [f'"{word}"' for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS]
        neighbours = [f"NEAR({first} {second}, 10)" for first, second in pairwise(terms)]
        scores = self._scores("pages", terms + neighbours, 5)
        stretches = self._scores("stretches", terms, 2)
        best = sorted(scores, key=lambda url: -scores[url] - stretches.get(url, 0))
        return [{"title": self._titles[url], "url": url} for url in best[:20]]


def search_engine(index: Index) -> type[BaseHTTPRequestHandler]:
    class Engine(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            results = index.search(parse_qs(urlsplit(self.path).query)["q"][0])
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"results": results}).encode())

        def log_message(self, format: str, *args: Any) -> None:
            """A line for each request would bury the results."""

    return Engine


def holds(texts: list[str], fingerprints: list[str]) -> bool:
    return any(letters(fingerprint) in letters(text) for text in texts for fingerprint in fingerprints)


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--questions", type=Path, default=Path(__file__).with_name("deep_search_questions.jsonl"))
    options = parser.parse_args()
    questions = [json.loads(line) for line in options.questions.read_text().splitlines()]
    docs, tally = options.docs.resolve(), Counter[str]()
    seconds, sizes = [], []
    with docs_site(options) as site, serving(search_engine(Index(docs, site))) as engine:
        configure(search_providers="searxng", searxng_url=engine, search_cache_seconds=0)
        for question in questions:
            started = time.perf_counter()
            result = run("deep_search", query=question["question"])
            seconds.append(time.perf_counter() - started)
            sizes.append(len(result.text))
            urls = [source["url"] for source in result.details["sources"]]
            pages = [run("web_fetch", url=f"{url}#top").content for url in urls]
            outcomes = {
                "Evidence pack": holds([result.text], question["fingerprints"]),
                "Equal share of the cap, from each page's top": holds(
                    [page[: CAP // len(pages)] for page in pages], question["fingerprints"]
                ),
                "Anywhere in the sources read (the ceiling)": holds(pages, question["fingerprints"]),
            }
            tally.update({name: int(outcome) for name, outcome in outcomes.items()})
            if options.misses and not outcomes["Evidence pack"]:
                cause = "ranking" if holds(pages, question["fingerprints"]) else "search"
                print(f"Missed by {cause}: {question['question']} ({question['page']})")
    for name, hits in tally.items():
        print(f"{name}: {share(hits, len(questions))}")
    print(f"Median call: {statistics.median(seconds):.1f} s, {statistics.median(sizes):.0f} characters")
    return int(tally["Evidence pack"] < TARGET * len(questions))


if __name__ == "__main__":
    raise SystemExit(main())
