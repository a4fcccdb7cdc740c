"""web_search: ranked results from the first provider that answers."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from local_websearch.call import Call, Result
from local_websearch.errors import WebToolError
from local_websearch.providers.base import PERIOD_DAYS, Query
from local_websearch.providers.locales import COUNTRY_NAMES, NO_REGION, country_and_language
from local_websearch.providers.registry import PROVIDERS, is_configured
from local_websearch.providers.shared_search import search
from local_websearch.settings.load import Config
from local_websearch.settings.model import Lower, Region, SafeSearch, Settings
from local_websearch.show.hit_list import hit_list
from local_websearch.text import byte_size, cut_to_bytes, printable
from local_websearch.tools.base.registry import enabled_names
from local_websearch.tools.base.request import ProviderName, QueryText, Request, Site, Timeout, Tool

_OWN_PARAMETERS = tuple(dict.fromkeys(name for provider in PROVIDERS.values() for name in provider.own_parameters))
_SHARED_OPTIONS = ("max_results", "site", "region", "country", "language", "time_range", "safe_search")
_SHORT_PERIODS = {prefix + period[0]: period for period in PERIOD_DAYS for prefix in ("", "p")}
_Short = Annotated[str, Field(max_length=100)]


class SearchRequest(Request):
    aliases: ClassVar = {
        **dict.fromkeys(("num_results", "limit", "count"), "max_results"),
        "freshness": "time_range",
        "search_lang": "language",
    }

    query: QueryText = Field(kw_only=False)
    max_results: int = Field(default=8, ge=1, le=25)
    site: Site | None = Field(default=None, description="Only this host, such as docs.python.org.")
    region: Region = Field(default="us-en", description="COUNTRY-LANGUAGE.")
    country: Annotated[str, Field(pattern=r"^([a-z]{2}|all)$"), Lower] | None = Field(
        default=None, description="Two letters. Outranks region."
    )
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}([-_][a-z]{2,4})?$"), Lower] | None = Field(
        default=None, description="Such as en or pt-BR. Outranks region."
    )
    time_range: Annotated[Literal["day", "week", "month", "year"], Lower] | None = None
    safe_search: SafeSearch = "moderate"
    source: Annotated[Literal["web", "news", "images"], Lower] = "web"
    provider: ProviderName | None = Field(default=None, description="Ask only this provider, with no fallback.")
    mode: Annotated[Literal["web", "context"], Lower] = Field(
        default="web", description="context returns page extracts. Needs a Brave key."
    )
    extra_snippets: bool = Field(default=False, description="Longer snippets. Needs a Brave key.")
    fetch_result: bool = Field(default=False, description="Also read the first result.")
    timeout_ms: Timeout = 10000
    category: Annotated[_Short, Lower] | None = Field(
        default=None,
        description="exa: company, news, publication, personal site, financial report, people. "
        "firecrawl: developer, research, pdf.",
    )
    topic: Annotated[Literal["general", "news", "finance"], Lower] | None = Field(default=None, description="tavily.")
    include_images: bool | None = Field(default=None, description="tavily: add image URLs.")
    location: _Short | None = Field(default=None, description="firecrawl: such as Berlin,Germany.")
    tbs: _Short | None = Field(default=None, description="firecrawl: a Google time filter, such as qdr:h.")

    @classmethod
    def translate(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        def word(name: str) -> str:
            return str(arguments.get(name)).strip().lower()

        if period := _SHORT_PERIODS.get(word("time_range")):
            arguments["time_range"] = period
        if level := {"true": "moderate", "on": "moderate", "false": "off"}.get(word("safe_search")):
            arguments["safe_search"] = level
        if code := next((code for code, name in COUNTRY_NAMES.items() if name == word("country")), None):
            arguments["country"] = code
        if word("source") in PROVIDERS:
            arguments.setdefault("provider", arguments.pop("source"))
        return arguments

    @model_validator(mode="after")
    def _context_mode_is_plain(self) -> Self:
        web_only = [*self.given("country", "safe_search")]
        if self.extra_snippets:
            web_only.append("extra_snippets")
        if self.source != "web":
            web_only.append("source")
        if self.mode == "context" and web_only:
            raise ValueError(f"{', '.join(web_only)} can't be used with mode: context, only with mode: web.")
        return self


def base_query(text: str, settings: Settings, region: str | None = None) -> Query:
    """A query with the user's settings. It has a country and a language only if someone chose a region."""
    is_chosen = region or "region" in settings.model_fields_set
    country, language = country_and_language(region or settings.region) if is_chosen else (None, None)
    return Query(
        text, region=region or settings.region, country=country, language=language, safe_search=settings.safe_search
    )


def _query(request: SearchRequest, settings: Settings) -> Query:
    query = base_query(request.query, settings, request.given("region").get("region"))
    own = {name: value for name, value in request.given(*_OWN_PARAMETERS).items() if value}
    given = {*request.given(*_SHARED_OPTIONS), *own}
    if request.extra_snippets:
        given.add("extra_snippets")
    if request.country == "all":
        query, given = replace(query, region=NO_REGION, country=None), given - {"country"}
    elif request.country:
        query = replace(query, country="GB" if request.country == "uk" else request.country.upper())
    return replace(
        query,
        max_results=request.max_results,
        source=request.source,
        mode=request.mode,
        sites=(request.site,) if request.site else (),
        language=request.language.replace("_", "-") if request.language else query.language,
        days=PERIOD_DAYS.get(request.time_range or ""),
        safe_search=request.safe_search,
        extra_snippets=request.extra_snippets,
        own=own,
        given=frozenset(given),
    )


def _with_first_page(result: Result, url: str, call: Call) -> Result:
    from local_websearch.tools.web_fetch import FetchRequest, read_one

    opening = f"{result.text}\n\nThe first result:\n"
    room = call.max_bytes - byte_size(opening)
    try:
        if "web_fetch" not in enabled_names(call.config):
            raise WebToolError("web_fetch is turned off by disabled_tools.")
        page = read_one(FetchRequest.parse({"url": url}, call.settings), call).render(room)
    except WebToolError as error:
        text = cut_to_bytes(printable(f"It could not be read: {error.message}"), room)
        failure = {"error": {"kind": error.kind, "message": error.message}}
        return Result(opening + text, result.details | {"fetched": failure}, result.content)
    return Result(
        opening + page.text, result.details | {"fetched": page.details}, f"{result.content}\n\n{page.content}"
    )


def web_search(request: SearchRequest, call: Call) -> Result:
    call.progress(f"Searching for {request.query}")
    found = search(
        _query(request, call.settings), request.provider, call.config, call.seconds(request.timeout_ms), call.deadline
    )
    limit = call.max_bytes
    if request.fetch_result and found.hits:
        return _with_first_page(hit_list(found, limit // 2), found.hits[0].url, call)
    return hit_list(found, limit)


def hidden_parameters(config: Config) -> set[str]:
    useful = {name for each in PROVIDERS.values() if is_configured(each.name, config) for name in each.own_parameters}
    return set(_OWN_PARAMETERS) - useful


TOOL = Tool(SearchRequest, web_search, hidden_parameters)
