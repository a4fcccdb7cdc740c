import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from local_websearch.deadline import Deadline
from local_websearch.errors import TimedOutError, UnreadableError
from local_websearch.programs.trafilatura import Options, Trafilatura
from tests.support.pages import PROSE, article
from tests.support.product import processes_with, stand_in, temporary_files, wait_until

STALLS_ON_ONE_PAGE = """
page = sys.stdin.read()
time.sleep(60 * (page == "hard"))
print(f"<doc>{page}</doc>")
"""


def ship(number):
    return article(f"<p>Ship number {number} sailed. {PROSE}</p>").encode()


def test_each_page_gets_its_own_output_also_past_the_expected_number():
    with closing(Trafilatura("", 4)) as pool, ThreadPoolExecutor(6) as threads:
        outputs = list(threads.map(lambda number: pool.run(ship(number), Options(), Deadline(30)), range(6)))
        with pytest.raises(UnreadableError, match="no text"):
            pool.run(b"<html><body></body></html>", Options(), Deadline(30))
        assert not pool.run(ship(9), Options("text"), Deadline(30)).startswith("<doc")
    assert [f"number {number} sailed" in output for number, output in enumerate(outputs)] == [True] * 6
    assert temporary_files() == []


def test_a_page_that_stalls_its_worker_does_not_hold_up_the_next(tmp_path):
    path = stand_in(tmp_path / "trafilatura", STALLS_ON_ONE_PAGE)
    with closing(Trafilatura(path, 2)) as pool, ThreadPoolExecutor() as threads:
        limit = Deadline(30)
        hard = threads.submit(pool.run, b"hard", Options(), limit.within(4))
        time.sleep(0.5)
        assert pool.run(b"easy", Options(), limit) == "<doc>easy</doc>"
        assert isinstance(hard.exception(), TimedOutError)
    assert wait_until(lambda: not processes_with(path), 3)
