"""Fenced blocks beside links, on pages and in reports: how they are checked, shown and followed."""

import re
import textwrap

import pytest

from tests.project.test_check_pages import PAGE, Notes
from tests.support import EVICT, IDENTITY, commit

CODE = "if entry.expired(now):\n    del self.items[key]\n"
BLOCK = f"```python\n{CODE}```\n"
NUMBERED = "```python\nFile: src/evict.py\n6:    if entry.expired(now):\n7:@>      del self.items[key]\n```\n"
CHANGED = "```python\nif entry.expired(now):\n    del self.items[name]\n...\nreturn None\n```\n"
LINK = "{blob}/src/evict.py#L6-L7"

# Each page, how many of its excerpts are verified, of how many, and its findings.
PAGES = {
    "before": (f"{LINK}\n\n{BLOCK}", 1, 1),
    "sentence": (f"It goes [here]({{blob}}/src/evict.py#L7), not [there]({{blob}}/src/store.py):\n{BLOCK}", 1, 1),
    "after": (f"{NUMBERED}\n<{LINK}>", 1, 1),
    "first-line": (f"```python\n# {LINK}\n{CODE}```", 1, 1),
    "last-line": (f"~~~\n{CODE}<!-- {LINK} -->\n~~~", 1, 1),
    "gaps": (
        "{blob}/src/evict.py#L7\n\n```\ndef evict(self, now):\n  ...\n      del self.items[key]\n  # ...\n```",
        1,
        1,
    ),
    "html": (f'See <a href="{LINK}">this</a>.\n\n{BLOCK}', 1, 1),
    "two-links": (f"{{blob}}/src/evict.py#L1\n\n{BLOCK}\n{LINK}", 1, 1),
    "list": (f"1. {LINK}\n\n{textwrap.indent(BLOCK, '    ')}\n2. Next", 1, 1),
    "quote": (f"> {LINK}\n>\n{textwrap.indent(BLOCK, '> ')}", 1, 1),
    "admonition": (f"!!! note\n\n    {LINK}\n\n{textwrap.indent(BLOCK, '    ')}", 1, 1),
    "crlf": (f"\ufeff{LINK}\n\n<!-- a remark -->\n\n{BLOCK}".replace("\n", "\r\n"), 1, 1),
    "next-block": (f"{BLOCK}\n{{blob}}/src/evict.py#L11\n\n```\ndef clear(self):\n```", 1, 1),
    "changed": (f"{LINK}\n\n{CHANGED}", 0, 1, "excerpt-differs"),
    "far": (f"{{blob}}/src/evict.py#L11-L13\n\n{BLOCK}", 0, 1, "excerpt-differs"),
    "nested": (
        f"{LINK}\n\n```\nif entry.expired(now):\n  del self.items[key]\n  return None\n```",
        0,
        1,
        "excerpt-differs",
    ),
    "inner-range": (f"```\n# {{blob}}/src/evict.py#L6-L99\n{CODE}```", 0, 1, "excerpt-differs"),
    "outer-range": (f"{{blob}}/src/evict.py#L6-L99\n\n{BLOCK}", 0, 1, "bad-range"),
    "no-file": (f"{{blob}}/src/gone.py\n\n{BLOCK}", 0, 0, "missing-path"),
    "command": (f"To try [it]({LINK}), run:\n\n```sh\npython -m evict\n```", 0, 0),
    "diff": (f"{LINK}\n\n```diff\n{CODE}```", 0, 0),
    "apart": (f"{LINK}\n\nMore words.\n\n{BLOCK}\n---\n\n{LINK}", 0, 0),
    "branch": (f"{{home}}/blob/main/src/evict.py#L6\n\n{BLOCK}", 0, 0, "unpinned-link"),
    "inner-branch": (f"```\n# {{home}}/blob/main/src/evict.py#L6\n{CODE}```", 0, 0, "unpinned-link"),
    "example": (f"```\n# https://github.com/acme/other/blob/{{pin}}/a.py\n{CODE}```", 0, 0, "unread-evidence"),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    notes = Notes(tmp_path_factory.mktemp("excerpts"))
    notes.configure(markdown_extensions=["admonition", "pymdownx.superfences"])
    for name, (text, *_) in PAGES.items():
        notes.write(text, f"docs/{name}.md")
    notes.report = notes.run("check", "--format", "json").json
    notes.excerpts = {page["file"]: page["excerpts"] for page in notes.run("export", "json").json["pages"]}
    notes.build()
    return notes


def findings(pages, name):
    return [each for each in pages.report["findings"] if each["file"] == f"docs/{name}.md"]


@pytest.mark.parametrize("name", PAGES)
def test_a_block_is_checked_counted_and_captioned(pages, name):
    _, verified, total, *codes = PAGES[name]
    statuses = [each["status"] for each in pages.excerpts[f"docs/{name}.md"]]
    assert (statuses.count("verified"), len(statuses)) == (verified, total)
    assert [each["code"] for each in findings(pages, name)] == codes
    article = pages.page(name).select_one("article")
    assert [each.text for each in article.select(".epi-excerpt-caption .epi-verdict")] == statuses
    assert all(each.find_previous("pre") and not each.find_parent("pre") for each in article.select(".epi"))
    assert "epi-block" not in str(article)


def test_the_summary_and_the_model(pages):
    verified, total = (sum(page[column] for page in PAGES.values()) for column in (1, 2))
    assert (pages.report["summary"]["excerpts_verified"], pages.report["summary"]["excerpts"]) == (verified, total)
    [excerpt] = pages.excerpts["docs/gaps.md"]
    url = f"{IDENTITY}/blob/{pages.pin}/src/evict.py#L4-L7"
    assert (excerpt["lines"], excerpt["url"], excerpt["definition"], excerpt["line"]) == ([4, 7], url, "evict", 3)
    assert [gap["lines"] for gap in excerpt["gaps"]] == [2, None]
    assert pages.page("gaps").select_one(".epi-excerpt-caption .epi-source")["href"] == url
    assert len(pages.page("list").select("article ol > li")) == 2


def test_a_notice_gives_the_line_and_a_site_withholds_the_sources(pages):
    [changed], [far] = findings(pages, "changed"), findings(pages, "far")
    assert (changed["line"], changed["level"]) == (5, "notice")
    assert changed["message"] == f"'del self.items[name]' is not a line of src/evict.py at {pages.pin[:7]}"
    assert changed["hint"].endswith("the next is line 7: del self.items[key]")
    assert far["hint"] == f"link to {IDENTITY}/blob/{pages.pin}/src/evict.py#L6-L7"
    shown = pages.page("changed").select_one(".epi-why").text
    assert "del self.items[name]" in shown and "items[key]" not in shown


def text_of(notes, file=PAGE):
    return (notes.root / file).read_text()


def shares(site):
    summary = site.run("check", "--format", "json").json["summary"]
    return summary["excerpts_verified"], summary["excerpts"]


def test_repin_moves_the_link_the_numbers_and_the_name(tmp_path):
    notes = Notes(tmp_path)
    notes.write(
        f"> {LINK}\n>\n{textwrap.indent(NUMBERED, '> ')}\n# Two\n\n```\n# {LINK}\n{CODE}```\n\n# Three\n\n{LINK}\n\n{CHANGED}"
    )
    before, old = text_of(notes), notes.pin
    new = commit(notes.source, {"src/evict.py": None, "src/sweep.py": f"import os\n{EVICT}"})
    drift = notes.run("drift", PAGE, "--format", "json")
    assert (drift.status, [each["state"] for each in drift.json["analyses"][0]["excerpts"]]) == (0, ["moved", "moved"])
    assert notes.run("repin", PAGE).status == 0
    for was, now in {old: new, "evict.py": "sweep.py", "L6-L7": "L7-L8", "> 7:": "> 8:", "> 6:": "> 7:"}.items():
        before = before.replace(was, now)
    assert (text_of(notes), shares(notes)) == (before, (2, 3))


def test_a_link_stays_while_its_excerpt_or_its_lines_have_changed(tmp_path):
    notes = Notes(tmp_path)
    kept = "```\nif entry.expired(now):\n```"
    notes.write(
        f"{{blob}}/src/evict.py#L6\n\n{BLOCK}\n# Two\n\n{{blob}}/src/evict.py\n\n{BLOCK}\n# Three\n\n{LINK}\n\n{kept}\n"
    )
    before = text_of(notes)
    commit(notes.source, {"src/evict.py": EVICT.replace("del self.items[key]", "self.items.pop(key)")})
    drift = notes.run("drift", PAGE, "--format", "json").json["analyses"][0]
    assert [each["state"] for each in drift["excerpts"]] == ["changed", "changed", "unchanged"]
    assert "it shares its link with evidence that stays" in notes.run("repin", PAGE).out
    assert (text_of(notes), shares(notes)) == (before, (3, 3))


def with_excerpt(acme, block):
    link = f"{IDENTITY}/blob/{acme.pin}/src/evict.py#L6"
    acme.append(
        "runtime.md", f"- It goes [here]({link}):\n\n{textwrap.indent(block, '  ')}\n- Then:\n  ```sh\n  make\n  ```\n"
    )
    return link


def test_a_report_shows_a_caption_below_its_own_block(acme):
    with_excerpt(acme, BLOCK)
    assert "1 of 1 excerpt" in acme.run("check", "--strict").out
    assert "Excerpts\n  verified: SRC-1 src/evict.py:6-7" in acme.run("show", "acme", "RT-OBJ-entry").out
    acme.build(strict=True)
    for url in ("records/acme/runtime", "records/acme/rt-obj-entry"):
        [caption] = acme.page(url).select("li > .epi-excerpt-caption")
        assert caption.find_previous_sibling().text.strip() == CODE.strip()
        assert (
            re.sub(r"\s+", " ", caption.text).strip() == f"Excerpt of src/evict.py:6-7 at {acme.pin[:7]} verified Link"
        )


@pytest.mark.parametrize("block", [BLOCK, NUMBERED])
def test_reread_copies_the_new_lines_unless_the_author_has_marked_the_old(acme, block):
    link = with_excerpt(acme, block)
    commit(acme.source, {"src/evict.py": EVICT.replace("del self.items[key]", "self.items.pop(key)")})
    acme.run("repin", "acme")
    assert [each["status"] for each in acme.model()["excerpts"]] == ["stale"]
    acme.run("reread", "acme", "RT-OBJ-entry", "--accept")
    text = (acme.folder / "runtime.md").read_text()
    if block is BLOCK:
        assert "  ```python\n  if entry.expired(now):\n      self.items.pop(key)\n  ```\n" in text
        assert (link in text, shares(acme)) == (False, (1, 1))
    else:
        assert link in text and textwrap.indent(block, "  ") in text


def test_diff_tells_an_edited_excerpt_from_one_that_followed_the_pin(acme):
    link = with_excerpt(acme, NUMBERED)
    acme.append("runtime.md", f"## Again\n\n```\n# {link}\n{CODE}```\n")
    commit(acme.root)
    commit(acme.source, {"src/evict.py": f"import os\n{EVICT}"})
    acme.run("repin", "acme")
    followed = acme.run("diff", "HEAD").out
    assert "2 excerpts: 2 moved" in followed and "[-" not in followed, followed
    acme.edit("runtime.md", "8:@>      del self.items[key]", "...")
    assert "1 record changed" in acme.run("diff", "HEAD").out
