import pytest

from tests.answers.chat import CHAT, says


@pytest.fixture
def model(service, configure):
    """An OpenAI-compatible server that is configured as the model."""
    service.routes[CHAT] = says("Nine tons.")
    configure(smart_query_url=f"{service.url}/v1", smart_query_model="tiny")
    return service
