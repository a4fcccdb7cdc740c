import gzip
import os
import pty
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

from local_websearch.deadline import Cancelled, Deadline
from local_websearch.docsets.search import search_docs
from local_websearch.errors import RefusedError
from local_websearch.settings.load import load_config
from local_websearch.store import index
from local_websearch.store.docsets import docs_folder, find_page
from local_websearch.tools import docs_search
from tests.docsets.manual import add, asked, error_of, kept, manual, page, path_of, prose, tagged, update
from tests.support.product import COMMAND, cli, cli_json, failure, tool, wait_until
from tests.support.servers import Reply, redirect


def files():
    return sorted(path.name for path in docs_folder(load_config().settings).iterdir())


def found(query):
    return tool("docs_search", query=query).content


@pytest.fixture
def tagged_manual(site):
    url = manual(site, *"abcd")
    site.routes = {path: tagged(body) for path, body in site.routes.items()}
    add(url)
    site.requests.clear()
    return url


def test_an_update_asks_conditionally(site, tagged_manual):
    assert update().changes == {"added": 0, "changed": 0, "unchanged": 5, "dropped": 0}
    assert sum("If-None-Match" in request.headers for request in site.requests) == len(asked(site)) == 5


def test_an_update_follows_the_site(site, tagged_manual):
    site.add("/docs/a.html", page("zebra", "new.html"))
    site.add("/docs/new.html", page("new"))
    site.add("/docs/b.html", Reply("Gone", 410))
    site.add("/docs/c.html", Reply("Oops", 500))
    outcome = update()
    assert kept() == ["", "a.html", "c.html", "d.html", "new.html"]
    assert [failure.url for failure in outcome.failures] == [f"{tagged_manual}c.html"]
    assert prose("zebra") in found("zebra")
    assert prose("b") not in found(prose("b")[:100])
    assert files() == ["manual.sqlite3"]


def test_an_update_follows_a_start_that_now_leads_to_another_version(site):
    site.add("/stable/", redirect(manual(site, "a", "old", folder="/1.0/")))
    add(f"{site.url}/stable/")
    site.add("/stable/", redirect(manual(site, "a", "new", folder="/2.0/")))
    assert update().about.root == f"{site.url}/2.0/"
    assert kept() == ["", "a.html", "new.html"]


@pytest.mark.parametrize("reply", [Reply("No", 404), Reply("No", 403), Reply("Oops", 500), Reply(page("For sale"))])
def test_a_failed_update_leaves_the_docset_as_it_was(site, tagged_manual, reply):
    before = path_of().read_bytes()
    site.routes = {"*": reply, "/robots.txt": Reply(status=404)}
    assert "is as it was" in error_of(update).message
    assert path_of().read_bytes() == before
    assert files() == ["manual.sqlite3"]


def test_a_name_is_not_taken_from_another_source(site):
    add(manual(site, "a"))
    assert error_of(add, manual(site, "b", folder="/other/")).kind == "usage"
    assert kept() == ["", "a.html"]


@pytest.mark.parametrize("name", ["../up", ".hidden", "a/b", "", "x" * 65])
def test_a_name_stays_in_the_folder(site, name):
    assert error_of(add, manual(site), name).kind == "usage"


def children_of(process):
    listing = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [Path("/proc", pid, "cmdline") for path in listing for pid in path.read_text().split()]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_can_be_searched_and_resumed(site, stop):
    url = manual(site, "aardvark", "b", "slow")
    site.add("/docs/slow.html", site.stall)
    # A test run in the background ignores SIGINT, and the command would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([COMMAND, "docs", "add", url, "--name", "manual"], preexec_fn=heed) as process:
        try:
            assert wait_until(lambda: "/docs/slow.html" in asked(site) and len(kept()) == 3, 30)
            assert "has not finished" in tool("docs_search", query="aardvark").text
            assert error_of(add, url).kind == "busy"
            children = children_of(process)
        finally:
            process.send_signal(stop)
    assert wait_until(lambda: not any(path.exists() and path.read_bytes() for path in children))
    site.add("/docs/slow.html", page("slow"))
    site.requests.clear()
    assert add(url).pages == 4
    assert asked(site) == ["/docs/", "/docs/slow.html"]
    assert files() == ["manual.sqlite3"]


