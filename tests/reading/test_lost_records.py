"""A record whose front matter is damaged is reported where the damage is."""

import pytest

from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document


def findings(text, name="note.md"):
    return read_document(name, text.encode(), Vocabulary(DEFAULT_KINDS)).findings


@pytest.mark.parametrize(
    ("name", "text", "codes"),
    [
        ("CLM-1.md", "Words alone.", ["missing-id"]),
        ("SRC-2.md", "---\nkind: git\n---\n", ["missing-id"]),
        ("note.md", "---\nclaims: CLM-1\nImmediate return: nothing\n---\n", ["missing-id"]),
        ("note.md", "---\nidentity: https://example.org/a\nrevision: abc\n---\n", ["missing-id"]),
        ("note.md", "---\nlabel: Notes\nstatus: new\nanchors: a.py\n---\n", []),
        ("obj-files.md", "Words alone.", []),
        ("CLM-1.md", "## CLM-1 — One", []),
        ("CLM-1.md", "---\nid: CLM_1\n---\n", ["malformed-id"]),
        ("CLM-1.md", "---\nid: CLM-1\nlabel: a: b\n---\n", ["bad-front-matter"]),
    ],
)
def test_a_missing_id(name, text, codes):
    assert [finding.code for finding in findings(text, name)] == codes


@pytest.mark.parametrize(
    ("front", "position"),
    [
        ('label: "Open\nstatus: {a: b}\nnote: x', (3, 8)),
        ("label: 'Open\nstatus: {a: b}\nnote: it's so", (3, 8)),
        ('label: "Open\nstatus: {a: b}\nnote: "closed"\nmore: x', (3, 8)),
        ('label: "Open\nnote: "a: b"', (3, 8)),
        ('label: "Open\nnote: "`a` b"', (3, 8)),
        ('anchors: [a.py, "b.py:3]\nnote: "closed"', (3, 17)),
    ],
)
def test_an_unclosed_quotation_mark_is_reported_where_it_opens(front, position):
    [finding] = findings(f"---\nid: CLM-1\n{front}\n---\n")
    assert (finding.at[1:3], "not closed" in finding.message) == (position, True)


def test_a_fault_after_a_wrapped_value_keeps_its_place():
    [finding] = findings('---\nid: CLM-1\nlabel: "One\n  two"\nnote: a: b\n---\n')
    assert (finding.at.line, "not closed" in finding.message) == (5, False)
