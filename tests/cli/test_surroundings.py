"""The command with no home, no temporary folder, or closed streams."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from local_websearch.cli.app import run
from tests.support.pages import article
from tests.support.product import COMMAND, cli, fetch, stand_in

# Root reads any folder, unless it gives up that power.
_UNPRIVILEGED = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


@pytest.fixture
def page(site):
    return site.add("/", article())


@pytest.fixture
def homeless(monkeypatch):
    def no_entry(uid):
        raise KeyError(uid)

    monkeypatch.delenv("HOME")
    monkeypatch.setattr(pwd, "getpwuid", no_entry)


def test_with_no_home_a_page_is_read_and_nothing_is_kept(homeless, page):
    assert "Harbour guide" in fetch(page).content
    assert not list(Path.cwd().iterdir())


def test_with_no_home_the_settings_are_the_defaults(homeless, capsys):
    assert run(["config"]) == 0
    assert "max_chars = 12000  # default" in capsys.readouterr().out


@pytest.mark.parametrize("words", ["config set max_chars 900", "config import", "setup skill"])
def test_with_no_home_a_command_that_writes_there_says_so(homeless, words, capsys):
    assert run(words.split()) == 2
    assert "Set HOME" in capsys.readouterr().err


def test_an_unreadable_home_is_as_good_as_none(page):
    if _UNPRIVILEGED and not (shutil.which("setpriv") and subprocess.call([*_UNPRIVILEGED, "true"]) == 0):
        pytest.skip("root can read every folder here")
    Path.home().chmod(0)
    done = subprocess.run([*_UNPRIVILEGED, COMMAND, "fetch", "--fast", page], capture_output=True, text=True)
    Path.home().chmod(0o700)
    assert "Harbour guide" in done.stdout, done.stderr
    assert not list(Path.home().iterdir())


def test_the_working_folder_is_never_a_last_resort_for_files(page, monkeypatch):
    # What tempfile settles on when it can write nowhere else.
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    assert "could not be saved" in fetch(page).text
    assert not list(Path.cwd().iterdir())


def test_the_working_folder_takes_files_when_tmpdir_names_it(page, monkeypatch):
    monkeypatch.chdir(os.environ["TMPDIR"])
    assert Path(fetch(page).details["artifacts"]["markdown"]).exists()


def with_closed(redirection, *arguments):
    argv = ["sh", "-c", f'exec "$@" {redirection}', "sh", COMMAND, *arguments]
    return subprocess.run(argv, input="", capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("redirection", ["2>&-", "<&- 2>&-"])
def test_with_stderr_closed_the_result_is_printed(redirection, page, configure):
    configure(misspelt="a setting to be warned of")
    assert "Harbour guide" in with_closed(redirection, "fetch", "--fast", page).stdout


def test_with_stderr_closed_a_failure_keeps_its_exit_code():
    assert (
        with_closed("2>&-", "fetch", "--fast", "ftp://a.example/").returncode
        == cli("fetch", "ftp://a.example/").returncode
    )


def test_with_stdout_closed_there_is_no_traceback(page):
    assert with_closed(">&-", "fetch", "--fast", page).stderr == ""


def test_with_stdin_closed_there_is_no_traceback():
    assert with_closed("<&-", "call", "web_fetch").stderr.startswith("Error (usage)")


@pytest.fixture
def unread_pipe():
    read_end, write_end = os.pipe()
    os.close(read_end)
    yield write_end
    os.close(write_end)


def test_a_warning_that_no_one_reads_does_not_cost_the_result(unread_pipe, page, configure):
    configure(misspelt="a setting to be warned of")
    done = subprocess.run([COMMAND, "fetch", "--fast", page], stdout=subprocess.PIPE, stderr=unread_pipe)
    assert b"Harbour guide" in done.stdout


@pytest.mark.parametrize("command", ["tools", "mcp"])
def test_a_result_that_no_one_reads_leaves_no_traceback(unread_pipe, command):
    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert subprocess.run([COMMAND, command], input=ping, stdout=unread_pipe, stderr=subprocess.PIPE).stderr == b""


@pytest.mark.parametrize(("version", "is_warned"), [("2.1", True), ("2.2", False)])
def test_doctor_warns_of_an_old_ddgr_and_looks_up_no_name(version, is_warned, configure, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(socket, "getfqdn", pytest.fail)
    configure(ddgr_path=stand_in(tmp_path / "ddgr", "", version))
    assert run(["doctor"]) == 0
    assert ("DuckDuckGo often blocks" in capsys.readouterr().out) is is_warned
