"""What the cache of pins is trusted for, and fetches that the caller does not wait for."""

import shutil
import zlib

import pytest

from mkdocs_epireport.evidence.faults import BeingFetched, Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.runtime import cache
from tests.evidence.test_verification import SOUND
from tests.support import EVICT, IDENTITY, commit, git, write

INVENTED = "> invented = 1\n> --- `src/evict.py`\n"


def pin_folder(remote, revision):
    return remote.root / ".cache/plugin/epireport/pins" / cache.digest("1", identity_key(remote.url), revision)


def pins_of(site, **options):
    return Pins(load_settings(site.root / "mkdocs.yml"), **options)


@pytest.fixture
def invented(remote):
    """A commit that the server does not have, and a record that quotes it."""
    remote.append("runtime.md", INVENTED)
    return commit(remote.source, {"src/evict.py": EVICT + "invented = 1\n"})


@pytest.mark.parametrize("way", ["files", "symlink", "submodule"])
def test_a_committed_cache_cannot_make_up_a_commit(remote, invented, way):
    remote.edit("index.md", remote.pin, invented)
    shutil.copytree(remote.source / ".git", pin_folder(remote, invented))
    assert remote.codes() == []  # as this machine's own cache
    if way == "symlink":
        (remote.root / ".cache").rename(remote.root / "elsewhere")
        (remote.root / ".cache").symlink_to("elsewhere")
    if way == "submodule":
        commit(remote.root / ".cache")
    commit(remote.root)
    assert "does not have this commit" in remote.only_finding()
    assert "not trusted" in remote.findings("--offline")[0]["message"]
    assert git(remote.root, "status", "--porcelain", "--untracked-files=no") == ""


def test_sound_records_verify_beside_a_committed_cache(remote):
    remote.run("check")
    commit(remote.root)
    git(remote.root, "add", "--force", ".cache")
    assert remote.run("check").out == SOUND


@pytest.mark.parametrize("forged", ["", "^{tree}", ":src", ":src/evict.py"])
def test_no_object_of_a_real_commit_can_be_forged(remote, invented, forged):
    folder = pin_folder(remote, remote.pin)
    shutil.copytree(remote.source / ".git", folder)
    real, false = (
        folder / "objects" / oid[:2] / oid[2:]
        for oid in git(remote.source, "rev-parse", remote.pin + forged, invented + forged).split()
    )
    real.unlink()
    real.write_bytes(zlib.compress(zlib.decompress(false.read_bytes())))
    assert remote.codes() == ["quote-not-found"]


def test_a_pin_borrows_no_objects_from_another_repository(remote, invented):
    remote.edit("index.md", remote.pin, invented)
    folder = pin_folder(remote, invented)
    git(remote.root, "init", "-q", "--bare", folder)
    write(folder, {"objects/info/alternates": f"{remote.source}/.git/objects\n"})
    assert remote.codes() == ["source-unavailable"]


def test_the_configuration_and_hooks_of_a_pin_have_no_say(remote, tmp_path):
    remote.edit("runtime.md", "store.py:2-3", "store.py")
    remote.run("check")
    git(pin_folder(remote, remote.pin), "config", f"url.{tmp_path}/nowhere.insteadOf", remote.url)
    remote.edit("runtime.md", "store.py", "store.py:2-3")
    assert remote.run("check").out == SOUND


def test_a_deferred_fetch_is_made_when_it_is_asked_for(remote, server):
    pins, server.mode = pins_of(remote, defer_fetches=True), "credentials"
    with pytest.raises(BeingFetched):
        pins.snapshot(remote.url, remote.pin, ["README.md"])
    assert (len(server.requests), pins.fetch_deferred(), pins.fetch_deferred()) == (0, True, False)
    with pytest.raises(Unavailable, match="credentials"):
        pins.snapshot(remote.url, remote.pin, ["README.md"])
    assert not pins.retry_failures()
    server.mode = "smart"
    assert pins.retry_failures()
    assert pins.snapshot(remote.url, remote.pin, ["README.md"]).text("README.md")
    assert isinstance(pins.snapshot(remote.url, remote.pin, ["src/evict.py"]).shortfall, BeingFetched)
    assert pins.fetch_deferred()
    assert pins.snapshot(remote.url, remote.pin, ["src/evict.py"]).shortfall is None


def test_the_stamp_of_a_cached_pin(remote):
    source = Source("SRC-1", "git", remote.url, remote.pin, Span("index.md"))
    assert pins_of(remote).fingerprint(source) is None
    remote.run("check")
    assert pins_of(remote).fingerprint(source)
    remote.configure({"fetch": ["other.example"]})
    assert pins_of(remote).fingerprint(source) is None


@pytest.mark.parametrize("kind", ["loose", "packed", "worktree"])
def test_the_stamp_of_a_clone_changes_when_it_drops_the_pin(acme, tmp_path, kind):
    source = Source("SRC-1", "git", IDENTITY, commit(acme.source, {"dropped": ""}), Span("index.md"))
    if kind == "packed":
        git(acme.source, "gc", "-q")
    if kind == "worktree":
        git(acme.source, "worktree", "add", "-q", "--detach", tmp_path / "tree", acme.pin)
        acme.configure({"mirrors": {IDENTITY: "../tree"}})
    before = pins_of(acme).fingerprint(source)
    assert before and pins_of(acme).fingerprint(source) == before
    git(acme.source, "reset", "-q", "--hard", acme.pin)
    git(acme.source, "reflog", "expire", "--expire=now", "--all")
    git(acme.source, "gc", "-q", "--prune=now")
    assert pins_of(acme).fingerprint(source) != before
