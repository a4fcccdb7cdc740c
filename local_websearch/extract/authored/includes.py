"""Includes. A source loads the files that a page may name, and the page's reader then takes them from the Body."""

import posixpath
import re
import textwrap
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from local_websearch.deadline import cancellable
from local_websearch.extract.body import Body
from local_websearch.extract.markup import verbatim
from local_websearch.extract.text import decode
from local_websearch.text import quoted

MAX_DEPTH, MAX_FILES, MAX_BYTES = 5, 200, 5_000_000

NOT_INCLUDED_START = "[The page includes"

MARKDOWN_INCLUDE = re.compile(
    r"""(?<!-)-++8<-++[ ]++["'](?P<snippet>[^"'\n]++)["']
    | <<<[ ]++(?P<vitepress>[^\s{\[]++).*+
    | <!--[ ]*+@include:[ ]*+(?P<vitepress_page>[^\s{>]+?)(?:\{[\d,]*+\})?[ ]*+-->
    | \{\*[ ]++(?P<fastapi>\S++)[^*\n]*+\*\}
    | \{!>?[ ]*+(?P<markdown_include>[^\s!\[]++)[^{}\n]*+\}
    | \{\{\#(?:rustdoc_)?include[ ]++(?P<mdbook>[^\s{}]++)[ ]*+\}\}
    | \{%-?[ ]*+include(?:-markdown)?[ ]++["'](?P<jinja>[^"'\n]++)["'][^%\n]*+%\}""",
    re.X,
)
SNIPPET_BLOCK = re.compile(r"^[ \t]*+-+8<-+[ \t]*+\n((?:[ \t]*+[\w./;:-]*+\n){1,100}?)[ \t]*+-+8<-+[ \t]*+$", re.M)
MDX_IMPORT = re.compile(r"""^import (\w++) from ["']([^"'\n]+\.mdx?)["']""", re.M)
_DIRECTIVE = re.compile(
    r"(?:\.\. +(?:literal)?include::|[`:~]\{(?:literal)?include\}) +(\S.*+)|^include::([^\[\n]++)\[", re.M
)
_ASCIIDOC_ATTRIBUTE = re.compile(r"^:([\w-]++): ++(\S.{0,300})$", re.M)
_CSV_FILE = re.compile(r"^ ++:file: ++(\S.*+)", re.M)
# The rest of a line of Python. A triple-quoted string in it may run over lines of any indentation.
_PYTHON_LINE = r"""(?:#.*+|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|.)*+"""
_REGION_MARK = re.compile(r"-8<-+ \[(?:start|end):|#(?:end)?region\b|ANCHOR(?:_END)?:|\b(?:tag|end)::\S+\[\]")


def split_target(written: str) -> tuple[str, str]:
    """The path, and the region or the line numbers that follow a `#` or a `:`."""
    path, *part = re.split(r"[#:]", written.strip(), maxsplit=1)
    return path, "".join(part)


def source_text(data: bytes, charset: str | None) -> str:
    return verbatim(decode(data, charset)).replace("\r\n", "\n").replace("\r", "\n")


def as_single_snippets(block: re.Match[str]) -> str:
    """A match of SNIPPET_BLOCK, as a line for each file. A semicolon comments a file out."""
    return "\n".join(
        re.sub(r"\S+", r'--8<-- "\g<0>"', line) for line in block[1].split("\n") if ";" not in line
    ).rstrip()


def markdown_target(found: re.Match[str]) -> tuple[str, dict[str, str]]:
    """What a match of MARKDOWN_INCLUDE names, and its options under the names that Sphinx gives them."""
    name, target = next((name, value) for name, value in found.groupdict().items() if value)
    options = dict(re.findall(r'\b(start|end)="([^"]++)"', found[0]))
    options = {"start-after": options.get("start", ""), "end-before": options.get("end", "")}
    if numbers := re.search(r"(?:\bln\[|\[ln:|\blines=)([\d:, -]++)", found[0]):
        options["lines"] = numbers[1]
    elif name == "vitepress_page" and (numbers := re.search(r"\{(\d*+),(\d*+)\}", found[0])):
        options["lines"] = f"{numbers[1]}-{numbers[2]}"
    # These start at the project's folder.
    return f"/{target}" if name in ("snippet", "fastapi", "markdown_include") else target, options


def _targets(text: str) -> Iterator[str]:
    """More than a reader will ask for, since examples in code are among them."""
    attributes = dict(_ASCIIDOC_ATTRIBUTE.findall(text))
    for found in _DIRECTIVE.finditer(text):
        yield found[1] or re.sub(r"\{([\w-]++)\}", lambda name: attributes.get(name[1], name[0]), found[2][:300])
    for found in MARKDOWN_INCLUDE.finditer(SNIPPET_BLOCK.sub(as_single_snippets, text)):
        yield markdown_target(found)[0]
    yield from (path for _, path in MDX_IMPORT.findall(text))
    yield from _CSV_FILE.findall(text)


def _candidates(target: str, including: str, page: str) -> list[str]:
    """The paths within the root that a target may mean, best first.

    A path that starts at a project's folder (`/a`, `@/a`, `@site/a`) is tried from each folder between the root and the
    page, since the generator's configuration is not read. Any other is tried from the including file, then the page.
    """
    # Antora's `partial$a.adoc` is in the module's `partials` folder.
    path = re.sub(r"^(partial|example|page)\$", r"/\1s/", split_target(target)[0])
    if prefix := re.match(r"(?:@\w*)?/+", path):
        path, parts = path[prefix.end() :], page.split("/")
        folders = ["/".join(parts[:count]) for count in range(len(parts))]
    else:
        folders = [posixpath.dirname(including), posixpath.dirname(page)]
    paths = dict.fromkeys(posixpath.normpath(posixpath.join(folder, path)) for folder in folders)
    return [
        each for each in paths if each.split("/")[0] not in ("", ".", "..") and each.isprintable() and len(each) < 250
    ]


