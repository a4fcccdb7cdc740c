"""The browser's line in `doctor`: which one it is, and that it draws a page."""

from local_websearch.cli.doctor_site import own_site
from local_websearch.deadline import Deadline
from local_websearch.errors import MissingProgramError, WebToolError
from local_websearch.net.download import Downloader
from local_websearch.net.url import parse_url
from local_websearch.pages.routes import browser
from local_websearch.pages.spec import PageSpec
from local_websearch.programs import chrome
from local_websearch.programs.locate import dotted
from local_websearch.settings.load import Config

_NAME = f"{'browser':<12}"
_WORDS = "This text is asked for by the page's script, fetched by curl and drawn in the browser."
_PAGE = "<!DOCTYPE html><body><script>fetch('/words').then(r => r.text()).then(t => document.body.append(t))</script>"


def _render(config: Config, deadline: Deadline) -> None:
    with own_site({"/": _PAGE, "/words": _WORDS}, config) as (url, own):
        fetched = browser.fetch(PageSpec(parse_url(url)), Downloader(own, deadline))
    if _WORDS.encode() not in fetched.body.data:
        raise WebToolError(" ".join(["It did not draw the test page.", *fetched.route_notices]))


def check_browser(config: Config) -> tuple[str, WebToolError | None]:
    """A browser is optional, so one that is absent, or that we won't use, is no failure."""
    if config.settings.render == "never":
        return f"{_NAME} off     render is never", None
    deadline, found = Deadline(60), ""
    try:
        path = chrome.locate(config.settings)
        found = f"{dotted(chrome.BROWSER.version(path, deadline)[:1]) or '?':<7} {path}, "
        _render(config, deadline)
    except MissingProgramError as error:
        return f"{_NAME} {found or 'none    '}optional and not in use: {error.message}", None
    except WebToolError as error:
        return f"{_NAME} {found}FAILED: {error.message}", error
    sandbox = "on" if config.settings.browser_sandbox else "off"
    return f"{_NAME} {found}drew a page through the guard and curl, with its sandbox {sandbox}", None
