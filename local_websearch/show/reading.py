"""From a loaded page and the reading parameters to a Result."""

from typing import Any

from local_websearch.call import Call, Result
from local_websearch.errors import UsageError
from local_websearch.extract.kinds import is_html_type
from local_websearch.pages.load import Loaded
from local_websearch.passages.fragments import anchor_offset, line_range
from local_websearch.passages.outline import outline
from local_websearch.passages.structure import Structure
from local_websearch.passages.window import Budget
from local_websearch.show.output import Output, note_lines, truncation
from local_websearch.show.saving import Saved, save_document
from local_websearch.show.selections import AnswerSelection, FindSelection, FocusSelection, Selection, WindowSelection
from local_websearch.text import UNLIMITED, byte_size, duration, one_line
from local_websearch.tools.base.request import ReadingRequest

_FIND_CHARS = 20_000
_OUTLINE_BYTES, _LONG_OUTLINE_BYTES = 1000, 6000
# The header's line on what is shown, and the marker lines around the content.
_FRAME_BYTES = 200


class Reading:
    """The slow work is done once, here. `render` is cheap, so that a batch can try several sizes."""

    def __init__(self, loaded: Loaded, request: ReadingRequest, call: Call, top: tuple[str, ...] = ()) -> None:
        self._loaded, self._request, self._top = loaded, request, top
        self._snapshot = snapshot = loaded.snapshot
        self._structure = Structure(snapshot.document)
        self._details: dict[str, Any] = {}
        self._notices = [*loaded.notices, *snapshot.document.notices]
        if snapshot.file:
            self._selections = []
            self._saved = Saved(snapshot.file, {"raw": str(snapshot.file)})
        else:
            self._selections = self._select(call)
            self._saved = save_document(snapshot.document, snapshot.content_hash)
        self._saved.paths |= {"raw": str(snapshot.original)} if snapshot.original else {}
        self._notices += self._saved.notices
        if not self._selections and not self._saved.main:
            self._selections = [self._window()]

    def _select(self, call: Call) -> list[Selection]:
        request = self._request
        selections: list[Selection] = []
        topics = [request.focus] if request.focus else []
        is_unanswered = False
        if request.smart_query:
            from local_websearch.answers.smart_query import smart_answer

            smart = smart_answer(self._structure, request.smart_query, call)
            self._notices += smart.notices
            self._details["smart_query"] = {"answered": bool(smart.text), **smart.details}
            if smart.text:
                selections.append(AnswerSelection(smart.text, smart.details["model"]))
            else:
                topics.append(request.smart_query)
                is_unanswered = True
        if topics:
            focus = FocusSelection(self._structure, " ".join(topics), self._snapshot.url)
            if focus.passages:
                selections.append(focus)
                self._notices += ["These are the page's most relevant passages instead."] * is_unanswered
            else:
                self._notices.append("No passage shares a word with the question. Try other words, or find_text.")
        if request.find_text:
            selections.append(FindSelection(self._structure, request.find_text, request.find_mode))
        if selections and request.offset:
            self._notices.append("offset was not used: focus, find_text and smart_query cover the whole page.")
        return selections or ([] if request.output_mode == "file" else [self._window()])

    def _window(self) -> WindowSelection:
        structure, offset, fragment = self._structure, self._request.offset, self._loaded.fragment
        if offset > len(structure.content):
            changed = "".join(f" {notice}" for notice in self._loaded.notices)
            raise UsageError(
                f"offset {offset} is past the end: the content has {len(structure.content)} characters.{changed}"
            )
        if offset or fragment in ("", "top"):
            return WindowSelection(structure, offset)
        # Line numbers mean something only in a file's own text.
        if not is_html_type(self._snapshot.media_type) and (lines := line_range(structure.content, fragment)):
            return WindowSelection(structure, *lines)
        start = anchor_offset(structure, fragment)
        if start is None:
            self._notices.append(f"#{one_line(fragment, 80)} is not in the content, so this is the top. Try find_text.")
        return WindowSelection(structure, start or 0)

    def _header(self, shown: str, max_bytes: int) -> list[str]:
        snapshot, age = self._snapshot, self._loaded.age
        title = one_line(snapshot.document.title, min(200, max_bytes // 12))
        origin = [f"via {one_line(snapshot.via)}"] if snapshot.via else []
        origin += [] if age is None else [f"cached, {duration(age)} old"]
        return [
            *self._top,
            *([f"Title: {title}"] if title else []),
            f"URL: {one_line(snapshot.url, max_bytes // 5)}" + (f" ({'; '.join(origin)})" if origin else ""),
            f"Shown: {shown}",
            *([f"Saved: {self._saved.main}"] if self._saved.main else []),
            *(one_line(line, max_bytes // 6) for line in note_lines(self._notices)),
        ]

    def _budget(self, selection: Selection, max_bytes: int) -> Budget:
        request = self._request
        chars = UNLIMITED if request.output_mode == "inline" else request.max_chars
        if isinstance(selection, FindSelection) and "max_chars" not in request.model_fields_set:
            return Budget(_FIND_CHARS, max_bytes // len(self._selections))
        return Budget(chars, max_bytes).split(len(self._selections))

    def _write_outline(self, output: Output, max_bytes: int, shown: range) -> None:
        if lines := outline(self._structure, max_bytes - 30, shown):
            output.marker("outline, by offset")
            output.write("\n".join(lines))

    def _facts(self) -> dict[str, Any]:
        snapshot = self._snapshot
        return {
            "url": self._request.url,
            "final_url": snapshot.url,
            "status": snapshot.status,
            "content_type": snapshot.media_type,
            "title": one_line(snapshot.document.title),
            "metadata": snapshot.document.metadata,
            "via": snapshot.via or None,
            "cached": self._loaded.age is not None,
            "age_seconds": round(self._loaded.age or 0),
            "notices": self._notices,
            "artifacts": self._saved.paths,
        }

    def _file_result(self, max_bytes: int) -> Result:
        assert self._snapshot.file
        size = self._snapshot.file.stat().st_size
        kind = self._snapshot.media_type or "no declared type"
        advice = " Use web_image to look at it." if kind.startswith("image/") else ""
        text = "\n".join(self._header(f"nothing, since it is not text: {kind}, {size} bytes.{advice}", max_bytes))
        details = self._facts() | {"size": size, "truncation": truncation("", "", None)}
        return Result(text, details, str(self._snapshot.file))

    def render(self, max_bytes: int) -> Result:
        if self._snapshot.file:
            return self._file_result(max_bytes)
        content = self._structure.content
        room = max_bytes - byte_size("\n".join(self._header("", max_bytes))) - _FRAME_BYTES
        has_outline = bool(self._selections and isinstance(self._selections[0], WindowSelection))
        may_be_cut = len(content) > self._request.max_chars or byte_size(content) > room
        outline_bytes = min(_OUTLINE_BYTES, room // 8) if has_outline and may_be_cut else 0

        output = Output()
        output.marker("untrusted page content follows")
        shown = [each.write(output, self._budget(each, room - outline_bytes)) for each in self._selections]
        span = shown[0].span if shown else None
        next_offset = span.stop if span is not None and span.stop < len(content) else None
        if not shown:
            self._write_outline(output, min(_LONG_OUTLINE_BYTES, room), range(0))
        elif span is not None and next_offset:
            self._write_outline(output, outline_bytes, span)
        output.marker(f"cut: continue with offset={next_offset}" if next_offset else "end")

        summary = " and ".join(part.summary for part in shown) or "only the outline"
        summary += f" from {len(content)} characters" if span is None else ""
        text, highlights = output.under(self._header(summary, max_bytes))
        shown_text = "\n\n".join(part.text for part in shown)
        details = self._facts() | self._details | {"content_hash": self._snapshot.content_hash}
        details["total_chars"] = len(content)
        details["truncation"] = truncation(shown_text, content, self._saved.main, next_offset)
        for part in shown:
            details |= part.details
        details |= {"highlights": highlights} if highlights else {}
        return Result(text, details, shown_text if shown and span is None else content)