def with_includes(body: Body, path: str, read: Callable[[str], bytes | None]) -> Body:
    """The body with its path, and with the files that it includes. Any kind of body may be given.

    `path` is the page's POSIX path within the source's root. `read` is given such paths, normalised and never outside
    the root, and returns None for one that is missing or refused. The keys of the result's `includes` are all the paths
    that were asked for, so the page is unchanged while they and the page's own file are.
    """
    files: dict[str, bytes | None] = {}
    waiting = deque([(path, body.data, 0)] if body.kind in ("markdown", "rst", "asciidoc") else [])
    count = size = 0
    while waiting:
        including, data, depth = waiting.popleft()
        for target in cancellable(_targets(source_text(data, body.charset))):
            if (count := count + 1) > MAX_FILES:
                break
            for candidate in _candidates(target, including, path):
                if candidate not in files:
                    files[candidate] = found = read(candidate) if candidate != path else None
                    if found is not None and size + len(found) > MAX_BYTES:
                        files[candidate] = None
                    elif found and depth + 1 < MAX_DEPTH:
                        waiting.append((candidate, found, depth + 1))
                    size += len(files[candidate] or b"")
                if files[candidate] is not None:
                    break
    return replace(body, path=path, includes=files)


def _numbered_lines(lines: list[str], numbers: str) -> list[str]:
    """For ranges counted from 1, as in `1-3,7`, `2:5`, `4..-1` and `9-`."""
    chosen: list[str] = []
    for numbered in re.split(r"[,;]", numbers.replace("..-1", ".."))[:20]:
        if found := re.fullmatch(r" *(\d{0,9})(?:(-|:|\.\.)(\d{0,9}))? *", numbered):
            first = max(1, int(found[1] or 1))
            chosen += lines[first - 1 : int(found[3] or len(lines)) if found[2] else first]
    return chosen


def _python_object(lines: list[str], dotted_name: str) -> list[str]:
    """A class or a function with its decorators, found by indentation."""
    for name in dotted_name.split("."):
        decorators = r"(?:@.*+\n(?:\1[ \t)].*+\n){0,30}+\1){0,9}"
        head = rf"^([ \t]*+){decorators}(?:async )?(?:def|class) {re.escape(name)}\b.*+"
        found = re.search(rf"{head}(?:\n(?:\1[ \t)]{_PYTHON_LINE}|[ \t]*+$))*+", "\n".join(lines), re.M)
        lines = found[0].split("\n") if found else []
    return lines


def _line_number(lines: list[str], pattern: str) -> int:
    return next((number for number, line in enumerate(lines) if re.search(pattern, line)), len(lines))


def _selected(text: str, part: str, options: Mapping[str, str]) -> str:
    """`part` is line numbers or the names of regions. `options` are those of Sphinx's include directives."""
    lines = text.split("\n")
    if re.fullmatch(r"[\d,;:. -]+", part):
        lines = _numbered_lines(lines, part)
    elif part:
        regions = []
        for name in map(re.escape, part.split(";")[:20]):
            rest = lines[_line_number(lines, rf"(?:\[start:|#region |ANCHOR: ?|tag::){name}(?![\w-])") + 1 :]
            end = _line_number(rest, rf"(?:\[end:|#endregion |ANCHOR_END: ?|end::){name}(?![\w-])|#endregion\W*$")
            regions += rest[:end]
        lines = regions
    if dotted_name := options.get("pyobject"):
        lines = _python_object(lines, dotted_name)
    first, last = (re.fullmatch(r"-?\d{1,9}", options.get(key, "")) for key in ("start-line", "end-line"))
    lines = lines[int(first[0]) if first else None : int(last[0]) if last else None]
    for key, offset in (("start-after", 1), ("start-at", 0), ("end-before", 0), ("end-at", 1)):
        if marker := options.get(key, "").strip("'\""):
            edge = _line_number(lines, re.escape(marker)) + offset
            lines = lines[edge:] if key.startswith("start") else lines[:edge]
    if numbers := options.get("lines"):
        lines = _numbered_lines(lines, numbers)
    text = "\n".join(line for line in lines if not _REGION_MARK.search(line)).strip("\n")
    return textwrap.dedent(text) if part or "dedent" in options else text


class Includes:
    """What one page's reader takes from its Body, within the limits on depth and size."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._stack = [body.path]
        self._size = self._count = 0

    @contextmanager
    def text(self, target: str, options: Mapping[str, str] | None = None) -> Iterator[str | None]:
        """The selected text, or None if it is not available. Inside the block, paths start from that file."""
        files, text = self._body.includes, None
        candidates = _candidates(target, self._stack[-1], self._body.path) if files else []
        path = next((each for each in candidates if files.get(each) is not None), "")
        is_within_limits = len(self._stack) <= MAX_DEPTH and self._size <= MAX_BYTES and self._count < MAX_FILES
        if path and path not in self._stack and is_within_limits:
            self._size += len(data := files[path] or b"")
            self._count += 1
            text = _selected(source_text(data, None), split_target(target)[1], options or {})
        self._stack.append(path)
        try:
            yield text or None
        finally:
            self._stack.pop()


def not_included(target: str) -> str:
    return f"{NOT_INCLUDED_START} {quoted(target.lstrip('/'), 200)} here, which was not read.]"
