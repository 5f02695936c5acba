import shutil

import pytest

from mkdocs_epireport.evidence.source_changes import _shortened, part_around
from mkdocs_epireport.model.results import Hunk
from tests.support import EVICT, commit, git


def test_the_commit_that_was_last_read_is_fetched_for_the_pages_alone(remote, server):
    commit(remote.source, {"src/evict.py": EVICT + "pass\n"})
    git(remote.source, "push", "-q", remote.bare, "main")
    assert remote.run("repin", "acme").status == 1
    shutil.rmtree(remote.root / ".cache")
    assert remote.codes() == ["needs-rereading"] * 3
    remote.configure({"fetch": False})
    remote.build()
    assert "The changes cannot be shown" in remote.page("records/acme/rt-rte-evict").text
    remote.configure({"fetch": True, "show_source": True})
    remote.build()
    assert remote.page("records/acme/rt-rte-evict").select_one(".epi-diff ins").text == "+pass"


def hunk(signs):
    return Hunk(1, 1, tuple(signs))


@pytest.mark.parametrize(
    ("signs", "shown"),
    [
        ("+" * 198 + " --++", "+" * 198 + " "),
        ("+" * 197 + " --++", "+" * 197 + " "),
        ("+" * 195 + " --++ ", "+" * 195 + " --++"),
        ("-" * 300, "-" * 200),
        ("-" * 300 + "+" * 300, "-" * 100 + "+" * 100),
        ("-" * 300 + "++", "-" * 198 + "++"),
        ("--" + "+" * 300, "--" + "+" * 198),
        ("+" * 198 + " " + "-" * 300 + "+", "+" * 198 + " "),
    ],
    ids=len,
)
def test_a_long_diff_is_not_cut_between_a_line_and_its_replacement(signs, shown):
    assert ["".join(each.lines) for each in _shortened([hunk(signs), hunk("+")])] == [shown]


@pytest.mark.parametrize(
    ("signs", "line", "shown"),
    [
        (" -+  -+ ", 2, " -+  "),
        (" -+  -+ ", 5, "  -+ "),
        (" -+ -+ ", 2, " -+ -+"),
        (" " + "-" * 5 + "+" * 5, 2, " -----+++++"),
    ],
)
def test_the_lines_around_a_citation_take_a_replacement_whole_or_not_at_all(signs, line, shown):
    assert "".join(part_around(hunk(signs), [(line, line)], []).lines) == shown
