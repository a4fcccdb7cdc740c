"""No process or profile outlives its use."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from local_websearch.browser import instance
from local_websearch.call import Call
from local_websearch.deadline import Deadline, Task
from local_websearch.errors import CancelledError, TimedOutError
from local_websearch.programs.chrome import PROFILE_PREFIX
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry
from tests.browser.fixtures import PATIENT, WORDS, app, paths_asked, render, require_namespaces
from tests.support.product import COMMAND, cli, processes_with, temporary_files, wait_until

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("chromium")]


@pytest.fixture(autouse=True)
def own_browser():
    yield
    instance.close_idle()


def leftovers():
    profiles = [name for name in temporary_files() if name.startswith(PROFILE_PREFIX)]
    return profiles + processes_with(f"{os.environ['TMPDIR']}/{PROFILE_PREFIX}")


def busy_page(site):
    """It writes to its storage and keeps a request open."""
    site.add("/wait", site.stall)
    return site.add("/", app("indexedDB.open('a'); fetch('/wait');"))


def test_a_command_leaves_nothing_and_writes_nothing_to_the_home_folder(site, configure):
    configure(cache=False)
    assert WORDS in cli("fetch", site.add("/", app()), "--fast", "--timeout-ms", 50000).stdout
    assert wait_until(lambda: not leftovers(), 20)
    assert list(Path.home().iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_nothing(site, number):
    with subprocess.Popen([COMMAND, "fetch", busy_page(site), "--fast", "--timeout-ms", "120000"]) as command:
        assert wait_until(lambda: "/wait" in paths_asked(site), 60)
        assert leftovers()
        command.send_signal(number)
    assert wait_until(lambda: not leftovers(), 20)


def test_a_cancelled_call_leaves_nothing(site):
    call, url = Call(load_config()), busy_page(site)
    task = Task(lambda: registry.run("web_fetch", {"url": url, "fast": True, **PATIENT}, call))
    assert wait_until(lambda: "/wait" in paths_asked(site), 60)
    call.deadline.cancel()
    with pytest.raises(CancelledError):
        task.result(Deadline(20), "waiting")
    assert wait_until(lambda: not leftovers(), 20)


def test_a_page_that_ran_out_of_time_leaves_nothing(site):
    with suppress(TimedOutError):
        render(site.add("/", app("for (;;);")), timeout_ms=4000)
    assert wait_until(lambda: not leftovers(), 20)


def test_a_user_who_is_not_root_renders_in_the_sandbox(site, configure):
    configure(browser_sandbox=None)
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    if as_user:
        require_namespaces()
    site.add("/flags", lambda request: f"Unsandboxed: {sum('--no-sandbox' in line for line in leftovers())}.")
    url = site.add("/", app("show(await (await fetch('/flags')).text());"))
    argv = [*as_user, COMMAND, "fetch", url, "--fast", "--timeout-ms", "60000"]
    assert "Unsandboxed: 0." in subprocess.run(argv, stdout=subprocess.PIPE, text=True).stdout


def test_one_browser_serves_the_next_page_and_goes_when_idle(site, monkeypatch):
    url = site.add("/", app())
    render(url)
    first = leftovers()[0]
    monkeypatch.setattr(instance, "IDLE_SECONDS", 1)
    site.add("/profiles", lambda request: " ".join(name for name in leftovers() if name.startswith(PROFILE_PREFIX)))
    again = render(site.add("/", app("show(await (await fetch('/profiles')).text());")), format="text")
    assert again.content.split("\n")[-1] == first
    assert wait_until(lambda: not leftovers(), 20)
