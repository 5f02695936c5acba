"""Evidence keeps its commit until it has been reread: `repin`, `drift` and `reread` over several commits."""

import itertools
import random
import shutil

import pytest
import yaml

from tests.support import EVICT, IDENTITY, INDEX, Site, commit, contents, git, write

QUEUE = "import heapq\n\nSIZE = 8\nBLOCK = True\n\n\ndef push(job):\n    allow(job)\n    store(job)\n\n\ndef pop():\n    take()\n"
UNBLOCKED = "import heapq\nimport time\n" + QUEUE.partition("\n")[2].replace("True", "False")
UNCHECKED = QUEUE.replace("    allow(job)\n", "")
URL = f"{IDENTITY}/blob/PIN/q.py"


class Queue(Site):
    """An analysis with one report, of a source with one file."""

    def __init__(self, folder, report, code=QUEUE):
        super().__init__(folder / "site")
        self.source, self.folder = folder / "source", self.root / "records/q"
        self.pin = commit(self.source, {"q.py": code, "keep.py": "kept = 1\n"})
        self.configure({"mirrors": {IDENTITY: str(self.source)}})
        index = INDEX.format(identity=IDENTITY, pin=self.pin)
        write(self.folder, {"index.md": index, "r.md": report.replace("PIN", self.pin)})

    @property
    def report(self):
        return (self.folder / "r.md").read_bytes().decode()

    def move(self, files):
        tip = commit(self.source, files if isinstance(files, dict) else {"q.py": files})
        status, _, err = self.run("repin", "q")
        assert status != 2, err
        return tip

    def accept(self, *options):
        return self.run("reread", "q", "r.md", "--accept", *options)

    def evidence(self):
        model = self.model()
        return [*model["anchors"], *model["quotations"]]


CHANGES = {
    "a range": ("SRC-1 `q.py:3-4`.", UNBLOCKED, "SRC-1 `q.py:3-4` @ `PIN`.", "SRC-1 `q.py:4-5`."),
    "lines in words": ("SRC-1 `q.py` (line 4).", UNBLOCKED, "SRC-1 `q.py` (line 4) @ `PIN`.", "SRC-1 `q.py` (line 5)."),
    "two ranges": ("SRC-1 `q.py:4,8`.", UNBLOCKED, "SRC-1 `q.py:4,8` @ `PIN`.", "SRC-1 `q.py:5,9`."),
    "a symbol": ("SRC-1 `q.py::push`.", UNCHECKED, "SRC-1 `q.py::push` @ `PIN`.", "SRC-1 `q.py::push`."),
    "front matter": (
        "---\nanchors: ['q.py:4', keep.py]\n---",
        UNBLOCKED,
        "---\nanchors: ['q.py:4 @ PIN', keep.py]\n---",
        "---\nanchors: ['q.py:5', keep.py]\n---",
    ),
    "a link": (f"[q.py:4]({URL}#L4)", UNBLOCKED, f"[q.py:4]({URL}#L4)", f"[q.py:5]({IDENTITY}/blob/TIP/q.py#L5)"),
    "a line that was commented out": (
        ">     store(job)\n> --- `q.py`.",
        QUEUE.replace("store(", "# store("),
        ">     store(job)\n> --- `q.py` @ `PIN`.",
        ">     # store(job)\n> --- `q.py`.",
    ),
    "a part of a line": (
        "> BLOCK\n> --- `q.py:4`", UNBLOCKED, "> BLOCK\n> --- `q.py:4` @ `PIN`", "> BLOCK\n> --- `q.py:5`"
    ),
    "the same words in another function": (
        "> allow(job)\n> --- `q.py:8`",
        UNCHECKED + "    allow(job)\n",
        "> allow(job)\n> --- `q.py:8` @ `PIN`",
        "> allow(job)\n> --- `q.py:13`",
    ),
    "a quotation that needs lines": (
        "> take()\n> --- `q.py`", QUEUE + "\n\ndef drop():\n    take()\n", "> take()\n> --- `q.py` @ `PIN`", "> take()\n> --- `q.py:13`"
    ),
    "a fence in a list": (
        "- > ```py\n  > SIZE = 8\n  > BLOCK = True\n  > ```\n  >\n  > --- `q.py`",
        UNBLOCKED,
        "- > ```py\n  > SIZE = 8\n  > BLOCK = True\n  > ```\n  >\n  > --- `q.py` @ `PIN`",
        "- > ```py\n  > SIZE = 8\n  > BLOCK = False\n  > ```\n  >\n  > --- `q.py`",
    ),
    "a gap": (
        "> BLOCK = True\n> [...]\n> def pop():\n> --- `q.py`",
        UNBLOCKED,
        "> BLOCK = True\n> [...]\n> def pop():\n> --- `q.py` @ `PIN`",
        "> BLOCK = False\n> [...]\n> def pop():\n> --- `q.py`",
    ),
    "an attribution on the quoted line": (
        "> BLOCK = True --- `q.py`", UNBLOCKED, "> BLOCK = True --- `q.py` @ `PIN`", "> BLOCK = False --- `q.py`"
    ),
    "new text that looks like an attribution": (
        "> BLOCK = True\n> --- `q.py`",
        QUEUE.replace("BLOCK = True", "A\n--- `keep.py`\n\nB"),
        "> BLOCK = True\n> --- `q.py` @ `PIN`",
        "> ```text\n> A\n> --- `keep.py`\n>\n> B\n> ```\n>\n> --- `q.py`",
    ),
    "a deleted line": ("SRC-1 `q.py:8`.", UNCHECKED, "SRC-1 `q.py:8` @ `PIN`.", None),
    "a deleted file": ("SRC-1 `q.py`.", None, "SRC-1 `q.py` @ `PIN`.", None),
}  # fmt: skip


