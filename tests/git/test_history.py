import os

import pytest

from mkdocs_epireport.git import history
from mkdocs_epireport.git.process import GitFailed, GitUnusable
from mkdocs_epireport.git.repository import Repository
from tests.support import commit, git


@pytest.fixture(scope="module", params=["sha1", "sha256"])
def clone(request, tmp_path_factory):
    """A folder in which `left` and `right` part at `fork`, and `apart` shares nothing with them."""
    folder = tmp_path_factory.mktemp("history")
    commits = {"fork": commit(folder, {"a": "1"}, f"--object-format={request.param}")}
    for name, start in ("left", ["-c", "left"]), ("right", ["-c", "right", "main"]), ("apart", ["--orphan", "apart"]):
        git(folder, "switch", "-q", *start)
        commits[name] = commit(folder, {name: name})
    return folder, commits


def test_merge_base_and_ancestry(clone):
    repository, commits = Repository.around(clone[0]), clone[1]
    assert history.merge_base(repository, "left", "right") == commits["fork"]
    assert history.merge_base(repository, "left", "apart") is None
    assert history.is_ancestor(repository, commits["fork"], "left")
    assert not history.is_ancestor(repository, "right", "left")


@pytest.mark.parametrize("revision", ["nowhere", "--all"])
def test_what_is_no_commit_is_an_error_and_not_a_no(clone, revision):
    with pytest.raises(GitFailed, match="Not a valid object name"):
        history.merge_base(Repository.around(clone[0]), revision, "left")


def test_the_variables_of_a_hook_are_ignored_and_left_as_they_were(clone, tmp_path, monkeypatch):
    commit(tmp_path)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / ".git/objects"))
    before = dict(os.environ)
    assert history.merge_base(Repository.around(clone[0]), "left", "right") == clone[1]["fork"]
    assert dict(os.environ) == before


def test_a_commit_that_a_partial_clone_lacks_is_not_fetched(tmp_path, monkeypatch):
    origin, partial = tmp_path / "origin", tmp_path / "partial"
    commit(origin, {"a": "1"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--no-checkout", "--filter=blob:none", origin.as_uri(), partial)
    later = commit(origin, {"a": "2"})
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    with pytest.raises(GitFailed):
        history.is_ancestor(Repository.around(partial), "HEAD", later)
    assert later not in git(partial, "cat-file", "--batch-check", "--batch-all-objects")


def test_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitUnusable, match="git is not installed"):
        history.merge_base(Repository.around(tmp_path), "a", "b")
