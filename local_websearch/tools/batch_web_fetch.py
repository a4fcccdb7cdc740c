"""batch_web_fetch: several pages side by side, sharing one output budget."""

from functools import partial
from typing import Any

from pydantic import Field

from local_websearch.call import Call, Result
from local_websearch.errors import WebToolError
from local_websearch.pages.load import load_page
from local_websearch.pages.many import Turn, fan_out
from local_websearch.show.output import Output, shifted
from local_websearch.show.reading import Reading
from local_websearch.text import byte_size, cut_to_bytes, one_line, printable
from local_websearch.tools.base.registry import Tool, envelope
from local_websearch.tools.base.request import Request
from local_websearch.tools.web_fetch import FetchRequest, hidden_parameters


class BatchRequest(Request):
    requests: list[FetchRequest] = Field(min_length=1, max_length=10, kw_only=False)

    @classmethod
    def translate(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        if isinstance(items := arguments.get("requests"), list | tuple):
            arguments["requests"] = [{"url": item} if isinstance(item, str) else item for item in items]
        return arguments


def _read(call: Call, request: FetchRequest, turn: Turn) -> Reading:
    try:
        deadline = turn.deadline.within(request.timeout_ms / 1000)
        reading = Reading(load_page(request.page_spec(call.config), call.config, deadline, turn), request, call)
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


def _item(outcome: Reading | WebToolError, url: str, max_bytes: int) -> tuple[str, Result | WebToolError]:
    if isinstance(outcome, Reading):
        result = outcome.render(max_bytes)
        if byte_size(result.text) <= max_bytes:
            return result.text, result
        saved = next(iter(result.details["artifacts"].values()), "nowhere")
        return cut_to_bytes(f"No room; fetch it alone. Saved: {saved}", max_bytes), result
    text = printable(f"URL: {one_line(url)}\nError ({outcome.kind}): {outcome.message}")
    return cut_to_bytes(text, max_bytes), outcome


def batch_web_fetch(request: BatchRequest, call: Call) -> Result:
    urls = [item.url for item in request.requests]
    outcomes = list(fan_out(partial(_read, call), request.requests, call.settings, call.deadline))

    marker = Output().marker_line
    labels = [marker(f"page {number} of {len(urls)}") for number in range(1, len(urls) + 1)]
    room = call.max_bytes - sum(len(label) + 3 for label in labels)
    items = [_item(outcome, url, room) for outcome, url in zip(outcomes, urls, strict=True)]
    demands = [byte_size(text) for text, _ in items]
    for index, share in enumerate(fair_shares(demands, room)):
        if share < demands[index]:
            items[index] = _item(outcomes[index], urls[index], share)

    text, highlights = "", []
    for label, (item_text, outcome) in zip(labels, items, strict=True):
        text += f"{label}\n"
        highlights += shifted(outcome.details.get("highlights", ()), len(text))
        text += f"{item_text}\n\n"
    errors = [outcome for _, outcome in items if isinstance(outcome, WebToolError)]
    summaries = [{"url": url, **envelope(outcome)} for url, (_, outcome) in zip(urls, items, strict=True)]
    details = {
        "items": [{name: value for name, value in summary.items() if name != "text"} for summary in summaries],
        "notices": [f"{each['url']}: {each['text']}" for each in summaries if not each["ok"]],
    }
    if len(errors) == len(items):
        kinds = {type(error) for error in errors}
        raise (kinds.pop() if len(kinds) == 1 else WebToolError)(text.rstrip(), **details)
    content = "\n\n".join(outcome.content for _, outcome in items if isinstance(outcome, Result))
    return Result(text.rstrip(), details | ({"highlights": highlights} if highlights else {}), content)


TOOL = Tool(BatchRequest, batch_web_fetch, hidden_parameters)
