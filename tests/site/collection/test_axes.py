"""The tables of axes, and the nested front matter that they are made from."""

import csv
import io
import re
from pathlib import Path

import pytest
import yaml

import mkdocs_epireport
from mkdocs_epireport.checks.unmatched_axes import match_paths, unmatched_paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, USUAL_SLUGS, Vocabulary
from mkdocs_epireport.project.options import make_settings
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.site.collection.axes_tables import CellReader, tables_of
from tests.serving import served
from tests.support import IDENTITY, PROJECT, Acme, contents

MEMORY = {
    "path": "profile.axes",
    "values": "units.findings.value",
    "records": "units.findings.records",
    "note": "assessment",
}
PROFILE = """\
---
Profile:
  version: 2
  origin: https://me:secret@example.org/notes
  see: [runtime.md, src/evict.py, gone/away.md, RT-RTE-evict, "**Bold** `src/store.py`", ""]
  axes:
    storage_kind:
      assessment: partial
      units:
      - scope: Entries
        findings:
        - {value: in-memory, records: [runtime.md#rt-obj-entry]}
        - {value: "=a|<b>", records: [claims/EPI-CLM-fresh.md, the README, runtime.md]}
      - scope: Sweeps
        findings:
        - {value: in-memory, records: [RT-RTE-evict, RT-OBJ-entry, "../other/runtime.md#rt-obj-entry"]}
    learning:
      assessment: uninspected
      units: [{findings: []}]
---
# Profile
"""
OTHER = "---\nprofile: {axes: {Storage kind: {units: [findings: [value: files]]}}}\n---\n"


def with_profiles(acme):
    acme.add_analysis("other")
    acme.edit("../other/index.md", "Acme cache", "Other cache")
    acme.write({"profile.md": PROFILE, "../other/profile.md": OTHER})
    acme.configure({"axes": {"Memory": MEMORY}})
    return acme


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    acme = with_profiles(Acme(tmp_path_factory.mktemp("axes")))
    acme.edit("index.md", "source:\n", "source:\n  path: /home/me/clone\n")
    acme.build(strict=True)
    return acme


def words(element):
    return " ".join(element.get_text(" ").split())


def links(element):
    return [(link.text, link["href"]) for link in element.select("a")]


def test_a_row_is_an_analysis_and_a_cell_has_its_distinct_values(built):
    page = built.page("records/epireport-axes")
    assert [[words(cell) for cell in row.select("th, td")] for row in page.select(".epi-axes tbody tr")] == [
        [
            "Acme cache report",
            "in-memory RT-OBJ-entry RT-RTE-evict RT-OBJ-entry =a|<b> EPI-CLM-fresh the README runtime.md partial",
            "no value uninspected",
        ],
        ["Other cache report", "files", "not given"],
    ]
    assert [href for _, href in links(page.select_one(".epi-axes td"))] == [
        *("../acme/rt-obj-entry/", "../acme/rt-rte-evict/", "../other/rt-obj-entry/"),
        *("../acme/epi-clm-fresh/", "../acme/runtime/"),
    ]


def test_the_csv_has_values_and_then_notes(built):
    text = (built.root / "site/records/epireport-assets/axes-memory.csv").read_text(encoding="utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["Analysis", "System", "storage_kind", "learning", "storage_kind (assessment)", "learning (assessment)"],
        ["acme", "Acme cache", "in-memory | =a|<b>", "no value", "partial", "uninspected"],
        ["other", "Other cache", "files", "not given", "", ""],
    ]


def test_nested_front_matter_is_nested_lists_with_links(built):
    nested = built.page("records/acme/profile").select_one(".epi-nested > dd > ul")
    assert words(nested.li) == "version: 2"
    see, axes = nested.select(":scope > li > details")
    assert not nested.select("details[open]")
    assert links(see) == [
        ("runtime.md", "../runtime/"),
        ("src/evict.py", f"{IDENTITY}/blob/{built.pin}/src/evict.py"),
        ("RT-RTE-evict", "../rt-rte-evict/"),
        ("src/store.py", f"{IDENTITY}/blob/{built.pin}/src/store.py"),
    ]
    assert (see.strong.text, see.select("li")[-1].text) == ("Bold", "empty")
    summaries = [words(each) for each in axes.select("summary")]
    assert summaries[:7] == ["axes", "storage_kind", "units", "1. Entries", "findings", "1. in-memory", "records"]
    assert links(axes)[0] == ("RT-OBJ-entry", "../rt-obj-entry/")
    assert built.findings(notices=True) == []


