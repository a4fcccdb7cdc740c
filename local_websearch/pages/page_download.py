"""Getting a page's Document: from a site's API, from a fetch provider, or from the page's own server."""

import importlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from local_websearch import sites
from local_websearch.deadline import Task
from local_websearch.errors import (
    BlockedError,
    NeedsJavaScriptError,
    NetworkError,
    UnreadableError,
    UsageError,
    WebToolError,
)
from local_websearch.extract.document import Document, ExtractOptions
from local_websearch.extract.pipeline import Source, extract, finish_markdown, xml_run
from local_websearch.extract.text import markdown_document
from local_websearch.net.download import Download, Downloader
from local_websearch.net.guard import is_private
from local_websearch.net.resolve import check
from local_websearch.net.url import Url, parse_url
from local_websearch.pages.failures import USE_A_PROVIDER, check_reply, source_of
from local_websearch.pages.snapshots import note_origin
from local_websearch.programs.trafilatura import Trafilatura
from local_websearch.settings.load import Config
from local_websearch.settings.model import Settings
from local_websearch.store import artifacts
from local_websearch.store.snapshot import Snapshot

_MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, */*;q=0.1"
_HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.1"
# A shortcut may take this share of the time, so that the page itself can still be fetched.
_SHORTCUT_SHARE = 0.5
# For curl to be started and given its URL, which a busy thread would delay.
_HEAD_START_SECONDS = 0.03


@cache
def _prepare_while_waiting() -> None:
    """What only a downloaded page needs is done behind the wait for the first server."""

    def prepare() -> None:
        time.sleep(_HEAD_START_SECONDS)
        importlib.import_module("local_websearch.extract.html")
        importlib.import_module("local_websearch.extract.html.choose.model").load_model()
        importlib.import_module("local_websearch.show.reading")
        artifacts.sweep()

    Task(prepare)


@dataclass
class PageDownload:
    url: Url
    options: ExtractOptions
    config: Config
    trafilatura: Trafilatura
    # The fetch provider, whether the caller named it, and the parameters given for it.
    provider: str | None = None
    provider_is_named: bool = False
    provider_options: Mapping[str, Any] = field(default_factory=dict)
    on_downloaded: Callable[[], None] = lambda: None
    notices: list[str] = field(default_factory=list)

    @property
    def needs_html(self) -> bool:
        options = self.options
        return bool(options.selector) or options.extractor != "auto" or options.format in ("html", "xml")

    def __call__(self, downloader: Downloader) -> Snapshot:
        if self.config.settings.offline:
            raise NetworkError(f"Offline, and the cache has no copy of {self.url} that was read with these options.")
        snapshot = None
        if self.provider and self._provider_may_see(downloader):
            if self.provider_is_named:
                return self._from_provider(downloader)
            snapshot = self._shortcut(self.provider, self._from_provider, downloader)
        if not snapshot and not self.needs_html and self.config.settings.site_readers:
            snapshot = self._from_site_reader(downloader)
        try:
            snapshot = snapshot or self._from_server(downloader)
        except WebToolError as error:
            error.message = "\n".join([error.message, *self.notices])
            raise
        if self.provider_options and snapshot.via != self.provider:
            self.notices.append(f"Not honoured, since no fetch provider was used: {', '.join(self.provider_options)}.")
        snapshot.document.notices[:0] = self.notices
        return snapshot

    def _provider_may_see(self, downloader: Downloader) -> bool:
        if self.needs_html and not self.provider_is_named:
            return False
        # The provider's fetch is not ours to pin, but a refused URL must not even be disclosed.
        hop = check(self.url, self.config.settings, downloader.deadline)
        downloader.hops.append(hop)
        # Nor is an allowed private one, except to an instance of the user's own, which may be able to reach it.
        setting = f"{self.provider}_url"
        if not is_private([hop]) or getattr(self.config.settings, setting) != Settings.model_fields[setting].default:
            return True
        if self.provider_is_named:
            raise UsageError(f"{self.provider} can't reach the private host {hop.host}. Use provider: direct.")
        return False

    def _shortcut(self, name: str, read: Callable[[Downloader], Snapshot], downloader: Downloader) -> Snapshot | None:
        share = downloader.deadline.within(downloader.deadline.remaining() * _SHORTCUT_SHARE)
        own = Downloader(downloader.settings, share)
        try:
            snapshot = read(own)
        except WebToolError as error:
            self.notices.append(f"Fell back to the page itself, since {name} failed: {error.message}")
            return None
        downloader.hops += own.hops
        return snapshot

    def _from_provider(self, downloader: Downloader) -> Snapshot:
        from local_websearch.providers.registry import PROVIDERS, service_for
        from local_websearch.providers.turns import turn

        provider = PROVIDERS[self.provider or ""]
        assert provider.fetch
        service = service_for(provider, self.config, downloader.deadline)
        with turn(provider, service):
            page = provider.fetch(str(self.url), self.provider_options, service)
        if not page.markdown.strip():
            raise UnreadableError(f"{provider.name} found no text on the page. Try provider: direct.")
        document = markdown_document(page.markdown, page.title)
        unmet = sorted(self.provider_options.keys() - (set(provider.fetch_parameters) - page.unhonoured))
        unmet += ["selector, extractor and the html and xml formats"] if self.needs_html else []
        document.notices += [f"Not honoured by {provider.name}: {', '.join(unmet)}."] if unmet else []
        document.notices += service.key.notices() if service.key else []
        try:
            final_url = parse_url(page.url)
        except WebToolError:
            final_url = self.url
        return Snapshot(finish_markdown(document, self.options), str(final_url), via=provider.name)

    def _from_site_reader(self, downloader: Downloader) -> Snapshot | None:
        if not (found := sites.reader_for(self.url)):
            return None
        site, read = found

        def snapshot(own: Downloader) -> Snapshot:
            document = read(own)
            document = finish_markdown(document, self.options) if document.is_markdown else document
            return Snapshot(document, str(self.url), via=f"{site}'s API")

        return self._shortcut(f"{site}'s API", snapshot, downloader)

    def _from_server(self, downloader: Downloader) -> Snapshot:
        options = self.options
        if run := xml_run(options):
            self.trafilatura.warm_up(run, downloader.deadline)
        _prepare_while_waiting()
        takes_markdown = not self.needs_html and options.include_links and options.include_tables
        download, source = self._get_page(downloader, _MARKDOWN_FIRST if takes_markdown else _HTML_FIRST)
        self.on_downloaded()
        snapshot = Snapshot(Document(""), str(download.url), fragment=download.url.fragment)
        if takes_markdown and (alternate := self._get_alternate(download, source, downloader)):
            snapshot.via = f"its Markdown version, {alternate.url}"
            download, source = alternate, replace(source_of(alternate), media_type="text/markdown")
        if source.kind == "binary":
            name = artifacts.raw_name(download.url.path, source.media_type)
            snapshot.file = artifacts.save({name: lambda: source.body}) / name
        else:
            snapshot.document = self._extract(source, downloader)
        return note_origin(snapshot, download)

    def _extract(self, source: Source, downloader: Downloader) -> Document:
        try:
            return extract(source, self.options, self.trafilatura, downloader.deadline)
        except (NeedsJavaScriptError, BlockedError) as error:
            error.message = f"{error.message} {USE_A_PROVIDER}"
            raise

    def _get_page(self, downloader: Downloader, accept: str) -> tuple[Download, Source]:
        url = self.url
        while True:
            download = downloader.get(url, accept)
            if download.reply.status == 406 and accept != _HTML_FIRST:
                download = downloader.get(download.url, _HTML_FIRST)
            source = source_of(download)
            check_reply(download, source)
            if source.kind != "html" or not (target := source.page.refresh_url):
                return download, source
            url = downloader.redirect(download.url, target)

    def _get_alternate(self, page: Download, source: Source, downloader: Downloader) -> Download | None:
        if source.kind != "html" or not (link := source.page.markdown_alternate):
            return None
        share = downloader.deadline.within(downloader.deadline.remaining() * _SHORTCUT_SHARE)
        own = Downloader(downloader.settings, share, downloader.validators)
        try:
            url = page.url.follow(link)
            # Some sites point every page at their index, which is no stand-in for it.
            if url.origin != page.url.origin or url.path.endswith(("/llms.txt", "/llms-full.txt")):
                return None
            found = own.get(url, "text/markdown, text/plain;q=0.9")
        except WebToolError:
            return None
        is_text = source_of(found).kind in ("markdown", "text") and found.reply.body.strip()
        if not (found.reply.ok and is_text and found.url.origin == page.url.origin):
            return None
        downloader.hops += own.hops
        return found
