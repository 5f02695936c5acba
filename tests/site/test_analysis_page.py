"""The page of an analysis leads with its answer."""

import pytest

from tests.crawling import broken_links, words_of
from tests.site.varied import LONG_LABEL, LONG_MISMATCH
from tests.support import IDENTITY


@pytest.fixture(scope="module")
def front(varied):
    return varied.page("records/acme").select_one(".epi")


def card(front, name):
    return next(each for each in front.select(".epi-claim") if each.select_one(".epi-id").get_text() == name)


def in_order(text, *words):
    return [word for word in sorted(words, key=text.find) if word in text] == list(words)


def test_no_link_is_broken_and_no_id_repeated(varied):
    assert broken_links(varied.root / "site") == []


def test_it_opens_with_the_pin_the_conclusion_and_the_mismatches(front):
    parts = "A cache that forgets.", "github.com/acme/cache at", "Staleness is bounded", "A read between sweeps"
    assert in_order(words_of(front), *parts, "Claims in full")


@pytest.mark.parametrize("length", [1, 100])
def test_a_conclusion_in_the_index_is_moved_above_the_claims(acme, length):
    acme.edit("epistemic.md", "## Bounded conclusion", "## Outlook")
    acme.edit("epistemic.md", "type: types/epistemic-report.md", "title: Epistemic report")
    conclusion = f"## Bounded conclusion\n\n### In short\n\nIt opens.\n\n{'So on. ' * length}It forgets in time."
    acme.append("index.md", f"A preface.\n\n{conclusion}\n\n## Limitations\n\nFew.")
    acme.append("runtime.md", "[a](index.md#bounded-conclusion) [b](index.md#in-short)")
    assert broken_links(acme.build()) == []
    page = acme.page("records/acme").select_one(".epi")
    text = words_of(page)
    assert (text.count("It forgets in time."), text.count("Bounded conclusion")) == (1, 1)
    assert in_order(text, "It forgets in time.", "Claims in full", "About this analysis A preface. Limitations Few.")
    assert [words_of(opening) for opening in page.select(".epi-opening")] == (["It opens."] if length > 1 else [])


def test_only_prose_stands_for_what_is_claimed(acme):
    is_prose = {
        ("NOTES.md", "fast reads, with `get(key)`"): True,
        ("NOTES.md", "cache = Cache()"): False,
        ("NOTES.md", "make install"): False,
        ("notes.rst", "zero copies"): True,
        ("a.py", "# Entries are never served late."): True,
        ("a.py", "return entry or None"): False,
        ("a.py", 'raise Stale("It is far too old.")'): False,
    }
    files = {name: "\n\n".join(text for file, text in is_prose if file == name) for name, _ in is_prose}
    acme.repin(files | {"NOTES.md": files["NOTES.md"].replace("make install", "```sh\nmake install\n```\n")})
    for number, (file, text) in enumerate(is_prose):
        acme.append("runtime.md", f"#### CLM-n{number}\n\nMy words.\n\n> ```\n> {text}\n> ```\n> --- `{file}`\n")
    acme.append("runtime.md", "#### RTE-other\n\nUnlike CLM-n0.\n")
    acme.build()
    page = acme.page("records/acme")
    cards = {quoted: words_of(card(page, f"CLM-n{number}")) for number, quoted in enumerate(is_prose)}
    assert {quoted: "verified" in words for quoted, words in cards.items()} == is_prose
    assert {quoted: "What is claimed My words." not in words for quoted, words in cards.items()} == is_prose
    assert "names this claim, apart from a mention in RTE-other" in words_of(card(page, "CLM-n0"))


def test_a_claim_shows_its_words_then_conclusion_mismatch_and_routes(front):
    quoted = "A read never returns a stale entry."
    text = words_of(card(front, "EPI-CLM-fresh"))
    assert in_order(text, quoted, "Old entries go in time", "A read between sweeps", "Eviction by age")


def test_a_claim_says_what_it_lacks(front):
    assert "It is unread. No route or comparison row names this claim." in words_of(card(front, "CLM-unread"))
    assert "No conclusion is recorded" in words_of(card(front, "CLM-fast"))


def test_an_authority_path_among_the_routes_is_shown(front):
    assert "RT-BAP-prompt" in words_of(card(front, "CLM-plain"))
    assert "Entries in the prompt" in words_of(front.select_one(".epi-matrix"))


def test_a_cell_of_the_matrix_leads_to_its_entry(varied, front):
    link = front.select_one(f".epi-matrix a[title$='{LONG_MISMATCH}']")
    page, _, fragment = link["href"].partition("#")
    assert LONG_MISMATCH in words_of(varied.page(f"records/acme/{page}").find(id=fragment))


def test_the_map_cuts_no_label_and_marks_what_is_superseded(front):
    whole = front.select_one("[data-behind='']")
    assert words_of(whole.select_one("[data-epi-id='RT-RTE-long']")) == f"{LONG_LABEL} RT-RTE-long"
    assert [words_of(node) for node in whole.select(".epi-old")] == ["The old store RT-OBJ-old superseded"]


def test_a_record_has_a_map_of_its_neighbours(varied):
    nodes = varied.page("records/acme/rt-obj-old").select("svg.epi-map a")
    assert {node["data-epi-id"] for node in nodes} == {"RT-RTE-long", "RT-OBJ-entry"}


@pytest.mark.parametrize(("url", "selector"), [("rt-obj-old", ".epi h1"), ("runtime", "#rt-obj-old")])
def test_a_declaring_heading_keeps_its_link_and_its_bold(varied, url, selector):
    heading = varied.page(f"records/acme/{url}").select_one(selector)
    assert heading.strong.get_text() == "old"
    assert heading.find("a", string="store")["href"] == "https://example.org/store"


def test_front_matter_shows_what_a_report_would(varied, front):
    texts = "A peek changes nothing.", "Holds for reads .", "A peek may be stale.", "It skips the check."
    assert in_order(words_of(card(front, "CLM-peek")), *texts)
    assert front.select_one(".epi-matrix a[href^='rte-peek/#epi-entry-']")
    entry = words_of(varied.page("records/acme/rte-peek").select_one(".epi-entry"))
    assert "Activation and timing On each read. Own column Of my own." in entry
    assert all(text in words_of(varied.page("records/acme/clm-peek")) for text in texts)


@pytest.mark.parametrize(("url", "remark"), [("rte-peek", "but never called"), ("rt-rte-long", "(for reads only)")])
def test_a_status_keeps_its_remark(varied, front, url, remark):
    assert words_of(varied.page(f"records/acme/{url}").select_one(".epi-head")).endswith(remark)
    assert remark in words_of(front.select_one(".epi-records"))


def test_the_legend_says_what_each_field_asks(varied):
    text = words_of(varied.page("records/epireport-legend"))
    assert "Delegated visibility If work is handed on" in text
    assert "Implemented force What the code does with the result" in text


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (("MentisDB runtime report", "MentisDB epistemic report"), "MentisDB"),
        (("Runtime", "Epistemic report"), "cache"),
    ],
)
def test_the_systems_name_comes_from_the_titles_or_the_identity(acme, titles, name):
    assert IDENTITY.endswith("/cache")
    acme.edit("index.md", "system: Acme cache\n", "")
    acme.edit("runtime.md", "# Runtime", f"# {titles[0]}")
    acme.edit("epistemic.md", "# Epistemic report", f"# {titles[1]}")
    acme.build()
    assert acme.page("records/acme").select_one(".epi h1").get_text() == name
