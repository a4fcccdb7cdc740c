"""The page from its site's API."""

from dataclasses import replace

from local_websearch import sites
from local_websearch.net.download import Downloader
from local_websearch.pages.spec import PageSpec
from local_websearch.store.snapshot import Fetched


def fetch(spec: PageSpec, downloader: Downloader) -> Fetched:
    site = sites.reader_for(spec.url)
    assert site
    body, notices = site.read(downloader)
    url = str(spec.url)
    return Fetched(body=replace(body, url=body.url or url), url=url, via=site.via, route_notices=notices)
