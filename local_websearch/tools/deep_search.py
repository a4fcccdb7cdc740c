"""deep_search: search, read the sources, and return the passages that answer the question."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from local_websearch.answers.evidence import EvidencePack, numbered, synthesise
from local_websearch.answers.sources import OPTION_NAMES, Sources, gather
from local_websearch.call import Call, Result
from local_websearch.deadline import Deadline
from local_websearch.errors import WebToolError
from local_websearch.extract.document import Document
from local_websearch.extract.text import markdown_document
from local_websearch.llm.ask import choose_model
from local_websearch.passages.pagination import Budget
from local_websearch.providers.base import Query, Researcher
from local_websearch.providers.registry import RESEARCHERS, researcher, service_for
from local_websearch.settings.load import Config
from local_websearch.show.misses import miss_sentences
from local_websearch.show.output import Output, note_lines, truncation
from local_websearch.show.saving import save_document
from local_websearch.show.selections import AnswerSelection
from local_websearch.text import byte_size, counted, one_line, shown_url
from local_websearch.tools.base.request import AsList, ProviderName, Question, Request, Site, Timeout, Tool
from local_websearch.tools.web_search import base_query

# The summary, the saved path and the marker lines.
_FRAME_BYTES = 250
_OWN_PARAMETERS = [name for each in RESEARCHERS.values() for name in each.own_parameters]


class DeepSearchRequest(Request):
    query: Question = Field(kw_only=False, description="The question.")
    freshness: int | None = Field(default=None, ge=1, description="Only sources from the last N days.")
    assigned_site_list: Annotated[list[Site], AsList] = Field(
        default=[], max_length=25, description="Only these hosts."
    )
    max_sources: int = Field(default=6, ge=1, le=10)
    max_chars: int = Field(default=12000, ge=1, le=50000)
    provider: ProviderName | None = Field(default=None, description="A search provider, or aliyun.")
    timeout_ms: Timeout = 45000
    enable_search_extension: bool = Field(default=False, description="aliyun: also search vertical domains.")
    enable_image_output: bool = Field(default=False, description="aliyun: put images in the answer.")


def _query(request: DeepSearchRequest, call: Call) -> Query:
    return replace(
        base_query(request.query, call.settings),
        sites=tuple(request.assigned_site_list),
        days=request.freshness,
        given=frozenset(option for option, ours in OPTION_NAMES.items() if getattr(request, ours)),
    )


def _from_researcher(asked: Researcher, request: DeepSearchRequest, call: Call) -> Result:
    deadline = call.deadline.within(call.seconds(request.given("timeout_ms").get("timeout_ms", asked.timeout_ms)))
    service = service_for(asked, call.config, deadline)
    call.progress(f"Asking {asked.name}")
    answer = asked.answer(replace(_query(request, call), own=request.given(*asked.own_parameters)), service)
    notices = answer.notices + (service.key.notices() if service.key else [])
    if request.given("max_sources"):
        notices.append(f"Not honoured by {asked.name}: max_sources.")
    saved = save_document(markdown_document(answer.text))
    notices += saved.notices
    header = [*([f"Saved: {saved.main}"] if saved.main else []), *note_lines(notices)]
    output = Output()
    output.marker("untrusted content follows")
    room = call.max_bytes - byte_size("\n".join(header)) - 60
    shown = AnswerSelection(answer.text, f"{asked.name} ({answer.model})").write(
        output, Budget(request.max_chars, room)
    )
    output.marker("end")
    details = {"provider": asked.name, "answer": answer.text, "notices": notices, "artifacts": saved.paths}
    return Result(
        output.with_header(header)[0],
        details | {"truncation": truncation(shown.text, answer.text, saved.main)},
        answer.text,
    )


def _gather(request: DeepSearchRequest, call: Call, deadline: Deadline) -> Sources:
    query = _query(request, call)
    sources = gather(query, request.max_sources, request.provider, call, deadline)
    is_exact = request.freshness in (1, 7, 30, 31, 365, 366) or sources.provider == "exa"
    if query.period and not is_exact and "time_range" not in sources.unhonoured:
        sources.notices.append(f"freshness was widened to a {query.period}, the nearest that providers take.")
    if unused := [name for name in _OWN_PARAMETERS if getattr(request, name)]:
        sources.notices.append(f"Not honoured without {' or '.join(RESEARCHERS)}: {', '.join(unused)}.")
    if sources.failed and not sources.pages:
        lines = [f"- {shown_url(each['url'], 200)}: {one_line(each['message'], 200)}" for each in sources.failed]
        message = "\n".join(["None of the sources could be read. web_search shows their snippets.", *lines])
        raise WebToolError(message, failed=sources.failed, attempts=sources.attempts)
    return sources


def _from_evidence(request: DeepSearchRequest, call: Call) -> Result:
    deadline = call.deadline.within(call.seconds(request.timeout_ms))
    sources = _gather(request, call, deadline)
    # Slow sources must not cost the ranking of those that were read.
    ranking_time = deadline if deadline.remaining() > 1 else call.deadline.within(1)
    pack = ranking_time.run(lambda: EvidencePack(sources.pages, request.query), "ranking the sources")
    notices = pack.notices + sources.notices
    if pack.miss and pack.miss.names:
        notices = miss_sentences(pack.miss, "the sources") + notices
    notices += [f"Failed ({each['kind']}): {shown_url(each['url'], 150)}" for each in sources.failed]
    room = call.max_bytes - byte_size("\n".join(note_lines(notices))) - _FRAME_BYTES
    budget = Budget(request.max_chars, room)
    # The numbers that an answer cites must not change afterwards, so its room is set aside first.
    model = choose_model(call.config, call.model)
    evidence = pack.within(Budget(budget.chars * 3 // 4, room * 2 // 3) if model else budget)
    answer, answer_notices = synthesise(request.query, evidence, call)
    whole = "\n\n".join([*filter(None, [answer]), *numbered(evidence)])
    saved = save_document(Document(whole))
    notices += answer_notices + saved.notices

    output = Output()
    output.marker("untrusted content follows")
    entries = [
        f"{output.marker_line(f'[{number}] {each.label}')}\n{each.text}" for number, each in enumerate(evidence, 1)
    ]
    shown = whole
    if answer and model:
        left = budget.less("\n".join(entries))
        left = left._replace(size=left.size - byte_size("\n".join(note_lines(answer_notices))))
        shown = shown.replace(answer, AnswerSelection(answer, model.name).write(output, left).text, 1)
    for entry in entries:
        output.write(entry)
    output.marker("end")
    source_count = counted(len(sources.pages), "source")
    if evidence:
        summary = f"{counted(len(evidence), 'passage')} from {source_count}, found by {sources.provider}."
        text = output.with_header([summary, *([f"Saved: {saved.main}"] if saved.main else []), *note_lines(notices)])[0]
    else:
        read = f"No passage of the {source_count} read fits the question."
        summary = read if sources.pages else f"No results from {sources.provider}."
        text = "\n".join([f"{summary} Try other words.", *note_lines(notices)])
    details: dict[str, Any] = {
        "provider": sources.provider,
        "answer": answer,
        "passages": [each.details(number) for number, each in enumerate(evidence, 1)],
        "sources": [{"title": one_line(page.document.title), "url": page.url} for page in sources.pages],
        "failed": sources.failed,
        "attempts": sources.attempts,
        "notices": notices,
        "artifacts": saved.paths,
        "truncation": truncation(shown, whole, saved.main),
    }
    return Result(text, details, whole)


def deep_search(request: DeepSearchRequest, call: Call) -> Result:
    asked = researcher(request.provider, call.config)
    return _from_researcher(asked, request, call) if asked else _from_evidence(request, call)


def hidden_parameters(config: Config) -> set[str]:
    return {name for each in RESEARCHERS.values() if each.name not in config.keys for name in each.own_parameters}


TOOL = Tool(DeepSearchRequest, deep_search, hidden_parameters)
