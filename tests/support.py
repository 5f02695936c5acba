"""A small sound analysis of a small real repository, and the ways in which a user runs the product on it."""

import contextlib
import functools
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml
from bs4 import BeautifulSoup
from mkdocs.commands.build import build
from mkdocs.config import load_config

from mkdocs_epireport.cli import main
from tests import template_cache

PROJECT = Path(__file__).parent.parent
IDENTITY = "https://github.com/acme/cache"
EVICT = """\
import time


def evict(self, now):
    for key, entry in list(self.items.items()):
        if entry.expired(now):
            del self.items[key]
    return None


def clear(self):
    self.items.clear()
    return None
"""
SOURCE = {
    "README.md": "# Cache\n\nA read never returns a stale entry.\n",
    "src/evict.py": EVICT,
    "src/store.py": "class Store:\n    def put(self, key, value):\n        self.items[key] = value\n",
}
INDEX = "---\nsystem: Acme cache\nsource:\n  identity: {identity}\n  revision: {pin}\n---\n"
FIELDS = """\
- implementation conclusion status: wired
- Immediate return: nothing.
- Later read-back: the entry is absent.
- Delegated visibility: inapplicable — nothing is delegated.
- Selection predicate: the entry has expired.
- Invalidation or expiry: this is the expiry.
- Activation or effect: the entry is deleted.
- Evidence limits: read, not run.
"""
QUOTATION = "> if entry.expired(now):\n>     del self.items[key]\n> --- `src/evict.py`\n"
ROUTE = f"#### RT-RTE-evict\nLabel: Eviction by age\n\nIt sweeps the store on a timer. SRC-1 `src/evict.py`.\n\n{FIELDS}\n{QUOTATION}"
OBJECT = "#### RT-OBJ-entry\nLabel: Cache entry\n\nA value with its age. SRC-1 `src/store.py:2-3`.\n"
RUNTIME = f"# Runtime\n\n## Records\n\n{ROUTE}\n{OBJECT}"
LEDGER = """\
| Route ID | Route function | Architectural status | Object ID | Timing | Evidence | Claim IDs | Mismatch marker |
|---|---|---|---|---|---|---|---|
| RT-RTE-evict | retention | implemented | RT-OBJ-entry | see record | SRC-1 `src/evict.py` | EPI-CLM-fresh | Runs on a timer |
"""
COMPACT_LEDGER = """\
Route ID: RT-RTE-evict
Route function: retention
Architectural status: implemented
Object/candidate ID: RT-OBJ-entry.
Activation and timing: see record.
Evidence: SRC-1 `src/evict.py`.
Claim IDs: EPI-CLM-fresh. Mismatch marker: Runs on a timer.
"""
EPISTEMIC = f"""\
---
type: types/epistemic-report.md
---
# Epistemic report

## Source-and-claim boundary

The cache alone.

## Epistemic-object inventory

| Object ID | Content | Gap |
|---|---|---|
| RT-OBJ-entry | A value | Its clock is unread |

## Authority-route ledger

{LEDGER}
## System-claim versus route comparison

| Claim ID | Claimed operation | Implemented route IDs | Supported conclusion | Mismatch/unknown |
|---|---|---|---|---|
| EPI-CLM-fresh | Reads are fresh | [RT-RTE-evict](runtime.md#rt-rte-evict) | Old entries go in time | A read between sweeps |

## Bounded conclusion

Staleness is bounded by the sweep.

## Shared records
"""
CLAIM = """\
---
id: EPI-CLM-fresh
label: Never stale
status: {doctrine: claimed}
---
The README promises it.

> A read never returns a stale entry.
> --- `README.md`
"""
CLAIM_FILE = "claims/EPI-CLM-fresh.md"


def git(folder, *arguments, stdin=None):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, input=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write(folder, files):
    """None removes a file."""
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)


