"""From a loaded page and the reading parameters to a Result."""

from typing import TYPE_CHECKING, Any

from local_websearch.call import Result
from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.extract.kinds import is_html_type
from local_websearch.extract.reader_input import part_of
from local_websearch.extract.readers import data_as_sent
from local_websearch.pages.load import Loaded
from local_websearch.passages.fragments import anchor_offset, entry_end, line_range, named_offset
from local_websearch.passages.outline import outline
from local_websearch.passages.pagination import Budget
from local_websearch.passages.structure import Structure
from local_websearch.show.output import Output, note_lines, shown_type, truncation
from local_websearch.show.saving import Saved, save_document
from local_websearch.show.selections import AnswerSelection, FindSelection, FocusSelection, Selection, WindowSelection
from local_websearch.show.view import View
from local_websearch.text import UNLIMITED, byte_size, duration, one_line, shown_url

if TYPE_CHECKING:
    from local_websearch.passages.json.outline import JsonOutline
    from local_websearch.show.json_values import JsonPage

_FIND_CHARS = 20_000
# The size of an outline after a cut, after a miss, and when nothing else is shown.
_OUTLINE_BYTES, _MISS_OUTLINE_BYTES, _LONG_OUTLINE_BYTES = 1000, 1500, 6000
# The header's line on what is shown, and the marker lines around the content.
_FRAME_BYTES = 240
# Shorter JSON is outlined only when nothing else is shown.
_SHORT_JSON = 100


