"""`source`, `quote`, `search` and `list` on the pages of a site with no records."""

import pytest

from tests.project.test_check_pages import DECLARED, PAGE, Notes
from tests.support import EVICT, IDENTITY, commit

LINKED = "# Note\n\n[The sweep]({blob}/src/evict.py#L4-L8)\n\n"
OTHER = "https://git.example.org/acme/other"


@pytest.fixture
def notes(tmp_path):
    notes = Notes(tmp_path)
    notes.write(LINKED)
    return notes


def test_a_quotation_is_attributed_to_a_permalink_and_verifies(notes):
    later = commit(notes.source, {"src/evict.py": EVICT + "later = 1\n"})
    places = {
        ("src/evict.py::clear",): f"{notes.pin}/src/evict.py#L11-L13",
        ("src/evict.py:13", "--source", "github.com/acme/cache"): f"{notes.pin}/src/evict.py#L13",
        ("README.md", "--match", "stale", "--source", IDENTITY): f"{notes.pin}/README.md?plain=1#L3",
        ("src/evict.py::later", "--rev", "main"): f"{later}/src/evict.py#L14",
        (f"{IDENTITY}/blob/{later}/src/evict.py#L1",): f"{later}/src/evict.py#L1",
    }
    blocks = [notes.run("quote", PAGE, *arguments).out for arguments in places]
    assert [block.split()[-1] for block in blocks] == [f"{IDENTITY}/blob/{place}" for place in places.values()]
    notes.write(LINKED + "".join(blocks))
    assert (notes.counts(), notes.findings(notices=True)) == (["1/1", "5/5"], [])


def test_a_page_that_declares_its_source_is_cited_as_a_report_is(notes):
    notes.write(DECLARED)
    block, line = notes.run("quote", PAGE, "src/store.py::put").out, notes.run("search", PAGE, "retry").out
    notes.write(DECLARED + block + line)
    assert block.endswith("> --- `src/store.py::put`\n\n")
    assert "1 of 1 quotation, 0 of 0 anchors and 1 of 1 search verified" in notes.run("check").out


def test_a_search_names_the_declaration_that_its_line_needs(notes):
    run = notes.run("search", PAGE, "expired")
    assert (run.status, run.err.startswith("src/evict.py:6: ")) == (0, True)
    notes.write(f"---\n{run.err.partition('front matter has: ')[2]}---\n{LINKED}{run.out}")
    assert "1 of 1 search verified" in notes.run("check").out


def test_source_reads_the_commit_that_a_page_links_to(notes):
    commit(notes.source, {"src/evict.py": "later\n"})
    assert notes.run("source", PAGE, "src/evict.py:1").out == "1  import time\n"
    assert (
        notes.run("source", "docs/index.md", f"{IDENTITY}/tree/{notes.pin}/src").out == "src/evict.py\nsrc/store.py\n"
    )


def test_list_gives_the_pages_that_cite_a_path(notes):
    notes.write("# Store\n\n<{blob}/src/store.py>\n", "docs/store.md")
    assert notes.run("list", "--cites", "src/evict.py").out == f"{PAGE}  Note\n"
    assert notes.run("list", "--cites", "src", "--format", "json").json == {
        "version": 1,
        "records": [],
        "pages": [{"file": PAGE, "title": "Note", "line": 3}, {"file": "docs/store.md", "title": "Store", "line": 3}],
    }
    table = notes.run("list", "docs/store.md", "--cites", "src", "--format", "csv").out
    assert table.splitlines()[1:] == ["docs/store.md,,page,Store,,,docs/store.md,3"]
    notes.write("```\nnever closed\n", "docs/open.md")
    run = notes.run("list", "--cites", "README.md")
    assert (run.status, run.out) == (0, "")
    assert "docs/open.md cannot be read in full" in run.err and "No record or page" in run.err


def test_a_refusal_names_its_cause(notes):
    notes.configure({"mirrors": notes.options["mirrors"] | {OTHER: str(notes.source)}})
    notes.write(f"{DECLARED}<{OTHER}/blob/{{pin}}/README.md>\n", "docs/both.md")
    refusals = {
        "quote docs/index.md README.md:1": "names no commit",
        f"quote {PAGE} README.md:1 --append-to CLM-1": "has no records",
        f"quote {PAGE} README.md:1 --source github.com/acme/else": "one of github.com/acme/cache",
        f"quote {PAGE} {IDENTITY}/blob/main/README.md#L1": "at a full commit",
        f"quote {PAGE} src/evict.py:1,11": "quote other lines",
        f"quote docs/both.md README.md:1 --source {OTHER}": "add its host to permalinks",
        f"search docs/both.md time --source {OTHER}": "the source that it declares",
        "list": "give --cites",
        "list --cites src --mismatch": "no other filter",
    }
    for command, words in refusals.items():
        run = notes.run(*command.split())
        assert (run.status, run.out, words in run.err) == (2, "", True), (command, run)
