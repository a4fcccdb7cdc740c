"""Addresses as a page writes them."""

import re
from urllib.parse import urljoin

_IGNORED_BY_BROWSERS = re.compile(r"[\t\r\n]")


def absolute(base: str, reference: str) -> str | None:
    """None for a reference that is no URL at all, such as `http://[broken`."""
    try:
        return urljoin(base, _IGNORED_BY_BROWSERS.sub("", reference.strip()))
    except ValueError:
        return None