def test_reports_are_in_the_json_and_the_api(built):
    reports = {Path(report["file"]).name: report for report in built.model()["reports"]}
    assert sorted(reports) == ["epistemic.md", "index.md", "profile.md", "runtime.md"]
    assert reports["runtime.md"] == {"file": "records/acme/runtime.md", "title": "Runtime", "front_matter": {}}
    assert reports["index.md"]["front_matter"]["source"] == {"identity": IDENTITY, "revision": built.pin}
    as_written = yaml.load(PROFILE.replace("me:secret@", "").split("---")[1], yaml.BaseLoader)
    assert reports["profile.md"]["front_matter"] == as_written
    for _ in ("made", "stored"):
        loaded = mkdocs_epireport.load(built.root / "mkdocs.yml").analyses["acme"].reports
        profile = next(report for report in loaded if report.title == "Profile").front_matter["Profile"]
        assert profile["see"][:2] == ("runtime.md", "src/evict.py")
        with pytest.raises(TypeError, match="read-only"):
            profile["axes"].clear()


def test_a_warm_build_and_an_export_have_the_same_table(built, tmp_path):
    built.build(site_dir=str(tmp_path / "warm"))
    assert contents(tmp_path / "warm/records") == contents(built.root / "site/records")
    assert built.run("export", "markdown", tmp_path / "out").status == 0
    exported = contents(tmp_path / "out")
    assert b"<summary>in-memory</summary>" in exported["epireport-axes/index.md"]
    assert b"in-memory" in exported["epireport-assets/axes-memory.csv"]


def test_a_site_without_the_option_has_no_such_page(varied):
    assert (varied.root / "site/records/epireport-claims").exists()
    assert not list((varied.root / "site").rglob("*axes*"))


def test_a_served_table_follows_a_save(acme):
    with served(with_profiles(acme).root) as server:
        assert "<p>files</p>" in server.get("records/epireport-axes/")
        acme.edit("../other/profile.md", "files", '"@graph"')
        server.wait_for("records/epireport-axes/", "<p>@graph</p>")
        assert "Other cache,'@graph," in server.get("records/epireport-assets/axes-memory.csv")


def test_a_path_that_matches_nothing_is_a_warning_of_check_and_of_a_build(acme, caplog):
    with_profiles(acme).configure({"axes": {"Memory": MEMORY | {"path": "profile.axis"}}})
    acme.build()
    [finding] = acme.findings()
    assert "nearest keys are 'axes'" in finding["hint"]
    assert "path: profile.axis" in (acme.root / finding["file"]).read_text().split("\n")[finding["line"] - 1]
    assert f"mkdocs.yml:{finding['line']}:1: warning[unmatched-axes] {finding['message']}" in caplog.text
    assert "No analysis gives these axes." in acme.page("records/epireport-axes").text
    assert acme.findings("acme") == []  # one analysis cannot tell what the others have


def tables(**options):
    return make_settings({"axes": {"Memory": MEMORY | options}}, Path(), {}).axes


def analysis(*texts):
    vocabulary = Vocabulary(DEFAULT_KINDS, USUAL_SLUGS)
    documents = {f"{n}.md": read_document(f"{n}.md", text.encode(), vocabulary) for n, text in enumerate(texts)}
    pages = {file: file for file in documents}
    return Analysis(name="a", folder=".", title="A", description="", documents=documents, findings=(), pages=pages)


def with_axes(axes):
    return f"---\nprofile: {{axes: {axes}}}\n---\n"


