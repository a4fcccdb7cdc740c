"""Telling a bot wall or an error reply from a page."""

from local_websearch.errors import BlockedError, HttpError, RateLimitedError, WebToolError
from local_websearch.extract.pipeline import Source
from local_websearch.extract.text import decode
from local_websearch.net.download import Download
from local_websearch.programs.http_reply import Reply
from local_websearch.text import one_line

USE_A_PROVIDER = (
    "Look for the same content elsewhere (an API, a raw file, web_search), or have the user set fetch_provider "
    "to firecrawl, exa or tavily, which render pages but see the URL."
)
_WALL_HEADERS = {"cf-mitigated": "Cloudflare", "x-vercel-mitigated": "Vercel", "x-amzn-waf-action": "AWS WAF"}
_ADVICE = {
    401: "The page needs a login.",
    403: "The site refuses this client. Try another source.",
    404: "Check the URL, or search for the page.",
    410: "Check the URL, or search for the page.",
    429: "Wait before asking this site again.",
}


def source_of(download: Download) -> Source:
    return Source(download.reply.body, str(download.url), download.reply.media_type, download.reply.charset)


def bot_wall(reply: Reply, source: Source) -> str | None:
    named = next((vendor for header, vendor in _WALL_HEADERS.items() if reply.header(header)), None)
    return named or (source.page.bot_wall(reply.status) if source.kind == "html" else None)


def _start_of_body(source: Source) -> str:
    if source.kind == "html":
        tree = source.page.tree.remove("script, style, nav, header, footer, svg, template")
        return one_line(" ".join((tree.select_one("main") or tree.select_one("body") or tree).stripped_strings), 400)
    return one_line(decode(source.body[:4000], source.charset), 400) if source.kind in ("text", "markdown") else ""


def check_reply(download: Download, source: Source) -> None:
    """Raise unless the reply is the page itself."""
    url, reply = download
    wait = reply.retry_after if "retry-after" in reply.headers else None
    details = {"status": reply.status, "final_url": str(url), "retry_after": wait}
    waiting = f" Retry-After: {wait:.0f} s." if wait is not None else ""
    if vendor := bot_wall(reply, source):
        message = f"Blocked by a bot check ({vendor}) at {url}, HTTP {reply.status}.{waiting} {USE_A_PROVIDER}"
        raise BlockedError(message, **details)
    if not reply.ok:
        advice = _ADVICE.get(reply.status, "Retry later." if reply.status >= 500 else "web_get shows the whole reply.")
        body = f"\nIts reply starts (untrusted): {start}" if (start := _start_of_body(source)) else ""
        kind: type[WebToolError] = RateLimitedError if reply.status == 429 else HttpError
        raise kind(f"HTTP {reply.status} from {url}.{waiting} {advice}{body}", **details)
