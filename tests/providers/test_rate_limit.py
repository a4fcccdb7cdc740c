"""Gaps between requests, and rests after a block, as several processes see them."""

import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from local_websearch.deadline import Deadline
from local_websearch.settings.files import cache_folder
from local_websearch.settings.load import load_config
from local_websearch.store.locks import locked
from local_websearch.store.rate_limit import MustWait, RateLimiter
from tests.providers import replies
from tests.support.product import cli, failure, tool
from tests.support.servers import Reply

WORKER = """
import json, sys
from local_websearch import web_search
found = [web_search(f"harbour {n}", timeout_ms=60000).details for n in range(int(sys.argv[1]), 40, 4)]
print(json.dumps([[each["provider"], len(each["results"])] for each in found]))
"""


def search(query="harbour", **arguments):
    return tool("web_search", query=query, **arguments)


@pytest.mark.parametrize(
    ("reply", "rest"),
    [
        (replies.limited(100), r"(100|9\d) s"),
        (replies.limited(10**8), "24 h"),
        (Reply("", 429), r"(60|5\d) s"),
        (Reply("", 403), "15 min"),
        (Reply("", 432), "60 min"),
        (Reply({"error": {"retry_after_seconds": 600}}, 429), "10 min"),
    ],
)
def test_how_long_a_provider_rests(web, reply, rest):
    web.serve("tavily", reply)
    failure("web_search", query="harbour", provider="tavily")
    with pytest.raises(Exception, match=f"not asked for another {rest}"):
        search("other", provider="tavily")
    assert web.asked() == ["tavily"]


def test_it_is_asked_again_after_retry_after(web):
    web.serve("tavily", replies.limited(0.3))
    failure("web_search", query="harbour", provider="tavily")
    web.serve("tavily")
    time.sleep(0.35)
    assert search(provider="tavily").details["results"]


def test_a_key_or_clearing_the_cache_ends_a_rest(web):
    web.serve("tavily", replies.limited())
    failure("web_search", query="harbour", provider="tavily")
    cli("cache", "clear")
    failure("web_search", query="harbour", provider="tavily")
    web.serve("tavily", key="key-0123456789")
    assert (search().details["provider"], web.asked()) == ("tavily", ["tavily"] * 3)


def test_requests_are_spaced_across_processes(web, configure):
    configure(search_interval_ms=700, search_providers="tavily")
    times = []
    web.serve("tavily", lambda request: times.append(time.monotonic()) or replies.tavily())
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(lambda n: cli("search", f"harbour {n}"), range(3))] == [0] * 3
    # Less than two whole gaps, since the first request may be slow to arrive.
    assert times[-1] - times[0] > 0.9


def test_a_long_queue_overflows_to_the_next_provider(web, configure):
    configure(search_interval_ms=60000, search_providers="tavily,exa")
    web.serve("tavily")
    web.serve("exa")
    search("one")
    assert search("two").details["notices"] == ["Also tried: tavily (busy)."]
    assert failure("web_search", query="three").kind == "busy"
    assert web.asked() == ["tavily", "exa"]


def test_a_busy_provider_is_waited_for_when_the_others_fail(web, configure):
    configure(search_interval_ms=2500, search_providers="tavily,exa")
    web.serve("tavily")
    search("one")
    attempts = search("two", timeout_ms=4500).details["attempts"]
    assert [attempt["outcome"] for attempt in attempts] == ["busy", "network", "ok"]


@pytest.mark.parametrize("saved", [b"\xff{", b"[]", b'{"rest_until": "soon"}', b'{"last_turn": 1e12}'])
def test_damaged_state_counts_as_none(saved):
    settings = load_config().settings
    RateLimiter(settings, "name").pause(1000)
    (state,) = cache_folder(settings).glob("locks/*")
    state.write_bytes(saved)
    with RateLimiter(settings, "name").request(Deadline(5), interval=100):
        assert json.loads(state.read_bytes())["paused_until"] == 0


def test_a_crawl_waits_out_a_short_pause_and_gives_up_at_a_long_one(configure, tmp_path):
    (tmp_path / "file").touch()
    configure(cache_dir=tmp_path / "file" / "unwritable")
    limiter, start = RateLimiter(load_config().settings, "name"), time.time()
    limiter.pause(0.2)
    limiter.wait(Deadline(5), 0.1)
    limiter.wait(Deadline(5), 0.1)
    assert time.time() - start >= 0.3
    limiter.pause(60)
    with pytest.raises(MustWait):
        limiter.wait(Deadline(5), 0)


def test_a_stuck_holder_of_a_lock_does_not_fail_the_search(web):
    web.serve("tavily")
    search("one", provider="tavily")
    folder = cache_folder(load_config().settings)
    (state,) = folder.glob("locks/*")
    with locked(folder, state.name, Deadline(1)):
        assert search("two", provider="tavily", timeout_ms=2000).details["results"]


def test_an_unwritable_cache_folder_does_not_fail_the_search(web, configure, tmp_path):
    (tmp_path / "file").touch()
    configure(cache_dir=tmp_path / "file" / "cache")
    web.serve("tavily")
    assert search(provider="tavily").details["results"]


def test_40_searches_from_4_processes_survive_a_block(web, duckduckgo, configure):
    configure(search_interval_ms=20)
    web.serve("exa")
    numbers = itertools.count(1)
    duckduckgo.routes["*"] = lambda request: replies.ddgr() if next(numbers) <= 10 else replies.CAPTCHA
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, str(n)], stdout=subprocess.PIPE) for n in range(4)]
    found = [tuple(each) for worker in workers for each in json.loads(worker.communicate(timeout=240)[0])]
    assert (found.count(("ddgr", 3)), found.count(("exa", 3))) == (10, 30)
    # Only requests that were under way when the first block came: at most one from each process.
    first_tries = [request for request in duckduckgo.requests if request.headers["User-Agent"]]
    assert 11 <= len(first_tries) <= 14
    # Each that was blocked is tried once more, with no browser name.
    assert len(duckduckgo.requests) - len(first_tries) == len(first_tries) - 10
