"""web_image: an image, for a model to look at."""

from pydantic import Field

from local_websearch.call import Call, Image, Result
from local_websearch.deadline import Task
from local_websearch.net.download import Downloader
from local_websearch.net.url import parse_url
from local_websearch.pages.replies import body_of, check_reply
from local_websearch.programs.http_reply import SizeLimit
from local_websearch.store import artifacts
from local_websearch.text import one_line
from local_websearch.tools.base.registry import Tool
from local_websearch.tools.base.request import Request, Timeout

_LIMIT = SizeLimit(5, "image", "web_get saves up to 100 MB to a file.")


class ImageRequest(Request):
    url: str = Field(kw_only=False)
    timeout_ms: Timeout = 20000


def web_image(request: ImageRequest, call: Call) -> Result:
    from local_websearch.extract.image import prepare

    deadline = call.deadline.within(request.timeout_ms / 1000)
    accept = "image/png, image/jpeg, image/webp, image/gif, */*;q=0.1"
    downloader = Downloader(call.config, deadline)
    download = downloader.get(parse_url(request.url), accept, _LIMIT)
    check_reply(download, body_of(download), downloader)
    work = Task(lambda: prepare(download.reply.body, call.settings.image_max_side))
    original, shown = work.result(deadline, "reading the image")

    names = {"raw": f"raw.{original.format}"} | ({} if shown is original else {"image": f"image.{shown.format}"})
    lines = [
        f"Image (untrusted): {one_line(str(download.url))}, {original.format}, {original.size[0]}x{original.size[1]}"
    ]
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
        lines.append(f"Shown upright and still, at {shown.size[0]}x{shown.size[1]}: {paths.get('image', 'not saved')}")
    media_type = f"image/{shown.format}"
    details: dict[str, object] = {
        "url": request.url,
        "final_url": str(download.url),
        "content_type": media_type,
        "artifacts": paths,
    }
    details |= {"size": list(shown.size), "original_size": list(original.size)}
    return Result("\n".join(lines), details, "\n".join(paths.values()), (Image(shown.data, media_type),))


TOOL = Tool(ImageRequest, web_image)