def commit(folder, files=None, *init_options):
    write(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "--template=", "-b", "main", *init_options)
    git(folder, "add", "-A")
    git(folder, "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@functools.cache
def _committed_source(*init_options):
    with tempfile.TemporaryDirectory() as folder:
        return commit(Path(folder), SOURCE, *init_options), contents(Path(folder))


def make_source(folder, *init_options):
    """Make a repository with one commit of SOURCE, and return that commit. Only the first call runs git."""
    pin, files = _committed_source(*init_options)
    write(folder, files)
    return pin


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def epireport(folder, *arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True) for _ in range(2))
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments], "epireport")
        except SystemExit as end:
            status = int(end.code)
    return Run(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def unmeasured(**variables):
    """Return the environment for a program that coverage need not follow, since other tests run our part of it."""
    return {name: value for name, value in os.environ.items() if name != "COVERAGE_PROCESS_CONFIG"} | variables


def mkdocs_command():
    """Return the command that runs MkDocs: with the cache of templates in a test, and plain in the benchmark."""
    if template_cache.FOLDER_VARIABLE in os.environ:
        return [sys.executable, "-P", template_cache.__file__]
    return [sys.executable, "-m", "mkdocs"]


def run_mkdocs(folder, *arguments, env=None):
    return _run_process(folder, [*mkdocs_command(), *arguments], env)


def run_module(folder, *arguments, env=None):
    return _run_process(folder, [sys.executable, "-m", *arguments], env)


def _run_process(folder, command, env):
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=240)
    return Run(done.returncode, done.stdout, done.stderr)


class Site:
    def __init__(self, root):
        self.root = root
        self.config = {"site_name": "Test", "theme": {"name": "material", "font": False}}
        self.options = {"fetch": False}
        self.plugins = ["search"]
        write(root, {"docs/index.md": "# Home\n"})
        self.configure()

    def configure(self, options=None, **config):
        self.options |= options or {}
        self.config |= config
        plugins = [*self.plugins, {"epireport": self.options}]
        write(
            self.root,
            {"mkdocs.yml": yaml.dump(self.config | {"plugins": plugins}, Dumper=yaml.CSafeDumper, sort_keys=False)},
        )

    def run(self, *arguments):
        return epireport(self.root, *arguments)

    def findings(self, *arguments, notices=False):
        found = self.run("check", "--format", "json", *arguments).json["findings"]
        return [finding for finding in found if notices or finding["level"] != "notice"]

    def codes(self, **options):
        return [finding["code"] for finding in self.findings(**options)]

    def only_finding(self):
        """Its code, message and hint as one text."""
        [finding] = self.findings()
        return "{code}: {message}: {hint}".format(**finding)

    def model(self):
        return self.run("export", "json").json["analyses"][0]

    def build(self, **overrides):
        build(load_config(str(self.root / "mkdocs.yml"), **overrides))
        return self.root / "site"

    def page(self, url):
        return BeautifulSoup((self.root / "site" / url / "index.html").read_text(encoding="utf-8"), "html.parser")


class Acme(Site):
    def __init__(self, folder, *init_options):
        super().__init__(folder / "site")
        self.source, self.folder = folder / "source", self.root / "records/acme"
        self.pin = make_source(self.source, *init_options)
        self.configure({"mirrors": {IDENTITY: str(self.source)}})
        self.add_analysis("acme")

    def add_analysis(self, name):
        index = INDEX.format(identity=IDENTITY, pin=self.pin)
        files = {"index.md": index, "runtime.md": RUNTIME, "epistemic.md": EPISTEMIC, CLAIM_FILE: CLAIM}
        write(self.root / "records" / name, files)

    def write(self, files):
        write(self.folder, files)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write({name: text.replace(old, new, 1)})

    def append(self, name, text):
        self.write({name: (self.folder / name).read_text(encoding="utf-8") + "\n" + text})

    def repin(self, files=None):
        old, self.pin = self.pin, commit(self.source, files)
        self.edit("index.md", old, self.pin)


def edit(name, old, new):
    return lambda acme: acme.edit(name, old, new)


def append(name, text):
    return lambda acme: acme.append(name, text)


def put(files):
    return lambda acme: acme.write(files)


def steps(*changes):
    return lambda acme: [change(acme) for change in changes]
