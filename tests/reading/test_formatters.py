"""Real Markdown formatters change no model, and hide no quotation."""

import os
import re
import subprocess
import sys

import pytest

from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.support import CLAIM_FILE, COMPACT_LEDGER, LEDGER, PROJECT, unmeasured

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
        subprocess.run(
            [*FORMATTERS[request.param], *files], cwd=site.root, env=unmeasured(), check=True, capture_output=True
        )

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


def test_records_keep_their_model_and_their_quotations(acme, reformat):
    def meanings():
        return [meaning(model) for model in acme.run("export", "json").json["analyses"]]

    acme.repin({"src/signs.py": SIGNS})
    acme.add_analysis("compact")
    acme.edit("../compact/epistemic.md", LEDGER, COMPACT_LEDGER)
    for lines in ("1-4", "2", "3", "4"):
        acme.append("runtime.md", acme.run("quote", "acme", f"src/signs.py:{lines}").out)
    acme.write({"altered.md": "> def __init__(self, *args, **options):\n> --- `src/signs.py`\n"})
    before = meanings()
    reformat(acme)
    assert meanings() == before

    # The one quotation that a formatter alters gets the fenced form as its hint, and that form survives.
    [finding] = acme.findings()
    cause, _, fenced = finding["hint"].partition("\n")
    assert (finding["file"], "formatter" in cause) == ("records/acme/altered.md", True)
    acme.write({"altered.md": fenced + "\n"})
    reformat(acme)
    run = acme.run("check", "--strict")
    assert (run.status, "9 of 9 quotations" in run.out) == (0, True)
    acme.edit(CLAIM_FILE, "never", "always")
    assert acme.codes() == ["quote-not-found"]


@pytest.mark.parametrize("name", [PHANTOM, MENTISDB])
@pytest.mark.parametrize("reformat", ["prettier, wrapping", "mdformat, wrapping"], indirect=True)
def test_real_reports(tmp_path, reformat, name):
    site = corpus_site(tmp_path, name)
    before = meaning(site.model())
    reformat(site)
    assert meaning(site.model()) == before
    assert all("formatter" in finding["hint"] for finding in site.findings() if finding["code"].startswith("quote-"))
