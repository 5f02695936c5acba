"""A quotation may be attributed with any form of Markdown link."""

import pytest

from tests.support import IDENTITY, commit, write


def quotations(text, attributions, pin):
    url = f"{IDENTITY}/blob/{pin}/src/store.py#L1"
    blocks = [f"> {text}\n> {attribution.replace('URL', url)}\n\n" for attribution in attributions]
    return f"# Notes\n\n{''.join(blocks)}[the store]: {url}\n"


@pytest.mark.parametrize("file", ["records/acme/notes.md", "docs/notes.md"])
def test_each_form_of_link_is_checked(acme, file):
    forms = ["--- [`src/store.py`][The Store]", "— [the store][].", "--- [the store]", '--- [it](URL "A title")']
    acme.configure({"check_pages": ["docs/*.md"]})
    write(acme.root, {file: quotations("class Store:", forms, acme.pin)})
    assert acme.codes() == []
    write(acme.root, {file: quotations("class Invented:", forms, acme.pin)})
    assert acme.codes() == ["quote-not-found"] * len(forms)


def test_a_label_with_no_definition_is_no_attribution(acme):
    acme.write({"notes.md": quotations("class Store:", ["--- [it][other]"], acme.pin)})
    assert acme.codes() == ["bad-attribution"]


def test_repin_edits_the_definition(acme):
    forms = ["--- [it][the store]", "--- [the store]."]
    acme.write({"notes.md": quotations("class Store:", forms, acme.pin)})
    new = commit(acme.source, {"src/store.py": "\n" + (acme.source / "src/store.py").read_text()})
    acme.run("repin", "acme")
    assert (acme.folder / "notes.md").read_text() == quotations("class Store:", forms, new).replace("#L1", "#L2")
