"""Evidence can be found and shared."""

from tests.crawling import words_of
from tests.site.varied import varied_analysis

OWN_LINKS = ".epi-quote, .epi-search, .epi-entry"


def own_links(acme):
    pages = (acme.page(f"records/acme/{url}") for url in ("runtime", "epistemic", "rte-peek"))
    blocks = [block for page in pages for block in page.select(OWN_LINKS)]
    assert [block.select_one(".epi-link")["href"] for block in blocks] == [f"#{block['id']}" for block in blocks]
    return {block["id"] for block in blocks}


def test_a_link_outlasts_edits_elsewhere_and_a_new_pin(varied, tmp_path):
    before, acme = own_links(varied), varied_analysis(tmp_path)
    acme.repin({"src/evict.py": "# Moved down.\n" + (acme.source / "src/evict.py").read_text()})
    more = "> class Store:\n> --- `src/store.py`\n\n- Searched: `x`: 1 hit\n"
    acme.edit("runtime.md", "## Records", f"{more}\n## Renamed")
    first = "| RT-RTE-evict | retention |"
    acme.edit("epistemic.md", first, f"{first} implemented | none | a | none | none | none |\n{first}")
    acme.build()
    assert len(before) == 11
    assert len(own_links(acme) - before) == 3
    assert before < own_links(acme)


def test_the_source_page_has_each_file_with_all_that_cites_it(varied):
    page = varied.page("records/acme/src-1")
    tree = "README.md docs/ a-long-name-of-a-file.md src/ evict.py store.py"
    assert words_of(page.select_one(".epi-tree")) == tree
    files = {file.code.get_text(): file for file in page.select(".epi-file")}
    assert words_of(files["src/store.py"].select_one(".epi-cited-by")) == "RT-OBJ-entry , runtime.md › Loose ends"
    lines = [int(code.span["data-line"]) for code in files["src/evict.py"].select("pre code")]
    assert lines == [1, 4, 6, 11]


def test_a_file_that_a_record_cites_leads_to_its_entry_on_the_source_page(varied):
    links = varied.page("records/acme/rt-obj-entry").select("#epi-files + ul a")
    files = {file.code.get_text(): file["id"] for file in varied.page("records/acme/src-1").select(".epi-file")}
    assert {link.get_text(): link["href"] for link in links} == {"src/store.py": f"../src-1/#{files['src/store.py']}"}


def test_the_source_page_lists_the_searches(varied):
    page = varied.page("records/acme/src-1")
    searches = [words_of(item) for item in page.select(".epi-searches li")]
    assert "lock in src/ : no hits verified RT-ABS-lock" in searches


def test_see_record_leads_to_each_route_but_not_to_this_page(varied):
    def pointers(url):
        entry = varied.page(f"records/acme/{url}").select_one(".epi-entry[data-status='doctrine only']")
        return [link["href"] for link in entry.find("dt", string="Activation and timing").parent.select("a")]

    evict, long = (f"../rt-rte-{name}/" for name in ("evict", "long"))
    assert pointers("epistemic") == [evict, long]
    assert pointers("rt-rte-evict") == [long]


def test_a_quotation_names_its_gap(varied):
    block = varied.page("records/acme/rt-abs-lock").select_one(".epi-quote")
    assert "2 lines left out" in words_of(block.select_one(".epi-caption"))
    assert block.select_one(".epi-gap").get_text() == "[...]"
