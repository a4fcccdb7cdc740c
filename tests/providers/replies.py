"""Replies in each service's wire format. `pages` are (title, url, snippet) triples."""

import base64
import json

from tests.support.pages import duckduckgo_page
from tests.support.servers import Reply

PAGES = [(f"Harbour {n}", f"https://site{n}.example/", f"Harbour fact {n}.") for n in range(3)]
CAPTCHA = Reply("<form id='challenge-form'><div class='anomaly-modal__title'>Pick the ducks</div></form>", 202)


def rows(pages, snippet_field):
    return [{"title": title, "url": url, snippet_field: snippet} for title, url, snippet in pages]


def searxng(pages=PAGES):
    return {"results": rows(pages, "content"), "unresponsive_engines": []}


def brave(pages=PAGES):
    return {"type": "search"} | ({"web": {"results": rows(pages, "description")}} if pages else {})


def brave_error(status, code, **headers):
    body = {"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": "Declined."}}
    return Reply(body, status, headers=headers)


def ddgr(pages=PAGES):
    return "".join(duckduckgo_page([(title, url)], snippet) for title, url, snippet in pages) or duckduckgo_page([])


def mcp(*texts, is_error=False):
    result = {"content": [{"type": "text", "text": text} for text in texts], "isError": is_error}
    message = json.dumps({"result": result, "jsonrpc": "2.0", "id": 1}, ensure_ascii=False)
    return Reply(f"event: message\ndata: {message}\n\n", type="text/event-stream")


def exa(pages=PAGES):
    entry = "Title: {}\nURL: {}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{}"
    return mcp("\n\n---\n\n".join(entry.format(*page) for page in pages) or "No search results found.")


def exa_with_key(pages=PAGES):
    return {"requestId": "r", "results": [{"title": t, "url": url, "highlights": [text]} for t, url, text in pages]}


def tavily(pages=PAGES):
    return {"results": rows(pages, "content"), "images": []}


def firecrawl(pages=PAGES):
    return {"success": True, "data": {"web": rows(pages, "description")} if pages else {}}


def bing(pages=PAGES):
    def item(title, url, snippet):
        link = "https://www.bing.com/ck/a?p=1&amp;u=a1" + base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
        icon = "<span class='algoSlug_icon'>WEB</span>"
        return f"<li class='b_algo'><h2><a href='{link}'>{title}</a></h2><p>{icon}{snippet}</p></li>"

    items = "".join(item(*page) for page in pages) or "<li class='b_no'>Nothing</li>"
    return f"<ol id='b_results'>{items}</ol>"


def limited(seconds=30):
    return Reply({"error": "Slow down."}, 429, headers={"Retry-After": seconds})
