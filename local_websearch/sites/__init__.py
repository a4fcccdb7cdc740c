"""Readers for sites whose API gives a page's content better than its HTML. All requests pass the guard."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from local_websearch.extract.body import Body
from local_websearch.net.url import Url
from local_websearch.sites import github, stackexchange
from local_websearch.sites.base import Visit

SITES = (github.SITE, stackexchange.SITE)


class Match(NamedTuple):
    via: str
    read: Callable[[Visit], Body]


def reader_for(url: Url) -> Match | None:
    for site in SITES:
        for pattern, read in site.readers.items() if site.hosts.fullmatch(url.host) else ():
            if found := re.fullmatch(pattern, url.path, re.ASCII):
                return Match(f"{site.name}'s API", partial(read, **found.groupdict()))
    return None
