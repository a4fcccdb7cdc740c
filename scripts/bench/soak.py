"""Checks too long for the test suite, under a memory cap. Linux only.

    python -m scripts.bench.soak WCXB_FOLDER [--calls N] [--only pages|calls]

pages: every WCXB page through `web_fetch` on one server, alternately over HTTP and TLS.
calls: mixed calls on one server, with its memory, descriptors, children and disk as they go.
"""

import argparse
import resource
import sys
from collections import Counter
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import trustme

from scripts.bench.rig import COMMAND, McpClient, configure, isolated, wcxb_pages
from tests.support.pages import pdf, picture
from tests.support.servers import Reply, Server, redirect, tls_context

# Of each process's writable memory. Thread stacks count, though they are hardly touched.
MEMORY_CAP = 1 << 30


def outcome(result: dict[str, Any]) -> str:
    if not result.get("isError"):
        return "ok"
    error = result["_meta"]["error"]
    return "CRASH" if error["kind"] == "failed" else str(error["kind"])


def every_page(wcxb: Path, folder: Path) -> Counter[str]:
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    configure(ca_bundle=folder / "ca.pem")
    sites = cycle([Server(), Server(tls=tls_context(authority, "127.0.0.1"))])
    outcomes: Counter[str] = Counter()
    with closing(McpClient([COMMAND, "mcp"])) as server:
        for site, (name, body) in zip(sites, wcxb_pages(wcxb), strict=False):
            site.routes = {f"/{name}": Reply(body)}
            result = server.call("web_fetch", url=f"{site.url}/{name}")
            outcomes[outcome(result)] += 1
            if result.get("isError"):
                print(name, result["content"][0]["text"][:150], flush=True)
    return outcomes


def _usage(pid: int, folder: Path) -> str:
    process = Path(f"/proc/{pid}")
    memory = int((process / "statm").read_text().split()[1]) * resource.getpagesize() >> 20
    children = sum(len(path.read_text().split()) for path in process.glob("task/*/children"))
    disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) >> 20
    counts = [len(list((process / name).iterdir())) for name in ("fd", "task")]
    return f"{memory} MB, {counts[0]} descriptors, {counts[1]} threads, {children} children, {disk} MB on disk"


def mixed_calls(wcxb: Path, folder: Path, count: int) -> Counter[str]:
    site = Server()
    site.routes |= {f"/{number}": Reply(body) for number, (_, body) in enumerate(islice(wcxb_pages(wcxb), 200))}
    site.routes |= {"/pdf": Reply(pdf("Words"), type="application/pdf"), "/moved": redirect("file:///")}
    site.routes |= {
        "/image": Reply(picture((2500, 300)), type="image/png"),
        "/cut": Reply(headers={"Content-Length": 9}),
    }
    configure(cache_max_mb=20)

    def calls(url: str, number: int) -> list[tuple[str, dict[str, Any]]]:
        return [
            ("web_fetch", {"url": url}),
            ("web_fetch", {"url": url, "offset": 10}),
            ("web_fetch", {"url": url, "focus": "price and delivery", "find_text": ["contact"]}),
            ("web_get", {"url": url}),
            ("web_search", {"query": f"guide {number}"}),
            ("deep_search", {"query": f"best way to start {number}"}),
            ("web_image", {"url": f"{site.url}/image"}),
            ("web_fetch", {"url": f"{site.url}/pdf"}),
            ("web_fetch", {"url": site.url + ("/cut", "/moved", "/missing")[number % 3]}),
            ("batch_web_fetch", {"requests": [{"url": f"{url}&again"}, {"url": f"{site.url}/missing"}]}),
        ]

    outcomes: Counter[str] = Counter()
    with closing(McpClient([COMMAND, "mcp"])) as server:
        for number in range(count // 10):
            for tool, arguments in calls(f"{site.url}/{number % 200}?{number}", number):
                outcomes[outcome(server.call(tool, **arguments))] += 1
            site.requests.clear()
            if outcomes.total() % 200 == 0:
                print(f"{outcomes.total()} calls: {_usage(server.process.pid, folder)}", flush=True)
    print(f"Left in the temporary folder after shutdown: {len(list((folder / 'tmp').iterdir()))}")
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wcxb", type=Path)
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--only", choices=["pages", "calls"])
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    crashes = 0
    for part in [arguments.only] if arguments.only else ["pages", "calls"]:
        with isolated() as folder:
            is_pages = part == "pages"
            outcomes = (
                every_page(arguments.wcxb, folder) if is_pages else mixed_calls(arguments.wcxb, folder, arguments.calls)
            )
        print(f"{part}: {dict(outcomes)}", flush=True)
        crashes += outcomes["CRASH"]
    sys.exit(bool(crashes))


if __name__ == "__main__":
    main()
