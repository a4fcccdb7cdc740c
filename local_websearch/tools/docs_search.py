"""docs_search: the passages of a package, a docset, a repository or a site that answer a query."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field

from local_websearch.call import Call, Result
from local_websearch.docsets.search import search_docs
from local_websearch.docsets.targets import Target, joined_description, joined_details, passage_label
from local_websearch.settings.model import Settings
from local_websearch.show.docs_result import SearchedDocs, docs_result
from local_websearch.store.docset_index import index_of, indexing_limit
from local_websearch.text import printable
from local_websearch.tools.base.request import Request, Timeout, Tool

# Enough for a pasted traceback.
_MAX_QUERY_CHARS = 8000


def _not_blank(text: str) -> str:
    if not (query := printable(text).strip()):
        raise ValueError("is empty")
    return query


def _joined(value: Any) -> Any:
    """A model may send a list, or that list's JSON, since the schema says that this is a string."""
    if isinstance(value, str) and value.lstrip().startswith('["'):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return ", ".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value


class DocsSearchRequest(Request):
    aliases: ClassVar[dict[str, str]] = {"url": "docs", "docset": "docs", "library": "docs", "package": "docs"}

    query: Annotated[str, Field(max_length=_MAX_QUERY_CHARS), AfterValidator(_not_blank)] = Field(
        kw_only=False, description="An API name, a flag, a pasted error, or a question with likely identifiers."
    )
    docs: Annotated[str | None, BeforeValidator(_joined)] = Field(
        default=None,
        description="An installed package, man:NAME, a docset, or a GitHub or docs URL; commas join several. "
        "Default: all docsets, and dependencies that the query names.",
    )
    max_chars: int = Field(default=4000, ge=1, le=50000)
    timeout_ms: Timeout = 30000

    @classmethod
    def defaults(cls, settings: Settings) -> dict[str, Any]:
        """The max_chars setting is a page's size, not that of a few passages."""
        return {}


def _result(request: DocsSearchRequest, call: Call, query: str, targets: list[Target], notices: list[str]) -> Result:
    limit = indexing_limit()
    searched = [
        SearchedDocs(passage_label(target, targets), index_of(docset, call.settings, limit, target.accepts), target.age)
        for target in targets
        for docset in target.docsets
    ]
    return docs_result(
        searched,
        query,
        as_written=request.query,
        summary=joined_description(targets),
        notices=[*notices, *(notice for target in targets for notice in target.notices)],
        advice=[sentence for target in targets for sentence in target.advice],
        max_chars=request.max_chars,
        max_bytes=call.max_bytes,
    )


def docs_search(request: DocsSearchRequest, call: Call) -> Result:
    deadline, search = call.deadline.within(call.seconds(request.timeout_ms)), partial(_result, request, call)
    result, targets = search_docs(search, request.query, request.docs or "", call.config, deadline, call.progress)
    for target in targets:
        if target.error_if_empty and not result.details["passages"]:
            raise target.error_if_empty
    return replace(result, details=result.details | joined_details(targets))


TOOL = Tool(DocsSearchRequest, docs_search)
