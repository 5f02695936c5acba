"""A record's page shows the real fault, also where that lies in another file."""

import pytest

from tests.support import CLAIM_FILE


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("Acme cache", "Acme: cache", "bad-front-matter", 2),
        ("source:", "sorce:", "misspelt-key", 3),
        ("source:", "<<<<<<< HEAD\na: b\n=======\n>>>>>>> other\nsource:", "unreadable-file", 3),
    ],
)
def test_a_source_that_cannot_be_read(acme, old, new, code, line):
    acme.edit("index.md", old, new)
    assert acme.codes() == [code]
    acme.build()
    for url in ("rt-rte-evict", "epi-clm-fresh", "rt-obj-entry", "runtime"):
        article = acme.page(f"records/acme/{url}").article
        assert ("is not declared" in str(article), f"index.md:{line}" in article.text) == (False, True), url
        assert url == "runtime" or article.text.count(code) == 1


def test_a_record_that_cannot_be_read(acme):
    acme.edit("runtime.md", "on a timer.", "on a timer, for EPI-CLM-fresh.")
    acme.edit(CLAIM_FILE, "Never stale", "Never: stale")
    acme.build()
    assert "bad-front-matter" in acme.page("records/acme/rt-rte-evict").article.text
    assert "bad-front-matter" not in acme.page("records/acme/rt-obj-entry").article.text
