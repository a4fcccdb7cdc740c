"""Stack Exchange: a question and every answer, each with its score."""

import html
import re
from collections.abc import Callable
from functools import partial

from local_websearch.errors import HttpError
from local_websearch.extract.document import Document
from local_websearch.net.download import Downloader
from local_websearch.net.service import Shape
from local_websearch.net.url import Url
from local_websearch.sites import api
from local_websearch.sites.thread import Post, thread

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
    answer_id: int = 0
    is_accepted: bool = False

    def post(self, role: str, page_url: str) -> Post:
        from local_websearch.extract.html import fragment_markdown

        author = html.unescape((self.owner or _Owner()).display_name)
        heading = f"{role} by {author}, score {self.score}{', accepted' if self.is_accepted else ''}"
        return Post(heading, fragment_markdown(self.body, page_url), str(self.answer_id or "question"))


class _Items(Shape):
    items: list[_Item]
    has_more: bool = False
    backoff: int = 0


def _question(site: str, number: str, downloader: Downloader) -> Document:
    base = f"{downloader.settings.stackexchange_url.removesuffix('/2.3')}/2.3/questions/{number}"
    query = f"site={site}&filter=withbody"
    found = api.parse(api.get(downloader, f"{base}?{query}"), _Items)
    if not found.items:
        raise HttpError("no such question")
    question, page_url = found.items[0], f"https://{site}/questions/{number}"
    posts = [question.post("Question", page_url)]
    for page in range(1, _MAX_PAGES + 1):
        # The API bans callers who ask again within the time that it names.
        downloader.deadline.sleep(found.backoff if page > 1 else 0, "waiting out the API's backoff")
        url = f"{base}/answers?{query}&sort=votes&order=desc&pagesize=100&page={page}"
        found = api.parse(api.get(downloader, url), _Items)
        posts += [answer.post("Answer", page_url) for answer in found.items]
        if not found.has_more:
            break
    notices = [f"Only the {len(posts) - 1} answers with the most votes are here."] if found.has_more else []
    return thread(html.unescape(question.title), posts, notices)


def reader_for(url: Url) -> Callable[[Downloader], Document] | None:
    host, path = _HOST.fullmatch(url.host), re.match(r"/(?:questions|q)/([0-9]+)(?:/|$)", url.path)
    return partial(_question, host[1], path[1]) if host and path else None
