import pytest

from tests.git_server import publish


@pytest.fixture
def remote(acme, server):
    return publish(acme, server)
