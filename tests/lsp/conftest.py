import pytest_asyncio

from tests.evidence.conftest import remote
from tests.lsp.editor import started
from tests.support import Acme

__all__ = ["remote"]


@pytest_asyncio.fixture(loop_scope="module")
async def editor(acme):
    async with started(acme.root, base=acme.folder) as running:
        yield running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def _shared(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("lsp"))
    async with started(acme.root, base=acme.folder) as running:
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def reader(_shared):
    """One server for all the tests of a module that save nothing."""
    yield _shared
    for name in list(_shared.texts):
        _shared.close(name)
