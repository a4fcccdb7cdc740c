"""Parsing a URL into checked parts. curl only ever sees a URL rebuilt from them. Pure."""

import ipaddress
import re
from dataclasses import dataclass, replace
from urllib.parse import quote, urljoin

from local_websearch.errors import RefusedError, UsageError, WebToolError
from local_websearch.text import quoted

MAX_URL_BYTES = 8192
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PARTS = re.compile(r"([^/?#]*)([^#]*)(?:#(.*))?", re.DOTALL)
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_SAFE_IN_TARGET = "%/?:@!$&'()*+,;=[]"


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    target: str
    fragment: str = ""

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def authority(self) -> str:
        return self.host_and_port.removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def route(self) -> str:
        return self.fragment if is_route(self.fragment) else ""

    def __str__(self) -> str:
        """The URL as it is requested: without the fragment."""
        return self.origin + self.target

    def follow(self, reference: str) -> "Url":
        """Where a redirect or link on this URL leads. A bad one is the page's doing, so it is a refusal."""
        try:
            found = parse_url(urljoin(str(self), reference.strip()))
        except (UsageError, RefusedError, ValueError) as error:
            why = error.message if isinstance(error, WebToolError) else "It is not a valid URL."
            raise RefusedError(f"{self.authority} redirects to a URL that can't be followed. {why}") from None
        return replace(found, fragment=found.fragment or self.fragment)


def is_route(fragment: str) -> bool:
    """Whether it names a page of a scripted site: `#/guide` or `#!guide`."""
    return fragment.startswith(("/", "!"))


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def parse_host(written: str) -> str:
    """The one ASCII spelling of a host: a name, dotted IPv4, or IPv6 without brackets."""
    host = written.lower()
    if ":" in host or host.startswith("["):
        if "%" in host or not is_address(literal := host.removeprefix("[").removesuffix("]")) or ":" not in literal:
            raise RefusedError(f"Refused {quoted(written, 80)}: not a plain IPv6 address (rule: host-spelling).")
        return str(ipaddress.ip_address(literal))
    if not host.isascii():
        import idna  # The standard codec follows IDNA 2003, which sends faß.de to fass.de.

        try:
            host = idna.encode(host, uts46=True).decode()
        except UnicodeError:
            raise UsageError(f"{quoted(written, 80)} is not a valid host name.") from None
    host = host.removesuffix(".")
    if len(host) > 253 or not re.fullmatch(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*", host):
        if "%" in host or "\\" in host:
            raise RefusedError(f"Refused {quoted(written, 80)}: an escaped host name (rule: host-spelling).")
        raise UsageError(f"{quoted(written, 80)} is not a valid host name. Give a URL such as https://example.com/.")
    is_numeric = re.fullmatch(r"[0-9]+|0x[0-9a-f]*", host.rpartition(".")[2])
    if is_numeric and not (is_address(host) and host == written):
        raise RefusedError(
            f"Refused {quoted(written, 80)}: programs disagree on which address it means (rule: numeric-host). "
            "Write it as four decimal numbers."
        )
    return host


def _split_scheme(text: str) -> tuple[str | None, str]:
    named = re.match(r"([A-Za-z][A-Za-z0-9+.-]*):(?![0-9]+(?:[/?#]|$))", text)
    if not named:
        return None, text.removeprefix("//")
    scheme, rest = named[1].lower(), text[named.end() :]
    if scheme not in _DEFAULT_PORTS:
        raise RefusedError(
            f"Refused {quoted(scheme, 40)}: only http and https URLs are fetched (rule: scheme). "
            "The user can read a local file with `local-websearch extract`."
        )
    if not re.match(r"//[^/]", rest):
        raise UsageError(f"The URL has no host. Write it as {scheme}://HOST/PATH.")
    return scheme, rest[2:]


def parse_url(text: str) -> Url:
    text = text.strip().removeprefix("\ufeff")
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    if len(text) > MAX_URL_BYTES or len(text.encode(errors="replace")) > MAX_URL_BYTES:
        raise UsageError("The URL is over the 8 KB limit.")
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise UsageError("The URL holds a control character. Remove it.")
    if re.match(r"(\.\.?|~)?/(?!/)", text):
        raise UsageError(
            f"{quoted(text, 80)} is a path, not a URL. Give a whole URL, with its file:// if docs_search cited it. "
            "The user can read a local file with `local-websearch extract`."
        )
    scheme, rest = _split_scheme(text)
    parts = _PARTS.fullmatch(rest)
    assert parts
    if "@" in parts[1]:
        raise RefusedError("Refused a URL with a user name or password in it (rule: credentials). Remove them.")
    authority = _AUTHORITY.fullmatch(parts[1])
    if not authority or not 0 < int(authority[2] or 1) < 65536:
        raise UsageError("The URL's port must be a number from 1 to 65535.")
    host = parse_host(authority[1])
    if not scheme:
        # What people type without a scheme is a public site, or else a development server with no TLS.
        is_local = authority[2] or "." not in host or is_address(host)
        scheme = "http" if is_local and authority[2] != "443" else "https"
    target = quote(parts[2], safe=_SAFE_IN_TARGET, errors="surrogateescape")
    target = target if target.startswith("/") else f"/{target}"
    return Url(scheme, host, int(authority[2] or _DEFAULT_PORTS[scheme]), target, parts[3] or "")
