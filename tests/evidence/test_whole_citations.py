"""No part of a URL, a range or an ID is dropped to make the rest fit."""

import re
from collections import defaultdict

import pytest

from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.citations import Anchor
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.project.project import Project
from tests.recipes import manual
from tests.support import EVICT, IDENTITY, Acme, commit

FILES = {
    "Makefile": "all:\n\ttrue\n",
    "bench.py": "print(1)\n",
    "lib/__init__.py": "SIZE = 3\n",
    "lib/(shop)/page.js": "export {}\n",
    "NOTES.md": "# Notes\n\n## Usage\n\nCall it.\n",
    "NEWS.rst": "News\n====\n",
}
EXAMPLE = re.sub("[0-9a-f]{40}", "PIN", re.search(r"## URLs\n[^`]*```markdown\n(.*)", manual("evidence.md"))[1])
# The text of a report, its findings, and the places that are verified. BLOB is the URL of the pinned tree.
CASES = [
    (EXAMPLE, [], ["src/evict.py:4-8"]),
    ("See BLOB/lib/__init__.py#L1.", [], ["lib/__init__.py:1"]),
    ("See BLOB/lib/__main__.py too.", ["missing-path"], []),
    ("See BLOB/lib/__init__.py#L4 too.", ["bad-range"], []),
    ("See BLOB/lib/__pycache__", ["missing-path"], []),
    ("See BLOB/lib/**init**.py", ["missing-path"], []),
    (r"See BLOB/lib/\_\_init\_\_.py", [], ["lib/__init__.py"]),
    ("**BLOB/lib/__init__.py**'s size, and _BLOB/bench.py_.", [], ["lib/__init__.py", "bench.py"]),
    ("(BLOB/lib/(shop)), and (see BLOB/bench.py).", [], ["lib/(shop)", "bench.py"]),
    (r"\[BLOB/bench.py\] BLOB/bench.py\* &quot;BLOB/bench.py&quot; BLOB/bench.py&nbsp;too", [], ["bench.py"] * 4),
    ("See BLOB/NOTES.md?plain=1&amp;a=b#L9.", ["bad-range"], []),
    ("| A |\n|-|\n| BLOB/lib/__init__.py |", [], ["lib/__init__.py"]),
    ("> SIZE\n> --- BLOB/lib/\\_\\_init\\_\\_.py", [], ["lib/__init__.py"]),
    ("<BLOB/NOTES.md#usage> <BLOB/NOTES.md#user-content-usage>", [], ["NOTES.md:3-5"] * 2),
    ("SRC-1 `NOTES.md#user-content-usage`, `NOTES.md#readme`", [], ["NOTES.md:3-5", "NOTES.md:1-5"]),
    ("<BLOB/NOTES.md#readme>", [], ["NOTES.md"]),
    ("<BLOB/NOTES.md#limits>", ["missing-symbol"], []),
    ("> Notes\n> --- BLOB/NOTES.md#usage", ["quote-not-found"], []),
    ("<BLOB/bench.py#L1-#L9>", ["bad-range"], []),
    ("<BLOB/bench.py#LL8C1-L9C2>", ["bad-range"], []),
    ("<BLOB/bench.py#bench.py-9>", ["bad-range"], []),
    ("<BLOB/bench.py#L9:~:text=print>", ["bad-range"], []),
    ("<BLOB/bench.py#L1:~:text=PRINT,-(1)>", [], ["bench.py:1"]),
    ("<BLOB/bench.py#L1:~:text=erase>", ["unread-evidence"], []),
    ("<BLOB/bench.py#:~:text=print>", ["unread-evidence"], []),
    ("<BLOB/NEWS.rst#news>", ["unread-evidence"], []),
    ("<BLOB/NOTES.md#L1..9>", ["unread-evidence"], []),
    ("<BLOB/OLD.rst#news>", ["missing-path"], []),
    ("> News\n> --- BLOB/NEWS.rst#news", ["unread-evidence"], []),
    ("> Rumours\n> --- BLOB/NEWS.rst#news", ["quote-not-found"], []),
    ("<HOME/blame/PIN/gone.py#L1>", ["missing-path"], []),
    ("<https://raw.githubusercontent.com/acme/cache/PIN/gone.py>", ["missing-path"], []),
    ("> print(1)\n> --- https://raw.githubusercontent.com/acme/cache/PIN/bench.py", [], ["bench.py"]),
    ("<HOME/+/PIN/Makefile> <HOME?path=/gone.py&version=GCPIN>", ["unread-evidence"] * 2, []),
    ("<HOME/commit/PIN> <HOME/archive/PIN.zip> <HOME/tree/PIN/lib> <HOME/tree/main/bench.py>", [], []),
    *[
        (f"> made_up()\n> {ending}", ["unread-evidence"], ["bench.py"])
        for ending in (
            "- BLOB/bench.py",
            "Source: BLOB/bench.py",
            "**Permalink:** <BLOB/bench.py>",
            "([the script](BLOB/bench.py))",
            "* [the script][1] (line 1)\n\n[1]: BLOB/bench.py",
            "`BLOB/bench.py`",
        )
    ],
    ("> Mind the timer in [the script](BLOB/bench.py).", [], ["bench.py"]),
    ("> Less is more.\n> Source: https://example.com/sayings", [], []),
    ("SRC-1 `src/evict.py:1-2`, `:4` and `:6-7`, `bench.py`.", [], ["src/evict.py:1-2", "src/evict.py:4", "src/evict.py:6-7", "bench.py"]),
    ("SRC-1 sweeps in `src/evict.py:1`, `:60-70`.", ["bad-range"], ["src/evict.py:1"]),
    ("SRC-1 `src/gone.py:1-2`, `:4-5`.", ["missing-path"], []),
    ("SRC-1 `bench.py`, `:8080`, and `bench.py:1` listens on `:8080`.", [], ["bench.py", "bench.py:1"]),
    ("SRC-1 `Makefile`, `Rakefile`, `lib`.", [], ["Makefile"]),
    ("SRC-1 is timed by `bench.py`, not `timer.py`. So is `Makefile`.", [], ["bench.py"]),
    ("SRC-1 is timed by `bench.py:7`.", ["bad-range"], []),
    ("SRC-1 was tagged `v1` at `abc1234`.", [], []),
    ("| What | Evidence |\n|-|-|\n| Building | `Makefile` |", [], ["Makefile"]),
    ("See RT-OBJ-entry.2 too.", ["unknown-mention"], []),
    ("See `RT-OBJ-entry.2` too.", ["unknown-mention"], []),
    ("See RT-OBJ-entry.md, and RT-OBJ-entry. 2 more follow.", [], []),
    ("## OBJ-1.2 — Dotted\n\nSee OBJ-1.2.", ["malformed-id"], []),
    ("| Route ID | Function | Object ID |\n|-|-|-|\n| RT-RTE-evict | retention | RT-OBJ-entry.2 |", ["unknown-id"], []),
]  # fmt: skip


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The findings and the verified places of each case, from one analysis that has them all as reports."""
    acme = Acme(tmp_path_factory.mktemp("whole"))
    acme.repin(FILES)
    for number, (text, _, _) in enumerate(CASES):
        text = text.replace("BLOB", "HOME/blob/PIN").replace("HOME", IDENTITY).replace("PIN", acme.pin)
        acme.write({f"case{number}.md": f"{text}\n"})
    codes, places = defaultdict(list), defaultdict(list)
    for finding in acme.findings(notices=True):
        codes[finding["file"]].append(finding["code"])
    project = Project(load_settings(acme.root / "mkdocs.yml"))
    for item, result in sorted(
        project.get(MODEL)[UnitKey.of_analysis("acme")].evidence.results(), key=lambda pair: pair[0].at
    ):
        if result.status == "verified":
            lines = [result.lines] if result.lines and isinstance(item, Anchor) else []
            places[item.at.file].append(str(result.citation.with_lines(*lines)))
    return codes, places


@pytest.mark.parametrize("number", range(len(CASES)), ids=[text for text, _, _ in CASES])
def test_what_is_reported_and_what_is_verified(results, number):
    file = f"records/acme/case{number}.md"
    assert tuple(each[file] for each in results) == CASES[number][1:]


def test_a_page_shows_each_citation_whole(acme):
    acme.repin(FILES)
    blob = f"{IDENTITY}/blob/{acme.pin}"
    acme.write({"note.md": f"SRC-1 `Makefile`, `src/evict.py:1`, `:4-5`, with `lib`. *See {blob}/lib/__init__.py*\n"})
    acme.build()
    links = acme.page("records/acme/note").select(f'article p a[href^="{blob}"]')
    assert [link["href"].removeprefix(f"{blob}/") for link in links] == [
        "Makefile",
        "src/evict.py#L1",
        "src/evict.py#L4-L5",
        "lib",
        "lib/__init__.py",
    ]
    assert (links[-1].text, links[-1].parent.name) == (f"{blob}/lib/__init__.py", "em")
    assert "Makefile" in acme.page("records/acme/src-1").select_one("article").text
    assert "Makefile" not in acme.run("check", "--show-skipped").out


def test_repin_moves_each_part_of_a_citation(acme):
    acme.repin(FILES)
    text = "SRC-1 `src/evict.py:{0}`, `:{1}`. See {2}/blame/{3}/lib/__init__.py#L{0} and {2}/blob/{3}/NOTES.md#usage.\n"
    acme.write({"note.md": text.format(1, "4-5", IDENTITY, acme.pin)})
    later = commit(acme.source, {"src/evict.py": f"\n{EVICT}", "lib/__init__.py": "\nSIZE = 3\n"})
    acme.run("repin", "acme")
    assert (acme.folder / "note.md").read_text() == text.format(2, "5-6", IDENTITY, later)
