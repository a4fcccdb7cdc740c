import pytest

from local_websearch.providers.base import is_on_sites


@pytest.mark.parametrize("site", ["a.example/curl", "A.example/Curl/"])
@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.example/curl", True),
        ("https://a.example/curl/", True),
        ("https://www.a.example:8443/curl/curl/issues", True),
        ("https://a.example/curl?tab=repositories", True),
        ("https://a.example/curl#top", True),
        ("https://a.example/curlconverter", False),
        ("https://a.example/curl.html", False),
        ("https://a.example/other/curl", False),
        ("https://a.example/", False),
        ("https://b.example?next=.a.example/curl", False),
    ],
)
def test_a_sites_path_matches_whole_segments(site, url, expected):
    assert is_on_sites(url, (site,)) is expected


@pytest.mark.parametrize("url", ["https://a.example", "https://a.example?q=1", "https://a.example/any/path"])
def test_a_bare_host_matches_every_path(url):
    assert is_on_sites(url, ("a.example",))
