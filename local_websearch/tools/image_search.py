"""image_search: images for a description, or like another image."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from local_websearch.call import Call, Result
from local_websearch.errors import WebToolError
from local_websearch.net.resolve import check, check_without_dns
from local_websearch.net.url import Url, parse_url
from local_websearch.providers.base import Researcher
from local_websearch.providers.chain import Found
from local_websearch.providers.hits import cleaned
from local_websearch.providers.registry import RESEARCHERS, researcher, service_for
from local_websearch.providers.shared_search import search
from local_websearch.show.hit_list import hit_list
from local_websearch.tools.base.request import ProviderName, QueryText, Request, Timeout, Tool
from local_websearch.tools.web_search import base_query

_REPORTING_SECONDS = 0.3


class ImageSearchRequest(Request):
    query: QueryText | None = Field(default=None, kw_only=False)
    image_url: str | None = Field(default=None, description="Find images like this one. Needs an Aliyun key.")
    max_results: int = Field(default=8, ge=1, le=25)
    provider: ProviderName | None = None
    timeout_ms: Timeout = 20000

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if not (self.query or self.image_url):
            raise ValueError("Give query, image_url or both.")
        if self.image_url and self.provider not in (None, *RESEARCHERS):
            raise ValueError(f"Only the {' or '.join(RESEARCHERS)} provider searches by image_url.")
        return self


def _ask_researcher(finder: Researcher, request: ImageSearchRequest, call: Call, url: Url | None = None) -> Found:
    deadline = call.deadline.within(call.seconds(request.given("timeout_ms").get("timeout_ms", finder.timeout_ms)))
    if url:
        check(url, call.settings, deadline)
    service = service_for(finder, call.config, deadline)
    hits = cleaned(finder.images(request.query, str(url) if url else None, service), request.max_results)
    attempt = {"provider": finder.name, "outcome": "ok" if hits else "empty", "message": ""}
    return Found(finder.name, hits, service.key.notices() if service.key else [], [attempt])


def _fall_back_to_researcher(
    failure: WebToolError, finder: Researcher, request: ImageSearchRequest, call: Call
) -> Found:
    attempts = failure.details.get("attempts", [])
    try:
        found = _ask_researcher(finder, request, call)
    except WebToolError as error:
        attempt = {"provider": finder.name, "outcome": error.kind, "message": error.message}
        remark = f"{finder.name.title()} failed too: {error.message}"
        raise failure.followed_by(remark, separator="\n", attempts=[*attempts, attempt]) from None
    notices = [f"The search providers failed, so {finder.name.title()} was asked."] if attempts else []
    return replace(found, notices=found.notices + notices, attempts=attempts + found.attempts)


def _find(request: ImageSearchRequest, call: Call) -> Found:
    name, url = request.provider, parse_url(request.image_url) if request.image_url else None
    if url:
        check_without_dns(url, call.settings)
        name = name or next(iter(RESEARCHERS))
    finder = researcher(name, call.config)
    if finder and name:
        return _ask_researcher(finder, request, call, url)
    query = replace(base_query(request.query or "", call.settings), source="images", max_results=request.max_results)
    try:
        return search(query, name, call.config, call.seconds(request.timeout_ms), call.deadline)
    except WebToolError as error:
        if not finder:
            raise
        return _fall_back_to_researcher(error, finder, request, call)


def image_search(request: ImageSearchRequest, call: Call) -> Result:
    call.progress("Searching for images")
    if request.given("timeout_ms"):
        # It covers a fallback to a researcher too. The providers get a moment more, to report what each of them did.
        call = replace(call, deadline=call.deadline.within(call.seconds(request.timeout_ms) + _REPORTING_SECONDS))
    return hit_list(_find(request, call), call.max_bytes)


TOOL = Tool(ImageSearchRequest, image_search)