def test_a_killed_update_changes_nothing_and_resumes(site, tagged_manual):
    site.add("/docs/a.html", page("zebra", "slow.html"))
    site.add("/docs/slow.html", site.stall)
    with subprocess.Popen([COMMAND, "docs", "update"]) as process:
        wait_until(lambda: "/docs/slow.html" in asked(site), 30)
        process.kill()
    assert not found("zebra")
    site.add("/docs/slow.html", page("slow"))
    site.requests.clear()
    update()
    assert asked(site) == ["/docs/", "/docs/slow.html"]
    assert found("zebra")


def test_the_commands(site):
    url = manual(site, "a", "b")
    ours, terminal = pty.openpty()
    command = [COMMAND, "docs", "add", url, "--name", " Manual ", "--max-pages", "2"]
    said = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, text=True).stdout
    os.close(terminal)
    with os.fdopen(ours, "rb", buffering=0) as progress:
        assert b"to go" in progress.read(1000)
    assert "Stopped at the limit of 2 pages" in said
    assert path_of().stat().st_mode & 0o077 == 0
    cli("cache", "clear")
    assert [(each["name"], each["pages"]) for each in cli_json("docs", "list")["details"]["docsets"]] == [("manual", 2)]
    assert "The docsets are: manual." in cli("docs", "remove", "other").stderr
    cli("docs", "remove", "manual")
    assert files() == []


def test_a_folder(tmp_path):
    folder = tmp_path / "lib" / "html"
    for name, text in {
        "index.html": page("front"),
        "a b.html": page("a"),
        "a b.md": f"# a\n\n{prose('a')}",
        "index.md": f"# Another\n\n{prose('another')}",
        "sub/guide.md": f"\ufeff# Guide\r\n\r\n{prose('guide')}",
        "moved.html": '<meta http-equiv="refresh" content="0; url=index.html">Redirecting',
        "genindex.html": page("words"),
        "_modules/a.html": page("source"),
        ".git/a.md": prose("hidden"),
        "notes.txt": prose("notes"),
        "../private.md": prose("private"),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "packed.md.gz").write_bytes(gzip.compress(f"# Packed\n\n{prose('packed')}".encode()))
    (folder / "alias.html").symlink_to("a b.html")
    (folder / "loop").symlink_to(".")
    (folder / "leak.md").symlink_to("../private.md")
    os.mkfifo(folder / "pipe.html")
    details = cli_json("docs", "add", folder, "--url", "docs.example/v1")["details"]
    assert (details["name"], details["pages"], details["url"]) == ("lib", 6, "https://docs.example/v1/")
    assert kept("lib") == ["a%20b.html", "index.html", "index.md", "notes.txt", "packed.md", "sub/guide.md"]
    assert [failure["url"] for failure in details["failed"]] == ["leak.md", "pipe.html"]


def test_a_second_front_page_is_kept_unless_it_repeats_the_first(tmp_path):
    for name, topic in {"index.html": "front", "index.htm": "older", "index.xhtml": "front"}.items():
        (tmp_path / "workspace" / name).write_text(page(topic))
    add(".")
    assert kept() == ["index.htm", "index.html"]


def test_a_folder_s_url_finds_its_only_front_page(tmp_path):
    (tmp_path / "workspace" / "index.htm").write_text(page("front"))
    add(".", base_url="https://docs.example/v1/")
    assert find_page("https://docs.example/v1/", load_config().settings)[0].document.title == "front"


def test_an_update_follows_a_link_to_another_version_s_folder(tmp_path):
    for version in ("1.0", "2.0"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "a.html").write_text(page(f"version {version}" * int(version[0])))
    Path("lib").symlink_to(tmp_path / "1.0")
    assert add("lib", None).name == "lib"
    assert add(tmp_path / "1.0", None).name == "lib"
    Path("lib").unlink()
    Path("lib").symlink_to(tmp_path / "2.0")
    assert update("lib").changes["changed"] == 1


def test_an_update_refuses_a_folder_that_became_a_link_to_another(tmp_path):
    for folder in (Path("docs"), tmp_path / "private"):
        folder.mkdir()
        (folder / "a.html").write_text(page(folder.name))
    add("docs", "lib")
    Path("docs").rename("old")
    Path("docs").symlink_to(tmp_path / "private")
    with pytest.raises(RefusedError, match="now leads to"):
        update("lib")


def test_a_folder_is_updated_by_its_files(tmp_path):
    for name in "abc":
        (tmp_path / "workspace" / f"{name}.html").write_text(page(name))
    add(".")
    Path("a.html").unlink()
    Path("b.html").write_text(page("zebra"))
    Path("d.html").write_text(page("d"))
    assert update().changes == {"added": 1, "changed": 1, "unchanged": 1, "dropped": 1}
    assert tool("docs_search", query="zebra").details["passages"][0]["url"] == f"{Path.cwd().as_uri()}/b.html#top"