@pytest.mark.parametrize(("written", "code", "stamped", "accepted"), CHANGES.values(), ids=CHANGES)
def test_changed_evidence_is_stamped_until_the_pin_returns_or_it_is_accepted(
    tmp_path, written, code, stamped, accepted
):
    def saved(text):
        return "\ufeff" + f"{text}\n".replace("\n", "\r\n")

    site = Queue(tmp_path, saved(written))
    before, tip = contents(site.folder), site.move(code)
    assert site.report == saved(stamped).replace("PIN", site.pin)
    assert site.codes() == ["needs-rereading", "stale-evidence"]
    site.run("repin", "q", "--to", site.pin)
    assert contents(site.folder) == before

    site.run("repin", "q")
    (site.folder / "REREAD.yaml").unlink()
    assert site.accept().status == (0 if accepted else 1)
    assert site.report == saved(accepted or stamped).replace("PIN", site.pin).replace("TIP", tip)
    assert site.codes() == ([] if accepted else ["stale-evidence"])


def test_stale_evidence_is_linked_to_its_own_commit_and_is_not_counted(tmp_path):
    site = Queue(tmp_path, "> BLOCK = True\n> --- `q.py:4`\n")
    site.move(UNBLOCKED)
    [quotation] = site.evidence()
    assert (quotation["status"], quotation["url"]) == ("stale", f"{IDENTITY}/blob/{site.pin}/q.py#L4")
    assert "0 of 1 quotation" in site.run("check").out


