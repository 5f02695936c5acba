"""Findings in a terminal and for the forges."""

import json
import logging
import os
import re
from pathlib import Path

import jsonschema
import pytest
from mkdocs.exceptions import Abort

from mkdocs_epireport.model.findings import Finding, LeftOut, grouped
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.review import sarif
from mkdocs_epireport.review.finding_formats import underlined
from mkdocs_epireport.review.sarif import line_hashes
from tests.support import CLAIM_FILE, PROJECT, commit


@pytest.fixture
def below(acme, tmp_path):
    """A site with an error and a warning, in a folder of its repository."""
    (tmp_path / "top").mkdir()
    acme.root = acme.root.rename(tmp_path / "top/a, b")
    acme.folder = acme.root / "records/acme"
    commit(tmp_path / "top")
    acme.append(CLAIM_FILE, "OBJ-none and OBJ-none")
    acme.edit("runtime.md", "--- `src/evict.py", "--- `100%.py")
    return acme


def test_github_annotations(below):
    first, *others, summary = below.run("check", "--format", "github").out.splitlines()
    assert first.startswith("::error file=a%2C b/records/acme/runtime.md,line=19,col=1,endLine=")
    assert ",title=missing-path::no file 100%25.py" in first
    assert ([line.split()[0] for line in others], summary.endswith("1 error, 2 warnings")) == (["::warning"] * 2, True)


