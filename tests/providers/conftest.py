import pytest

from tests.providers import replies


class StandIns:
    """Providers on one loopback server, each under its own name."""

    def __init__(self, server, configure, monkeypatch):
        self.server, self._configure, self._monkeypatch = server, configure, monkeypatch
        self._routes = {}
        server.routes["*"] = self._answer

    def _answer(self, request):
        route = self._routes[request.path.split("/")[1]]
        reply = route(request) if callable(route) else route
        return replies.Reply(reply) if isinstance(reply, dict) else reply

    def serve(self, name, route=None, key=None):
        """With no route, the provider's good reply."""
        good = "exa_with_key" if name == "exa" and key else name
        self._routes[name] = getattr(replies, good)() if route is None else route
        self._configure(**{f"{name}_url": f"{self.server.url}/{name}"})
        if key:
            self._monkeypatch.setenv(f"{name.upper()}_API_KEY", key)

    def asked(self):
        return [request.path.split("/")[1] for request in self.server.requests]

    @property
    def last(self):
        return self.server.requests[-1]


@pytest.fixture
def web(service, configure, monkeypatch):
    return StandIns(service, configure, monkeypatch)
