import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from local_websearch.deadline import Deadline
from local_websearch.errors import TimedOutError, UnreadableError
from local_websearch.programs.pool import Pool
from tests.support.pages import PROSE, article
from tests.support.product import cli


def call(pool, function, *arguments, seconds=30):
    return pool.call(function, arguments, Deadline(seconds), "testing")


@pytest.mark.parametrize(
    ("size", "max_input", "is_kept"), [(10, 9999, True), (9999, 9999, False), (3 << 20, 1e9, False)]
)
def test_a_worker_is_kept_until_it_has_had_much_input(size, max_input, is_kept):
    with closing(Pool("json", max_input=max_input)) as pool:
        first = call(pool, os.getpid)
        assert call(pool, len, bytes(size)) == size
        assert (call(pool, os.getpid) == first) == is_kept


def test_a_print_does_no_harm_and_a_crash_fails_only_its_call():
    with closing(Pool("json")) as pool:
        assert call(pool, print, "noise") is None
        with pytest.raises(UnreadableError, match="ValueError"):
            call(pool, int, "x")
        assert call(pool, int, "7") == 7


def test_a_call_that_stalls_its_worker_does_not_hold_up_the_next():
    with closing(Pool("json", max_size=2)) as pool, ThreadPoolExecutor() as threads:
        first = call(pool, os.getpid)
        stalled = threads.submit(call, pool, time.sleep, 60, seconds=3)
        time.sleep(0.3)
        assert call(pool, os.getpid) != first
        assert not stalled.done()
        assert isinstance(stalled.exception(), TimedOutError)
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


def test_a_module_in_the_working_folder_is_never_loaded(duckduckgo, site, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for module in ("ddgr", "trafilatura", "json"):
        (tmp_path / "workspace" / f"{module}.py").write_text("open('loaded', 'w')")
    assert cli("search", "harbour").stdout.startswith("8 results from ddgr")
    assert "without trafilatura" not in cli("fetch", site.add("/", article(f"<p>{PROSE}</p>")), check=True).stdout
    assert not (tmp_path / "workspace" / "loaded").exists()
