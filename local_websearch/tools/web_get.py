"""web_get: a URL's own body, whatever its status."""

from dataclasses import replace

from pydantic import Field

from local_websearch.call import Call, Result
from local_websearch.errors import RefusedError
from local_websearch.pages.load import load_page
from local_websearch.show.output import shown_type
from local_websearch.tools.base.request import ReadingRequest, Tool
from local_websearch.tools.reading import read


class GetRequest(ReadingRequest):
    strip_scripts_and_styles: bool = Field(default=True, description="false gives HTML exactly as sent.")


def web_get(request: GetRequest, call: Call) -> Result:
    if request.url.strip().lower().startswith("file:"):
        raise RefusedError("No tool opens files. web_fetch reads a file:// URL that docs_search cited.", rule="scheme")
    spec = replace(request.spec(), raw="without scripts" if request.strip_scripts_and_styles else "with scripts")
    call.progress(f"Getting {spec.url}")
    deadline = call.deadline.within(call.seconds(request.timeout_ms))
    loaded = load_page(spec, call.config, deadline)
    status, media_type = loaded.snapshot.status, shown_type(loaded.snapshot.media_type) or "no type"
    line = f"HTTP {status}, {media_type}" if 200 <= status < 300 else f"HTTP {status}: NOT A SUCCESS ({media_type})"
    return read(loaded, request.view(), call, deadline, top=(line,)).render(call.max_bytes)


TOOL = Tool(GetRequest, web_get)
