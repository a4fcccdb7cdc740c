"""web_fetch: a page as Markdown."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.extract.document import ExtractOptions, Extractor, Format
from local_websearch.net.url import parse_url
from local_websearch.pages import snapshots
from local_websearch.pages.page_download import PageDownload
from local_websearch.programs.trafilatura import Trafilatura
from local_websearch.settings.load import Config
from local_websearch.settings.model import Lower
from local_websearch.tools.base.registry import Tool
from local_websearch.tools.base.request import ProviderName, ReadingRequest

if TYPE_CHECKING:
    from local_websearch.show.reading import Reading

_PROVIDER_PARAMETERS = ("wait_for", "max_age_hours", "extract_depth")


class FetchRequest(ReadingRequest):
    format: Annotated[Format, Lower] = Field(default="markdown", description="html is the page's source.")
    selector: Annotated[str, Field(max_length=1000)] | None = Field(
        default=None, description="CSS selector: read only the elements that match."
    )
    extractor: Annotated[Extractor, Lower] = Field(
        default="auto", description="auto reads the main content; full, the whole visible page."
    )
    include_links: bool = True
    abs_links: bool = Field(default=True, description="Make links absolute.")
    include_tables: bool = True
    include_images: bool = False
    include_comments: bool = Field(default=False, description="Comments under an article. Threads are always whole.")
    fast: bool = Field(default=False, description="Skip trafilatura's second opinion.")
    provider: ProviderName | None = Field(default=None, description="direct, or the enabled provider. No fallback.")
    wait_for: int | None = Field(default=None, ge=0, le=30000, description="firecrawl: ms to wait for scripts.")
    max_age_hours: int | None = Field(default=None, ge=-1, description="exa: oldest copy to accept; 0 crawls anew.")
    extract_depth: Annotated[Literal["basic", "advanced"], Lower] | None = Field(default=None, description="tavily.")

    @model_validator(mode="after")
    def _selector_is_ours(self) -> Self:
        if self.selector and (self.format == "xml" or self.extractor == "trafilatura"):
            raise ValueError("selector can't be combined with format: xml or extractor: trafilatura.")
        return self

    def extract_options(self) -> ExtractOptions:
        return ExtractOptions(**{option.name: getattr(self, option.name) for option in fields(ExtractOptions)})


def _provider_name(request: FetchRequest, config: Config) -> str | None:
    if request.provider in (None, "direct") and config.settings.fetch_provider == "direct":
        return None  # The usual case, which need not import the providers.
    from local_websearch.providers.registry import fetcher

    provider = fetcher(request.provider, config)
    return provider.name if provider else None


def load_page(
    request: FetchRequest,
    config: Config,
    deadline: Deadline,
    trafilatura: Trafilatura,
    on_downloaded: Callable[[], None] = lambda: None,
) -> snapshots.Loaded:
    url = parse_url(request.url)
    options = request.extract_options()
    provider, own = _provider_name(request, config), request.given(*_PROVIDER_PARAMETERS)
    is_named = bool(provider and request.provider)
    download = PageDownload(url, options, config, trafilatura, provider, is_named, own, on_downloaded)
    variant = "web_fetch", asdict(options), provider, is_named, own
    is_prose = options.format in ("markdown", "text")
    return snapshots.load(url, variant, request, download, config.settings, deadline, searchable=is_prose)


def read_one(request: FetchRequest, call: Call) -> "Reading":
    call.progress(f"Fetching {request.url}")
    with closing(Trafilatura(call.settings.trafilatura_path)) as trafilatura:
        loaded = load_page(request, call.config, call.deadline.within(request.timeout_ms / 1000), trafilatura)
    from local_websearch.show.reading import Reading  # Not before the download has begun.

    return Reading(loaded, request, call)


def web_fetch(request: FetchRequest, call: Call) -> Result:
    return read_one(request, call).render(call.max_bytes)


def hidden_parameters(config: Config) -> set[str]:
    from local_websearch.providers.registry import PROVIDERS, is_configured

    useful = {name for each in PROVIDERS.values() if is_configured(each.name, config) for name in each.fetch_parameters}
    return set(_PROVIDER_PARAMETERS) - useful


TOOL = Tool(FetchRequest, web_fetch, hidden_parameters)
