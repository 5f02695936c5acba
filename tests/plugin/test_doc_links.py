"""Links between `docs_dir` and the records get the same findings from `check` and from a build."""

import logging

import pytest
from mkdocs.exceptions import Abort

from tests.support import write


@pytest.mark.parametrize(
    ("link", "code"),
    [
        ("[RT-RTE-evict](../records/acme/runtime.md#rt-obj-entry)", "wrong-link"),
        ("[RT-RTE-evict](../records/acme/claims/EPI-CLM-fresh.md)", "wrong-link"),
        ("[RT-RTE-evict](records/acme/rt-obj-entry.md)", "wrong-link"),
        ("[RT-RTE-evict](records/acme/runtime.md#rt-obj-entry)", "wrong-link"),
        ("[it](../records/acme/gone.md)", "broken-link"),
        ("![it](../records/acme/gone.png)", "broken-link"),
        ("[it][a]\n\n[a]: ../records/acme/runtime.md#gone", "broken-link"),
    ],
)
def test_a_faulty_link_is_one_error_in_both(acme, caplog, link, code):
    write(acme.root, {"docs/index.md": f"# Home\n\n{link}\n"})
    caplog.set_level(logging.INFO)
    with pytest.raises(Abort):
        acme.build(strict=True)
    [warning] = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    assert (acme.codes(), f"docs/index.md:3:1: error[{code}]" in warning) == ([code], True)
    assert acme.run("check").out.splitlines()[-1] in caplog.text


def test_sound_links_pass(acme):
    links = [
        "[RT-RTE-evict](../records/acme/runtime.md#rt-rte-evict)",
        "[RT-RTE-evict](../records/acme/runtime.md)",
        "[RT-RTE-evict](records/acme/rt-rte-evict.md)",
        "[RT-RTE-evict](records/acme/runtime.md#records)",
        "[all](records/)",
    ]
    write(acme.root, {"docs/index.md": " ".join(links)})
    acme.build(strict=True)
    assert acme.codes() == []


def test_a_page_that_is_not_published_is_not_checked(acme):
    write(acme.root, {"docs/templates/page.md": "[it](../../records/acme/gone.md)"})
    assert acme.codes() == []


def test_a_level_holds_for_a_link_in_docs(acme):
    write(acme.root, {"docs/index.md": "[it](../records/acme/gone.md)"})
    acme.configure({"levels": {"broken-link": "ignore"}})
    acme.build(strict=True)
    assert acme.page("").select_one("span.epi-dead").get_text() == "it"


def test_mkdocs_reports_a_dead_link_that_a_snippet_brings_in(acme, caplog):
    part = "[good](../records/acme/runtime.md) [bad](../records/acme/gone.md)"
    write(acme.root, {"docs/index.md": '--8<-- "part.txt"', "part.txt": part})
    acme.configure(markdown_extensions=[{"pymdownx.snippets": {"base_path": str(acme.root)}}])
    acme.build()
    assert acme.page("").find("a", string="good")["href"] == "records/acme/runtime/"
    assert "contains a link '../records/acme/gone.md'" in caplog.text


@pytest.mark.parametrize(
    ("file", "config"),
    [
        ("templates/page.md", {}),
        ("templates/plot.png", {}),
        (".hidden/page.md", {}),
        ("README.md", {}),
        ("private.md", {"exclude_docs": "private.md"}),
        ("draft.md", {"draft_docs": "draft.md"}),
    ],
)
def test_a_link_to_what_mkdocs_does_not_publish_is_broken(acme, file, config):
    write(acme.root, {f"docs/{file}": "# Unseen"})
    acme.configure(**config)
    acme.append("runtime.md", f"[it](../../docs/{file})")
    assert acme.only_finding().startswith("broken-link")
    assert "MkDocs does not publish" in acme.only_finding()


@pytest.mark.parametrize(
    ("file", "config"), [("templates/a.md", {"exclude_docs": "!/templates/"}), ("b/templates/a.md", {})]
)
def test_other_templates_folders_are_published(acme, file, config):
    write(acme.root, {f"docs/{file}": "# Seen"})
    acme.configure(**config)
    acme.append("runtime.md", f"[it](../../docs/{file})")
    acme.build(strict=True)