@pytest.mark.parametrize(("source", "said"), [(".", "Found no document"), ("nowhere", "is not a file, a folder")])
def test_a_folder_with_nothing_is_an_error(source, said):
    assert said in error_of(add, source).message


def test_a_page_is_found_under_any_of_its_urls(site, configure):
    url = manual(site, "a", "moved")
    site.add("/docs/moved.html", redirect("/docs/a.html"))
    add(url)
    assert find_page(f"{url}index.html", load_config().settings)[0].url == url
    assert find_page(f"{url}moved.html#part", load_config().settings)[0].url == f"{url}a.html"
    configure(allow_hosts=None)
    assert find_page(url, load_config().settings) is None


def test_a_file_of_the_first_format_opens():
    path_of().parent.mkdir(parents=True)
    with closing(sqlite3.connect(path_of())) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text())
    (passage,) = tool("docs_search", query="pool.drain").details["passages"]
    assert passage["url"] == "https://docs.example/pools.html#pool.drain"
    assert "Waits for idle connections." in passage["text"]


def test_an_index_of_another_release_is_made_again(site, monkeypatch):
    add(manual(site, "aardvark"))
    monkeypatch.setattr(index, "VERSION", index.VERSION + 1)
    assert prose("aardvark") in found("aardvark")


def test_outdated_docsets_share_one_limit_for_indexing(site, monkeypatch):
    url = manual(site, "aardvark")
    for name in ("one", "two"):
        add(url, name)
    monkeypatch.setattr(index, "VERSION", index.VERSION + 1)
    limit, analyse = Deadline(60), index.analyse

    def using_up_the_time(document):
        monkeypatch.setattr(limit, "remaining", lambda: 0)
        return analyse(document)

    monkeypatch.setattr(docs_search, "indexing_limit", lambda: limit)
    monkeypatch.setattr(index, "analyse", using_up_the_time)
    result = tool("docs_search", query="aardvark")
    assert {passage["docs"] for passage in result.details["passages"]} == {"one"}
    assert "no time to index 2 pages" in result.text


def test_a_search_that_is_abandoned_keeps_its_docsets_open_until_it_stops(site):
    add(manual(site, "aardvark"))
    is_abandoned, counts, connections = threading.Event(), [], []

    def slow_search(query, targets, notices):
        connections.append(targets[0].docsets[0].connection)
        deadline.cancel()
        is_abandoned.wait(10)
        counts.append(targets[0].docsets[0].page_count())

    def is_closed():
        with suppress(sqlite3.ProgrammingError):
            return connections[0].total_changes < 0
        return True

    deadline = Deadline(60)
    with pytest.raises(Cancelled):
        search_docs(slow_search, "aardvark", "", load_config(), deadline, print)
    is_abandoned.set()
    wait_until(is_closed)
    assert counts == [2]


def test_a_newer_or_damaged_docset_is_named_and_left_alone(site):
    add(manual(site, "aardvark"))
    path_of("damaged").write_bytes(b"not a database" * 100)
    with closing(sqlite3.connect(path_of("newer"))) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer local-websearch" in failure("docs_search", query="a", docs="newer").message
    assert "Not searched: damaged" in tool("docs_search", query="aardvark").text
    assert path_of("damaged").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("reply", [Reply(page("Maintenance")), redirect("/login?next=docs")])
def test_an_update_keeps_the_pages_that_one_notice_stands_in_for(site, reply):
    url = manual(site, *"abcdefg")
    add(url)
    for name in "abc":
        site.add(f"/docs/{name}.html", reply)
    outcome = update()
    assert [failure.url.removeprefix(url) for failure in outcome.failures] == ["a.html", "b.html", "c.html"]
    assert outcome.changes == {"added": 0, "changed": 0, "unchanged": 5, "dropped": 0}
    assert prose("a") in found(prose("a")[:100])


def test_a_folder_s_page_is_searched_by_its_url_from_the_docset():
    for name in ("404", "b"):
        Path(f"{name}.md").write_text(f"# 404 Not Found\n\nHow to change the page not found screen, part {name}.")
    add(".")
    Path("404.md").unlink()
    url = f"{Path.cwd().as_uri()}/404.md"
    assert tool("docs_search", query="screen", docs=url).content.count("part") == 1
    assert "part 404" in tool("docs_search", query="screen", docs=url).content
