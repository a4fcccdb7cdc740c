"""web_get: a URL's own body, whatever its status."""

from functools import partial
from pathlib import Path

from pydantic import Field

from local_websearch.extract.document import Document
from local_websearch.extract.kinds import is_html_type, is_text_type, looks_binary
from local_websearch.extract.pipeline import Source
from local_websearch.extract.text import decode
from local_websearch.net.download import Download, Downloader
from local_websearch.net.url import Url, parse_url
from local_websearch.programs.http_reply import SizeLimit
from local_websearch.store import artifacts
from local_websearch.store.snapshot import Snapshot
from local_websearch.tools import snapshots
from local_websearch.tools.call import Call, Result
from local_websearch.tools.failures import bot_wall
from local_websearch.tools.output import byte_limit
from local_websearch.tools.reading import Reading
from local_websearch.tools.registry import Tool
from local_websearch.tools.request import ReadingRequest
from local_websearch.tools.saving import raw_name

_LIMIT = SizeLimit(100, "body")


class GetRequest(ReadingRequest):
    strip_scripts_and_styles: bool = Field(default=True, description="false gives HTML exactly as sent.")


def _text_document(download: Download, body: bytes, strip: bool) -> tuple[Document, bool]:
    """The document, and whether it may be cached."""
    url, reply = download
    source = Source(body, str(url), reply.media_type, reply.charset)
    if is_html_type(reply.media_type):
        page = source.page
        document = Document(page.source_without_scripts() if strip else page.source, page.title, is_markdown=False)
    else:
        document = Document(decode(body, reply.charset), is_markdown=source.kind == "markdown")
    if vendor := bot_wall(reply, source):
        document.notices.append(f"This is a bot check ({vendor}), not the page.")
    if not reply.ok and (wait := reply.retry_after) is not None:
        document.notices.append(f"Retry-After: {wait:.0f} s.")
    return document, not vendor


def _download(url: Url, strip: bool, downloader: Downloader) -> Snapshot:
    with artifacts.new_folder() as folder:
        path: Path = folder / "raw.part"
        with artifacts.create(path) as file:
            download = downloader.get(url, limit=_LIMIT, into=file)
            file.seek(0)
            reply = download.reply
            is_text = is_text_type(reply.media_type) and not looks_binary(file.read(2048), reply.charset)
        snapshot = Snapshot(Document(""), str(download.url), fragment=download.url.fragment)
        if is_text:
            snapshot.document, snapshot.may_be_kept = _text_document(download, path.read_bytes(), strip)
            path.unlink()
            folder.rmdir()
        else:
            snapshot.file = path.rename(folder / raw_name(download.url.path, reply.media_type))
    return snapshots.note_origin(snapshot, download)


def web_get(request: GetRequest, call: Call) -> Result:
    url, strip = parse_url(request.url), request.strip_scripts_and_styles
    deadline = call.deadline.within(request.timeout_ms / 1000)
    call.progress(f"Getting {url}")
    download = partial(_download, url, strip)
    loaded = snapshots.load(url, ("web_get", strip), request, download, call.settings, deadline, searchable=False)
    status, media_type = loaded.snapshot.status, loaded.snapshot.media_type or "no type"
    line = f"HTTP {status}, {media_type}" if 200 <= status < 300 else f"HTTP {status}: NOT A SUCCESS ({media_type})"
    return Reading(loaded, request, call, top=(line,)).render(byte_limit(call.settings))


TOOL = Tool(GetRequest, web_get)
