import pytest

from tests.support.pages import manual


@pytest.fixture(autouse=True)
def cache_file(configure, tmp_path):
    configure(cache_dir=tmp_path / "cache")
    return tmp_path / "cache" / "cache.sqlite3"


@pytest.fixture
def public(service, dns, configure, monkeypatch):
    """A site that is not private, as far as the guard knows: a trusted proxy answers for it."""
    monkeypatch.setenv("http_proxy", service.url)
    configure(trust_proxy_dns=True)
    service.routes["*"] = manual()
    return service
