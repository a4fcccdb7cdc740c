"""Cookies for the length of one fetch: some sites set one and redirect to themselves until it comes back."""

from email.message import Message
from http.client import HTTPResponse
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import cast
from urllib.request import Request


def cookie_header(url: str, received: list[tuple[str, str]]) -> str:
    """What to send to `url`, given each earlier hop's URL and its Set-Cookie lines."""
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
    for source, lines in received:
        headers = Message()
        for line in lines.split("\n")[:50]:
            if line.isascii() and line.isprintable() and len(line) <= 4096:
                headers["Set-Cookie"] = line
        jar.extract_cookies(cast(HTTPResponse, SimpleNamespace(info=lambda found=headers: found)), Request(source))
    request = Request(url)
    jar.add_cookie_header(request)
    return request.get_header("Cookie", "")
