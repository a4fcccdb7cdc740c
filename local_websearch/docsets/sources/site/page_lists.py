"""The lists that a site keeps of its own pages: llms.txt, sitemaps, and Sphinx's inventory and search index."""

import html
import io
import math
import re
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence

import Stemmer

from local_websearch.deadline import cancellable
from local_websearch.docsets.sources.base import OTHER_SITEMAPS, SourcePage
from local_websearch.docsets.sources.site.scope import Scope
from local_websearch.errors import TooLargeError, WebToolError
from local_websearch.extract.links import resolved
from local_websearch.passages.tokeniser import key_words, stem

# Gives a file's bytes, which are empty when the site has no such file.
Get = Callable[[str], bytes]

# The Sitemaps protocol's own limit.
_MAX_UNPACKED_BYTES = 50 << 20
# After this many sitemaps in a row that name nothing in scope, the rest are taken to be for other parts of the host.
_MAX_UNRELATED_SITEMAPS = 5
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|!--)", re.IGNORECASE)
_LLMS_ITEM = re.compile(
    r"(?:\[(?P<label>[^\[\]\n]{0,300}+)\]\(<?(?P<url>[^\s()<>]{1,2000}+)>?[^()\n]{0,200}+\)"
    r"|(?P<bare>https?://[^\s()<>]{1,2000}+))(?P<note>(?:(?!https?://)[^\[\n]){0,300})"
)
_LOCATION = re.compile(rb"<(?:sm:|ns\d:)?loc>\s*+(?:<!\[CDATA\[)?([^<\s]{1,2048}?)(?:\]\]>)?\s*+</")
_INVENTORY_ENTRY = re.compile(r"(.+?) (\w++:\S++) ++-?\d++ (\S*+) (.*)")
_MAX_ENTRY_BYTES = 1000
_DOCUMENT_NAMES = re.compile(r'docnames"?: ?\[([^\]]*)')
# Sphinx keeps a word that is in one of a page's titles only under `titleterms`.
_TERM_WEIGHTS = {"terms": 1.0, "titleterms": 2.0}


def _unpacked(data: bytes) -> bytes:
    """zlib or gzip, up to a cap."""
    try:
        return zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(data, _MAX_UNPACKED_BYTES)
    except zlib.error:
        return b""


def _get_or_report(url: str, get: Get) -> Generator[SourcePage, None, bytes]:
    """Returns the list's bytes, or yields its failure."""
    try:
        return get(url)
    except WebToolError as error:
        status = error.details.get("status")
        message = f"This list of pages could not be read: {f'HTTP {status}.' if status else error.summary}"
        yield SourcePage(url, url, error=type(error)(message))
        return b""


def llms_pages(scope: Scope, get: Get) -> Iterator[SourcePage]:
    """The llms.txt files that these name are crawled as pages are."""
    for url in dict.fromkeys([f"{scope}llms.txt", f"{scope.origin}/llms.txt"]):
        data = yield from _get_or_report(url, get)
        if _HTML.match(data):
            continue
        for item in cancellable(_LLMS_ITEM.finditer(data.decode(errors="replace"))):
            if target := resolved(url, item["url"] or item["bare"].rstrip(".,:;")):
                yield SourcePage(target, target, label=(item["label"] or "") + item["note"])


def inventory_pages(url: str, get: Get) -> Iterator[SourcePage]:
    """A page for each name in Sphinx's objects.inv, labelled with that name or its title."""
    lines = (yield from _get_or_report(url, get)).split(b"\n", 4)
    if len(lines) < 5 or not lines[0].startswith(b"# Sphinx inventory version 2"):
        return
    targets: dict[str, str | None] = {}
    for line in cancellable(io.BytesIO(_unpacked(lines[4]))):
        if entry := _INVENTORY_ENTRY.match(line[:_MAX_ENTRY_BYTES].decode(errors="replace")):
            name, _, location, label = entry.groups()
            page = (location[:-1] + name if location.endswith("$") else location).partition("#")[0]
            if page not in targets:
                targets[page] = resolved(url, page or ".")
            if target := targets[page]:
                yield SourcePage(target, target, label=name if label == "-" else label)


def _locations(data: bytes, base: str) -> Iterator[str]:
    for found in cancellable(_LOCATION.finditer(data)):
        if url := resolved(base, html.unescape(found[1].decode(errors="replace"))):
            yield url


def sitemap_pages(named: Sequence[str], scope: Scope, get: Get, max_files: int) -> Iterator[SourcePage]:
    """`named` are the sitemaps that robots.txt names."""
    from_robots = (resolved(scope.origin, url) or "" for url in named)
    waiting = deque([f"{scope}sitemap.xml", *from_robots, f"{scope.origin}/sitemap.xml"])
    folders, seen, read, unrelated = scope.folder.strip("/").split("/"), set[str](), 0, 0
    while waiting:
        if (url := waiting.popleft()) in seen or not url:
            continue
        seen.add(url)
        is_elsewhere = not url.startswith(f"{scope.origin}/")
        if is_elsewhere or (unrelated >= _MAX_UNRELATED_SITEMAPS and scope.folder != "/"):
            yield SourcePage(url, url, left_out=OTHER_SITEMAPS)
            continue
        read += 1
        if read > max_files:
            yield SourcePage(url, url, error=TooLargeError(f"Not read: a crawl reads at most {max_files} sitemaps."))
            continue
        data = yield from _get_or_report(url, get)
        if data.startswith(b"\x1f\x8b"):
            data = _unpacked(data)
        if b"sitemapindex" in data[:2000]:
            # A large site has one for each product or language, so those named like the scope go first.
            waiting.extend(sorted(_locations(data, url), key=lambda each: -sum(name in each for name in folders)))
        elif data:
            unrelated += 1
            for location in filter(scope.address, _locations(data, url)):
                unrelated = 0
                yield SourcePage(location, location)


def sphinx_scores(search_index: bytes, query: str) -> dict[str, float]:
    """From Sphinx's searchindex.js: for each document's name, the summed IDF of the query's words that it holds."""
    # Before Sphinx 5 it is JavaScript with bare keys, and no JSON.
    text = search_index.decode(errors="replace")
    if not (names := _DOCUMENT_NAMES.search(text)):
        return {}
    documents = re.findall(r'"([^"]*)"', names[1])
    tables = [(re.search(rf'\b{name}"?: ?\{{[^}}]*', text), weight) for name, weight in _TERM_WEIGHTS.items()]
    scores: dict[str, float] = defaultdict(float)
    for word in cancellable(key_words(query) + re.findall(r"\w+_\w+", query.lower())):
        spellings = "|".join(map(re.escape, {word, stem(word), Stemmer.Stemmer("porter").stemWord(word)}))
        weights: dict[int, float] = {}
        for table, weight in tables:
            entries = re.findall(rf'[{{,] ?"?(?:{spellings})"?: ?(\d+|\[[\d, ]*\])', table[0] if table else "")
            weights |= dict.fromkeys(map(int, re.findall(r"\d{1,9}", " ".join(entries))), weight)
        for number, weight in weights.items():
            if number < len(documents):
                scores[documents[number]] += weight * math.log(len(documents) / len(weights))
    return scores
