import pytest

from tests.git_server import GitServer, publish


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = GitServer(tmp_path)
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    yield server
    server.stop()


@pytest.fixture
def remote(acme, server):
    return publish(acme, server)
