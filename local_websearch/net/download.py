"""Guarded GET: every hop is resolved, judged and pinned anew."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from local_websearch.deadline import Deadline
from local_websearch.errors import NetworkError, WebToolError
from local_websearch.net.guard import Hop
from local_websearch.net.proxy import proxy_for
from local_websearch.net.resolve import check
from local_websearch.net.url import Url
from local_websearch.programs import curl
from local_websearch.programs.http_reply import LimitRule, Reply, SizeLimit
from local_websearch.settings.model import Settings

MAX_REDIRECTS = 5
PAGE_LIMIT = SizeLimit(10, "page", "web_get saves up to 100 MB to a file.")
PDF_LIMIT = SizeLimit(50, "PDF", "web_get saves up to 100 MB to a file.")
_REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class Download(NamedTuple):
    url: Url
    reply: Reply


class NotModified(Exception):
    """The server says that the copy behind the validators is still right."""


def page_limit(reply: Reply, start: bytes) -> SizeLimit:
    is_pdf = b"%PDF-" in start if len(start) >= 8 else reply.media_type == "application/pdf"
    return PDF_LIMIT if is_pdf else PAGE_LIMIT


@dataclass
class Downloader:
    """The requests of one fetch. They share a deadline, cookies and the allowance of redirects."""

    settings: Settings
    deadline: Deadline
    # URL -> the conditional headers of its cached copy.
    validators: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    hops: list[Hop] = field(default_factory=list)
    _redirects: int = 0
    _cookies: list[tuple[str, str]] = field(default_factory=list)

    def get(
        self, url: Url, accept: str = "*/*", limit: SizeLimit | None = None, into: IO[bytes] | None = None
    ) -> Download:
        rule: LimitRule = (lambda _reply, _start: limit) if limit else page_limit
        while True:
            reply = curl.send(self._request(url, accept, rule, limit or PDF_LIMIT), self.settings, self.deadline, into)
            if cookies := reply.headers.get("set-cookie"):
                self._cookies.append((str(url), cookies))
            if reply.status == 304 and self.validators.get(str(url)):
                raise NotModified
            if reply.status not in _REDIRECT_STATUSES or not reply.header("location"):
                return Download(url, reply)
            url = self.redirect(url, reply.header("location"))

    def redirect(self, source: Url, location: str) -> Url:
        self._redirects += 1
        if self._redirects > MAX_REDIRECTS:
            raise WebToolError(
                f"Gave up at the limit of {MAX_REDIRECTS} redirects, at {source}. The site may loop or need a login."
            )
        return source.follow(location)

    def _request(self, url: Url, accept: str, rule: LimitRule, largest: SizeLimit) -> curl.Request:
        if self.settings.offline:
            raise NetworkError(f"The offline setting is on, and there is no cached copy of {url} with these options.")
        hop = check(url, self.settings, self.deadline)
        if hop not in self.hops:
            self.hops.append(hop)
        headers = {"Accept": accept, **self.validators.get(str(url), {})}
        if self._cookies:
            from local_websearch.net.cookies import cookie_header

            headers["Cookie"] = cookie_header(str(url), self._cookies)
        proxy = proxy_for(url.scheme, url.host, url.port, self.settings)
        pin = None if proxy else (hop.addresses, url.port)
        return curl.Request(str(url), rule, headers, pin=pin, proxy=proxy, ceiling=largest.size)
