"""An edit that changes the words of a page, or the record that they belong to, shows in `diff`."""

import itertools
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.review.support import C, O, R, changes, diff
from tests.support import LEDGER, Acme, commit

ONE, TWO = "> import time\n> --- `src/evict.py`\n\n", "> class Store:\n> --- `src/store.py`\n\n"
VERDICTS = "## Reads\n\n### Verdict\n\n{}\n\n## Writes\n\n### Verdict\n\n{}\n"
FENCE = "## OBJ-a\n\n```\nif a:\n    b()\n{}c()\n```\n"
FENCED = "## OBJ-a\n\n> ```\n> if entry.expired(now):\n> {}del self.items[key]\n> ```\n> --- `src/evict.py`\n"
STATUS = "---\nid: OBJ-a\nstatus:\n  implementation: wired{}\n---\n"
OWN = "---\nid: OBJ-a\nlabel: Index\n---\n# OBJ-a — {}\n"
N = "note.md"

CASES = {
    "a verdict reversed": (VERDICTS.format("Safe.", "Unsafe."), VERDICTS.format("Safe.", "Safe."), [(N, "text")]),
    "verdicts swapped": (VERDICTS.format("Safe.", "Unsafe."), VERDICTS.format("Unsafe.", "Safe."), [(N, "text")] * 2),
    "namesakes side by side": ("## V\n\nYes.\n\n## V\n\nNo.\n", "## V\n\nNo.\n\n## V\n\nYes.\n", [(N, "text")] * 2),
    "one of two alike removed": ("## V\n\nYes.\n\n## V\n\nYes.\n", "## V\n\nYes.\n", [(N, "text")]),
    "under another heading": ("## A\n\n### S\n\nText.\n\n## B\n", "## A\n\n## B\n\n### S\n\nText.\n", [(N, "place")]),
    "a level deeper": ("## A\n\n## S\n\nText.\n", "## A\n\n### S\n\nText.\n", [(N, "place")]),
    "under another record": ("## OBJ-a\n\n### S\n\nText.\n\n## OBJ-b\n", "## OBJ-a\n\n## OBJ-b\n\n### S\n\nText.\n", [("OBJ-a", "text"), ("OBJ-b", "text")]),
    "a record under another heading": ("## A\n\n### OBJ-a\n\n## B\n", "## A\n\n## B\n\n### OBJ-a\n", [("OBJ-a", "place")]),
    "a record under another record": ("## OBJ-a\n\n## OBJ-b\n", "## OBJ-a\n\n### OBJ-b\n", [("OBJ-b", "place")]),
    "a row under another heading": (f"## A\n\n{LEDGER}\n## B\n", f"## A\n\n## B\n\n{LEDGER}", [(R, "place")]),
    "a heading above others": ("# A\n\n## S\n\nText.\n", "# B\n\n## S\n\nText.\n", [(N, "heading")]),
    "an annotation": (f"## On {O}\n\nText.\n", f"## On {R}\n\nText.\n", [(O, "annotation"), (R, "annotation")]),
    "an empty annotation": (f"## On {O}\n", f"## On {R}\n", [(O, "annotation"), (R, "annotation")]),
    "an annotation's label": (f"## On {O} — Safe\n\nText.\n", f"## On {O} — Unsafe\n\nText.\n", [(O, "heading")]),
    "an annotation of nothing": ("## On OBJ-none\n\nYes.\n", "## On OBJ-none\n\nNo.\n", [(N, "text")]),
    "a second label": ("## OBJ-a — Safe\nLabel: A\n", "## OBJ-a — Unsafe\nLabel: A\n", [("OBJ-a", "heading")]),
    "a second declaration": ("## OBJ-a\n\n## OBJ-a\nLabel: Yes\n", "## OBJ-a\n\n## OBJ-a\nLabel: No\n", [(N, "text")]),
    "quotations swapped": (f"## OBJ-a\n\nOne.\n\n{ONE}Two.\n\n{TWO}", f"## OBJ-a\n\nOne.\n\n{TWO}Two.\n\n{ONE}", [("OBJ-a", "place")] * 2),
    "quotations of sections swapped": (f"## A\n\n{ONE}## B\n\n{TWO}", f"## A\n\n{TWO}## B\n\n{ONE}", [(N, "place")] * 2),
    "quotations of fields swapped": (
        f"## OBJ-a\n\nImmediate return: a.\n\n{ONE}Evidence limits: b.\n\n{TWO}",
        f"## OBJ-a\n\nImmediate return: a.\n\n{TWO}Evidence limits: b.\n\n{ONE}",
        [("OBJ-a", "place")] * 2,
    ),
    "a quotation twice": (f"## OBJ-a\n\n{ONE}", f"## OBJ-a\n\n{ONE}{ONE}", [("OBJ-a", "quotation")]),
    "a remark": (STATUS.format(""), STATUS.format(" (only in tests)"), [("OBJ-a", "remark")]),
    "a remark edited": (STATUS.format(" (always)"), STATUS.format(" (only in tests)"), [("OBJ-a", "remark")]),
    "a former ID": ("## OBJ-a\n", "## OBJ-a\nFormerly: OBJ-b\n", [("OBJ-a", "field")]),
    "indentation": (FENCE.format(""), FENCE.format("    "), [("OBJ-a", "indentation")]),
    "indentation of a fenced quotation": (FENCED.format(""), FENCED.format("    "), [("OBJ-a", "indentation")]),
    "indentation beside a word": (FENCE.format(""), FENCE.format("    ").replace("if a", "if z"), [("OBJ-a", "text"), ("OBJ-a", "indentation")]),
    "only a word of a fence": (FENCE.format(""), FENCE.format("").replace("if a", "if z"), [("OBJ-a", "text")]),
    "quotations swapped, sentences edited": (
        f"## OBJ-a\n\nIt ticks.\n\n{ONE}It stores.\n\n{TWO}",
        f"## OBJ-a\n\nIt ticks on.\n\n{TWO}It stores all.\n\n{ONE}",
        [("OBJ-a", "text"), ("OBJ-a", "place"), ("OBJ-a", "place")],
    ),
    "only a sentence edited": (f"## OBJ-a\n\nIt ticks.\n\n{ONE}It stores.\n", f"## OBJ-a\n\nIt ticks on.\n\n{ONE}It stores.\n", [("OBJ-a", "text")]),
    "links swapped": ("[a](runtime.md) [b](index.md)", "[a](index.md) [b](runtime.md)", [(N, "url")] * 2),
    "a record file's own heading": (OWN.format("Safe"), OWN.format("Unsafe"), [("OBJ-a", "text")]),
    "a field with no value": ("---\nid: OBJ-a\n---\n", "---\nid: OBJ-a\naudited:\n---\n", [("OBJ-a", "field")]),
    "no change: a heading that repeats the label": (OWN.format("Index"), OWN.partition("#")[0], []),
    "a header": (LEDGER, LEDGER.replace("Mismatch marker", "Mismatch or none"), [(N, "header")]),
    "a broken row": (LEDGER + "| a |\n", LEDGER + "| b |\n", [(N, "text")]),
    "the title of a link": ('[a](runtime.md "Safe")', '[a](runtime.md "Unsafe")', [(N, "url")]),
    "no change: sections reordered": ("## A\n\nOne.\n\n## B\n\nTwo.\n", "## B\n\nTwo.\n\n## A\n\nOne.\n", []),
    "no change: quotations of one sentence": (f"Both.\n\n{ONE}{TWO}", f"Both.\n\n{TWO}{ONE}", []),
    "no change: fields reordered": (
        f"## OBJ-a\n\n- Immediate return: a.\n- Evidence limits: b.\n\n{ONE}",
        f"## OBJ-a\n\n- Evidence limits: b.\n- Immediate return: a.\n\n{ONE}",
        [],
    ),
    "no change: a list indented": ("- a\n  ```\n  b\n   c\n  ```\n", "-   a\n    ```\n    b\n     c\n    ```\n", []),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "expected"), CASES.values(), ids=CASES)
