"""Real Markdown formatters change no model, and hide no quotation."""

import os
import re
import subprocess
import sys

import pytest

from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.support import CLAIM_FILE, COMPACT_LEDGER, LEDGER, PROJECT

PRETTIER = PROJECT / ".tools/node_modules/.bin/prettier"
MDFORMAT = sys.executable, "-m", "mdformat"
FORMATTERS = {
    "prettier": (PRETTIER, "--write"),
    "prettier, wrapping": (PRETTIER, "--write", "--prose-wrap", "always"),
    "prettier, narrow": (PRETTIER, "--write", "--prose-wrap", "always", "--print-width", "30"),
    "prettier, unwrapping": (PRETTIER, "--write", "--prose-wrap", "never"),
    "mdformat": MDFORMAT,
    "mdformat, wrapping": (*MDFORMAT, "--wrap", "60"),
}
SIGNS = "class Store:\n    def __init__(self, *args, **options):\n        # 1. a * b\n        return `x`\n"


@pytest.fixture(params=FORMATTERS)
def reformat(request):
    if request.param.startswith("prettier") and not PRETTIER.exists():
        (pytest.fail if os.environ.get("EPIREPORT_REQUIRE_BROWSER") else pytest.skip)("run: make node-tools")

    def run(site):
        files = [file.relative_to(site.root) for file in site.root.glob("records/**/*.md")]
        subprocess.run([*FORMATTERS[request.param], *files], cwd=site.root, check=True, capture_output=True)

    return run


def meaning(model):
    """Without positions, and without the signs that a formatter may write in another way."""

    def of(kind, *keys):
        return [re.sub(r"[\\*_]|\s+", "", str([each[key] for key in keys])) for each in model[kind]]

    return {
        "records": of("records", "id", "label", "status", "fields"),
        "links": of("links", "from", "to", "relation"),
        "ledger": of("ledger", "routes", "function", "status", "objects", "claims", "mismatch"),
        "anchors": of("anchors", "path", "status", "record"),
        "quotations": of("quotations", "path", "record"),
    }


@pytest.mark.parametrize("ledger", [LEDGER, COMPACT_LEDGER], ids=["table", "compact"])
def test_records_keep_their_model(acme, reformat, ledger):
    acme.edit("epistemic.md", LEDGER, ledger)
    before = meaning(acme.model())
    reformat(acme)
    assert meaning(acme.model()) == before
    assert "2 of 2 quotations" in acme.run("check", "--strict").out
    acme.edit(CLAIM_FILE, "never", "always")
    assert acme.codes() == ["quote-not-found"]


def test_what_quote_prints_survives(acme, reformat):
    acme.repin({"src/signs.py": SIGNS})
    for lines in ("1-4", "2", "3", "4"):
        acme.append("runtime.md", acme.run("quote", "acme", f"src/signs.py:{lines}").out)
    reformat(acme)
    assert "6 of 6 quotations" in acme.run("check", "--strict").out


def test_an_altered_quotation_gets_the_fenced_form_as_its_hint(acme, reformat):
    acme.repin({"src/signs.py": SIGNS})
    acme.write({"a.md": "> def __init__(self, *args, **options):\n> --- `src/signs.py`\n"})
    reformat(acme)
    [finding] = acme.findings()
    cause, _, fenced = finding["hint"].partition("\n")
    assert "formatter" in cause
    acme.write({"a.md": fenced + "\n"})
    reformat(acme)
    assert "3 of 3 quotations" in acme.run("check", "--strict").out


@pytest.mark.parametrize("name", [PHANTOM, MENTISDB])
@pytest.mark.parametrize("reformat", ["prettier, wrapping", "mdformat, wrapping"], indirect=True)
def test_real_reports(tmp_path, reformat, name):
    site = corpus_site(tmp_path, name)
    before = meaning(site.model())
    reformat(site)
    assert meaning(site.model()) == before
    assert all("formatter" in finding["hint"] for finding in site.findings() if finding["code"].startswith("quote-"))
