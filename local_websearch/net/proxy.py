"""Which proxy the standard variables name for a host. We decide, since a pin holds only without a proxy."""

import os
import re
from ipaddress import ip_address, ip_network

from local_websearch.settings.model import Settings


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def _exempts(entry: str, host: str, port: int) -> bool:
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        name = entry.removesuffix(f":{port}").strip("[]").lstrip("*").strip(".")
        return entry == "*" or bool(name and f".{host}".endswith(f".{name}"))


def proxy_for(scheme: str, host: str, port: int, settings: Settings) -> str | None:
    proxy = _variable(f"{scheme}_proxy") or _variable("all_proxy")
    if not proxy or not settings.use_proxy:
        return None
    exemptions = re.findall(r"[^\s,]+", _variable("no_proxy").lower())
    return None if any(_exempts(entry, host, port) for entry in exemptions) else proxy