def test_an_edit(acme, old, new, expected):
    commit(acme.root, {f"records/acme/{N}": old})
    acme.write({N: new})
    assert changes(diff(acme, "HEAD")) == expected


def test_indentation_is_made_visible(acme):
    commit(acme.root, {f"records/acme/{N}": FENCE.format("")})
    acme.write({N: FENCE.format("    ")})
    assert "[-c()⏎-] {+····c()⏎+}" in acme.run("diff", "HEAD").out


def test_text_that_moves_to_another_file(acme):
    commit(acme.root, {"records/acme/a.md": "## A\n\nOne.\n\n## B\n\nTwo.\n", "records/acme/b.md": "# C\n"})
    (acme.folder / "a.md").rename(acme.folder / "c.md")
    assert changes(diff(acme, "HEAD")) == [("c.md", "file")]
    acme.write({"c.md": None, "a.md": "## A\n\nOne.\n", "b.md": "# C\n\n## B\n\nTwo.\n"})
    assert "place (B): a.md → b.md > C" in acme.run("diff", "HEAD").out


def test_a_page_outside_any_analysis(repo):
    repo.write({"../about.md": "# About\n\nYes.\n"})
    assert changes(diff(repo)) == [("about.md", "file")]
    commit(repo.root)
    repo.edit("../about.md", "Yes", "No")
    assert "text (About): [-Yes.-] {+No.+}" in repo.run("diff", "HEAD").out


@pytest.mark.parametrize("page", ["docs/guide.md", "records/other/link.md"])
def test_a_link_to_a_folder_that_a_rename_breaks(acme, page):
    acme.add_analysis("other")
    commit(acme.root, {page: f"[it]({'../' * page.count('/')}records/acme/)"})
    acme.folder.rename(acme.root / "records/renamed")
    assert [(each["code"], each["file"]) for each in diff(acme, "HEAD")["new_findings"]] == [("broken-link", page)]


