"""Evidence stands at another commit only if it is the same code: the same words, nested alike, in the same place."""

from functools import partial

import pytest

from mkdocs_epireport.evidence.drift.changed_file import ChangedFile, find_quoted
from mkdocs_epireport.evidence.drift.same_code import FileVersion
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.citations import Citation

GET = "def get():\n    audit()\n    return 1\n\n"
PUT = "def put():\n    a()\n    b()\n    c()\n    d()\n\n"
GUARD = "def drop():\n    if allowed:\n        note()\n        audit()\n"
STEPS = "a\nb\nc\nd\ne\n"
C_GET, C_PUT = "get() {\n  audit()\n}\n", "put() {\n  a\n  b\n  c\n  d\n}\n"
JS = "function f() {\n  if (x) {\n    a()\n    audit()\n  }\n}\n"


def changed_file(path, before, after):
    return ChangedFile(*(FileVersion(path, SourceText(text.encode())) for text in (before, after)), "0" * 40)


@pytest.mark.parametrize(
    ("path", "before", "after", "state"),
    [
        ("a.py", GET + PUT, GET.replace("    audit()\n", "") + PUT + "    audit()\n", "changed"),
        ("a.py", GET + PUT, PUT + GET, "moved"),
        ("a.py", GET + PUT, PUT + GET.replace("return 1", "return 2"), "moved"),
        ("a.py", GET, GET.replace("get", "fetch"), "unchanged"),
        ("a.py", GET, GET.replace("def get():", "def get():\n    pass\ndef put():"), "changed"),
        ("a.py", GUARD, GUARD.replace("        audit", "    audit"), "changed"),
        ("a.py", GET, GET.replace("    audit", "    if rarely:\n        audit"), "changed"),
        ("a.py", GUARD, GUARD.replace("    ", "  "), "unchanged"),
        ("a.py", GUARD, GUARD.replace("    ", "\t").replace("\n", "\r\n"), "unchanged"),
        ("a.py", GUARD, GUARD.replace("allowed", "permitted"), "unchanged"),
        ("a.py", GUARD, GUARD.replace("        note", "#       note"), "unchanged"),
        ("a.py", GET, GET.replace("get()", "get(\n    key,\n)"), "moved"),
        ("a.py", "x\naudit()\ny\n", "p\nq\naudit()\nr\n", "moved"),
        ("a.py", "x\naudit()\ny\n" + STEPS, STEPS + "x\naudit()\ny\n", "moved"),
        ("a.py", "audit()\n" + STEPS, STEPS + "audit()\n", "changed"),
        ("a.c", C_GET + C_PUT, C_PUT + C_GET.replace("}", "  more\n}"), "moved"),
        ("a.c", C_GET + C_PUT, "get() {\n}\n" + C_PUT.replace("}", "  audit()\n}"), "changed"),
        ("a.js", JS, JS.replace("  ", ""), "unchanged"),
        ("a.js", JS, JS.replace("    audit()\n  }", "  }\n  audit()"), "changed"),
        ("a.yml", "job:\n  steps:\n    audit()\n", "job:\n  steps:\n  audit()\n", "changed"),
        ("a.md", f"# Do\naudit()\n# Never\n{STEPS}", f"# Do\n# Never\n{STEPS}audit()\n", "changed"),
        ("a.md", f"# Do\naudit()\n{STEPS}", f"# Do\n{STEPS}audit()\n", "moved"),
    ],
)
def test_a_range_and_a_quotation_of_one_line(path, before, after, state):
    file, line = changed_file(path, before, after), before[: before.index("audit")].count("\n") + 1
    whole, ranged = Citation(None, path), Citation(None, path, ranges=((line, line),))
    results = (
        file.follow_lines(ranged),
        file.follow_text(ranged, partial(find_quoted, "audit()")),
        file.follow_text(whole, partial(find_quoted, "audit()")),
    )
    assert [result.state for result in results] == [state] * 3


@pytest.mark.parametrize(
    ("before", "after", "ranges", "now"),
    [
        pytest.param(GET + PUT, PUT + GET, ((1, 4),), ((7, 10),), id="a blank line at its end"),
        pytest.param(f"\n{GET}{PUT}", f"\n{PUT}{GET}", ((1, 3),), ((7, 9),), id="a blank line at its start"),
        pytest.param(GET + PUT, PUT + GET, ((2, 2), (3, 3)), ((8, 8), (9, 9)), id="neighbouring ranges"),
        pytest.param(GET + PUT, PUT + GET, ((1, 1), (3, 3)), ((7, 7), (9, 9)), id="ranges with a gap"),
        pytest.param("a\n\n\nb\n", "a\n\nb\n", ((3, 4),), ((2, 3),), id="one of two blank lines deleted"),
    ],
)
def test_ranges_keep_their_shape_there_and_back(before, after, ranges, now):
    there = changed_file("a.py", before, after).follow_lines(Citation(None, "a.py", ranges=ranges))
    assert (there.state, there.now.ranges) == ("moved", now)
    assert changed_file("a.py", after, before).follow_lines(there.now).now.ranges == ranges


@pytest.mark.parametrize(
    ("ranges", "state"),
    [(((1, 3),), "moved"), (((1, 2),), "changed"), (((2, 3),), "changed"), (((1, 1), (2, 2)), "changed")],
)
def test_a_deleted_blank_line_is_a_change_only_where_a_range_ends_on_it(ranges, state):
    file = changed_file("a.py", "a\n\nb\n", "a\nb\n")
    assert file.follow_lines(Citation(None, "a.py", ranges=ranges)).state == state


def test_ranges_whose_lines_changed_places_have_changed():
    file = changed_file("a.py", PUT, "def put():\n    d()\n    b()\n    c()\n    a()\n")
    assert file.follow_lines(Citation(None, "a.py", ranges=((2, 2), (5, 5)))).state == "changed"


def test_a_changed_range_may_start_on_a_blank_line():
    file = changed_file("a.py", GET + PUT, GET + PUT.replace("a()", "z()"))
    result = file.follow_lines(Citation(None, "a.py", ranges=((4, 6),)))
    assert (result.state, result.lines) == ("changed", ((4, 6),))


def test_a_line_is_told_from_its_twin_by_its_definition():
    twin = PUT + "    audit()\n"
    result = changed_file("a.py", GET + twin, twin + GET).follow_lines(Citation(None, "a.py", ranges=((2, 2),)))
    assert (result.state, result.now.ranges) == ("moved", ((9, 9),))


@pytest.mark.parametrize(
    ("after", "state"),
    [
        (GUARD.replace("        audit", "    audit"), "changed"),
        (GUARD.replace("    ", "   "), "unchanged"),
        (GUARD.replace("note()", "note(\n        )").replace("drop()", "drop(\n)"), "unchanged"),
    ],
)
def test_a_definition(after, state):
    assert changed_file("a.py", GUARD, after).follow_name(Citation(None, "a.py", symbol="drop")).state == state
