"""batch_web_fetch: several pages side by side, sharing one output budget."""

from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field, ValidatorFunctionWrapHandler, field_validator

from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.errors import WebToolError
from local_websearch.pages.load import load_page
from local_websearch.pages.parallel import FetchContext, fan_out
from local_websearch.show.output import Output, shifted
from local_websearch.show.reading import Reading
from local_websearch.text import UNLIMITED, byte_size, cut_to_bytes, printable, shown_url
from local_websearch.tools.base.registry import envelope
from local_websearch.tools.base.request import Focus, Request, Tool
from local_websearch.tools.reading import read
from local_websearch.tools.web_fetch import FetchRequest, hidden_parameters, load_if_indexed

_MAX_REQUESTS, _MAX_TYPED_REQUESTS = 10, 500
_LONG_BATCH_AT_ONCE = 5
_OUTLINES_CHARS = 3000
# For each page, once the batch's own time is up.
_RANKING_SECONDS = 0.2
_VIEW_PARAMETERS = ("focus", "find_text", "smart_query", "offset", "max_chars")

Outcome = Reading | WebToolError


class TypedRequests(list[Any]):
    """From the command line, which takes more than a model may ask for. No JSON parses to this type."""


class BatchRequest(Request):
    requests: list[FetchRequest] = Field(min_length=1, max_length=_MAX_REQUESTS, kw_only=False)
    focus: Focus | None = Field(default=None, description="One question, ranked across all the pages.")
    max_chars: int | None = Field(default=None, ge=1, le=50000, description="For all the pages together.")

    @classmethod
    def translate(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        if isinstance(items := arguments.get("requests"), list | tuple):
            requests = [{"url": item} if isinstance(item, str) else item for item in items]
            arguments["requests"] = TypedRequests(requests) if isinstance(items, TypedRequests) else requests
        return arguments

    @field_validator("requests", mode="wrap")
    @classmethod
    def _validate_in_tens(cls, items: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(items, TypedRequests):
            return validate(items)
        if len(items) > _MAX_TYPED_REQUESTS:
            raise ValueError(f"should have at most {_MAX_TYPED_REQUESTS} URLs")
        return [each for at in range(0, len(items), _MAX_REQUESTS) for each in validate(items[at : at + _MAX_REQUESTS])]


def _read(call: Call, shares_a_focus: bool, request: FetchRequest, context: FetchContext) -> Reading:
    deadline, view = context.deadline.within(call.seconds(request.timeout_ms)), request.view()
    if shares_a_focus:
        view = replace(view, focus=None, find_text=[], smart_query=None, offset=0, output_mode="file")
    try:
        if not (loaded := load_if_indexed(request, call, deadline)):
            spec = request.page_spec(call.config)
            if shares_a_focus:
                spec = replace(spec, is_looking_within=True)
            loaded = load_page(spec, call.config, deadline, context)
        reading = read(loaded, view, call, deadline)
    except WebToolError:
        call.progress(f"Failed {request.url}")
        raise
    call.progress(f"Fetched {request.url}")
    return reading


def fair_shares(demands: list[int], total: int) -> list[int]:
    """Equal shares, with what a small item doesn't need going to the others."""
    shares = [0] * len(demands)
    for served, index in enumerate(sorted(range(len(demands)), key=demands.__getitem__)):
        shares[index] = min(demands[index], total // (len(demands) - served))
        total -= shares[index]
    return shares


def _item(outcome: Outcome, url: str, max_bytes: int, max_chars: int) -> tuple[str, Result | WebToolError]:
    if isinstance(outcome, Reading):
        result = outcome.render(max_bytes, max_chars)
        if byte_size(result.text) <= max_bytes:
            return result.text, result
        saved = next(iter(result.details["artifacts"].values()), "nowhere")
        return cut_to_bytes(f"No room for this page: fetch it alone. Saved: {saved}", max_bytes), result
    text = printable(f"URL: {shown_url(url, 300)}\nError ({outcome.kind}): {outcome.message}")
    return cut_to_bytes(text, max_bytes), outcome


def _details(urls: list[str], outcomes: list[Result | WebToolError]) -> dict[str, Any]:
    summaries = [{"url": url, **envelope(outcome)} for url, outcome in zip(urls, outcomes, strict=True)]
    return {
        "items": [{name: value for name, value in summary.items() if name != "text"} for summary in summaries],
        "notices": [f"{shown_url(each['url'])}: {each['text']}" for each in summaries if not each["ok"]],
    }


def _side_by_side(urls: list[str], outcomes: list[Outcome], max_bytes: int, max_chars: int | None) -> Result:
    marker = Output().marker_line
    labels = [marker(f"page {number} of {len(urls)}") for number in range(1, len(urls) + 1)]
    room = max(0, max_bytes - sum(len(label) + 3 for label in labels))
    items = [_item(outcome, url, room, UNLIMITED) for outcome, url in zip(outcomes, urls, strict=True)]
    caps = [UNLIMITED] * len(items)
    if max_chars:
        wanted = [len(text) if isinstance(outcome, Result) else 0 for text, outcome in items]
        caps = [max(1, share) for share in fair_shares(wanted, max_chars)]
        items = [_item(outcome, url, room, cap) for outcome, url, cap in zip(outcomes, urls, caps, strict=True)]
    demands = [byte_size(text) for text, _ in items]
    for index, share in enumerate(fair_shares(demands, room)):
        if share < demands[index]:
            items[index] = _item(outcomes[index], urls[index], share, caps[index])

    text, highlights = "", []
    for label, (item_text, outcome) in zip(labels, items, strict=True):
        text += f"{label}\n"
        highlights += shifted(outcome.details.get("highlights", ()), len(text))
        text += f"{item_text}\n\n"
    errors = [outcome for _, outcome in items if isinstance(outcome, WebToolError)]
    details = _details(urls, [outcome for _, outcome in items])
    if len(errors) == len(items):
        kinds = {type(error) for error in errors}
        raise (kinds.pop() if len(kinds) == 1 else WebToolError)(text.rstrip(), **details)
    content = "\n\n".join(outcome.content for _, outcome in items if isinstance(outcome, Result))
    return Result(text.rstrip(), details | ({"highlights": highlights} if highlights else {}), content)


def _focused(request: BatchRequest, query: str, outcomes: list[Outcome], call: Call, deadline: Deadline) -> Result:
    from local_websearch.show.passages import focus_result

    urls = [item.url for item in request.requests]
    results = [each.render(call.max_bytes) if isinstance(each, Reading) else each for each in outcomes]
    details = _details(urls, results)
    notices = details["notices"]
    for url, result in zip(urls, results, strict=True):
        if isinstance(result, Result):
            own = list(result.details["notices"])
            if "total_chars" not in result.details:
                own.append("It is not text.")
            notices += [f"{shown_url(url, 150)}: {notice}" for notice in own]
    if unused := [name for name in _VIEW_PARAMETERS if any(item.given(name) for item in request.requests)]:
        notices.insert(0, f"The batch has a focus, so a request's own {', '.join(unused)} was ignored.")
    # One URL gives different texts for different parts of a PDF, and for different selectors.
    structures = (each.structure for each in outcomes if isinstance(each, Reading))
    pages = {(each.url, each.document.content): each for each in structures}
    max_chars = request.max_chars or call.settings.max_chars
    result = deadline.run(
        lambda: focus_result(list(pages.values()), query, notices, max_chars, call.max_bytes), "ranking the pages"
    )
    if not result.content:
        # Nothing matched, so the pages' outlines help to choose other words.
        room = call.max_bytes - byte_size(result.text) - 2
        outlines = _side_by_side(urls, outcomes, room, min(request.max_chars or UNLIMITED, _OUTLINES_CHARS))
        result = replace(result, text=f"{result.text}\n\n{outlines.text}")
    return replace(result, details=details | result.details)


def batch_web_fetch(request: BatchRequest, call: Call) -> Result:
    read_item = partial(_read, call, bool(request.focus))
    deadline = call.deadline.within(call.seconds(max(item.timeout_ms for item in request.requests)))
    # A model's requests all start at once, so that none spends the call's time in a queue.
    at_once = _MAX_REQUESTS if len(request.requests) <= _MAX_REQUESTS else _LONG_BATCH_AT_ONCE
    outcomes = list(fan_out(read_item, request.requests, call.settings, call.deadline, at_once))
    if request.focus and any(isinstance(each, Reading) for each in outcomes):
        # A slow page must not cost the ranking of those that were read.
        deadline = deadline if deadline.remaining() > 1 else call.deadline.within(1 + _RANKING_SECONDS * len(outcomes))
        return _focused(request, request.focus, outcomes, call, deadline)
    return _side_by_side([item.url for item in request.requests], outcomes, call.max_bytes, request.max_chars)


TOOL = Tool(BatchRequest, batch_web_fetch, hidden_parameters)
