"""Firecrawl v2, with a key or without one."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from local_websearch.errors import HttpError
from local_websearch.net.service import Service, Shape
from local_websearch.providers.base import Answer, FetchedPage, Hit, Provider, Query


class _Item(Shape):
    url: str
    title: str | None = None
    description: str | None = None
    snippet: str | None = None
    date: str | None = None
    image_url: str | None = Field(default=None, alias="imageUrl")
    width: int | None = Field(default=None, alias="imageWidth")
    height: int | None = Field(default=None, alias="imageHeight")


class _Metadata(Shape):
    title: str | list[str] | None = None
    url: str | None = None
    status: int = Field(default=200, alias="statusCode")


class _Data(Shape):
    web: list[_Item] | None = None
    news: list[_Item] | None = None
    images: list[_Item] | None = None
    markdown: str | None = None
    metadata: _Metadata | None = None


class _Reply(Shape):
    success: bool
    data: _Data | None = None


def _post(path: str, payload: Mapping[str, Any], service: Service) -> _Data:
    reply = service.post(path, payload, service.bearer())
    parsed = service.parse(reply, _Reply)
    if not parsed.success:
        raise service.failure(reply, HttpError)
    if not parsed.data:
        raise service.changed("no data")
    return parsed.data


def search(query: Query, service: Service) -> Answer:
    category = query.own_choice("category", "firecrawl", ("github", "research", "pdf", "developer"))
    is_web = query.source == "web"
    tbs = query.own.get("tbs") or (query.period and f"qdr:{query.period[0]}")
    payload = {
        "query": query.text_with_sites,
        "limit": query.max_results,
        "sources": [{"type": query.source}],
        "categories": [{"type": category}] if category else None,
        "location": query.own.get("location"),
        "country": query.country,
        "tbs": tbs if is_web else None,
        "safe": query.safe_search != "off" if "safe_search" in query.given else None,
    }
    items: list[_Item] = getattr(_post("/v2/search", payload, service), query.source) or []
    hits = [Hit(item.title or "", item.url, item.description or item.snippet or "", item.date) for item in items]
    if query.source == "images":
        for hit, item in zip(hits, items, strict=True):
            hit.image_url, hit.width, hit.height = item.image_url, item.width, item.height
    overruled = {"time_range"} if "tbs" in query.own else set()
    return Answer(hits, overruled if is_web else {"time_range", "tbs"})


def fetch(url: str, options: Mapping[str, Any], service: Service) -> FetchedPage:
    payload = {
        "url": url,
        "formats": ["markdown"],
        "waitFor": options.get("wait_for"),
        # Their default is a copy up to two days old, which would make our own cache's ages untrue.
        "maxAge": 0,
    }
    data = _post("/v2/scrape", payload, service)
    metadata = data.metadata or _Metadata()
    if metadata.status >= 400:
        raise HttpError(f"HTTP {metadata.status} from {url}, as firecrawl saw it.", status=metadata.status)
    title = " ".join(metadata.title[:1]) if isinstance(metadata.title, list) else metadata.title
    return FetchedPage(data.markdown or "", title or "", metadata.url or "")


PROVIDER = Provider(
    "firecrawl",
    "Firecrawl",
    search,
    sources=("web", "news", "images"),
    honours=("site", "region", "country", "time_range", "safe_search"),
    own_parameters=("category", "location", "tbs"),
    fetch=fetch,
    fetch_parameters=("wait_for",),
)