BLOCKS = [
    "# Notes", "Opening words.", "## Reads", "### Verdict", "It is safe.", "## Writes", "### Verdict", "It is unsafe.",
    "### OBJ-a — Index", "First sentence.", ONE.strip(), "Second sentence.", TWO.strip(), "#### Detail", "- one item\n- another item",
    "### RTE-b", "Label: Sweep", "operation conclusion status: wired (in tests)", "Immediate return: a count.",
    "```\nrun once\n```", "> A plain quote.", f"### On {C} — Doubts", "Perhaps not.", "## Tables", "| Call | Safe |\n|---|---|\n| put | yes |",
    LEDGER.replace(R, "RTE-b").strip(), "| Object ID | Content | Gap |\n|---|---|---|\n| OBJ-a | Keys | Its order |",
]  # fmt: skip
RECORD_FILE = [
    "---\nid: RTE-b", "label: Sweep", "status:\n  implementation: wired (in tests)\n  operation: uninspected", "formerly: [RTE-old]",
    f"claims: [{C}]", "anchors: [src/store.py]", "immediate-return: a count", "reviewer: {name: Ann, asked: [why, how]}",
    "searched: '`nightly` in `src/`: no hits, so far'", f"ledger:\n  - function: retention\n    status: implemented\n    objects: [{O}]",
    "    mismatch: peek skips it", "    timing: on each write", "---", "# RTE-b — Sweeping", "First sentence.", ONE.strip(),
    "Evidence limits: not run.", "## Detail", "- Searched: `weekly`: no hits", "### OBJ-a — Index", "Second sentence.", TWO.strip(),
]  # fmt: skip


def edits(blocks):
    """Within the front matter or within the body: a field that goes from one to the other only changes its notation."""
    end = blocks.index("---") if "---" in blocks else -1
    parts = [st.sampled_from(part) for part in (range(1, end), range(end + 1, len(blocks))) if part]
    kinds = st.sampled_from(["move", "swap", "copy", "drop", "word", "level"])
    return st.one_of(st.tuples(kinds, position, position) for position in parts)


def edited(blocks, kind, here, there):
    blocks = list(blocks)
    if kind in ("move", "copy", "drop"):
        block = blocks[here] if kind == "copy" else blocks.pop(here)
        blocks[there:there] = [block] * (kind != "drop")
    elif kind == "swap":
        blocks[here], blocks[there] = blocks[there], blocks[here]
    elif kind == "level":
        blocks[here] = "#" * (2 + there % 3) + " " + blocks[here].lstrip("# ")
    else:
        words = list(re.finditer(r"[A-Za-z]+", blocks[here]))
        blocks[here] = blocks[here][: (end := words[there % len(words)].end())] + "x" + blocks[here][end:]
    return "\n\n".join(blocks) + "\n"


def words_by_page(acme):
    """Each record has a page, so this also tells whose words they are. Line numbers are left out."""
    assert acme.run("export", "markdown", "../pages").status == 0
    pages = (acme.root / "../pages/acme").rglob("*.md")
    texts = {page: BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").get_text(" ") for page in pages}
    return {page: sorted(re.findall(r"[^\W\d]+", text)) for page, text in texts.items()}


@pytest.mark.parametrize("blocks", [BLOCKS, RECORD_FILE], ids=["report", "record file"])
def test_any_edit_that_changes_a_page_shows(tmp_path, blocks):
    acme = Acme(tmp_path)
    commit(acme.root, {f"records/acme/{N}": edited(blocks, "swap", 0, 0)})
    before, compared = words_by_page(acme), []

    @settings(max_examples=30, phases=[Phase.generate])
    @given(edits(blocks))
    def check(edit):
        acme.write({N: edited(blocks, *edit)})
        found = diff(acme, "HEAD")
        compared.append(bool(found["analyses"]))
        is_unreadable = any(finding["code"] == "bad-front-matter" for finding in found["new_findings"])
        assert found["analyses"] or is_unreadable or words_by_page(acme) == before

    check()
    assert set(compared) == {True, False}


@pytest.mark.parametrize("name", [PHANTOM, MENTISDB])
def test_a_word_put_into_any_line_of_a_real_analysis_shows(tmp_path, name):
    site, numbers = corpus_site(tmp_path, name), itertools.count()
    places = itertools.cycle([0, 0.5, 0.999])
    commit(site.root)

    def with_a_word(line):
        ends = [word.end() for word in re.finditer(r"(?<= )[a-z]+(?=[ .,]|$)", line[0])]
        at = ends[int(next(places) * len(ends))] if ends else None
        return line[0] if at is None else f"{line[0][:at]} zq{next(numbers)}{line[0][at:]}"

    for file in sorted((site.root / "records").rglob("*.md")):
        file.write_text(re.sub(".+", with_a_word, file.read_text(encoding="utf-8")), encoding="utf-8")
    site.run("export", "markdown", "pages")
    pages = "".join(page.read_text(encoding="utf-8") for page in (site.root / "pages").rglob("*.md"))
    on_pages, shown = (set(re.findall(r"zq\d+", text)) for text in (pages, str(diff(site, "HEAD")["analyses"])))
    assert (len(on_pages) > 100, on_pages - shown) == (True, set())
