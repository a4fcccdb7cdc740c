import os
import sqlite3
import stat
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from local_websearch.store import artifacts
from tests.support.pages import article, manual
from tests.support.product import COMMAND, cli, fetch, fetch_failure, tool
from tests.support.servers import Reply

URL = "http://public.test/page"


def test_paging_finding_and_focusing_share_one_download(site):
    url = site.add("/", Reply("filler line\n" * 25_000 + "the answer is 42", type="text/plain"))
    result = fetch(url, max_chars=45000)
    assert "the answer is 42" in fetch(url, find_text="answer is").text
    assert "the answer is 42" in fetch(url, focus="answer").text
    while offset := result.details["truncation"]["next_offset"]:
        result = fetch(url, max_chars=45000, offset=offset)
    assert ("the answer is 42" in result.text, len(site.requests)) == (True, 1)


def test_a_fresh_page_is_served_with_its_age_until_refresh(public):
    first, second = fetch(URL), fetch(URL)
    assert (first.details["cached"], second.details["cached"], len(public.requests)) == (False, True, 1)
    assert (first.content, "cached, 0 s old" in second.text) == (second.content, True)
    assert (fetch(URL, refresh=True).details["cached"], len(public.requests)) == (False, 2)


@pytest.mark.parametrize(("sent", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_a_stale_page_is_revalidated(public, configure, sent, asked):
    public.routes["*"] = lambda request: (
        Reply(status=304) if request.headers[asked] else Reply(article(), headers={sent: '"1"'})
    )
    configure(cache_fresh_seconds=0)
    assert fetch(URL).content == fetch(URL).content
    fetch(URL, refresh=True)
    assert [request.headers[asked] for request in public.requests] == [None, '"1"', None]


def test_a_private_host_is_downloaded_again_for_a_plain_fetch(site):
    url = site.add("/", manual())
    fetch(url)
    assert fetch(f"{url}#s3").details["cached"]
    site.add("/", article("<p>Just edited, and saved again.</p>"))
    assert "Just edited" in fetch(url).text


@pytest.mark.parametrize("headers", [{}, {"Cache-Control": "private, no-store"}])
def test_a_continuation_says_when_the_page_changed(public, configure, headers):
    configure(cache_fresh_seconds=0)
    public.routes["*"] = Reply(manual(), headers=headers)
    first = fetch(URL)
    assert "Note" not in fetch(URL, offset=500).text
    public.routes["*"] = Reply(manual(41), headers=headers)
    changed = fetch(URL, offset=500)
    assert ("has changed" in changed.text, changed.details["content_hash"] == first.details["content_hash"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    "reply", [Reply(article("zanzibar"), headers={"Cache-Control": "no-store"}), Reply("zanzibar", 500)]
)
def test_failures_and_no_store_replies_are_not_kept(public, cache_file, reply):
    public.routes["*"] = reply
    tool("web_get", url=URL), tool("web_get", url=URL)
    assert (len(public.requests), b"zanzibar" in cache_file.read_bytes()) == (2, False)


def test_an_old_copy_is_served_and_labelled_when_the_network_fails_or_offline(site, configure):
    url = site.add("/", article())
    fetch(url)
    site.stop()
    assert "old copy" in fetch(url).text
    configure(offline=True)
    assert "Offline" in fetch(url).text
    assert "no copy" in fetch_failure(f"{url}other").message


def test_the_guard_judges_a_cached_page_again_without_dns(site, dns, configure):
    dns.answers["dev.test"] = [["127.0.0.1"]]
    site.add("/", article())
    configure(allow_hosts="dev.test")
    fetch(f"http://dev.test:{site.port}/")
    configure(allow_hosts=None, offline=True)
    assert "rule: loopback" in fetch_failure(f"http://dev.test:{site.port}/", focus="harbour").message


def test_a_corrupt_cache_is_replaced(public, cache_file):
    fetch(URL)
    cache_file.write_bytes(b"rubbish " * 1000)
    assert [fetch(URL).details["cached"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize("settings", [{"cache_dir": "/dev/null/nowhere"}, {"cache": "off"}])
def test_without_a_cache_fetching_still_works(public, configure, cache_file, settings):
    configure(**settings)
    fetch(URL)
    assert "no earlier copy" in fetch(URL, offset=100).text
    assert not cache_file.exists()


def test_a_newer_releases_cache_is_left_alone(public, cache_file):
    fetch(URL)
    with closing(sqlite3.connect(cache_file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = cache_file.read_bytes()
    assert not fetch(URL).details["cached"]
    assert cache_file.read_bytes() == before


def test_the_cache_is_private_and_bounded(public, configure, cache_file):
    configure(cache_max_mb=1)
    for number in range(12):
        public.routes["*"] = Reply(os.urandom(40_000).hex(" ", 4), type="text/plain")
        fetch(f"{URL}{number}")
    assert cache_file.stat().st_size <= 1 << 20
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache_file, cache_file.parent)] == [0o600, 0o700]
    assert [fetch(f"{URL}{number}").details["cached"] for number in (11, 0)] == [True, False]


def test_info_and_clear(public):
    fetch(URL)
    assert "Pages: 1\n" in cli("cache", "info").stdout
    assert cli("cache", "clear").returncode == 0
    assert "Pages: 0\n" in cli("cache", "info").stdout


def test_sixteen_processes_share_one_cache(public, cache_file):
    commands = [[COMMAND, "fetch", "--fast", f"{URL}{number % 8}"] for number in range(16)]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    assert all("Section 1" in process.communicate()[0] for process in running)
    with closing(sqlite3.connect(cache_file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert connection.execute("SELECT count() FROM pages").fetchone() == (8,)


def _age(folder, seconds):
    os.utime(folder, (time.time() - seconds,) * 2, follow_symlinks=False)
    return folder


def test_the_sweep_removes_only_our_own_old_folders(tmp_path):
    old, new, users = (artifacts.save({"document.md": lambda: b"x"}) for _ in range(3))
    (users / "notes.txt").write_text("mine")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir(mode=0o700)
    (elsewhere / "document.md").write_text("mine")
    planted = Path(os.environ["TMPDIR"], "local-websearch-planted1")
    planted.symlink_to(elsewhere)
    for folder in (old, users, elsewhere, planted):
        _age(folder, 2 * artifacts.MAX_AGE_SECONDS)
    artifacts.sweep()
    assert [(folder / "document.md").exists() for folder in (old, new, users, elsewhere)] == [False, True, True, True]


def test_the_sweep_keeps_the_newest_within_the_total_size(monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_TOTAL_BYTES", 250)
    folders = [_age(artifacts.save({"document.md": lambda: b"x" * 100}), age) for age in (100, 200, 300)]
    artifacts.sweep()
    assert [folder.exists() for folder in folders] == [True, True, False]
