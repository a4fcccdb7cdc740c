"""A folder, or a single file, as a source. Only the user's own command names one."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from local_websearch.deadline import Deadline
from local_websearch.docsets.sources.base import UNREAD_KIND, LeftOut, Source, SourcePage
from local_websearch.docsets.sources.built_urls import BuiltUrls
from local_websearch.docsets.sources.site import url_filters
from local_websearch.docsets.sources.tree_pages import OTHER_VARIANTS, check_is_document, url_path
from local_websearch.errors import RefusedError, UsageError
from local_websearch.extract.kinds import is_source_name, may_be_openapi
from local_websearch.file_trees.base import with_tree_includes
from local_websearch.file_trees.local import LocalTree, TreeEntry
from local_websearch.file_trees.variants import other_variants
from local_websearch.pages.files import file_body
from local_websearch.pages.replies import refresh_target
from local_websearch.programs.http_reply import Reply
from local_websearch.store.docset import DocsetInfo
from local_websearch.store.snapshot import Fetched, Origin
from local_websearch.text import quoted

_OTHER_DOCUMENT = re.compile(r"\.(x?html?|pdf|docx?|pptx?|xlsx?|od[tps]|epub|ipynb)$|(^|/)readme$", re.IGNORECASE)
# Documents that we can't read, as against code, data and pictures, which nobody expects in a docset.
_UNREAD_DOCUMENT = re.compile(
    r"\.(tex|texi|texinfo|info|org|pod|rtf|chm|djvu|ps|dvi|sgml|dita|docbook|textile|(media)?wiki|rdoc|typ|rd|mobi|pages"
    r"|[1-9]|man)$",
    re.IGNORECASE,
)
_VERSION = re.compile(r"(?<!\d)\d+(?:\.\d+)+(?:_\d+)?")
_MAX_REDIRECT_PAGE_BYTES = 5000


def _without_gz(path: str) -> str:
    return re.sub(r"(?i)\.gz$", "", path)


def _is_document(path: str) -> bool:
    return is_source_name(path) or may_be_openapi(path) or bool(_OTHER_DOCUMENT.search(_without_gz(path)))


def _check_target(path: Path, named: str) -> None:
    """Only another version of what the user named will do, since a clone could replace its folder with a link."""
    if _VERSION.sub("0.0", str(path)) != _VERSION.sub("0.0", named):
        raise RefusedError(
            f"The folder now leads to {quoted(str(path), 300)}. To read that, remove the docset and add it again."
        )


class Folder(Source):
    def __init__(self, info: DocsetInfo) -> None:
        named, real = Path(info.source), Path(os.path.realpath(info.source))
        _check_target(real, info.real_folder or info.source)
        self._single_file = real if real.is_file() else None
        self._tree = LocalTree(real.parent if self._single_file else real)
        try:
            os.scandir(self._tree.root).close()
        except OSError as error:
            raise UsageError(f"Can't read {quoted(str(real), 300)}: {error.strerror}.") from None
        self._built_urls = BuiltUrls(self._tree) if info.base_url else None
        self._file_root = (real.parent if self._single_file else named).as_uri().removesuffix("/") + "/"
        self._root = info.base_url or self._file_root
        # Address -> the page's path and URL.
        self._listed: dict[str, tuple[str, str]] = {}

    @property
    def root(self) -> str:
        return self._root

    def _page(self, path: str, left_out: str = "", *, is_link: bool = False) -> SourcePage:
        published = self._built_urls.path_of(path) if self._built_urls and not left_out else path
        url = self._file_root + url_path(path) if published is None else self.root + url_path(published)
        # Of two files with one text, the one of the earlier rank is kept.
        is_alias = is_link or path != _without_gz(path) or path.endswith(("index.htm", "index.xhtml"))
        least_rank = url_filters.Rank.QUERY if is_alias else url_filters.Rank.PAGE
        self._listed[address := url_path(path)] = path, url
        return SourcePage(url, address, left_out, rank=max(url_filters.rank_of(f"/{_without_gz(address)}"), least_rank))

    def _reason_to_leave_out(self, entry: TreeEntry, variants: Collection[str], *, has_html: bool) -> str:
        path = _without_gz(entry.path)
        if entry.is_ignored:
            return "ignored by git"
        if not _is_document(path):
            return UNREAD_KIND
        if entry.path in variants:
            return OTHER_VARIANTS
        reason = url_filters.reason_to_skip(f"/{url_path(path)}") or ""
        # With no built page beside it, a source such as Sphinx's `a.rst.txt` is the only copy.
        is_only_copy = reason == url_filters.SOURCE_VIEW and not has_html and path.endswith(".txt")
        return "" if reason == url_filters.TRAP or is_only_copy else reason

    def pages(self, deadline: Deadline) -> Iterator[SourcePage]:
        if self._single_file:
            yield self._page(self._single_file.name)
            return
        entries = [
            entry
            for entry in self._tree.entries()
            if entry.path[-1:] in ("/", "")
            or _is_document(entry.path)
            or _UNREAD_DOCUMENT.search(_without_gz(entry.path))
        ]
        documents = {entry.path for entry in entries if not entry.is_ignored and _is_document(entry.path)}
        variants = other_variants(documents)
        has_html = any(_without_gz(path).endswith((".html", ".htm")) for path in documents)
        for entry in entries:
            if entry.error:
                yield self._page(entry.path)._replace(error=entry.error)
            else:
                reason = self._reason_to_leave_out(entry, variants, has_html=has_html)
                yield self._page(entry.path, reason, is_link=entry.is_link)

    def load(self, address: str, earlier: Origin | None, deadline: Deadline) -> Fetched | None:
        path, url = self._listed[address]
        # The user named a single file, so it is read even if it is hidden or ignored.
        real = self._single_file or self._tree.real_path(path)
        stamps = earlier.validators.get(url, {}) if earlier else {}
        if stamps.get(path) and all(self._tree.stamp(each) == stamp for each, stamp in stamps.items()):
            return None
        stamp = self._tree.stamp(path)
        body = with_tree_includes(file_body(str(real), url), self._tree, path)
        if len(body.data) < _MAX_REDIRECT_PAGE_BYTES and refresh_target(Reply(200), body):
            raise LeftOut(url_filters.REPEAT)
        check_is_document(body, path)
        stamps = {each: self._tree.stamp(each) for each in body.includes} | {path: stamp}
        return Fetched(body=body, url=url, media_type=body.media_type, validators={url: stamps})
