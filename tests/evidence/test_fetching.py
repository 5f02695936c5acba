"""Fetching a pin from a server of our own, and every way in which that fails."""

import contextlib
import os
import subprocess
import sys

import psutil
import pytest
import yaml

from mkdocs_epireport.runtime import cache
from tests.evidence.test_verification import SOUND, statuses
from tests.git_server import GitServer, publish
from tests.serving import eventually, served
from tests.support import EVICT, Acme, commit, contents, epireport, git, unmeasured, write

CHECK = [sys.executable, "-m", "mkdocs_epireport", "check"]


def talking_to(server):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if server.host in " ".join(process.info["cmdline"] or ())
    ]


def test_a_pin_is_fetched_once_and_then_needs_no_network(remote, server):
    commit(remote.root)
    assert remote.run("check") == (0, SOUND, "")
    assert sum("info/refs" in request for request in server.requests) == 2  # the commit, then all blobs at once
    [pin] = (remote.root / ".cache/plugin/epireport/pins").glob("[0-9a-f]*")
    assert git(pin, "cat-file", "--batch-all-objects", "--batch-check").count("blob") == 3
    server.stop()
    assert remote.run("check").out == remote.run("check", "--offline").out == SOUND
    assert git(remote.root, "status", "--porcelain") == ""


def test_a_newly_quoted_file_is_fetched_or_else_stays_unverified(remote, server):
    remote.edit("runtime.md", "store.py:2-3", "store.py")
    remote.run("check")
    remote.append("runtime.md", "> class Store:\n> --- `src/store.py`")
    assert "2 of 3 quotations" in remote.run("check", "--offline").out
    assert "3 of 3 quotations" in remote.run("check").out


@pytest.mark.parametrize("mode", ["v0", "dumb", "no filter"])
def test_older_servers(remote, server, mode):
    server.mode = mode
    git(remote.bare, "config", "uploadpack.allowFilter", str(mode != "no filter"))
    assert remote.run("check").out == SOUND
    server.stop()
    assert remote.run("check").out == SOUND


def test_a_sha256_server(tmp_path, server):
    assert publish(Acme(tmp_path, "--object-format=sha256"), server).run("check").out == SOUND


@pytest.mark.parametrize(("mode", "cause"), [("stall", "stalled"), ("cut", "cut off"), ("credentials", "credentials")])
def test_a_failure_is_named_and_not_remembered(remote, server, mode, cause):
    server.mode = mode
    remote.configure({"fetch_timeout": 1 if mode == "stall" else 60})
    records = contents(remote.folder)
    assert cause in remote.only_finding()
    eventually(lambda: not talking_to(server), 10)
    server.mode = "smart"
    remote.configure({"fetch_timeout": 60})
    assert (remote.run("check").out, contents(remote.folder)) == (SOUND, records)


def test_a_refused_connection(remote, server):
    server.stop()
    assert "cannot be reached" in remote.only_finding()
    assert statuses(remote) == {"unverified"}


@pytest.mark.parametrize("mode", ["smart", "v0", "dumb"])
def test_an_unknown_commit(remote, server, mode):
    server.mode = mode
    remote.edit("index.md", remote.pin, "f" * 40)
    assert "does not have this commit" in remote.only_finding()


def test_an_unknown_repository(remote):
    remote.edit("index.md", "acme/cache", "acme/gone")
    assert "no such repository" in remote.only_finding()


def test_an_unknown_certificate(remote, monkeypatch):
    monkeypatch.delenv("GIT_SSL_CAINFO")
    assert "certificate" in remote.only_finding()


def test_a_killed_run_leaves_no_process_and_no_obstacle(remote, server):
    server.mode = "stall"
    with subprocess.Popen(CHECK, cwd=remote.root) as run:
        eventually(lambda: server.requests)
        run.kill()
    eventually(lambda: not talking_to(server), 10)
    server.mode = "smart"
    assert remote.run("check").out == SOUND


