"""From a URL to addresses that have passed the guard."""

import socket
from ipaddress import ip_address

from local_websearch.deadline import Deadline, Task
from local_websearch.errors import NetworkError, TimedOutError
from local_websearch.net.guard import Hop, judge, judge_name
from local_websearch.net.proxy import proxy_for
from local_websearch.net.url import Url, is_address
from local_websearch.settings.model import Settings, split_host_port


def _ask_system(host: str) -> list[str]:
    try:
        return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError as error:
        raise NetworkError(f"The name {host} did not resolve ({error.strerror}). Check it, and the network.") from None


def _ask_servers(host: str, servers: list[str], seconds: float) -> list[str]:
    import dns.exception
    import dns.nameserver
    import dns.resolver

    resolver = dns.resolver.Resolver(configure=False)
    resolver.nameservers = [
        dns.nameserver.Do53Nameserver(address, port or 53) for address, port in map(split_host_port, servers)
    ]
    try:
        return list(resolver.resolve_name(f"{host}.", lifetime=seconds).addresses())
    except dns.exception.Timeout:
        raise TimedOutError(f"Timed out resolving {host}: no answer from dns_servers. Check that setting.") from None
    except dns.exception.DNSException:
        raise NetworkError(f"The name {host} did not resolve through dns_servers. Check both.") from None


def _known_without_dns(host: str) -> tuple[str, ...]:
    if is_address(host):
        return (host,)
    return ("127.0.0.1", "::1") if host == "localhost" or host.endswith(".localhost") else ()


def _look_up(host: str, settings: Settings, deadline: Deadline) -> tuple[str, ...]:
    # getaddrinfo has no timeout and can't be interrupted, hence the thread.
    seconds = min(deadline.remaining(), 120)
    task = Task(
        lambda: _ask_servers(host, settings.dns_servers, seconds) if settings.dns_servers else _ask_system(host)
    )
    found = task.result(deadline, f"resolving {host}")
    if not found:
        raise NetworkError(f"The name {host} has no address. Check it.")
    return tuple(dict.fromkeys(str(ip_address(address.partition("%")[0])) for address in found))


def check_without_dns(url: Url, settings: Settings) -> None:
    """Refuse what the URL alone shows to be private."""
    judge_name(url.host)
    if addresses := _known_without_dns(url.host):
        judge(Hop(url.host, url.port, addresses), settings)


def check(url: Url, settings: Settings, deadline: Deadline) -> Hop:
    judge_name(url.host)
    addresses = _known_without_dns(url.host)
    if not addresses and proxy_for(url.scheme, url.host, url.port, settings):
        # Where only the proxy has DNS, a local resolver may stay silent: leave time for the fetch.
        try:
            addresses = _look_up(url.host, settings, deadline.within(min(5, deadline.remaining() / 2)))
        except (NetworkError, TimedOutError):
            deadline.check(f"resolving {url.host}")
    elif not addresses:
        addresses = _look_up(url.host, settings, deadline)
    hop = Hop(url.host, url.port, addresses)
    judge(hop, settings)
    return hop
