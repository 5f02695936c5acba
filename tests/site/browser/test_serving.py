"""An author with a page open in Chromium, and a real `mkdocs serve`. Nobody reloads by hand."""

import pytest
from playwright.sync_api import expect

from tests.serving import served
from tests.support import write

pytestmark = pytest.mark.xdist_group("browser")

FILE = "routes/RT-RTE-peek.md"
SOUND = "---\nid: RT-RTE-peek\nlabel: Peeking\nimmediate-return: nothing\n---\nIt looks. SRC-1 `src/store.py`.\n"
PAGE = "records/acme/rt-rte-peek/"


def shows(page, *words):
    for each in words:
        expect(page.locator("body")).to_contain_text(each, timeout=60_000)


@pytest.mark.parametrize("flags", [(), ("--clean",)])
def test_an_open_page_shows_what_is_wrong_and_recovers(acme, visit, flags):
    acme.write({FILE: SOUND})
    faults = {
        SOUND.replace("nothing", "Returns: nothing"): ["bad-front-matter", f"{FILE}:4", "Returns: nothing"],
        None: [FILE, "is not there now"],
        SOUND.replace("RT-RTE-peek", "RT-RTE-Peek_"): ["malformed-id", f"{FILE}:2"],
        SOUND.replace("RT-RTE-peek", "RT-RTE-peak"): ["no longer declares it", "RT-RTE-peak"],
    }
    with served(acme.root, *flags) as site:
        page = visit(site.url + PAGE)
        for text, words in list(faults.items())[: 2 if flags else None]:
            shows(page, "It looks.")
            acme.write({FILE: text})
            shows(page, *words)
            acme.write({FILE: SOUND})
        shows(page, "It looks.")
        assert "Traceback" not in site.log


def test_it_outlives_faults_outside_its_own_file(acme, visit):
    acme.write({FILE: SOUND})
    acme.configure(strict=True, nav=["index.md", {"Peek": f"records/acme/{FILE}"}])
    config = (acme.root / "mkdocs.yml").read_text()
    with served(acme.root) as site:
        page = visit(site.url + PAGE)
        write(acme.root, {"mkdocs.yml": config + "nav: [\n"})
        shows(page, "error parsing the configuration file")
        write(acme.root, {"mkdocs.yml": config})
        shows(page, "It looks.")

        acme.edit("index.md", "Acme cache", "Acme: cache")
        shows(page, "bad-front-matter", "index.md:2")
        acme.edit("index.md", "Acme: cache", "Acme cache")
        expect(page.locator("body")).not_to_contain_text("bad-front-matter", timeout=60_000)

        (acme.root / "records").rename(acme.root / "away")
        shows(page, "is not there now")
        (acme.root / "away").rename(acme.root / "records")
        shows(page, "It looks.")
        assert "Traceback" not in site.log


def test_a_page_of_docs_comes_back_and_marks_a_dead_link(acme, visit):
    text = "# Guide\n\nPlain words and [lost words](../records/acme/gone.md)."
    write(acme.root, {"docs/guide.md": text})
    with served(acme.root) as site:
        page = visit(site.url + "guide/")
        write(acme.root, {"docs/guide.md": None})
        shows(page, "404")
        write(acme.root, {"docs/guide.md": text})
        expect(page.get_by_text("lost words")).to_have_class("epi-dead", timeout=60_000)
        assert "leads to no file" in page.get_by_text("lost words").get_attribute("title")
