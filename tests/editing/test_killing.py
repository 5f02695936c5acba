"""Each command that edits, killed between two of the files that it replaces."""

import hashlib
import signal
import subprocess
import sys

import pytest

from tests.support import CLAIM_FILE, EVICT, commit, contents

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")

COMMANDS = REPIN, RENAME, FIX = [
    ["repin", "acme"],
    ["rename", "acme", "EPI-CLM-fresh", "EPI-CLM-new"],
    ["check", "--fix"],
]
# Runs the command, and kills its process group once it has replaced so many files. A power cut ends its child too.
KILLER = """
import os, signal, subprocess, sys
from mkdocs_epireport.cli import main

left, is_power_cut, replace, children = int(sys.argv[1]), sys.argv[2] == "True", os.replace, []

class Popen(subprocess.Popen):
    def __enter__(self):
        children.append(self)
        return self

def counted(old, new):
    global left
    replace(old, new)
    left -= str(old).endswith(".new")
    if not left:
        if is_power_cut:
            children[-1].kill()
        os.killpg(0, signal.SIGKILL)

os.replace, subprocess.Popen = counted, Popen
main(sys.argv[3:])
"""


@pytest.fixture
def acme(acme):
    """Each command has at least three files to change."""
    acme.append("runtime.md", "SRC-1 `src/Store.py`.\n")
    acme.append(CLAIM_FILE, "SRC-1 `src/Store.py`.\n")
    digest = hashlib.sha256((acme.folder / CLAIM_FILE).read_bytes()).hexdigest()
    acme.write({"ARTIFACT.yaml": f"members:\n  {CLAIM_FILE}: {{sha256: {digest}}}\n"})
    commit(
        acme.source, {"src/evict.py": "\n" + EVICT, "src/store.py": "\n" + (acme.source / "src/store.py").read_text()}
    )
    return acme


def kill(acme, command, after, is_power_cut=False):
    """Its child holds the output open, so this returns once both have ended."""
    arguments = [sys.executable, "-c", KILLER, str(after), str(is_power_cut), *command]
    done = subprocess.run(arguments, cwd=acme.root, capture_output=True, start_new_session=True, timeout=240)
    assert done.returncode == -signal.SIGKILL, done.stderr


@pytest.mark.parametrize(
    ("command", "moments"), [(REPIN, [2]), (RENAME, [1, 2, 3]), (FIX, [2])], ids=["repin", "rename", "fix"]
)
def test_a_command_that_is_killed_changes_no_file(acme, command, moments):
    before = contents(acme.folder)
    for after in moments:
        kill(acme, command, after)
        assert contents(acme.folder) == before
        assert not list(acme.root.glob(".epireport*"))


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_after_a_power_cut_the_next_command_puts_the_files_back(acme, command):
    before = contents(acme.folder)
    kill(acme, command, 2, is_power_cut=True)
    assert any(contents(acme.folder).get(name) != data for name, data in before.items())
    assert "Cleared up after an edit that was interrupted" in acme.run(*command, "--dry-run").err
    assert contents(acme.folder) == before


def test_what_was_typed_after_a_power_cut_is_kept(acme):
    kill(acme, FIX, 1, is_power_cut=True)
    acme.append(CLAIM_FILE, "Typed later.\n")
    acme.run("repin", "acme", "--dry-run")
    assert "Typed later." in (acme.folder / CLAIM_FILE).read_text()
