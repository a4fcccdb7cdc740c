"""Stack Exchange: a question and every answer, each with its score."""

import html
import re
from collections.abc import Callable
from functools import partial

from local_websearch.errors import HttpError
from local_websearch.extract.body import Body
from local_websearch.extract.sections import Section, sections_body
from local_websearch.net.download import Downloader
from local_websearch.net.service import Shape
from local_websearch.net.url import Url
from local_websearch.sites.api import Api, parse

_HOST = re.compile(
    r"(?:www\.)?((?:[a-z0-9]+\.){0,2}(?:stackoverflow|superuser|serverfault|askubuntu|stackapps|stackexchange)\.com"
    r"|(?:meta\.)?mathoverflow\.net)"
)
_MAX_PAGES = 5


class _Owner(Shape):
    display_name: str = "unknown"


class _Item(Shape):
    body: str
    score: int
    title: str = ""
    owner: _Owner | None = None
    answer_count: int | None = None
    answer_id: int = 0
    is_accepted: bool = False

    def post(self, role: str) -> Section:
        author = html.unescape((self.owner or _Owner()).display_name)
        heading = f"{role} by {author}, score {self.score}{', accepted' if self.is_accepted else ''}"
        return Section(heading, self.body, "html", str(self.answer_id or "question"))


class _Items(Shape):
    items: list[_Item]
    has_more: bool = False
    backoff: int = 0


def _answers(path: str, api: Api) -> _Items:
    """Every page as one, with the last page's flags."""
    found = _Items(items=[], has_more=True)
    for page in range(1, _MAX_PAGES + 1):
        if found.has_more:
            api.downloader.deadline.sleep(found.backoff, "waiting out the API's backoff")
            earlier, found = found, parse(api.get(f"{path}&sort=votes&order=desc&pagesize=100&page={page}"), _Items)
            found.items[:0] = earlier.items
    return found


def _question(site: str, number: str, downloader: Downloader) -> tuple[Body, list[str]]:
    api = Api(downloader.settings.stackexchange_url.removesuffix("/2.3"), downloader)
    path, query = f"/2.3/questions/{number}", f"site={site}&filter=withbody"
    found = parse(api.get(f"{path}?{query}"), _Items)
    if not found.items:
        raise HttpError("no such question.")
    question, page_url = found.items[0], f"https://{site}/questions/{number}"
    answers = _Items(items=[]) if question.answer_count == 0 else _answers(f"{path}/answers?{query}", api)
    # A backoff binds each method alone, so it holds from the next question on. Ignoring it earns a ban.
    api.rest(max(found.backoff, answers.backoff))
    posts = [question.post("Question"), *(answer.post("Answer") for answer in answers.items)]
    notices = [f"Only the {len(answers.items)} answers with the most votes are here."] if answers.has_more else []
    title = html.unescape(question.title)
    return sections_body(title, [Section(title, level=1), *posts], page_url), notices


def reader_for(url: Url) -> Callable[[Downloader], tuple[Body, list[str]]] | None:
    host, path = _HOST.fullmatch(url.host), re.match(r"/(?:questions|q)/([0-9]+)(?:/|$)", url.path)
    return partial(_question, host[1], path[1]) if host and path else None
