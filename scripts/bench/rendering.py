"""Rendering a docsify page, beside `chromium --dump-dom`. Linux only; needs .ci/install-sites.

The peer runs unprotected, so everything runs in a network namespace that holds nothing but loopback.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable

from local_websearch.programs import chrome
from local_websearch.settings.model import Settings
from scripts.bench.rig import COMMAND, McpClient, configure, isolated
from tests.browser import sites
from tests.browser.fixtures import UNSHARE
from tests.browser.probes import raise_loopback
from tests.support.servers import Server

_PEER = "chromium --dump-dom"
_DRAWN = "SIGTERM"
# Time for what an earlier run left starting or ending, as there is between an agent's calls.
_PAUSE_SECONDS = 1


def _output(argv: list[str]) -> str:
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def _dump_dom(url: str, flags: tuple[str, ...]) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags += ("--no-sandbox", f"--user-data-dir={profile}", "--virtual-time-budget=5000")
        return _output([chrome.locate(Settings()), *flags, "--dump-dom", url])


def _seconds(work: Callable[[], object]) -> float:
    time.sleep(_PAUSE_SECONDS)
    began = time.perf_counter()
    if _DRAWN not in str(work()):
        raise RuntimeError("The page was not drawn.")
    return time.perf_counter() - began


def _measure(runs: int) -> dict[str, list[float]]:
    home = sites.docsify(Server())
    url, times = f"{home}#/guide", defaultdict(list)
    for _ in range(runs):
        times[_PEER].append(_seconds(lambda: _dump_dom(url, ("--headless", "--disable-gpu"))))
        times["the same, with our flags"].append(_seconds(lambda: _dump_dom(url, chrome.FLAGS)))
        times["fetch, a new process"].append(_seconds(lambda: _output([COMMAND, "fetch", url, "--refresh"])))
        server = McpClient([COMMAND, "mcp"])
        server.succeed("web_fetch", url=home)
        times["a server's second page"].append(
            _seconds(lambda server=server: server.succeed("web_fetch", url=url, refresh=True))
        )
        server.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.inside:
        os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, "-m", __spec__.name, *sys.argv[1:], "--inside"])
    raise_loopback()
    with isolated():
        # In the namespace, every user is root.
        configure(browser_sandbox=False)
        medians = {name: statistics.median(each) for name, each in _measure(arguments.runs).items()}
    for name, seconds in medians.items():
        print(f"{name:<24} {seconds:.2f} s  {seconds / medians[_PEER]:.2f}x")


if __name__ == "__main__":
    main()