def test_sarif(below):
    [run] = below.run("check", "--format", "sarif").json["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    result = run["results"][0]
    assert {"shortDescription", "fullDescription", "help"} <= rules[result["ruleId"]].keys()
    [finding] = [each for each in below.findings() if each["level"] == "error"]
    region = {"startLine": 19, "startColumn": 1, "endLine": finding["end_line"], "endColumn": finding["end_column"]}
    location = {"artifactLocation": {"uri": "a%2C%20b/records/acme/runtime.md"}, "region": region}
    assert (result["level"], result["locations"]) == ("error", [{"physicalLocation": location}])


def test_gitlab_fingerprints_are_distinct_and_survive_shifted_lines(below):
    before = below.run("check", "--format", "gitlab").json
    below.edit("runtime.md", "# Runtime", "\n\n# Runtime")
    after = below.run("check", "--format", "gitlab").json
    assert (after[0]["location"]["path"], after[0]["location"]["lines"]["begin"]) == (
        "a, b/records/acme/runtime.md",
        21,
    )
    assert [issue["fingerprint"] for issue in before] == [issue["fingerprint"] for issue in after]
    assert len({issue["fingerprint"] for issue in after}) == 3


def test_a_sarif_message_has_no_placeholder_and_no_link(acme):
    acme.append("runtime.md", "[a](<{0}[1].md>)")
    [result] = acme.run("check", "--format", "sarif").json["runs"][0]["results"]
    assert r"'{{0}}\[1\].md'" in result["message"]["text"]


def test_githubs_fingerprint_is_that_of_the_line(below):
    results = below.run("check", "--format", "sarif").json["runs"][0]["results"]
    hashes = list(line_hashes((below.folder / "runtime.md").read_text()))
    assert results[0]["partialFingerprints"]["primaryLocationLineHash"] == hashes[18]


def test_a_line_hash_is_of_100_utf16_units_without_blanks():
    def polynomial(units):
        return f"{sum(unit * 37 ** (99 - index) for index, unit in enumerate(units)) % 2**64:x}:1"

    tail = [ord("b"), 0xFFFF]
    assert list(line_hashes("\t😀 a\r\n b")) == [polynomial([0xD83D, 0xDE00, ord("a"), 10, *tail]), polynomial(tail)]
    first, second, *_ = line_hashes(f"{'x' * 100}1\n{'x' * 100}2\n")
    assert second == first.replace(":1", ":2")


@pytest.mark.skipif("EPIREPORT_SARIF_SCHEMA" not in os.environ, reason="name the schema in EPIREPORT_SARIF_SCHEMA")
def test_sarif_validates(below):
    below.append("runtime.md", "#### OBJ-bare")
    report = below.run("check", "--format", "sarif").json
    jsonschema.validate(report, json.loads(Path(os.environ["EPIREPORT_SARIF_SCHEMA"]).read_bytes()))
    assert {result["level"] for result in report["runs"][0]["results"]} == {"error", "warning", "note"}


@pytest.mark.parametrize(
    ("before", "after", "shown", "indent"),
    [
        ("See ", ".", "See OBJ-a.", 4),
        ("\tSee\t", "", "    See    OBJ-a", 11),
        ("漢字 😀 e\u0301 ", "", "漢字 😀 e\u0301 OBJ-a", 10),
        ("\x1b[2J ##[x] ", "\r", "\\x1b[2J ## [x] OBJ-a", 15),
        ("https://me:key@a.example ", "", "https://*******a.example OBJ-a", 25),
        ("x" * 500, "y" * 500, f"…{'x' * 30}OBJ-a{'y' * 65}…", 31),
        ("x" * 500, "", f"…{'x' * 95}OBJ-a", 96),
        ("", "y" * 500, f"OBJ-a{'y' * 95}…", 0),
    ],
)
def test_a_span_is_underlined_in_its_line(before, after, shown, indent):
    at = Span("a.md", 2, len(before) + 1, 2, len(before) + 6)
    assert list(underlined(at, ["", f"{before}OBJ-a{after}"])) == [f"  2 | {shown}", f"    | {' ' * indent}^^^^^"]


def test_a_span_of_many_lines_shows_its_ends():
    lines = [""] * 7 + ["- > one", "  > two", "  > three", "  > four", ""]
    shown = ["   8 | - > one", "     |   ^^^^^", "     :", "  11 |   > four", "     |   ^^^^^^"]
    assert list(underlined(Span("a.md", 8, 3, 12, 1), lines)) == shown
    assert list(underlined(Span("a.md"), lines)) == []


def test_a_file_behind_a_symlink_is_not_shown(acme, tmp_path):
    (tmp_path / "private").write_text("private words")
    (acme.folder / "link.md").symlink_to(tmp_path / "private")
    assert (acme.codes(), "private words" in acme.run("check").out) == (["unreadable-file"], False)


def finding(message, code="missing-path", **more):
    return Finding(code, Span("a.md"), message, "", **more)


@pytest.mark.parametrize(
    ("findings", "shown"),
    [
        ([finding(f"no file {name}.py") for name in "abc"], [1, 1, 1]),
        ([finding(f"no file {name}.py") for name in "abcde"], [1, 1, 1, -2]),
        ([finding(f"RTE-{name} lacks '{field}'") for name in "abcd" for field in "xy"], [1] * 5 + [-1, 1, -1]),
        ([finding("no file", code) for code in ("missing-path", "bad-range") * 3], [1] * 6),
        ([finding("no file", command=f"reread {name}") for name in "aaab"], [1] * 4),
        ([finding(name, edits=(Edit(Span("a.md"), ""),)) for name in "abcd"] + [finding("a")], [1, 1, 1, -1, 1]),
    ],
    ids=["three", "other paths", "two causes", "two codes", "two commands", "one fix"],
)
def test_findings_are_grouped_by_code_and_cause(findings, shown):
    assert [-len(each.findings) if isinstance(each, LeftOut) else 1 for each in grouped(findings)] == shown


def test_the_text_formats_group_findings_and_the_others_keep_each(repo):
    names = [f"OBJ-{number}" for number in range(35)]
    listed = "".join(f"{name}: {repo.pin}\n" for name in names)
    repo.write({"many.md": "".join(f"## {name}\n\n" for name in names), "REREAD.yaml": listed})
    [line] = re.findall(r"(?m)^and 32 more .*", (PROJECT / "docs/commands.md").read_text(encoding="utf-8"))
    for command in (["check"], ["diff", "main"]):
        short, whole, annotated = (repo.run(*command, *more).out for more in ([], ["--all"], ["--format", "github"]))
        assert [text.count("has not been read") for text in (short, whole, annotated)] == [3, 35, 35]
        assert (line in short, " more " in whole, short.splitlines()[-1]) == (True, False, whole.splitlines()[-1])


@pytest.mark.parametrize(("level", "shown"), [(logging.INFO, 3), (logging.DEBUG, 5)])
def test_a_strict_build_groups_findings_unless_verbose_and_still_fails(acme, caplog, level, shown):
    acme.append("runtime.md", " ".join(f"[a](gone{number}.md)" for number in range(5)))
    with caplog.at_level(level, "mkdocs"), pytest.raises(Abort):
        acme.build(strict=True)
    is_grouped = "and 2 more broken-link errors (--verbose prints each)" in caplog.text
    assert (caplog.text.count("error[broken-link]"), is_grouped) == (shown, shown == 3)


def test_sarif_keeps_the_most_severe_results_that_github_takes():
    findings = [finding("none", "no-evidence")] * 25_001 + [finding("no file")]
    [run] = sarif.as_sarif(findings, lambda _: None)["runs"]
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert (len(run["results"]), run["results"][0]["level"]) == (25_000, "error")
    assert note["message"]["text"] == "2 findings left out, since GitHub takes at most 25,000 results"


def test_check_says_what_sarif_leaves_out(below, monkeypatch):
    monkeypatch.setattr(sarif, "_MAX_RESULTS", 1)
    run = below.run("check", "--format", "sarif")
    assert (len(run.json["runs"][0]["results"]), "2 findings left out" in run.err) == (1, True)
