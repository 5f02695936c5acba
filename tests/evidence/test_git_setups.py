"""However git is set up, the results are those of a plain set-up."""

import hashlib
import os
import sys

import pytest
import yaml

from mkdocs_epireport.evidence.sources.clone import as_mirror, is_remote, path_of
from mkdocs_epireport.runtime import cache
from tests.evidence.test_verification import SOUND
from tests.support import EVICT, IDENTITY, commit, epireport, git, write


@pytest.fixture
def configure_git(tmp_path, monkeypatch):
    file = tmp_path / "gitconfig"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))
    return lambda settings: [git(tmp_path, "config", "--file", file, *pair) for pair in settings.items()]


def test_a_bare_mirror_where_those_must_be_explicit(acme, configure_git):
    git(acme.root, "clone", "-q", "--bare", acme.source, "../bare.git")
    acme.configure({"mirrors": {IDENTITY: "../bare.git"}})
    configure_git({"safe.bareRepository": "explicit"})
    assert (acme.run("check").out, acme.run("drift").status) == (SOUND, 0)
    assert acme.run("init", "other", "--repo", "../bare.git").status == 0


def test_a_fetch_where_bare_repositories_must_be_explicit(remote, configure_git):
    configure_git({"safe.bareRepository": "explicit"})
    assert (remote.run("check").out, remote.run("drift", "--to", "HEAD~1").status) == (SOUND, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
@pytest.mark.parametrize("base", ["git@alias:ROOT/", "ssh://git@alias/ROOT/", "ROOT/", "file://ROOT/"])
def test_an_identity_that_the_user_rewrites(remote, server, configure_git, base):
    # In place of ssh, a shell on this machine runs the command that git gives as the last argument.
    ssh = "sh -c 'for last; do :; done; eval \"git ${last#git-}\"' ssh"
    rewrite = f"url.{base.replace('ROOT', str(server.root))}.insteadOf"
    configure_git({rewrite: f"https://{server.host}/", "core.sshCommand": ssh, "ssh.variant": "ssh"})
    assert (remote.run("check").out, remote.run("drift").status, server.requests) == (SOUND, 0, [])


def test_diff_settings_do_not_change_drift(acme, configure_git, monkeypatch):
    commit(acme.source, {"src/evict.py": None, "lib/evict.py": "# New.\n" + EVICT.replace("(now):", "(then):")})
    plain = acme.run("drift", "--format", "json")
    settings = {"orderFile": "nowhere", "external": "false", "context": "9", "algorithm": "odd", "renames": "false"}
    configure_git({f"diff.{name}": value for name, value in settings.items()} | {"color.ui": "always"})
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    assert acme.run("drift", "--format", "json") == plain
    assert plain.json["analyses"][0]["quotations"][1]["now"] == {"path": "lib/evict.py", "ranges": [[7, 8]]}


@pytest.mark.parametrize(("captured", "checked_out"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_a_text_capture_whose_line_endings_git_converted(acme, captured, checked_out):
    text, url = "The paper\nsays so.\n", "https://example.org/paper"
    digest = hashlib.sha256(text.replace("\n", captured).encode()).hexdigest()
    write(acme.root, {"paper.txt": text.replace("\n", checked_out)})
    acme.configure({"mirrors": {IDENTITY: str(acme.source), url: "paper.txt"}})
    front = f"id: SRC-2\nkind: capture\nidentity: {url}\nrevision: May\nsha256: {digest}"
    acme.write({"z.md": f"---\n{front}\n---\n> paper says so\n> --- SRC-2 `paper.txt`\n"})
    assert "3 of 3 quotations" in acme.run("check").out


def test_a_treeless_clone_gets_a_remedy_that_works(acme, tmp_path):
    git(acme.source, "config", "uploadpack.allowFilter", "true")
    commit(acme.source, {"src/later.py": "later\n"})
    git(tmp_path, "clone", "-q", "--no-checkout", "--filter=tree:0", acme.source.as_uri(), "treeless")
    acme.configure({"mirrors": {IDENTITY: "../treeless"}})
    finding = acme.only_finding()
    assert "treeless" in finding
    git(tmp_path / "treeless", *finding.split("'git ")[1].partition("'")[0].split())
    assert acme.run("check").out == SOUND


@pytest.mark.parametrize("mode", ["smart", "dumb"])
def test_init_from_a_server_that_needs_the_suffix(remote, server, tmp_path, mode):
    server.mode, site = mode, tmp_path / "new"
    remote.bare.rename(remote.bare.with_suffix(".git"))
    site.mkdir()
    assert epireport(site, "init", "cache", "--repo", f"{remote.url}.git").status == 0
    index = site / "records/cache/index.md"
    assert yaml.safe_load(index.read_text().strip("-\n"))["source"]["identity"] == f"{remote.url}.git"
    write(site, {"records/cache/notes.md": epireport(site, "quote", "cache", "src/evict.py:6-7").out})
    assert "1 of 1 quotation" in epireport(site, "check", "--strict", "--offline").out


@pytest.mark.parametrize(
    ("origin", "identity"),
    [
        ("ssh://git@ssh.github.com:443/acme/cache.git", IDENTITY),
        ("github.com:acme/cache", IDENTITY),
        ("gh:acme/cache", IDENTITY),
        ("git@ssh.dev.azure.com:v3/acme/tools/cache", "https://dev.azure.com/acme/tools/_git/cache"),
        ("acme@vs-ssh.visualstudio.com:v3/acme/tools/cache", "https://dev.azure.com/acme/tools/_git/cache"),
        ("https://acme@dev.azure.com/acme/tools/_git/cache", "https://dev.azure.com/acme/tools/_git/cache"),
        ("https://git.example/cache.git", "https://git.example/cache.git"),
        ("git@forge.example:acme/cache.git", "https://forge.example/acme/cache.git"),
        ("git@github-work:acme/cache.git", None),
        ("git@github.com-work:acme/cache.git", None),
        ("work:acme/cache", None),
        ("ssh://git@git.example:7999/acme/cache.git", None),
    ],
)
def test_init_takes_no_wrong_identity_from_a_remote(acme, configure_git, origin, identity):
    configure_git({"url.https://github.com/.insteadOf": "gh:"})
    acme.configure({"permalinks": {"forge.example": "gitea"}})
    git(acme.source, "remote", "add", "origin", origin)
    run = acme.run("init", "cache", "--repo", "../source")
    assert f"identity: {identity or 'local:cache'}\n" in (acme.root / "records/cache/index.md").read_text()
    assert ("write 'identity: https://" in run.out) == (identity is None)


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("file:///C:/my%20clones/cache", "C:/my clones/cache"),
        ("file://C:/cache", "C:/cache"),
        ("file://localhost/srv/cache", "/srv/cache"),
        ("file:///srv/cache", "/srv/cache"),
        ("D:\\clones\\cache", "D:\\clones\\cache"),
    ],
)
def test_local_mirrors_as_each_system_writes_them(location, path):
    assert (is_remote(location), path_of(location)) == (False, path)


def test_a_mirror_on_another_drive_is_named_in_full(tmp_path, monkeypatch):
    def relpath(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", relpath)
        mirror = as_mirror(tmp_path / "clone", tmp_path)
    assert mirror == (tmp_path / "clone").as_posix()


def test_a_pin_is_removed_where_read_only_files_cannot_be(tmp_path, monkeypatch):
    def unlink_as_on_windows(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    write(tmp_path, {"pin/objects/pack/a.pack": "data"})
    (tmp_path / "pin/objects/pack/a.pack").chmod(0o444)
    monkeypatch.setattr(os, "unlink", unlink_as_on_windows)
    cache.remove(tmp_path / "pin")
    assert not (tmp_path / "pin").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="has no process groups")
def test_a_group_that_may_not_be_signalled_as_on_macos(remote, server, monkeypatch):
    def killpg_then_refuse(group, signal, killpg=os.killpg):
        killpg(group, signal)
        raise PermissionError

    monkeypatch.setattr(os, "killpg", killpg_then_refuse)
    server.mode = "stall"
    remote.configure({"fetch_timeout": 1})
    assert "stalled" in remote.only_finding()


def test_a_git_that_fails_because_it_is_old_is_named_as_the_cause(acme, tmp_path, monkeypatch):
    (program := tmp_path / "old/git").parent.mkdir()
    program.write_text('#!/bin/sh\n[ "$1" = --version ] && echo git version 2.25.1 && exit\nexit 129\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    assert "git 2.25 is too old: install git 2.31 or later" in acme.run("diff", "main").err
    assert "git 2.25 is too old" in acme.only_finding()
