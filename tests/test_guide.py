"""The guide to writing an analysis, followed block by block."""

import re

from tests.recipes import manual, shell
from tests.support import commit, epireport, write

BLOCK = re.compile(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```$')


def test_writing_an_analysis(tmp_path):
    site, source = tmp_path / "site", tmp_path / "cache"
    site.mkdir()
    for language, name, text in BLOCK.findall(manual("writing.md")):
        if name:
            write(site, {name: text})
            if name.startswith("../"):
                commit(source)
        elif language == "sh":
            run = shell(text, site)
            assert run.returncode == 0, run.stderr
        elif language == "yaml":
            claim = site / "records/cache/claims/CLM-fresh.md"
            filled, edits = re.subn(r"(?m)^comparison:\n(?: .*\n)+", text, claim.read_text(encoding="utf-8"))
            assert edits == 1
            claim.write_text(filled, encoding="utf-8")
        else:
            command, output = text.removeprefix("$ ").split("\n", 1)
            assert shell(command, site).stdout == output
    [analysis] = epireport(site, "export", "json").json["analyses"]
    assert (len(analysis["ledger"]), len(analysis["comparison"])) == (1, 1)

    code = (source / "cache.py").read_text(encoding="utf-8")
    commit(
        source,
        {"cache.py": code.replace("return self", "assert self.entries[key].expires > now()\n        return self")},
    )
    [drift] = epireport(site, "drift", "--format", "json").json["analyses"]
    changed = [
        each["record"] for kind in ("quotations", "searches") for each in drift[kind] if each["state"] == "changed"
    ]
    assert changed == ["ABS-read-check"] * 2
