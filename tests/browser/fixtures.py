"""The real browser for a test, and pages that need it."""

import os
import shutil
import subprocess

import pytest

from local_websearch.browser import instance
from local_websearch.errors import MissingProgramError
from local_websearch.programs import chrome
from local_websearch.settings.model import Settings
from tests.browser.sites import PACKAGES
from tests.support.product import fetch, fetch_failure

WORDS = "These words were drawn by a script, and there are enough of them to count as the content of a page."
# A busy machine may need it. A page that comes to rest doesn't wait for it.
PATIENT = {"timeout_ms": 120000}
UNSHARE = ["unshare", "--map-root-user", "--net"]


def give_up(reason):
    """With REQUIRE_BROWSER_TESTS set, a test that can't run fails."""
    (pytest.fail if os.environ.get("REQUIRE_BROWSER_TESTS") else pytest.skip)(reason)


def require_namespaces():
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        give_up("No user or network namespace can be made here.")


@pytest.fixture(scope="module")
def browser_path():
    """The tests of a module share one running browser, as the calls to a server do."""
    try:
        yield chrome.locate(Settings())
    except MissingProgramError as error:
        give_up(error.message)
    instance.close_idle()


@pytest.fixture
def chromium(browser_path, configure, dns):
    """No name resolves, so that a package which calls home reaches nothing."""
    configure(browser_path=browser_path, browser_sandbox=os.geteuid() != 0)
    return browser_path


@pytest.fixture
def packages():
    if not list(PACKAGES.glob("*/installed")):
        give_up("docsify, Swagger UI and Redoc are not installed: run .ci/install-sites")


def app(script="", head=""):
    """An empty page that draws WORDS and then runs the script, where `show` adds a paragraph."""
    return (
        f'<!DOCTYPE html><title>App</title>{head}<main id="app"></main><script type="module">'
        "const app = document.getElementById('app');"
        "const show = (text) => app.appendChild(document.createElement('p')).append(text);"
        f"show('{WORDS}'); {script}</script>"
    )


def render(url, **arguments):
    return fetch(url, **PATIENT | {"extractor": "full"} | arguments)


def render_failure(url, **arguments):
    return fetch_failure(url, **PATIENT | arguments)


def notes_of(result):
    return " ".join(result.details["notices"])


def paths_asked(server):
    return [request.path for request in server.requests]
