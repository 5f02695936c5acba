import pytest

from tests.support import commit, git


@pytest.fixture
def repo(acme):
    """The sound analysis on main, with a branch to work on."""
    commit(acme.root)
    git(acme.root, "switch", "-qc", "work")
    return acme
