"""GitHub's own search of repositories, issues and pull requests, for a search within github.com."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from local_websearch.errors import WebToolError
from local_websearch.net.service import Service, Shape
from local_websearch.providers.base import Answer, Hit, Provider, Query

if TYPE_CHECKING:
    from local_websearch.sites.api import Api

_LONGEST_QUERY = 256
_NAMES_A_KIND = re.compile(r"(?<!\S)(?:is|type):(?:issue|pr|pull-request)(?!\S)")
# The rest of the results are discussions.
_MOST_REPOSITORIES = 3


class _Item(Shape):
    html_url: str
    # Of an issue or a pull request.
    title: str = ""
    body: str | None = None
    state: str = ""
    updated_at: str | None = None
    # Of a repository.
    full_name: str = ""
    description: str | None = None
    stargazers_count: int = 0

    def hit(self) -> Hit:
        from local_websearch.extract.text import without_comments

        title = (
            f"{self.full_name} ({self.stargazers_count} stars)" if self.full_name else f"{self.title} ({self.state})"
        )
        snippet = self.description or without_comments(self.body or "")
        return Hit(title, self.html_url, snippet, (self.updated_at or "")[:10] or None)


class _Found(Shape):
    items: list[_Item]
    incomplete_results: bool = False


def _searches(query: Query) -> list[tuple[str, str]]:
    """Each is an endpoint and its qualifiers. Issues need a kind: some callers are refused without one."""
    owner, name, part, *_ = [*"".join(query.sites).split("/")[1:], "", "", ""]
    owner, name = (name, "") if owner in ("orgs", "users") else (owner, name)
    place = f"repo:{owner}/{name}" if name else f"user:{owner}" if owner else ""
    place = f"topic:{name}" if owner == "topics" and name else place
    since = f"{query.since:>=%Y-%m-%d}" if query.since else ""
    discussions = f"{place} updated:{since}" if since else place
    if _NAMES_A_KIND.search(query.text):
        return [("issues", discussions)]
    issues, pulls = ("issues", f"{discussions} is:issue"), ("issues", f"{discussions} is:pull-request")
    if owner == "topics":
        return [("repositories", place)]
    if name:
        return [issues] if part == "issues" else [pulls] if part in ("pull", "pulls") else [issues, pulls]
    return [issues, ("repositories", f"{place} pushed:{since}" if since else place)]


def _ask(api: "Api", endpoint: str, qualifiers: str, query: Query) -> _Found:
    words = query.text if len(query.text) <= _LONGEST_QUERY else query.text[:_LONGEST_QUERY].rpartition(" ")[0]
    parameters = {"q": " ".join([words, *qualifiers.split()]), "per_page": query.max_results}
    return api.read(f"/search/{endpoint}?{urlencode(parameters)}", _Found, "application/vnd.github+json")


def search(query: Query, service: Service) -> Answer:
    from local_websearch.net.download import Downloader
    from local_websearch.sites import github

    api = github.api(Downloader(service.config, service.deadline), "search")
    found: list[_Found] = []
    notices = ["GitHub's search covers issues, pull requests and repositories, not code or files."]
    for endpoint, qualifiers in _searches(query):
        try:
            found.append(_ask(api, endpoint, qualifiers, query))
        except WebToolError as error:
            if not any(each.items for each in found):
                raise
            notices.append(f"Only issues were searched: {error.message}")
    first, second = [*([item.hit() for item in each.items] for each in found), []][:2]
    lead = second[:_MOST_REPOSITORIES]
    is_of_repositories = any(item.full_name for each in found for item in each.items)
    hits = [*lead, *first] if is_of_repositories else [*first[: max(1, query.max_results - len(lead))], *lead, *first]
    notices += ["GitHub ran out of time, so results may be missing."] * any(each.incomplete_results for each in found)
    doubt = "GitHub's search needs every word to match. Try fewer."
    # It can't look under any other path, such as a wiki or the discussions.
    is_wider = "".join(query.sites).split("/")[3:] not in ([], ["issues"], ["pull"], ["pulls"])
    return Answer([*hits, *second], {"site"} if is_wider else set(), [*notices, *api.downloader.key_notices()], doubt)


PROVIDER = Provider(
    "github",
    "GitHub, when `site` is github.com",
    search,
    sources=("web",),
    honours=("site", "time_range"),
    only_for="GitHub",
)