@pytest.mark.parametrize(
    ("options", "hints"),
    [
        ({}, []),
        ({"path": "profil.axes"}, ["the front matter has no key 'profil'; the nearest keys are 'profile'"]),
        ({"path": "profile.version"}, ["'profile.version' has no keys"]),
        ({"note": "assesment"}, ["an axis has no key 'assesment'; the nearest keys are 'assessment', 'units'"]),
        ({"values": "units.findings.valeu"}, ["'units.findings' has no key 'valeu'; the nearest keys are 'value', "]),
        ({"values": "units.findings"}, ["'units.findings' is a mapping, and not text: add one of its keys, such as"]),
        ({"values": "unit.findings.value", "records": "unit.findings.records"}, ["an axis has no key 'unit'"]),
    ],
)
def test_the_hint_says_where_a_path_stops_matching(options, hints):
    configured = tables(**options)
    matches = [match for text in ("", OTHER, PROFILE) for match in match_paths(analysis(text), configured)]
    found = [finding.hint for finding in unmatched_paths(configured, matches, "mkdocs.yml", "")]
    assert [hint[: len(start)] for hint, start in zip(found, hints, strict=True)] == hints


def test_a_path_that_ends_in_empty_lists_is_no_fault():
    matches = list(match_paths(analysis(with_axes("{a: {assessment: absent, units: []}}")), tables()))
    assert list(unmatched_paths(tables(), matches, "mkdocs.yml", "")) == []


@pytest.mark.parametrize(
    ("options", "reports", "cells"),
    [
        ({"values": "."}, ["{a: no, b: [x, [y, x]], c: , d: []}"], {"a": "no", "b": "x y", "d": ""}),
        ({"values": "."}, ["{a_b: x}", "{A-b: y, C: z, C++: z}"], {"a_b": "x y", "C": "z", "C++": "z"}),
        ({"values": "v", "records": "r"}, ["{a: {v: [x, y], r: [one, one]}}"], {"a": "x<one> y<one>"}),
        ({"values": "f.v", "records": "f.r"}, ["{a: {f: [{v: x, r: one}, {v: y}]}}"], {"a": "x<one> y"}),
        ({"values": "f.v", "note": "f.n"}, ["{a: {f: [{v: x, n: p}, {v: x, n: q}, {v: y}]}}"], {"a": "x(p)(q) y"}),
        ({"values": "f.v", "note": "f.n"}, ["{a: {f: [{v: [], n: unread}]}}"], {"a": "unread"}),
    ],
)
def test_cells(options, reports, cells):
    def shown(value):
        return "".join([value.text, *(f"<{each.name}>" for each in value.records), *(f"({n})" for n in value.notes)])

    read = CellReader(analysis(*map(with_axes, reports)), str, bool).cells(*tables(**options))
    assert {axis: " ".join([*map(shown, cell.values), *cell.notes]) for axis, cell in read.items()} == cells


def test_tables_and_filters_get_distinct_names():
    [options] = tables(values=".")
    cells = CellReader(analysis(with_axes("{C: x, C++: x, 言語: x}")), str, bool).cells(options)
    first, second = tables_of([options, options._replace(title="memory!")], {"a": [cells, {}]})
    assert (first.file_name, second.file_name) == ("axes-memory", "axes-memory-2")
    assert [column.key for column in first.columns] == ["by_c", "by_c_2", "by_1"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["Memory"], "axes must be lines of 'Title: {path"),
        (MEMORY, "axes must be lines of 'Title: {path"),
        ({"Memory": {"path": "a"}}, "axes: Memory: 'values' is missing"),
        ({"Memory": MEMORY | {"notes": "a"}}, "'notes' is not an option of a table: did you mean 'note'?"),
        ({"Memory": MEMORY | {"path": "a..b"}}, "axes: Memory: path must be keys with a dot between them"),
        ({"Memory": MEMORY | {"records": ["a"]}}, "axes: Memory: records must be keys"),
    ],
)
def test_a_bad_option_is_refused(option, message):
    with pytest.raises(CannotRun, match=re.escape(message)):
        make_settings({"axes": option}, Path(), {})


def test_the_example_of_the_manual(acme, tmp_path):
    section = (PROJECT / "docs/collections.md").read_text(encoding="utf-8").partition("## A table of your own axes")[2]
    front_matter, configuration = re.findall(r"(?s)```yaml\n(.*?)```", section)[:2]
    acme.write({"profile.md": f"---\n{front_matter}---\n"})
    acme.configure(yaml.safe_load(configuration)["plugins"][0]["epireport"])
    assert acme.findings() == []
    acme.run("export", "markdown", tmp_path / "out")
    assert b"Acme cache,in-memory,partial" in contents(tmp_path / "out")["epireport-assets/axes-memory.csv"]