def test_eight_runs_share_one_cache(remote, server):
    runs = [
        subprocess.Popen(CHECK, cwd=remote.root, env=unmeasured(), stdout=subprocess.PIPE, text=True) for _ in range(8)
    ]
    assert [run.communicate()[0] for run in runs] == [SOUND] * 8
    assert sum("info/refs" in request for request in server.requests) == 2


@pytest.mark.parametrize("damaged", ["*.pack", "*.idx", "HEAD", "config", "*"])
def test_a_damaged_cache_is_fetched_again(remote, damaged):
    remote.run("check")
    for file in filter(os.path.isfile, list((remote.root / ".cache").rglob(damaged))):
        file.unlink()
        file.write_text("[damaged")
    assert remote.run("check").out == SOUND


def test_a_cache_that_cannot_be_written(remote):
    remote.configure({"cache_dir": "mkdocs.yml/cache"})
    assert remote.run("check").out == SOUND
    assert (remote.build(strict=True) / "records/acme/index.html").exists()


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    for age, name in enumerate(("in use", "new", "old")):
        (tmp_path / name).write_bytes(b"x" * 10)
        if age:
            os.utime(tmp_path / name, (0, 100 - age))
    for limit, kept in ((20, {"in use", "new"}), (0, {"in use"})):
        cache.prune(tmp_path, limit)
        assert set(contents(tmp_path)) == kept


@pytest.mark.parametrize(
    ("entry", "allowed"), [("HOST", True), ("HOST/acme", True), ("HOST/ac", False), ("127.0.0.1", False)]
)
def test_a_fetch_list_holds_for_the_cache_too(remote, server, entry, allowed):
    remote.run("check")
    server.requests.clear()
    remote.configure({"fetch": [entry.replace("HOST", server.host)]})
    assert (remote.codes(), server.requests) == ([] if allowed else ["source-unavailable"], [])


def test_a_redirect_does_not_get_past_a_fetch_list(remote, server):
    server.mode = "redirect"
    remote.configure({"fetch": [f"{server.host}/acme"]})
    assert "redirects" in remote.only_finding()
    assert not any("elsewhere" in request for request in server.requests)


def test_by_default_a_record_cannot_make_a_build_contact_an_unknown_host(remote, server):
    remote.configure({"fetch": None})
    [finding] = remote.findings()
    assert (finding["code"], server.requests) == ("source-unavailable", [])
    line = yaml.safe_load(finding["hint"].split("'")[1])
    assert {server.host, "github.com", "gitlab.com"} <= set(line["fetch"])
    remote.configure(line)
    assert remote.run("check").out == SOUND


def test_by_default_a_renamed_repository_is_followed_within_its_forge(remote, server):
    remote.configure({"fetch": None, "permalinks": {f"{server.host}/tools": "gitlab"}})
    remote.edit("index.md", "acme/cache", "old/name")
    server.moved["/old/name"] = remote.url
    assert remote.run("check").out == SOUND


def test_by_default_a_redirect_to_another_host_is_not_followed(remote, server, tmp_path):
    (tmp_path / "other").mkdir()
    other = GitServer(tmp_path / "other")
    try:
        remote.configure({"fetch": None, "permalinks": {server.host: "gitlab"}})
        server.moved["/acme/cache"] = f"https://{other.host}/acme/cache"
        assert "redirects" in remote.only_finding()
        assert other.requests == []
    finally:
        other.stop()


def test_the_users_own_askpass_gives_the_credentials(remote, server, tmp_path, monkeypatch):
    server.token = "s3cret"
    assert "credentials" in remote.only_finding()
    (program := tmp_path / "askpass").write_text("#!/bin/sh\necho s3cret\n")
    program.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(program))
    assert remote.run("check").out == SOUND


@pytest.mark.parametrize(
    "identity",
    [
        "SOURCE",
        "file://SOURCE",
        "../source",
        "http://HOST/acme/cache",
        "https://me:secret@HOST/acme/cache",
        "https://HOST/x/../acme/cache",
        "https://HOST/x/%2e%2e/acme/cache",
        "https://HOST/acme/cache?a",
        "ext::true",
    ],
)
def test_a_record_names_nothing_local_and_no_odd_url(remote, server, identity):
    remote.edit("index.md", remote.url, identity.replace("SOURCE", str(remote.source)).replace("HOST", server.host))
    assert (remote.codes(), server.requests) == (["bad-pin"], [])
    assert "secret" not in remote.run("check").out + remote.run("export", "json").out


