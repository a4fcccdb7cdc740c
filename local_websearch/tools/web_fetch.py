"""web_fetch: a page as Markdown."""

import re
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.extract.document import ExtractOptions, Extractor, Format
from local_websearch.pages.load import Loaded, load_page
from local_websearch.pages.spec import PageSpec, fetch_provider
from local_websearch.settings.load import Config
from local_websearch.settings.model import Lower, Render
from local_websearch.tools.base.request import ProviderName, ReadingRequest, Tool

if TYPE_CHECKING:
    from local_websearch.show.reading import Reading

_GITHUB_FILE = re.compile(r"https://github\.com/[^/]+/[^/]+/blob/")
_ROUTE_PARAMETERS = ("wait_for", "max_age_hours", "extract_depth")


class FetchRequest(ReadingRequest):
    format: Annotated[Format, Lower] = Field(
        default="markdown", description="html is the page's source; links lists every link."
    )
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
    render: Render = Field(default="auto", description="auto uses the user's Chrome when a page needs scripts.")
    provider: ProviderName | None = Field(default=None, description="direct, or the enabled provider. No fallback.")
    wait_for: int | None = Field(default=None, ge=0, le=30000, description="Extra ms to wait for scripts.")
    max_age_hours: int | None = Field(default=None, ge=-1, description="exa: oldest copy to accept; 0 crawls anew.")
    extract_depth: Annotated[Literal["basic", "advanced"], Lower] | None = Field(default=None, description="tavily.")

    @model_validator(mode="after")
    def _selector_is_ours(self) -> Self:
        if self.selector and (self.format == "xml" or self.extractor == "trafilatura"):
            raise ValueError("selector can't be combined with format: xml or extractor: trafilatura.")
        return self

    def extract_options(self) -> ExtractOptions:
        return ExtractOptions(**{option.name: getattr(self, option.name) for option in fields(ExtractOptions)})

    def page_spec(self, config: Config) -> PageSpec:
        provider = fetch_provider(self.provider, config)
        return replace(
            self.spec(),
            options=self.extract_options(),
            render=self.render,
            provider=provider,
            provider_is_named=bool(provider and self.provider),
            route_options=self.given(*_ROUTE_PARAMETERS),
        )


def load_if_indexed(request: FetchRequest, call: Call, deadline: Deadline) -> Loaded | None:
    """A page that docs_search cited, where only its index has that text: a local file's, or a repository's."""
    url = request.url.strip().removeprefix("<").removesuffix(">")
    is_file = url.lower().startswith("file://")
    if not is_file and (not _GITHUB_FILE.match(url) or request.refresh or request.page_spec(call.config).needs_html):
        return None
    from local_websearch.docsets.cited_pages import load_citation

    return load_citation(url, request.extract_options(), call.config, deadline)


def read_one(request: FetchRequest, call: Call) -> "Reading":
    call.progress(f"Fetching {request.url}")
    deadline = call.deadline.within(call.seconds(request.timeout_ms))
    loaded = load_if_indexed(request, call, deadline) or load_page(
        request.page_spec(call.config), call.config, deadline
    )
    from local_websearch.tools.reading import read  # Not before the download has begun.

    return read(loaded, request.view(), call, deadline)


def web_fetch(request: FetchRequest, call: Call) -> Result:
    return read_one(request, call).render(call.max_bytes)


def hidden_parameters(config: Config) -> set[str]:
    from local_websearch.providers.registry import PROVIDERS, is_configured

    useful = {name for each in PROVIDERS.values() if is_configured(each.name, config) for name in each.fetch_parameters}
    return set(_ROUTE_PARAMETERS) - useful - ({"wait_for"} if config.settings.render != "never" else set())


TOOL = Tool(FetchRequest, web_fetch, hidden_parameters)
