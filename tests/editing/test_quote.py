"""`quote` with no need to know the lines."""

import pytest

from tests.support import EVICT, commit


@pytest.mark.parametrize(
    ("arguments", "attribution", "lines"),
    [
        (["src/evict.py", "--match", "expired(now):  del"], "src/evict.py", [6, 7]),
        (["src/evict.py:9-13", "--match", "None"], "src/evict.py:13", [13, 13]),
        (["src/evict.py::clear", "--match", "None"], "src/evict.py::clear", [13, 13]),
        (["src/evict.py", "--match", "def clear [...] None"], "src/evict.py", [11, 13]),
        (["src/store.py::put"], "src/store.py::put", [2, 3]),
        (["README.md#cache"], "README.md#cache", [1, 3]),
    ],
)
def test_what_it_prints_verifies(acme, arguments, attribution, lines):
    run = acme.run("quote", "acme", *arguments)
    acme.write({"z.md": run.out})
    assert (run.out.endswith(f"> --- `{attribution}`\n\n"), acme.model()["quotations"][-1]["lines"]) == (True, lines)


def test_of_a_very_long_line_only_the_match_is_quoted(acme):
    acme.repin({"min.js": "a();" * 500 + "retry(3);" + "b();" * 500})
    assert acme.run("quote", "acme", "min.js", "--match", "retry(3)").out == "> retry(3)\n> --- `min.js`\n\n"


def test_at_another_revision_it_verifies_once_the_pin_has_moved(acme):
    commit(acme.source, {"src/evict.py": EVICT + "later = 1\n"})
    acme.write({"z.md": acme.run("quote", "acme", "src/evict.py::later", "--rev", "main").out})
    assert acme.codes() == ["missing-symbol"]
    acme.repin()
    assert "3 of 3 quotations" in acme.run("check").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["src/evict.py", "--match", "entry.expird"], "closest is line 6"),
        (["src/evict.py", "--match", "self"], "at lines 4, 5, 7, 11, 12"),
        (["src/evict.py", "--match", " "], "some text"),
        (["src/evict.py:1-99", "--match", "time"], "13 lines"),
        (["src/evict.py::clean"], "closest: clear"),
        (["src/evict.py:1", "--rev", "nope"], "no revision 'nope'"),
    ],
)
def test_a_refusal_names_its_cause(acme, arguments, words):
    run = acme.run("quote", "acme", *arguments)
    assert (run.status, run.out, words in run.err) == (2, "", True), run.err