@pytest.mark.parametrize("mode", ["smart", "credentials", "cut"])
def test_the_credentials_of_a_mirror_appear_nowhere(remote, server, mode, caplog):
    server.mode = mode
    remote.configure({"mirrors": {remote.url: remote.url.replace("://", "://me:s3cret@")}})
    run = remote.run("check")
    remote.build()
    assert run.status == (mode != "smart")
    assert "s3cret" not in run.out + run.err + caplog.text
    assert [name for name, data in contents(remote.root).items() if b"s3cret" in data] == ["mkdocs.yml"]


@pytest.mark.parametrize("revision", [None, "main", "v1", "HEAD~1", "PIN"])
def test_init_resolves_a_revision_at_a_server(remote, tmp_path, revision):
    git(remote.bare, "tag", "-a", "-m", "One", "v1", remote.pin)
    (tmp_path / "new").mkdir()
    run = epireport(
        tmp_path / "new",
        "init",
        "cache",
        "--repo",
        remote.url,
        *(["--rev", revision.replace("PIN", remote.pin)] if revision else []),
    )
    assert git(remote.bare, "rev-parse", "main" if revision in (None, "main") else remote.pin) in run.out
    assert epireport(tmp_path / "new", "check", "--strict").status == 0


def test_drift_follows_a_rename_at_a_server(remote, server):
    tip = commit(remote.source, {"src/evict.py": None, "lib/sweep.py": "# Moved.\n" + EVICT})
    git(remote.source, "push", "-q", remote.bare, "main")
    [drift] = remote.run("drift", "--format", "json").json["analyses"]
    assert (drift["to"], drift["quotations"][1]["now"]) == (tip, {"path": "lib/sweep.py", "ranges": [[7, 8]]})
    assert "--offline" in remote.run("drift", "--offline").out
    server.stop()
    run = remote.run("drift")
    assert (run.status, "2 unverified" in run.out) == (1, True)


def test_drift_asks_a_server_whether_the_pin_is_on_a_branch(remote):
    assert "no branch" not in remote.run("drift").out
    git(remote.bare, "update-ref", "refs/pull/1/head", remote.pin)
    git(remote.bare, "update-ref", "refs/heads/main", git(remote.bare, "commit-tree", "-m", "Squashed", "main^{tree}"))
    assert "on no branch or tag" in remote.run("drift").out
    git(remote.bare, "tag", "-a", "-m", "Kept", "kept", remote.pin)
    assert "no branch" not in remote.run("drift").out


def test_a_server_that_is_down_stalls_no_save_and_is_tried_again(remote, server):
    server.mode = "credentials"
    with served(remote.root) as site:
        site.wait_for_log("error[source-unavailable]")
        asked = len(server.requests)
        remote.append("runtime.md", "Saved once.")
        site.wait_for("records/acme/runtime/", "Saved once.")
        assert len(server.requests) == asked
        server.mode = "smart"
        site.wait_for("records/acme/", "2 of 2 quotations")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
def test_a_fetch_shows_progress_on_a_terminal(remote):
    import pty

    screen, terminal = pty.openpty()
    with subprocess.Popen(
        CHECK, cwd=remote.root, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as run:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
        assert (run.stdout.read().decode(), b"Fetching" in shown) == (SOUND, True)
    os.close(screen)


@pytest.mark.parametrize(
    "plugins", [None, "[epireport]", "\n  - epireport:\n      fetch:\n        - github.com/acme  # ours"]
)
def test_init_allows_the_host_that_it_is_pointed_at(remote, tmp_path, plugins):
    write(site := tmp_path / "new", {"mkdocs.yml": f"plugins: {plugins}\n"} if plugins else {"README.md": ""})
    assert epireport(site, "init", "cache", "--repo", remote.url, "--configure").status == 0
    assert epireport(site, "check").status == 0
    assert "github.com" in (site / "mkdocs.yml").read_text()
