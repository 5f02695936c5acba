"""The Python API, as a script uses it."""

import contextlib
import copy
import dataclasses
import json
import pickle
import re
import subprocess
import sys

import pytest

import mkdocs_epireport
from tests.recipes import manual
from tests.support import CLAIM_FILE, IDENTITY, contents, write

SEARCH = "- Searched: `retry(` in `src/`: no hits\n"
# What the sound analysis lacks: a search with hits, a span that is skipped, and a quotation with a gap.
MORE = """\
- Searched: `evict(` in `src/`: 1 hit

It covers SRC-1 `src/*.py`.

> def evict(self, now):
> [...]
>             del self.items[key]
> --- `src/evict.py`
"""


def load(acme):
    return mkdocs_epireport.load(acme.root / "mkdocs.yml", offline=True)


def as_json(value):
    return json.loads(
        json.dumps(
            dataclasses.asdict(value, dict_factory=lambda pairs: {key.removesuffix("_"): each for key, each in pairs})
        )
    )


def as_exported(value):
    """Encode an analysis or a page without the product's encoder, in the shape that the manual gives `export json`."""
    data = as_json(value)
    data["sources"] = list(data["sources"].values())
    if "records" in data:
        own = ("id", "kind", "label", "file", "line", "text", "status", "remarks", "formerly", "fields")
        data["records"] = [{key: record[key] for key in own} for record in data["records"].values()]
        for link in data["links"]:
            del link["analysis"]
    return data


def assert_same_json(ours, theirs):
    """Compare the order of the keys too."""
    assert json.dumps(ours, indent=1) == json.dumps(theirs, indent=1)


def test_a_record(acme):
    write(acme.root, {"docs/index.md": "[it](../records/acme/runtime.md#rt-rte-evict)"})
    record = load(acme).analyses["acme"].records["RT-RTE-evict"]
    assert isinstance(record, mkdocs_epireport.Record)
    assert (record.label, record.status) == ("Eviction by age", {"implementation": "wired"})
    assert [(each.path, each.lines, each.status) for each in record.quotations] == [
        ("src/evict.py", (6, 7), "verified")
    ]
    assert {(link.analysis, link.from_, link.relation) for link in record.backlinks} == {
        ("acme", "EPI-CLM-fresh", "assessed-against"),
        (None, "docs/index.md", "mentions"),
    }


def test_it_says_what_the_commands_say(acme):
    acme.add_analysis("other")
    acme.append("../other/runtime.md", "Like [that](../acme/runtime.md#rt-obj-entry).")
    acme.append("runtime.md", SEARCH)
    acme.edit("runtime.md", "(now)", "(then)")
    write(acme.root, {"docs/index.md": "[it](../records/acme/gone.md)", "records/notes.md": f"[a](acme/{CLAIM_FILE})"})
    project = load(acme)
    assert [finding.code for finding in project.findings] == ["quote-not-found", "broken-link"]
    assert_same_json(list(map(as_json, project.findings)), acme.findings(notices=True))
    assert list(project.analyses) == ["acme", "other"]
    assert project.analyses["acme"].searches[0].in_ == ("src/",)
    for record in project.analyses["acme"].records.values():
        assert_same_json({"version": 1} | as_json(record), acme.run("show", "acme", record.id, "--format", "json").json)
    assert load(acme) == project  # from the store


def test_it_holds_all_that_is_exported(acme):
    acme.configure({"check_pages": ["docs/design.md"]})
    write(acme.root, {"docs/design.md": f"# Design\n\nSee [the rule]({IDENTITY}/blob/{acme.pin}/src/evict.py#L6).\n"})
    acme.edit("runtime.md", "wired", "wired, on every read")
    acme.append("runtime.md", MORE)
    acme.append("runtime.md", f"<{IDENTITY}/blob/{acme.pin}/src/evict.py#L1>\n\n```python\nimport time\n```\n")
    project = load(acme)
    analysis = project.analyses["acme"]
    assert [field.name for field in dataclasses.fields(analysis) if getattr(analysis, field.name) == ()] == []
    assert analysis.records["RT-RTE-evict"].remarks == {"implementation": ", on every read"}
    assert any(quotation.gaps for quotation in analysis.quotations)
    assert analysis.searches[0].hits
    assert [anchor.status for anchor in project.pages["docs/design.md"].anchors] == ["verified"]
    ours = {"version": 1, "analyses": [as_exported(analysis)], "pages": list(map(as_exported, project.pages.values()))}
    assert_same_json(ours, acme.run("export", "json").json)
    assert load(acme) == project  # from the store


@pytest.mark.parametrize("is_stored", [False, True])
def test_it_is_read_only(acme, is_stored):
    before = contents(acme.folder)
    if is_stored:
        load(acme)
    project = load(acme)
    record = project.analyses["acme"].records["RT-RTE-evict"]
    with pytest.raises(AttributeError):
        record.label = "Other"
    for change in (record.status.clear, lambda: project.analyses.pop("acme"), lambda: record.fields.update(a="b")):
        with pytest.raises(TypeError, match="read-only"):
            change()
    assert pickle.loads(pickle.dumps(project)) == copy.deepcopy(project) == project
    assert contents(acme.folder) == before
    shown = [project, project.analyses["acme"], record]
    assert list(map(repr, shown)) == ["<Project: acme>", "<Analysis acme>", "<Record RT-RTE-evict of acme>"]


def test_a_source_that_cannot_be_had_verifies_nothing(acme):
    acme.configure({"mirrors": {}})
    project = load(acme)
    analysis = project.analyses["acme"]
    assert [finding.code for finding in project.findings] == ["source-unavailable"]
    assert (analysis.sources["SRC-1"].identity, analysis.sources["SRC-1"].available) == (IDENTITY, False)
    assert {each.status for each in (*analysis.quotations, *analysis.anchors)} == {"unverified"}


def test_the_nearest_configuration_is_the_default(acme):
    with contextlib.chdir(acme.folder):
        assert mkdocs_epireport.load() == load(acme)


@pytest.mark.parametrize(
    ("text", "words"),
    [(None, "cannot be read"), ("a: [", "not a valid"), ("plugins: [{epireport: {records_dir: docs}}]", "no analysis")],
)
def test_what_stops_a_command_raises(acme, text, words):
    write(acme.root, {"mkdocs.yml": text})
    with pytest.raises(mkdocs_epireport.CannotRun, match=words):
        load(acme)


def test_importing_the_package_loads_nothing_else():
    script = "import sys; before = set(sys.modules); import mkdocs_epireport; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["mkdocs_epireport"]
    assert ("load" in dir(mkdocs_epireport), hasattr(mkdocs_epireport, "convert")) == (True, False)


def test_the_worked_example(acme):
    acme.add_analysis("other")
    acme.edit("../other/runtime.md", "(now)", "(then)")
    acme.edit("../other/runtime.md", "wired", "afforded")
    script, table = re.search(r"(?s)```python\n(.*?)```\s*```text\n(.*?)```", manual("api.md")).groups()
    assert subprocess.check_output([sys.executable, "-c", script], cwd=acme.root, text=True) == table


def test_the_manual_has_exactly_what_is_exported():
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*) \|$", manual("api.md"))
    documented = {name: set(re.findall(r"`(\w+)`", attributes)) for name, attributes in rows}
    classes = {name: getattr(mkdocs_epireport, name) for name in set(mkdocs_epireport.__all__) - {"load", "CannotRun"}}
    assert documented == {name: {field.name for field in dataclasses.fields(each)} for name, each in classes.items()}
