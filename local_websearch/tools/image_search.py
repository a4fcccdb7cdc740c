"""image_search: images for a description, or like another image."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from local_websearch.call import Call, Result
from local_websearch.errors import WebToolError
from local_websearch.net.resolve import check, check_without_dns
from local_websearch.net.url import parse_url
from local_websearch.providers import aliyun
from local_websearch.providers.chain import Found
from local_websearch.providers.hits import cleaned
from local_websearch.providers.shared_search import search
from local_websearch.show.hit_list import hit_list
from local_websearch.tools.base.registry import Tool
from local_websearch.tools.base.request import ProviderName, QueryText, Request, Timeout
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
        if self.image_url and self.provider not in (None, aliyun.NAME):
            raise ValueError("Only the aliyun provider searches by image_url.")
        return self


def _through_aliyun(request: ImageSearchRequest, call: Call) -> Found:
    deadline = call.deadline.within(request.given("timeout_ms").get("timeout_ms", aliyun.TIMEOUT_MS) / 1000)
    url = parse_url(request.image_url) if request.image_url else None
    if url:
        check_without_dns(url, call.settings)
    service = aliyun.service_for(call.config, deadline, "Searching by image_url" if url else "This provider")
    if url:
        check(url, call.settings, deadline)
    hits = cleaned(aliyun.find_images(request.query, str(url) if url else None, service), request.max_results)
    attempt = {"provider": aliyun.NAME, "outcome": "ok" if hits else "empty", "message": ""}
    return Found(aliyun.NAME, hits, service.key.notices() if service.key else [], [attempt])


def _after_failure(failure: WebToolError, request: ImageSearchRequest, call: Call) -> Found:
    attempts = failure.details.setdefault("attempts", [])
    try:
        found = _through_aliyun(request, call)
    except WebToolError as error:
        attempts.append({"provider": aliyun.NAME, "outcome": error.kind, "message": error.message})
        failure.message += f"\nAliyun failed too: {error.message}"
        raise failure from None
    found.notices += ["The search providers failed, so Aliyun was asked."] if attempts else []
    found.attempts[:0] = attempts
    return found


def _by_text(request: ImageSearchRequest, call: Call) -> Found:
    query = replace(base_query(request.query or "", call.settings), source="images", max_results=request.max_results)
    try:
        return search(query, request.provider, call.config, request.timeout_ms / 1000, call.deadline)
    except WebToolError as error:
        if request.provider or call.settings.offline or aliyun.NAME not in call.config.keys:
            raise
        return _after_failure(error, request, call)


def image_search(request: ImageSearchRequest, call: Call) -> Result:
    call.progress("Searching for images")
    if request.given("timeout_ms"):
        # It covers a fallback to Aliyun too. The providers get a moment more, to report what each of them did.
        call = replace(call, deadline=call.deadline.within(request.timeout_ms / 1000 + _REPORTING_SECONDS))
    uses_aliyun = request.image_url or request.provider == aliyun.NAME
    return hit_list((_through_aliyun if uses_aliyun else _by_text)(request, call), call.max_bytes)


TOOL = Tool(ImageSearchRequest, image_search)
