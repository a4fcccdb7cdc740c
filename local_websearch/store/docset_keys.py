"""Which spellings of a URL are one page. Keys are stored in docsets, so a change here needs a migration."""

import re
from urllib.parse import quote, unquote, unquote_to_bytes

# Parameters that track a visitor or restyle a page, and never choose one.
_IGNORED_PARAMETER = re.compile(
    r"utm_\w+|fbclid|gclid|msclkid|_ga|_gl|mc_[ce]id|referr?er|highlight|theme|print|printable"
    r"|sid|(php|j|asp)?sess(ion)?_?(id)?\w{0,8}",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(j|php)?sess(ion)?id=[^/]*", re.IGNORECASE)
# Only this name is assumed to be its folder's page. An index.htm or Index.html counts only if its text is the same.
_INDEX_FILE = re.compile(r"(?<=/)index\.html$")
_ROUTE = re.compile(r"(?:!/?|/)[^?#]*")


def tidy_path(path: str) -> str:
    """With no session, and no empty or dot segments."""
    kept: list[str] = []
    for segment in _PATH_SESSION.sub("", path).split("/"):
        if (plain := unquote(segment)) == "..":
            del kept[-1:]
        elif plain not in ("", "."):
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if plain in ("", ".", "..") else kept)


def path_key(path: str) -> str:
    """The tidy path with canonical escapes. It is never requested, as a server may tell spellings apart."""
    return "/".join(quote(unquote_to_bytes(each), safe=":@!$&'()*+,;=") for each in tidy_path(path).split("/"))


def tidy_query(query: str) -> str:
    return "&".join(
        pair for pair in query.split("&") if pair and not _IGNORED_PARAMETER.fullmatch(pair.partition("=")[0])
    )


def route_of(fragment: str) -> str:
    """The part of a fragment that names a page of a single-page app, as `#/guide?id=setup` does."""
    found = _ROUTE.match(fragment)
    return found[0] if found else ""


def page_key(url: str) -> str:
    address, _, fragment = url.partition("#")
    address, _, query = address.partition("?")
    scheme, _, rest = address.partition("://")
    authority, _, path = rest.partition("/")
    query = "&".join(sorted(set(filter(None, tidy_query(query).split("&")))))
    route = re.sub(r"(^|/)README$", "", route_of(fragment).removeprefix("!").removesuffix(".md")).strip("/")
    path = _INDEX_FILE.sub("", path_key(path))
    key = f"{scheme}://{authority}{path}"
    if query:
        key += f"?{query}"
    return f"{key}#/{route}" if route else key