class Reading:
    """`select` does the slow work, once. `render` is cheap, so a batch can try several sizes."""

    def __init__(self, loaded: Loaded, view: View, top: tuple[str, ...] = ()) -> None:
        self._loaded, self._view, self._top = loaded, view, top
        self._snapshot = snapshot = loaded.snapshot
        self.structure = Structure(snapshot.document, snapshot.url)
        self._details: dict[str, Any] = {}
        self._notices = [*loaded.notices, *snapshot.document.notices]
        self._selections: list[Selection] = []
        # Where the fragment's section or definition ends.
        self._entry_end: int | None = None
        self._json: JsonPage | None = None
        self._json_outline: JsonOutline | None = None
        raw = snapshot.original or snapshot.file
        self._saved = Saved(snapshot.file, {"raw": str(raw)} if raw else {})

    def open_json(self, deadline: Deadline) -> None:
        """From here on, the value that a pointer names is the content."""
        from local_websearch.extract.json_csv import json_error_reason, unparsed_notice
        from local_websearch.show.json_values import JsonPage

        view, page = self._view, JsonPage(self._snapshot.document, self._snapshot.url)
        try:
            # The body of an error has none of the keys that were expected, and says why.
            if view.fragment.lower().startswith(("/", "%2f")) and self._snapshot.status < 300:
                page = page.at(view.fragment)
            if view.focus or view.find_text or view.smart_query:
                page.check()
            if view.focus or not (view.find_text or view.offset or len(page.document.content) < _SHORT_JSON):
                self._json_outline = page.outline(deadline)
        except (ValueError, RecursionError) as error:
            self._notices.append(unparsed_notice("valid JSON", json_error_reason(error)))
        else:
            self._json, self.structure = page, Structure(page.document, page.url)

    @property
    def _is_one_value(self) -> bool:
        return bool(self._json and self._json.base)

    def _focus(self, topic: str) -> Selection | None:
        """None if nothing matches. A miss is noted."""
        if self._json:
            from local_websearch.show.json_values import JsonFocus

            values = JsonFocus(self._json, topic)
            if not values.hits:
                self._notices.append("No value shares a word with the query. Try other words, or find_text.")
            return values if values.hits else None
        from local_websearch.show.misses import miss_details, miss_sentences

        focus = FocusSelection(self.structure, topic)
        if miss := focus.ranking.miss:
            self._notices += miss_sentences(miss, "this page")
        self._notices += focus.ranking.notices
        self._details["miss"] = miss_details(miss)
        return None if focus.is_empty else focus

    def _find(self) -> Selection:
        if not self._json:
            is_html = is_html_type(self._snapshot.media_type)
            return FindSelection(self.structure, self._view.find_text, self._view.find_mode, is_html=is_html)
        from local_websearch.show.json_values import JsonFind

        return JsonFind(self._json, self._view.find_text, self._view.find_mode)

    def add_answer(self, text: str | None, notices: list[str], details: dict[str, Any]) -> None:
        """A model's answer to smart_query. With no text, `select` shows passages instead."""
        self._notices += notices
        self._details["smart_query"] = {"answered": bool(text), **details}
        if text:
            self._selections.append(AnswerSelection(text, details["model"]))

    def select(self) -> None:
        """Chooses what to show, and saves the complete text."""
        view, selections = self._view, self._selections
        unanswered = None if selections else view.smart_query
        if topic := " ".join(filter(None, [view.focus, unanswered])):
            self._details["passages"] = []
            if focus := self._focus(topic):
                selections.append(focus)
                if unanswered:
                    self._notices.append("These are the page's most relevant passages instead.")
        if view.find_text:
            selections.append(self._find())
        if (selections or view.focus) and view.offset:
            self._notices.append("offset was not used: focus, find_text and smart_query cover the whole page.")
        saved = save_document(self.structure.document, "" if self._is_one_value else self._snapshot.content_hash)
        self._saved = Saved(saved.main, saved.paths | self._saved.paths)
        self._notices += saved.notices
        # A request for a summary shares no word with the page either, and is best served by its top.
        if not selections and not view.focus and (view.output_mode != "file" or not saved.main):
            selections.append(self._window())

    def _window(self) -> WindowSelection:
        structure, view, fragment = self.structure, self._view, self._loaded.fragment
        if view.offset > len(structure.content):
            past = f"offset {view.offset} is past the end: the content has {len(structure.content)} characters."
            raise UsageError(" ".join([past, *self._loaded.notices]))
        # A pointer's value, or a PDF's pages, are all the content there is.
        is_applied = self._is_one_value or (structure.page_starts and part_of(fragment))
        if view.offset or fragment in ("", "top") or is_applied:
            return WindowSelection(structure, view.offset)
        # Line numbers mean something only in a file's own text.
        if not is_html_type(self._snapshot.media_type) and (lines := line_range(structure.content, fragment)):
            return WindowSelection(structure, *lines)
        start = anchor_offset(structure, fragment)
        start = named_offset(structure, fragment) if start is None else start
        # A redirect's fragment is untrusted text, so it is never shown.
        if start is None and fragment == view.fragment:
            may_be_left_out = structure.document.left_out and is_html_type(self._snapshot.media_type)
            advice = "Try focus, or extractor: full." if may_be_left_out else "Try focus."
            self._notices.append(f"#{shown_url(fragment, 80)} is not in the content, so this is the top. {advice}")
        if start is not None and not view.has_own_cap and view.output_mode != "inline":
            self._entry_end = entry_end(structure, start)
        return WindowSelection(structure, start or 0, self._entry_end)

    def _header(self, shown: str, max_bytes: int) -> list[str]:
        snapshot, age = self._snapshot, self._loaded.age
        title = one_line(snapshot.document.title, min(200, max_bytes // 12))
        origin = [f"via {one_line(snapshot.via)}"] if snapshot.via else []
        if age is not None:
            origin.append(f"cached, {duration(age)} old")
        return [
            *self._top,
            *([f"Title: {title}"] if title else []),
            f"URL: {shown_url(snapshot.url, max_bytes // 5)}" + (f" ({'; '.join(origin)})" if origin else ""),
            f"Shown: {shown}",
            *([f"Saved: {self._saved.main}"] if self._saved.main else []),
            *(one_line(line, max_bytes // 6) for line in note_lines(self._notices)),
        ]

    def _budget(self, selection: Selection, max_bytes: int, max_chars: int) -> Budget:
        view, parts = self._view, len(self._selections)
        if isinstance(selection, FindSelection) and not view.has_own_cap:
            return Budget(min(_FIND_CHARS, max_chars // parts), max_bytes // parts)
        own_cap = UNLIMITED if view.output_mode == "inline" else view.max_chars
        return Budget(min(own_cap, max_chars), max_bytes).split(parts)

    def _write_outline(self, output: Output, max_bytes: int, shown: range) -> bool:
        keys = self._json_outline
        if lines := keys.lines(max_bytes - 50) if keys else outline(self.structure, max_bytes - 30, shown):
            output.marker("outline: fragment, kind, characters, keys" if keys else "outline, by offset")
            output.write("\n".join(lines))
        return bool(lines)

    def _page_details(self) -> dict[str, Any]:
        snapshot = self._snapshot
        return {
            "url": self._view.url,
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
        kind = shown_type(self._snapshot.media_type) or "no declared type"
        advice = " Use web_image to look at it." if kind.startswith("image/") else ""
        # Only web_get has a line of its own on top, and it never converts a body.
        if self._top and not advice:
            advice = " Use web_fetch if it is a document, or text with a wrong type."
        text = "\n".join(self._header(f"nothing, since it is not text: {kind}, {size} bytes.{advice}", max_bytes))
        details = self._page_details() | {"size": size, "truncation": truncation("", "", None)}
        return Result(text, details, str(self._snapshot.file))

    def render(self, max_bytes: int, max_chars: int = UNLIMITED) -> Result:
        """`max_chars` is a batch's share for this page, on top of its own cap."""
        if self._snapshot.file:
            return self._file_result(max_bytes)
        content = self.structure.content
        room = max_bytes - byte_size("\n".join(self._header("", max_bytes))) - _FRAME_BYTES
        has_outline = bool(self._selections and isinstance(self._selections[0], WindowSelection))
        may_be_cut = len(content) > min(self._view.max_chars, max_chars) or byte_size(content) > room
        outline_bytes = min(_OUTLINE_BYTES, room // 8) if has_outline and may_be_cut else 0

        output = Output()
        output.marker("untrusted page content follows")
        shown = [each.write(output, self._budget(each, room - outline_bytes, max_chars)) for each in self._selections]
        span = shown[0].span if shown else None
        next_offset = span.stop if span is not None and span.stop < len(content) else None
        summary = " and ".join(part.summary for part in shown)
        is_entry_whole = next_offset == self._entry_end
        if not shown:
            size = min(_MISS_OUTLINE_BYTES, self._view.max_chars) if self._view.focus else _LONG_OUTLINE_BYTES
            is_outlined = self._write_outline(output, min(size, room, max_chars), range(0))
            summary = "only the outline" if is_outlined else "nothing"
        elif span is not None and next_offset and not is_entry_whole:
            self._write_outline(output, outline_bytes, span)
        reason = "end of this section" if is_entry_whole else "cut"
        output.marker(f"{reason}: continue with offset={next_offset}" if next_offset else "end")

        if span is None:
            summary += f" from {len(content)} characters"
        if self._is_one_value:
            summary += " of the fragment's value"
        text, highlights = output.with_header(self._header(summary, max_bytes))
        shown_text = "\n\n".join(part.text for part in shown)
        details = self._page_details() | self._details | {"content_hash": self._snapshot.content_hash}
        details["total_chars"] = len(content)
        details["truncation"] = truncation(shown_text, content, self._saved.main, next_offset)
        for part in shown:
            details |= part.details
        details |= {"highlights": highlights} if highlights else {}
        return Result(text, details, shown_text if shown and span is None else self._whole())

    def _whole(self) -> str:
        is_converted = self._snapshot.original and not self._view.has_own_format
        return (is_converted and data_as_sent(self._snapshot.get_body())) or self.structure.content