def test_a_later_move_follows_each_piece_from_its_own_commit(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py:4`, `q.py:8`.\n")
    second = site.move(UNBLOCKED)
    third = commit(site.source, {"q.py": "\n\n\n" + UNCHECKED})
    [drift] = site.run("drift", "--format", "json").json["analyses"]
    assert [(each["commit"], each["state"]) for each in drift["anchors"]] == [(site.pin, "moved"), (second, "gone")]
    site.run("repin", "q", "--to", third)
    assert site.report == f"SRC-1 `q.py:7`, `q.py:9` @ `{second}`.\n"


def test_evidence_that_fails_is_stamped_and_gets_neither_fix_nor_proposal(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py:14`, `Q.py`.\n\n> SIZE = 8\n> --- `q.py:4`\n")
    before, codes = contents(site.folder), site.codes()
    site.move(UNBLOCKED)
    stamped = site.report
    assert stamped.count(site.pin) == 3 and site.codes() == codes == ["bad-range", "missing-path", "quote-not-found"]
    site.run("check", "--fix")
    assert site.accept().status == 1 and site.report == stamped
    site.run("repin", "q", "--to", site.pin)
    assert contents(site.folder) == before


def test_a_line_with_other_spaces_is_not_mistaken_for_a_copy_of_it(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py:5`.\n", "".join(f"{name} = 1\n" for name in "abcdefg"))
    site.move("".join(f"{name} = 1\n" for name in "cdeabxyzcd") + "e=1\nf = 1\ng = 1\n")
    assert site.report == "SRC-1 `q.py:11`.\n"


def test_ranges_that_share_a_path_keep_it_together(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py:3`, `:4`.\n")
    site.move({"q.py": None, "jobs.py": UNBLOCKED})
    assert site.report == f"SRC-1 `q.py:3` @ `{site.pin}`, `:4` @ `{site.pin}`.\n"
    assert site.accept().status == 0 and site.report == "SRC-1 `jobs.py:4`, `:5`.\n"


def test_a_short_revision_becomes_a_full_stamp(tmp_path):
    site = Queue(tmp_path, "")
    write(site.folder, {"r.md": f"SRC-1 `q.py:4@{site.pin[:8]}`, <{URL}#L4>\n".replace("PIN", site.pin[:8])})
    site.move(UNBLOCKED)
    assert site.report == f"SRC-1 `q.py:4@{site.pin}`, <{URL}#L4>\n".replace("PIN", site.pin)
    assert [each["status"] for each in site.evidence()] == ["stale", "stale"]


def test_a_lost_pin_can_be_moved(tmp_path):
    quotations = "> SIZE = 8\n> --- `q.py`\n\n> BLOCK = True\n> --- `q.py`"
    site = Queue(tmp_path, f"SRC-1 `q.py:4`, `Queue.push`.\n\n{quotations}\n")
    shutil.rmtree(site.source)
    site.move(UNBLOCKED)
    assert site.report == f"SRC-1 `q.py:4` @ `{site.pin}`, `Queue.push`.\n\n{quotations} @ `{site.pin}`\n"
    assert site.codes() == ["needs-rereading", "source-unavailable"]
    [record] = site.run("reread", "q", "--format", "json").json["records"]
    anchor, quotation = (each["proposal"] for each in record["evidence"])
    assert anchor["lines"] == [{"line": 4, "text": "SIZE = 8"}] and quotation is None
    assert site.accept().status == 1 and site.report.startswith("SRC-1 `q.py:4`, ")


def test_a_search_is_not_stamped_and_only_accepting_changes_its_count(tmp_path):
    site = Queue(tmp_path, written := "- Searched: `time` in `q.py`: **no hits**, so far.\n")
    before = contents(site.folder)
    site.move(UNBLOCKED)
    assert site.report == written
    [drift] = site.run("drift", "--to", site.pin, "--format", "json").json["analyses"]
    assert drift["searches"][0]["state"] == "unchanged"
    site.move(QUEUE + "# more\n")
    assert contents(site.folder).keys() == before.keys()
    site.move(UNBLOCKED)
    assert "no hits then, and 1 hit now" in site.run("reread", "q").out
    assert site.accept().status == 0 and site.report == written.replace("no hits", "1 hit") and site.codes() == []


def test_a_line_goes_when_nothing_differs_and_the_authors_comment_stays(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py`.\n")
    write(site.folder, {"REREAD.yaml": "# Ask about the size.\n"})
    for code, lines in ((UNBLOCKED, f"r.md: {site.pin}\n"), (UNCHECKED, f"r.md: {site.pin}\n"), (QUEUE, "")):
        site.move(code)
        assert (site.folder / "REREAD.yaml").read_text() == f"# Ask about the size.\n{lines}"


def test_a_line_keeps_the_commit_of_a_source_that_is_not_declared(tmp_path):
    site = Queue(tmp_path, "SRC-1 `q.py`.\n")
    write(site.folder, {"REREAD.yaml": f"r.md: {{SRC-2: {'a' * 40}}}\n"})
    site.move(UNBLOCKED)
    assert yaml.safe_load((site.folder / "REREAD.yaml").read_text()) == {"r.md": {"SRC-1": site.pin, "SRC-2": "a" * 40}}


def test_on_a_page_a_link_whose_lines_changed_keeps_its_commit(tmp_path):
    site = Queue(tmp_path, "")
    site.configure({"check_pages": ["docs/*.md"]})
    write(site.root, {"docs/a.md": f"[a]({URL}#L3) [b]({URL}#L4)\n".replace("PIN", site.pin)})
    tip = commit(site.source, {"q.py": UNBLOCKED})
    status, out, _ = site.run("repin", "docs/a.md")
    moved, kept = URL.replace("PIN", tip), URL.replace("PIN", site.pin)
    assert (site.root / "docs/a.md").read_text() == f"[a]({moved}#L4) [b]({kept}#L4)\n"
    assert status == 1 and f"docs/a.md:1: q.py:4 at {site.pin[:7]} (changed)" in out and "prose" not in out
    assert site.codes() == []


@pytest.fixture
def moved(acme):
    commit(acme.source, {"src/evict.py": EVICT.replace("expired(now)", "is_old()")})
    acme.run("repin", "acme")
    return acme


def test_reread_shows_the_text_the_diff_and_the_proposal(moved):
    status, out, _ = moved.run("reread", "acme", "RT-RTE-evict")
    assert status == 0 and "It sweeps the store on a timer." in out and "EPI-CLM-fresh" not in out
    assert "-        if entry.expired(now):\n    +        if entry.is_old():" in out
    assert "Proposed: src/evict.py\n    6 |         if entry.is_old():" in out
    records = moved.run("reread", "acme", "--format", "json").json["records"]
    assert [(each["id"], each["commit"], each["causes"]) for each in records] == [
        ("RT-RTE-evict", moved.pin, []),
        ("EPI-CLM-fresh", moved.pin, ["RT-RTE-evict"]),
        ("epistemic.md", moved.pin, ["EPI-CLM-fresh"]),
    ]
    assert [each["state"] for each in records[0]["evidence"]] == ["edited", "edited", "changed"]


def test_a_dry_run_of_accepting_has_its_diff_in_the_json(moved):
    before = contents(moved.folder)
    printed = moved.run("reread", "acme", "RT-RTE-evict", "--accept", "--dry-run", "--format", "json").json
    assert printed["dry_run"] and [each["id"] for each in printed["records"]] == ["RT-RTE-evict"]
    assert "+>         if entry.is_old():" in printed["diff"] and contents(moved.folder) == before


def test_accepting_a_route_leaves_its_claim_listed_through_later_moves(moved):
    moved.run("reread", "acme", "RT-RTE-evict", "--accept")
    commit(moved.source)
    moved.run("repin", "acme")
    listed = yaml.safe_load((moved.folder / "REREAD.yaml").read_text())
    assert listed == {"EPI-CLM-fresh": moved.pin, "epistemic.md": moved.pin}


def test_a_dry_run_prints_the_patch_that_accepting_applies(moved):
    commit(moved.root)
    command = "reread", "acme", "RT-RTE-evict", "EPI-CLM-fresh", "records/acme/epistemic.md", "--accept"
    before, patch = contents(moved.folder), moved.run(*command, "--dry-run").out
    assert contents(moved.folder) == before
    assert moved.run(*command).status == 0 and not (moved.folder / "REREAD.yaml").exists()
    assert moved.run("reread", "acme") == (0, "Nothing to reread\n", "")
    git(moved.root, "apply", "--reverse", stdin=patch)
    assert contents(moved.folder) == before


@pytest.mark.parametrize("form", ["RT-RTE-evict: {0}\rgone.md: {0}\r", "RT-RTE-evict: &a {0}\ngone.md: *a\n"])
def test_clearing_a_line_never_takes_another_with_it(moved, form):
    moved.write({"REREAD.yaml": form.format(moved.pin)})
    before = contents(moved.folder)
    status, _, err = moved.run("reread", "acme", "RT-RTE-evict", "--accept")
    assert (status, "on each line" in err, contents(moved.folder)) == (2, True, before)
    moved.run("check", "--fix")
    assert b"RT-RTE-evict" in contents(moved.folder)["REREAD.yaml"]


def test_a_mistaken_reread_changes_nothing(moved):
    before = contents(moved.folder)
    for arguments, message in (
        (["--accept"], "needs the IDs"),
        (["RT-RTE-evict", "RT-RTE-evikt", "--accept"], "RT-RTE-evikt is no record or report of acme"),
        (["RT-RTE-evict", "--dry-run"], "give both"),
    ):
        status, _, err = moved.run("reread", "acme", *arguments)
        assert status == 2 and message in err
    assert contents(moved.folder) == before


def edit_at_random(lines, chance, fresh):
    """Insert, delete, rewrite, repeat, respace or move some lines."""
    lines, start = list(lines), chance.randrange(len(lines))
    end, target = start + chance.randint(1, 3), chance.randrange(len(lines))
    match chance.randrange(6):
        case 0:
            lines[start:start] = [next(fresh) for _ in range(start, end)]
        case 1:
            del lines[start:end]
        case 2:
            lines[start] = next(fresh)
        case 3:
            lines[target:target] = lines[start:end]
        case 4:
            lines[start] = lines[start].replace(" = ", "  =  ")
        case 5:
            block, lines[start:end] = lines[start:end], []
            lines[target:target] = block
    return lines


@pytest.mark.parametrize("seed", range(2))
def test_what_is_verified_covers_the_text_that_was_written_or_accepted(tmp_path, seed):
    chance, fresh = random.Random(seed), (f"step_{number} = {number};" for number in itertools.count())
    versions = [list(itertools.islice(fresh, 30))]
    ranges = [(first, first + chance.randrange(3)) for first in chance.sample(range(1, 28), 12)]
    anchors = [f"SRC-1 `q.py:{first}-{last}`.\n" for first, last in ranges[:6]]
    quotations = [
        "".join(f"> {line}\n" for line in versions[0][first - 1 : last])
        + chance.choice(["> --- `q.py`\n", f"> --- `q.py:{first}-{last}`\n"])
        for first, last in ranges[6:]
    ]
    site = Queue(tmp_path, "\n".join(anchors + quotations), "\n".join(versions[0]))
    commits = [site.pin]
    for _ in range(4):
        versions.append(versions[-1])
        for _ in range(3):
            versions[-1] = edit_at_random(versions[-1], chance, fresh)
        commits.append(commit(site.source, {"q.py": "\n".join(versions[-1])}))

    def verified(at):
        lines = ((number, each["lines"]) for number, each in enumerate(site.evidence()) if each["status"] == "verified")
        return {number: "".join(versions[at][first - 1 : last]).split() for number, (first, last) in lines}

    def wander(read, steps):
        for at in steps:
            assert site.run("repin", "q", "--to", commits[at]).status != 2
            assert all(words == read[number] for number, words in verified(at).items())

    before, read = contents(site.folder), verified(0)
    assert len(read) == 12
    wander(read, [*chance.sample(range(1, 5), 3), 0])
    assert contents(site.folder) == before
    wander(read, [at := chance.randrange(2, 5)])
    standing = verified(at)
    site.accept()
    accepted = verified(at)
    assert standing.items() <= accepted.items()
    wander(read | accepted, chance.sample(range(5), 2))


def test_a_line_that_was_edited_and_moved_is_proposed_at_its_new_place(acme):
    acme.repin({"README.md": "# Cache\n\nA read never returns a stale entry.\nIt is small.\nIt is fast.\n"})
    edited = "A read never returns a stale or lost entry."
    commit(acme.source, {"README.md": f"# Cache\n\nSee the picture.\nIt is small.\nIt is fast.\n{edited}\n"})
    acme.run("repin", "acme")
    assert acme.run("reread", "acme", "EPI-CLM-fresh", "--accept").status == 0
    assert f"> {edited}\n" in (acme.folder / "claims/EPI-CLM-fresh.md").read_text()
