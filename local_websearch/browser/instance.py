"""The one browser of this process: started for the first page, shared by a few at a time, and closed when idle."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from local_websearch.browser.devtools import ROOT, Connection, Json
from local_websearch.deadline import Deadline
from local_websearch.programs import chrome
from local_websearch.settings.model import Settings

MAX_PAGES = 3
IDLE_SECONDS = 30.0

_slots = threading.Semaphore(MAX_PAGES)
_lock = threading.Lock()
# By path and sandbox, which differ only if the settings change.
_running: dict[tuple[str, bool], "Browser"] = {}


class Browser(Connection):
    def __init__(self, path: str, sandbox: bool) -> None:
        super().__init__(path, sandbox=sandbox)
        self.users = 0
        self.is_checked = False
        self.idle_timer: threading.Timer | None = None
        self.listeners[ROOT] = self._refuse
        # Each tab answers its own requests first. The rest come from popups, shared workers and the browser itself.
        self.send(ROOT, "Fetch.enable")

    def _refuse(self, event: str, params: Json) -> None:
        if event == "Fetch.requestPaused":
            self.send(ROOT, "Fetch.failRequest", requestId=params["requestId"], errorReason="BlockedByClient")


def _close_if_unused(key: tuple[str, bool], browser: Browser) -> None:
    with _lock:
        if browser.users:
            return
        if _running.get(key) is browser:
            del _running[key]
    browser.close()


@contextmanager
def borrowed(settings: Settings, deadline: Deadline) -> Iterator[Browser]:
    key = chrome.locate(settings), settings.browser_sandbox
    while not _slots.acquire(timeout=deadline.next_wait("waiting for the browser to finish other pages")):
        pass
    try:
        with _lock:
            if not (browser := _running.get(key)) or browser.ended:
                browser = _running[key] = Browser(*key)
            browser.users += 1
            if browser.idle_timer:
                browser.idle_timer.cancel()
        has_failed = True
        try:
            yield browser
            has_failed = False
        finally:
            _give_back(key, browser, has_failed=has_failed)
    finally:
        _slots.release()


def _give_back(key: tuple[str, bool], browser: Browser, *, has_failed: bool) -> None:
    close = partial(_close_if_unused, key, browser)
    with _lock:
        browser.users -= 1
        if not (browser.users or has_failed):
            browser.idle_timer = threading.Timer(IDLE_SECONDS, close)
            browser.idle_timer.daemon = True
            browser.idle_timer.start()
    # After a timeout, a crash or a cancellation, it may be stuck.
    if has_failed:
        close()


def close_idle() -> None:
    for key, browser in list(_running.items()):
        _close_if_unused(key, browser)
