"""GitHub: a file as its raw text, a repository as its README, an issue or pull request with its comments."""

import re
from collections.abc import Callable
from functools import partial

from pydantic import RootModel

from local_websearch.errors import UnreadableError
from local_websearch.extract.body import Body
from local_websearch.extract.sections import Section, sections_body
from local_websearch.extract.text import decode
from local_websearch.net.download import Downloader
from local_websearch.net.service import Shape
from local_websearch.net.url import Url
from local_websearch.sites.api import Api, parse

_JSON = "application/vnd.github+json"
_PAGE_SIZE, _MAX_PAGES = 100, 5
# First path segments that are GitHub's own pages, not owners.
_NOT_OWNERS = "|".join(
    """about advisories apps collections enterprise features login marketplace orgs resources security settings
    solutions sponsors topics trending users""".split()
)
_PATH = re.compile(
    rf"/(?!(?:{_NOT_OWNERS})/)([\w-]+/[\w.-]+?)(?:\.git)?(?:/blob/(.+)|/(?:issues|pull)/(\d+)/?|/?)", re.A
)


class _User(Shape):
    login: str


class _Comment(Shape):
    id: int = 0
    user: _User | None = None
    body: str | None = None
    created_at: str = ""
    # Only on a review, or on a comment about a line of code.
    submitted_at: str | None = None
    state: str = ""
    path: str = ""
    line: int | None = None
    # Once a later commit has changed that line, only this is set.
    original_line: int | None = None

    def post(self, role: str, anchor: str) -> Section:
        line = f":{self.line}" if self.line else f":{self.original_line} (outdated)" if self.original_line else ""
        place = f"on {self.path}{line}" if self.path else ""
        author = f"{role} by {self.user.login if self.user else 'ghost'}"
        facts = [author, place, self.state.lower().replace("_", " "), (self.submitted_at or self.created_at)[:10]]
        return Section(", ".join(filter(None, facts)), self.body or "", anchor=f"{anchor}{self.id}")


class _PullRequest(Shape):
    merged_at: str | None = None


class _Issue(_Comment):
    title: str
    comments: int | None = None
    pull_request: _PullRequest | None = None


class _Comments(RootModel[list[_Comment]], defer_build=True):
    pass


def _file(repository: str, path: str, downloader: Downloader) -> tuple[Body, list[str]]:
    reply = Api(downloader.settings.github_raw_url, downloader).get(f"/{repository}/{path}", "*/*")
    body = Body(reply.body, "", "text/plain", reply.charset, path, f"{repository}/{path}")
    if body.kind == "binary":
        raise UnreadableError(f"not text. The file is at https://raw.githubusercontent.com/{repository}/{path}")
    return body, []


def _readme(repository: str, downloader: Downloader) -> tuple[Body, list[str]]:
    api = Api(downloader.settings.github_url, downloader)
    reply = api.get(f"/repos/{repository}/readme", "application/vnd.github.raw+json")
    body = sections_body(f"{repository}: README", [Section("", decode(reply.body, reply.charset), anchor="readme")], "")
    return body, [f"Its relative links are under https://github.com/{repository}/blob/HEAD/."]


def _all_comments(path: str, api: Api, notices: list[str]) -> list[_Comment]:
    comments: list[_Comment] = []
    pages = f"{path}?per_page={_PAGE_SIZE}&page="
    for page in range(1, _MAX_PAGES + 1):
        reply = api.get(f"{pages}{page}", _JSON)
        comments += parse(reply, _Comments).root
        if 'rel="next"' not in reply.headers.get("link", ""):
            return comments
    notices.append(f"Only the first {len(comments)} comments are here; the rest: {api.base_url}{pages}{page + 1}")
    return comments


def _discussion(repository: str, number: str, downloader: Downloader) -> tuple[Body, list[str]]:
    api, base = Api(downloader.settings.github_url, downloader), f"/repos/{repository}"
    issue = parse(api.get(f"{base}/issues/{number}", _JSON), _Issue)
    lists = [(f"issues/{number}/comments", "Comment", "issuecomment-")] if issue.comments != 0 else []
    if issue.pull_request:
        issue.state = "merged" if issue.pull_request.merged_at else issue.state
        lists.append((f"pulls/{number}/reviews", "Review", "pullrequestreview-"))
        lists.append((f"pulls/{number}/comments", "Comment", "discussion_r"))
    notices: list[str] = []
    dated = [
        (comment.submitted_at or comment.created_at, comment.post(role, anchor))
        for path, role, anchor in lists
        for comment in _all_comments(f"{base}/{path}", api, notices)
        if comment.body or comment.state not in ("", "COMMENTED")
    ]
    first = issue.post("Pull request" if issue.pull_request else "Issue", "issue-")
    replies = [post for _, post in sorted(dated, key=lambda entry: entry[0])]
    title = f"{issue.title} ({repository}#{number})"
    return sections_body(title, [Section(title, level=1), first, *replies], ""), notices


def reader_for(url: Url) -> Callable[[Downloader], tuple[Body, list[str]]] | None:
    found = _PATH.fullmatch(url.path) if url.host in ("github.com", "www.github.com") else None
    if not found:
        return None
    repository, file, number = found.groups()
    if file:
        return partial(_file, repository, file)
    return partial(_discussion, repository, number) if number else partial(_readme, repository)
