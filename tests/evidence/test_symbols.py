"""Definitions and sections as anchors and attributions."""

import pytest

from mkdocs_epireport.evidence.symbols import lookup
from tests.support import EVICT, IDENTITY, commit

GUIDE = """\
---
title: Guide
---
# Guide

## Install it

Run it.

```sh
# Not a heading
```

### <a id="by-hand"></a>Café

Run it.

Install it
----------
<h2>The end</h2>
"""
TWINS = "class A:\n    def get(self):\n        return 1\n\n\nclass B:\n    def get(self):\n        return 1\n"


@pytest.fixture
def acme(acme):
    acme.repin(
        {
            "GUIDE.md": GUIDE.replace("\n", "\r\n"),
            "twins.py": TWINS,
            "a.lua": "main = 1\n",
            "bad.py": "def ok(): ...\n\n\nclass Lost[:\n  x = = 1\n",
        }
    )
    return acme


def test_a_name_gives_its_lines_and_their_permalink(acme):
    lines = {
        "src/evict.py::clear": [11, 13],
        "src/store.py::put": [2, 3],
        "twins.py::B.get": [7, 8],
        "bad.py::ok": [1, 1],
        "GUIDE.md#guide": [4, 20],
        "GUIDE.md#install-it": [6, 16],
        "GUIDE.md#caf%C3%A9": [14, 16],
        "GUIDE.md#by-hand": [14, 16],
        "GUIDE.md#Install-it-1": [18, 19],
        "GUIDE.md#the-end": [20, 20],
    }
    acme.write({"z.md": "SRC-1 " + ", ".join(f"`{name}`" for name in lines)})
    anchors = acme.model()["anchors"][3:]
    assert (acme.codes(), [each["lines"] for each in anchors]) == ([], list(lines.values()))
    assert (anchors[0]["symbol"], anchors[0]["url"]) == ("clear", f"{IDENTITY}/blob/{acme.pin}/src/evict.py#L11-L13")


def test_a_quotation_is_looked_for_in_what_it_names(acme):
    blocks = [
        "> return None\n> --- `src/evict.py::clear`",
        "> return 1\n> --- `twins.py::B`",
        "> Run it.\n> --- `GUIDE.md#cafe`",
    ]
    acme.write({"z.md": "\n\n".join([*blocks, "> self.items.clear()\n> --- `src/evict.py::evict`"])})
    assert [each["lines"] for each in acme.model()["quotations"][2:]] == [[13, 13], [8, 8], [16, 16], None]
    assert acme.only_finding().endswith("write --- `src/evict.py:12`")
    acme.build()
    assert "twins.py::B in B.get" in acme.page("records/acme/z").get_text()


def test_each_name_that_cannot_be_verified_gets_its_finding(acme):
    cases = {
        "src/store.py::Store.pot": ("missing-symbol", "closest: Store.put"),
        "twins.py::get": ("missing-symbol", "::A.get or ::B.get"),
        "GUIDE.md#not-a-heading": ("missing-symbol", "no heading"),
        "bad.py::never": ("missing-symbol", "no definition"),
        "bad.py::Lost": ("uncheckable-evidence", "does not parse"),
        "open.py::half": ("uncheckable-evidence", "the parser stops at line 1"),
        "a.lua::main": ("uncheckable-evidence", "is not in a language"),
        "twins.py#A": ("uncheckable-evidence", "twins.py::Name"),
        "GUIDE.md::Guide": ("uncheckable-evidence", "GUIDE.md#heading"),
        "src/gone.py::get": ("missing-path", "no file"),
    }
    acme.repin({"open.py": "def half(:\n    pass\n"})
    acme.write({"z.md": "".join(f"- SRC-1 `{name}`\n" for name in cases)})
    for finding, (code, words) in zip(acme.findings(), cases.values(), strict=True):
        assert (finding["code"], words in finding["message"] + finding["hint"]) == (code, True), finding
    assert "3 of 13 anchors" in acme.run("check").out


def test_an_invented_quotation_fails_although_its_symbol_cannot_be_found(acme):
    acme.write({"z.md": "> main\n> --- `a.lua::main`\n\n> invented\n> --- `a.lua::main`\n"})
    assert acme.codes() == ["uncheckable-evidence", "quote-not-found"]


def test_a_parse_that_timed_out_is_tried_again(acme, monkeypatch):
    acme.repin({"large.py": "# Padding.\n" * 6000 + "def slow(): ...\n"})
    acme.write({"z.md": "SRC-1 `large.py::slow`"})
    with monkeypatch.context() as busy_machine:
        busy_machine.setattr(lookup, "MAX_SECONDS", 0)
        assert "does not parse within" in acme.only_finding()
    assert acme.codes() == []


CLEAR = EVICT[EVICT.index("def clear") :]


@pytest.mark.parametrize(
    ("files", "anchor", "quotation"),
    [
        ({"src/evict.py": "# New.\n" * 5 + EVICT}, "unchanged", "unchanged"),
        ({"src/evict.py": EVICT.replace("clear(self):", "clear( self ) :\n")}, "unchanged", "unchanged"),
        ({"src/evict.py": EVICT.replace("items.clear()", "items = {}")}, "changed", "unchanged"),
        ({"src/evict.py": EVICT.replace("def clear", "@locked\ndef clear")}, "changed", "unchanged"),
        ({"src/evict.py": EVICT[:-1] + ", 1\n"}, "changed", "changed"),
        ({"src/evict.py": None, "lib/evict.py": EVICT}, "moved", "moved"),
        ({"src/evict.py": EVICT.replace(CLEAR, ""), "src/clear.py": "import os\n" + CLEAR}, "moved", "moved"),
        ({"src/evict.py": EVICT.replace("def clear", "def reset")}, "gone", "gone"),
        ({"src/evict.py": EVICT.replace(CLEAR, TWINS.replace("get", "clear"))}, "changed", "changed"),
    ],
)
def test_drift(acme, files, anchor, quotation):
    acme.write({"z.md": "SRC-1 `src/evict.py::clear`\n\n> return None\n> --- `src/evict.py::clear`\n"})
    commit(acme.source, files)
    [found] = acme.run("drift", "--format", "json").json["analyses"]
    assert (found["anchors"][-1]["state"], found["quotations"][-1]["state"]) == (anchor, quotation)
