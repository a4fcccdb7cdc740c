"""Reading on from a citation: its page comes from the index that holds it. No file is ever opened by its URL."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from local_websearch.deadline import Deadline
from local_websearch.docsets.cached_index import REMOTE_GROUP, indexes_folder, open_index, stored_indexes
from local_websearch.docsets.package_target import open_package_index, package_label, project_group
from local_websearch.docsets.repository_target import BRANCH_FRESH_SECONDS
from local_websearch.errors import RefusedError, WebToolError
from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.kinds import is_source_name
from local_websearch.extract.links import recorded_links
from local_websearch.extract.markup import Writer, code_block, heading, verbatim
from local_websearch.extract.to_plain_text import as_text
from local_websearch.net.guard import refusal
from local_websearch.packages.base import Package
from local_websearch.packages.lookup import find_package
from local_websearch.packages.project import find_project
from local_websearch.pages.load import Loaded
from local_websearch.settings.load import Config
from local_websearch.store.docset import Docset
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docsets import opened
from local_websearch.store.snapshot import Snapshot
from local_websearch.text import quoted

_LINE_NUMBER = re.compile(r"L\d+(C\d+)?(-|$)", re.IGNORECASE)
_CODE_FILE = re.compile(r"\.(py[ix]?|pxi|[cm]?[jt]sx?|rs|go)$")


class _Index(NamedTuple):
    docset: Docset
    # Where its pages come from, such as "the docset django".
    via: str
    package: Package | None = None


class IndexedPage(NamedTuple):
    holder: _Index
    snapshot: Snapshot


def _cached(config: Config, group: str, url: str, stack: ExitStack) -> Iterator[Docset]:
    for path in stored_indexes(config.settings, group):
        if docset := open_index(path):
            with suppress(sqlite3.Error):
                if docset.find(url):
                    yield stack.enter_context(closing(docset))
                    continue
            docset.close()


def _package_indexes(url: str, config: Config, deadline: Deadline, stack: ExitStack) -> Iterator[_Index]:
    """Those of this project alone, each brought up to date, so that no upgraded package's old text is served."""
    project = find_project(config.settings.project_dir)
    for earlier in _cached(config, project_group(project), url, stack):
        # It may be the copy of a subproject or of a workspace's member.
        user = project._replace(folder=Path(earlier.about.details.get("project", project.folder)))
        with suppress(WebToolError):
            if nearest := find_package(user, earlier.about.source, deadline):
                # One crate may use two versions of another.
                cited = (
                    each for each in nearest.other_versions if each.version == earlier.about.details.get("version")
                )
                package = next(cited, nearest)
                current = stack.enter_context(closing(open_package_index(package, config, deadline, deadline)))
                yield _Index(current, f"the index of {package_label(package)} (installed)", package)


def _candidates(url: str, config: Config, deadline: Deadline, stack: ExitStack) -> Iterator[_Index]:
    docsets = stack.enter_context(opened(config.settings)).docsets
    named = [_Index(each, f"the docset {each.name}") for each in sorted(docsets, key=lambda each: each.about.age)]
    if url.startswith("file:"):
        yield from _package_indexes(url, config, deadline, stack)
        yield from named
        return
    # GitHub's own copy has no includes and other offsets, but it is the better one once a branch may have moved.
    cached = [_Index(each, "the index of its repository") for each in _cached(config, REMOTE_GROUP, url, stack)]
    for index in (*cached, *named):
        about = index.docset.about
        is_current = about.kind == "package" or about.details.get("is_pinned") or about.age < BRANCH_FRESH_SECONDS
        if about.kind in ("repository", "package") and (is_current or config.settings.offline):
            yield index


def find_indexed_page(url: str, config: Config, deadline: Deadline, stack: ExitStack) -> IndexedPage | None:
    """For a `file://` URL, or one of a file on GitHub. What it opens stays open until `stack` closes."""
    key = page_key(url)
    for index in _candidates(key, config, deadline, stack):
        with suppress(sqlite3.Error, zlib.error):
            snapshot = index.docset.snapshot(page_id) if (page_id := index.docset.find(key)) else None
            if snapshot and not refusal(snapshot.hops, config.settings):
                return IndexedPage(index, snapshot)
    return None


def not_indexed(url: str, config: Config) -> RefusedError:
    advice = "A file:// URL can be read only as docs_search cites it; if it did, repeat that search first."
    if not indexes_folder(config.settings):
        advice = "The cache is off, so a package's index is not kept. Use docs_search with another query."
    return RefusedError(f"No index holds {quoted(url, 200)}, and no tool opens files. {advice}", rule="scheme")


def _with_left_out(document: Document) -> Document:
    """An index keeps the left-out text without its place in the page or its markup, so it goes last, as it is."""
    writer = Writer()
    writer.include(document)
    start = writer.write(heading(1, "Left-out text"))
    writer.write(code_block(verbatim(document.left_out)))
    whole = writer.document()
    notices = [notice for notice in document.notices if "extractor: full" not in notice]
    notices.append(f"The text that is usually left out follows the page, from offset={start}. find_text searches it.")
    return replace(document, content=whole.content, spans=whole.spans, left_out="", notices=notices)


def load_citation(url: str, options: ExtractOptions, config: Config, deadline: Deadline) -> Loaded | None:
    """None for a page on GitHub that no index holds. Such a `file://` URL is refused."""
    scheme, _, rest = url.partition(":")
    url, fragment = f"{scheme.lower()}:{rest}", rest.partition("#")[2]
    names_lines = bool(_LINE_NUMBER.match(fragment))
    # Only GitHub has the source's own lines.
    if names_lines and not url.startswith("file:") and not config.settings.offline:
        return None
    with ExitStack() as stack:
        page = find_indexed_page(url, config, deadline, stack)
    if not page:
        if url.startswith("file:"):
            raise not_indexed(url, config)
        return None
    document, notices = page.snapshot.document, []
    is_api = page.holder.docset.about.kind == "package" and _CODE_FILE.search(page.snapshot.url)
    if is_api:
        notices.append("These are the file's public declarations, without their code.")
    if names_lines and (document.is_rewritten or not is_source_name(page.snapshot.url)):
        fragment = ""
        notices.append("An index keeps no source, so line numbers don't apply and this is the top. Try focus.")
    if options.format == "text":
        document = as_text(document)
    elif options.format == "links":
        document = recorded_links(document, page.snapshot.url)
    if (options.extractor == "full" or options.include_comments) and document.left_out:
        document = _with_left_out(document)
    if options.selector or options.format in ("html", "xml"):
        notices.append("An index keeps only the page's text, so selector and the html and xml formats don't apply.")
    snapshot = replace(page.snapshot, document=document, via=page.holder.via)
    return Loaded(snapshot, fragment, snapshot.age, notices)
