"""Front matter says all that a report can."""

import re

import jsonschema
import pytest
import yaml

from tests.recipes import manual
from tests.support import CLAIM, CLAIM_FILE, OBJECT, ROUTE, Acme

LEDGER = """\
ledger:
  - function: retention
    status: implemented
    objects: [RT-OBJ-entry]
    timing: see record
    evidence: SRC-1 `src/evict.py`
    claims: [EPI-CLM-fresh]
    mismatch: Runs on a timer
"""
COMPARISON = """\
comparison:
  claimed-operation: Reads are fresh
  routes: [RT-RTE-evict]
  conclusion: Old entries go in time
  mismatch: A read between sweeps
"""
ROUTE_FILE = "routes/RT-RTE-evict.md"


@pytest.fixture
def in_files(acme):
    route = f"---\nid: RT-RTE-evict\n{LEDGER}---\n{ROUTE.partition(chr(10))[2]}"
    claim = CLAIM.replace("label:", f"{COMPARISON}label:")
    acme.write({"epistemic.md": None, "runtime.md": OBJECT, ROUTE_FILE: route, CLAIM_FILE: claim})
    return acme


def tables(model):
    placeless = [
        {k: v for k, v in row.items() if k not in ("file", "line")} for row in model["ledger"] + model["comparison"]
    ]
    relations = {(each["from"], each["to"], each["relation"]) for each in model["links"]}
    return placeless, {relation for relation in relations if relation[2] != "mentions"}


def test_they_give_the_same_model_as_table_rows(in_files, tmp_path):
    assert in_files.findings(notices=True) == []
    assert tables(in_files.model()) == tables(Acme(tmp_path / "report").model())


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "line"),
    [
        (ROUTE_FILE, "retention", "keeping", "bad-value", 4),
        (ROUTE_FILE, "[RT-OBJ-entry]", "[RT-OBJ-entry, RT-OBJ-lost]", "unknown-id", 6),
        (ROUTE_FILE, "SRC-1 `src/evict.py`", "'`src/lost.py`'", "missing-path", 8),
        (ROUTE_FILE, "mismatch:", "mismach:", "misspelt-key", 10),
        (CLAIM_FILE, "[RT-RTE-evict]", "RT-RTE-Evict", "malformed-id", 5),
    ],
)
def test_a_fault_is_found_at_its_key(in_files, file, old, new, code, line):
    in_files.edit(file, old, new)
    assert [(finding["code"], finding["line"]) for finding in in_files.findings()] == [(code, line)]


@pytest.mark.parametrize("value", ["see the appendix", "[a, b]", "{owner: me}", "[{function: retention}, a]"])
def test_a_value_of_another_shape_is_a_field(in_files, value):
    in_files.edit(ROUTE_FILE, LEDGER, f"ledger: {value}\n")
    model = in_files.model()
    [route] = (record for record in model["records"] if record["id"] == "RT-RTE-evict")
    assert (model["ledger"], route["fields"]["ledger"], in_files.codes()) == ([], yaml.safe_load(value), [])


@pytest.mark.parametrize("words", ["No.", "no", "not applicable", "N/A", "None.", "''", "false"])
def test_words_that_deny_a_mismatch(in_files, words):
    in_files.edit(ROUTE_FILE, "Runs on a timer", words)
    assert [entry["mismatch"] for entry in in_files.model()["ledger"]] == [None]


def test_the_schema_accepts_them(in_files):
    schema = in_files.run("schema").json
    jsonschema.validate(yaml.safe_load(f"id: RT-RTE-evict\n{LEDGER}"), schema)
    jsonschema.validate(yaml.safe_load(f"id: EPI-CLM-fresh\n{COMPARISON}"), schema)


@pytest.mark.parametrize(("record", "key"), [("RT-RTE-peek", "ledger"), ("EPI-CLM-fast", "comparison")])
def test_new_writes_the_keys_each_with_what_it_asks(acme, record, key):
    lines = (acme.root / acme.run("new", "acme", record).out.strip()).read_text(encoding="utf-8").splitlines()[2:-1]
    assert f"{key}:" in lines
    for above, line in zip(["", *lines], lines, strict=False):
        is_key = not line.lstrip().startswith("#") and "implementation:" not in line
        assert not is_key or above.lstrip().startswith("# "), line
    model = acme.model()
    assert (len(model["ledger"]), len(model["comparison"])) == (1, 1)  # blanks say nothing yet
    assert set(acme.codes()) <= {"missing-field"}


def test_new_scaffolds_a_report_with_its_sections_and_tables(acme):
    acme.write({"epistemic.md": None})
    assert acme.run("new", "acme", "review", "--report", "epistemic").out == "records/acme/review.md\n"
    assert acme.codes() == []
    header = "| Mismatch | Gap |\n" + "|---" * 8 + "|\n"
    row = "| RT-RTE-evict | retention | implemented | RT-OBJ-entry | `src/evict.py` | EPI-CLM-fresh | none | |\n"
    acme.edit("review.md", header, header + row)
    assert (acme.codes(), [entry["claims"] for entry in acme.model()["ledger"]]) == ([], [["EPI-CLM-fresh"]])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["runtime"], "already"), (["../up"], "cannot name"), (["a", "--claim", "EPI-CLM-fresh"], "leave them out")],
)
def test_a_report_that_cannot_be_made(acme, arguments, words):
    run = acme.run("new", "acme", *arguments, "--report", "epistemic")
    assert (run.status, words in run.err) == (2, True)


def test_the_examples_of_the_manual(in_files):
    page = manual("format.md")
    for file, keys in ((ROUTE_FILE, LEDGER), (CLAIM_FILE, COMPARISON)):
        in_files.edit(file, keys, re.search(rf"(?s)# {file}\n(.*?)```", page)[1])
    in_files.write({"a.md": "\n".join(text for _, text in re.findall(r"(?sm)^(`+)markdown\n(>.*?)^\1$", page))})
    model = in_files.model()
    assert in_files.findings(notices=True) == []
    assert [len(model[key]) for key in ("ledger", "comparison", "quotations")] == [1, 1, 4]
