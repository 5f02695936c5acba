"""Worker processes, forked or spawned, change no result."""

import shutil
import subprocess
import sys

import pytest

from tests.support import contents, write

# It has no `if __name__ == "__main__"`, as many scripts have none.
SCRIPT = """\
import multiprocessing, sys
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs_epireport.cli import main
from mkdocs_epireport.project import pipeline
from mkdocs_epireport.runtime import workers
from tests import template_cache

template_cache.install()
multiprocessing.set_start_method("spawn" if sys.argv[1] == "spawn" else None, force=True)
workers.processors = lambda: 1 if sys.argv[1] == "alone" else 2
workers.MIN_NAMES = {"fork": 2, "spawn": 2}
checked_here, check_unit = [], pipeline.check_unit
pipeline.check_unit = lambda *arguments: checked_here.append(1) or check_unit(*arguments)
for command in (["check"], ["export", "json"]):
    try:
        main(command)
    except SystemExit as end:
        print("status", end.code)
build(load_config())
print(len(checked_here), end="")
"""


def run(acme, method):
    """What the commands print, the site, and how often the main process checked an analysis itself."""
    shutil.rmtree(acme.root / ".cache", ignore_errors=True)
    done = subprocess.run([sys.executable, "script.py", method], cwd=acme.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed, _, number = done.stdout.rpartition("\n")
    return printed, contents(acme.root / "site"), int(number)


@pytest.fixture
def three(acme, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    for name in ("b", "c"):
        acme.add_analysis(name)
        acme.append(f"../{name}/runtime.md", f"See OBJ-{name}.")
    acme.edit("runtime.md", "(now)", "(then)")
    write(acme.root, {"script.py": SCRIPT})
    return acme


def test_workers_give_what_one_process_gives(three):
    printed, site, checked_here = run(three, "alone")
    assert (checked_here, "quote-not-found" in printed, "records/c/index.html" in site) == (9, True, True)
    for method in ("fork", "spawn"):
        assert run(three, method) == (printed, site, 0), method


def test_options_that_cannot_go_to_a_spawned_worker_are_used_here(three):
    hook = "def on_config(config):\n    config.mdx_configs['toc'] = {'slugify': lambda text, separator: text}\n"
    write(three.root, {"hook.py": hook})
    three.configure(hooks=["hook.py"])
    assert run(three, "spawn")[2] == 3
