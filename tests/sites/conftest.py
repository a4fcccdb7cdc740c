import pytest

from tests.support.pages import article


@pytest.fixture
def api(site, configure):
    """An allowed server in place of the sites' APIs."""
    configure(github_url=site.url, github_raw_url=f"{site.url}/raw", stackexchange_url=site.url)
    return site


@pytest.fixture(autouse=True)
def pages(start_server, api, dns, configure, monkeypatch):
    """A proxy that answers for the sites' own pages, over plain HTTP."""
    proxy = start_server()
    proxy.routes["*"] = article("<p>From the page itself.</p>")
    dns.answers |= {host: [["127.0.0.1"]] for host in ("github.com", "stackoverflow.com")}
    configure(allow_hosts=f"{api.host},github.com,stackoverflow.com")
    monkeypatch.setenv("all_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return proxy
