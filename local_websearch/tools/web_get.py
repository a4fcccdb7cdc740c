"""web_get: a URL's own body, whatever its status."""

import shutil
import tempfile
from functools import partial

from pydantic import Field

from local_websearch.call import Call, Result
from local_websearch.deadline import Task
from local_websearch.extract.document import Document
from local_websearch.extract.kinds import is_html_type, is_text_type, looks_binary
from local_websearch.extract.pipeline import Source
from local_websearch.extract.text import decode, markdown_document
from local_websearch.net.download import Download, Downloader
from local_websearch.net.url import Url, parse_url
from local_websearch.pages import snapshots
from local_websearch.pages.failures import bot_wall
from local_websearch.programs.http_reply import SizeLimit
from local_websearch.show.reading import Reading
from local_websearch.store import artifacts
from local_websearch.store.snapshot import Snapshot
from local_websearch.tools.base.registry import Tool
from local_websearch.tools.base.request import ReadingRequest

_LIMIT = SizeLimit(100, "body")
_MAX_IN_MEMORY = 4 << 20
_PARSED_BYTES = 2 << 20


class GetRequest(ReadingRequest):
    strip_scripts_and_styles: bool = Field(default=True, description="false gives HTML exactly as sent.")


def _start_of(body: bytes) -> bytes:
    """Cut before a tag: half a character would spoil the guess at an undeclared charset."""
    if len(body) <= _PARSED_BYTES:
        return body
    return body[:_PARSED_BYTES].rpartition(b"<")[0] or body[:_PARSED_BYTES]


def _text_document(download: Download, body: bytes, strip: bool) -> tuple[Document, bool]:
    """The document, and whether it may be cached."""
    url, reply = download
    # The start tells the charset, the title and whether it is a bot check. A tree of 100 MB would take gigabytes.
    source = Source(_start_of(body), str(url), reply.media_type, reply.charset)
    if is_html_type(reply.media_type):
        from local_websearch.extract.html.page import without_scripts

        text = source.page.decode(body)
        document = Document(without_scripts(text) if strip else text, source.page.title, is_markdown=False)
    else:
        text = decode(body, reply.charset)
        document = markdown_document(text) if source.kind == "markdown" else Document(text, is_markdown=False)
    if vendor := bot_wall(reply, source):
        document.notices.append(f"This is a bot check ({vendor}), not the page.")
    if not reply.ok and (wait := reply.retry_after) is not None:
        document.notices.append(f"Retry-After: {wait:.0f} s.")
    return document, not vendor


def _download(url: Url, strip: bool, downloader: Downloader) -> Snapshot:
    with tempfile.SpooledTemporaryFile(_MAX_IN_MEMORY) as body:
        download = downloader.get(url, limit=_LIMIT, into=body)
        reply = download.reply
        snapshot = Snapshot(Document(""), str(download.url), fragment=download.url.fragment)
        body.seek(0)
        is_text = is_text_type(reply.media_type) and not looks_binary(body.read(2048), reply.charset)
        body.seek(0)
        if is_text:
            decoding = Task(partial(_text_document, download, body.read(), strip))
            snapshot.document, snapshot.may_be_kept = decoding.result(downloader.deadline, "decoding the body")
        else:
            with artifacts.new_folder() as folder:
                snapshot.file = folder / artifacts.raw_name(download.url.path, reply.media_type)
                with artifacts.create(snapshot.file) as file:
                    shutil.copyfileobj(body, file)
    return snapshots.note_origin(snapshot, download)


def web_get(request: GetRequest, call: Call) -> Result:
    url, strip = parse_url(request.url), request.strip_scripts_and_styles
    deadline = call.deadline.within(request.timeout_ms / 1000)
    call.progress(f"Getting {url}")
    download = partial(_download, url, strip)
    loaded = snapshots.load(url, ("web_get", strip), request, download, call.settings, deadline, searchable=False)
    status, media_type = loaded.snapshot.status, loaded.snapshot.media_type or "no type"
    line = f"HTTP {status}, {media_type}" if 200 <= status < 300 else f"HTTP {status}: NOT A SUCCESS ({media_type})"
    return Reading(loaded, request, call, top=(line,)).render(call.max_bytes)


TOOL = Tool(GetRequest, web_get)
