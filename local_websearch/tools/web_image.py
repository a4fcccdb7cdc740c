"""web_image: an image, a page of a PDF or a screenshot of a web page, for a model to look at."""

from typing import NamedTuple

from pydantic import Field

from local_websearch.call import Call, Image, Result
from local_websearch.deadline import Task
from local_websearch.errors import MissingProgramError, UnreadableError
from local_websearch.extract.reader_input import part_of
from local_websearch.net.download import PAGE_LIMIT, PDF_LIMIT, Download, Downloader
from local_websearch.net.url import parse_url
from local_websearch.pages.replies import body_of, check_reply
from local_websearch.programs.http_reply import SizeLimit
from local_websearch.show.output import note_lines
from local_websearch.store import artifacts
from local_websearch.text import shown_url
from local_websearch.tools.base.request import Request, Timeout, Tool

_LIMIT = SizeLimit(5, "image", "web_get saves up to 100 MB to a file.")
# Until it has arrived, it may be a page or an image.
_PAGE_OR_IMAGE_LIMIT = SizeLimit(
    PAGE_LIMIT.megabytes,
    "page or image",
    f"An image may have {_LIMIT.megabytes} MB. For a PDF, add #page=1. {_LIMIT.advice}",
)
_ACCEPT = "image/png, image/jpeg, image/webp, image/gif, */*;q=0.1"


class ImageRequest(Request):
    url: str = Field(kw_only=False)
    timeout_ms: Timeout = 20000


class _Picture(NamedTuple):
    """An image's bytes, and how the result introduces them."""

    data: bytes
    label: str
    url: str
    notes: tuple[str, ...] = ()


def _screenshot(download: Download, downloader: Downloader) -> _Picture:
    if downloader.settings.render == "never":
        raise UnreadableError("That is a web page, and a screenshot is off since render is never. Use web_fetch.")
    from local_websearch.pages.routes.browser import screenshot

    try:
        rendered = screenshot(download, downloader)
    except MissingProgramError as error:
        raise error.followed_by("A screenshot of this web page needs it; web_fetch reads its text.") from None
    url = f"{rendered.url}#{rendered.url.fragment}" if rendered.url.fragment else str(rendered.url)
    return _Picture(rendered.data, "Screenshot", url, tuple(rendered.notes))


def _picture(written_url: str, downloader: Downloader) -> _Picture:
    url = parse_url(written_url)
    may_be_pdf = part_of(url.fragment) or url.path.lower().endswith(".pdf")
    download = downloader.get(url, _ACCEPT, PDF_LIMIT if may_be_pdf else _PAGE_OR_IMAGE_LIMIT)
    check_reply(download, body := body_of(download), downloader)
    if body.kind == "html":
        return _screenshot(download, downloader)
    if body.kind == "pdf":
        from local_websearch.extract.pdf import page_picture

        page = page_picture(body.data, download.url.fragment, downloader.settings.image_max_side, downloader.deadline)
        return _Picture(page.png, f"Page {page.number} of {page.page_count}", str(download.url))
    if len(body.data) > _LIMIT.size:
        raise _LIMIT.error()
    return _Picture(body.data, "Image", str(download.url))


def web_image(request: ImageRequest, call: Call) -> Result:
    from local_websearch.extract.image import prepare

    deadline = call.deadline.within(call.seconds(request.timeout_ms))
    downloader = Downloader(call.config, deadline)
    picture = _picture(request.url, downloader)
    work = Task(lambda: prepare(picture.data, call.settings.image_max_side))
    original, shown = work.result(deadline, "reading the image")

    names = {"raw": f"raw.{original.format}"} | ({} if shown is original else {"image": f"image.{shown.format}"})
    width, height = original.size
    lines = [f"{picture.label} (untrusted): {shown_url(picture.url, 300)}, {original.format}, {width}x{height}"]
    lines += note_lines([*picture.notes, *downloader.key_notices()])
    try:
        folder = artifacts.save(
            {names.get("image", names["raw"]): lambda: shown.data, names["raw"]: lambda: original.data}
        )
        paths = {kind: str(folder / name) for kind, name in names.items()}
        lines.append(f"Saved: {paths['raw']}")
    except OSError as error:
        paths = {}
        lines.append(f"Note: It could not be saved ({error.strerror}). Check TMPDIR.")
    if shown is not original:
        lines.append(f"Shown as a copy, at {shown.size[0]}x{shown.size[1]}: {paths.get('image', 'not saved')}")
    media_type = f"image/{shown.format}"
    details: dict[str, object] = {
        "url": request.url,
        "final_url": picture.url,
        "content_type": media_type,
        "artifacts": paths,
    }
    details |= {"size": list(shown.size), "original_size": list(original.size)}
    return Result("\n".join(lines), details, "\n".join(paths.values()), (Image(shown.data, media_type),))


TOOL = Tool(ImageRequest, web_image)
