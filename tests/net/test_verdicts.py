"""The guard's pure functions. Nothing here makes a connection."""

from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_websearch.errors import RefusedError, UsageError
from local_websearch.net.addresses import broken_rule
from local_websearch.net.guard import Hop, judge, judge_name
from local_websearch.net.proxy import proxy_for
from local_websearch.net.url import parse_url
from local_websearch.settings.model import Settings

RULES = {
    "loopback": "127.0.0.1 127.255.255.255 ::1",
    "unspecified": "0.0.0.0 0.1.2.3 ::",
    "private": "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 fc00::1 fd12::1 fec0::1",
    "link-local": "169.254.1.1 fe80::1",
    "metadata": "169.254.169.254 100.100.100.200 192.0.0.192 168.63.129.16 fd00:ec2::254",
    "cgnat": "100.64.0.0 100.127.255.255",
    "multicast": "224.0.0.1 239.255.255.250 ff02::1",
    "documentation": "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1",
    "benchmarking": "198.18.0.5 198.19.255.255",
    "reserved": "192.0.0.9 192.88.99.1 240.0.0.1 255.255.255.255 2001::1 4000::1 5f00::1 100::1",
    "IPv4-mapped cgnat": "::ffff:100.64.0.1",
    "IPv4-mapped reserved": "::ffff:8.8.8.8",
    "IPv4-translated loopback": "::ffff:0:127.0.0.1",
    "IPv4-compatible loopback": "::127.0.0.1",
    "NAT64 loopback": "64:ff9b::7f00:1",
    "NAT64 metadata": "64:ff9b::a9fe:a9fe",
    "6to4 loopback": "2002:7f00:1::",
    None: "8.8.8.8 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 198.20.0.0 2606:4700::1 64:ff9b::808:808",
}


@pytest.mark.parametrize(("address", "rule"), [(each, rule) for rule, many in RULES.items() for each in many.split()])
def test_each_address_gets_its_rule(address, rule):
    assert broken_rule(address) == rule


@given(st.ip_addresses(v=4))
def test_a_refused_address_is_refused_in_every_ipv6_disguise(address: IPv4Address):
    number = int(address)
    disguises = [0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80, number]
    assert not broken_rule(str(address)) or all(broken_rule(str(IPv6Address(each))) for each in disguises)


@pytest.mark.parametrize(
    ("url", "rule"),
    [
        *((f"http://{host}/", "numeric-host") for host in "127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.01".split()),
        *((f"http://{host}/", "numeric-host") for host in ("127.0.0.1.", "１２７.０.０.１", "127。0。0。1", "a.0x1")),
        *((f"http://{host}/", "host-spelling") for host in ("%31%32%37.0.0.1", "a.test\\.b.test", "[fe80::1%25eth0]")),
        *((url, "credentials") for url in ("http://me:pw@a.test/", "http://127.1\\@a.test/", "http://@a.test")),
        *((url, "scheme") for url in ("file:///etc/passwd", "FTP://a.test", "javascript:alert(1)", "gopher://a")),
    ],
)
def test_odd_urls_are_refused_by_name(url, rule):
    with pytest.raises(RefusedError, match=f"rule: {rule}") as refusal:
        parse_url(url)
    assert "pw" not in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["", "http:/127.0.0.1", "http:///a", "http://a\tb/", "http://a:99999/", "two words", "a.test/" + "x" * 8200]
)
def test_malformed_urls_are_usage_errors(url):
    with pytest.raises(UsageError):
        parse_url(url)


@pytest.mark.parametrize("path", ["/home/a.py", "./a.md", "../a.md", "~/a.md"])
def test_a_path_is_called_a_path(path):
    with pytest.raises(UsageError, match="is a path, not a URL"):
        parse_url(path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("  Example.COM/A b?q=é#top\n", "https://example.com/A%20b?q=%C3%A9"),
        ("HTTP://example.com.:80", "http://example.com/"),
        ("<https://example.com?a[x]=1>", "https://example.com/?a[x]=1"),
        ("localhost:3000/app", "http://localhost:3000/app"),
        ("//example.com/a%20b", "https://example.com/a%20b"),
        ("https://faß.de/", "https://xn--fa-hia.de/"),
        ("http://[2606:4700:0::1]:8080", "http://[2606:4700::1]:8080/"),
    ],
)
def test_urls_as_people_type_them(typed, meant):
    assert str(parse_url(typed)) == meant


@pytest.mark.parametrize("entry", ["dev.test", " DEV.test:3000", "http://dev.test:3000/"])
def test_allow_hosts_opens_that_host_alone(entry):
    settings = Settings(allow_hosts=entry)
    judge(Hop("dev.test", 3000, ("10.0.0.1",)), settings)
    with pytest.raises(RefusedError, match=r"--allow-host other\.test:3000"):
        judge(Hop("other.test", 3000, ("10.0.0.1",)), settings)


@pytest.mark.parametrize("address", ["169.254.169.254", "169.254.0.9", "fe80::1", "::ffff:a9fe:a9fe", "fd00:ec2::254"])
def test_nothing_opens_link_local_or_metadata(address):
    with pytest.raises(RefusedError, match="No setting opens"):
        judge(Hop("dev.test", 80, (address,)), Settings(allow_hosts="dev.test"))


def test_metadata_names_are_refused_unresolved():
    with pytest.raises(RefusedError, match="metadata"):
        judge_name("metadata.google.internal")


def test_one_private_address_among_public_ones_refuses():
    with pytest.raises(RefusedError, match="rule: private"):
        judge(Hop("a.test", 443, ("8.8.8.8", "192.168.0.1")), Settings())


def test_a_vpns_fake_addresses_are_named_with_their_setting():
    hop = Hop("a.test", 443, ("198.18.0.5",))
    with pytest.raises(RefusedError, match=r"VPN.*allow_fake_addresses"):
        judge(hop, Settings())
    judge(hop, Settings(allow_fake_addresses=True))
    with pytest.raises(RefusedError):
        judge(hop._replace(host="198.18.0.5"), Settings(allow_fake_addresses=True))


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_proxied"),
    [
        ("", "a.test", True),
        ("*", "a.test", False),
        ("b.test, .A.test", "www.a.test", False),
        ("a.test", "data.test", True),
        ("a.test:80", "a.test", True),
        ("a.test:443", "a.test", False),
        ("10.0.0.0/8", "10.1.2.3", False),
        ("[::1]", "::1", False),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, host, is_proxied):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert bool(proxy_for("https", host, 443, Settings())) == is_proxied
    assert proxy_for("https", host, 443, Settings(use_proxy=False)) is None
