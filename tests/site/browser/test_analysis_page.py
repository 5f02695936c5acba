"""The page of an analysis answers on its first screen, and each of its links leads to what it stands for."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.serving import served
from tests.site.browser.support import THEME, on_each_screen, published, screen, violations
from tests.site.varied import varied_analysis
from tests.support import IDENTITY, QUOTATION, SOURCE, commit

pytestmark = pytest.mark.xdist_group("browser")

UNREAD = "The source could not be read when this site was built, so its 2 quotations and 3 anchors were not checked."
LAST_WORDS = "And that is all."
CONCLUSION = "Staleness is bounded by the sweep." + f" {'It takes many words to say why. ' * 15}\n\n" * 8 + LAST_WORDS
ROWS = "".join(f"| CLM-n{number} | see record | RT-RTE-long | {'Much to say. ' * 30} | none |\n" for number in range(6))
CLAIMS = "".join(f"#### CLM-n{number}\n\nIt deletes what is old.\n\n{QUOTATION}\n" for number in range(6))
ALIKE = """\
| Route ID | Route function | Architectural status | Object ID | Check target | Result | Evaluator |
|---|---|---|---|---|---|---|
| RTE-twice | retention | implemented | RT-OBJ-entry | The key | see record | see record |
| RTE-twice | retention | implemented | RT-OBJ-entry | The value | none | none |
| RTE-twice | retention | implemented | RT-OBJ-old | The value | none | none |
"""
ROUTE_FILE = "---\nid: RTE-twice\nimmediate-return: none\nselection-predicate: any\npossible-result: a hit\n---\n"
# Lists each mark of the matrix and each node of the maps that leads to anything but its own row or record.
STRAY_LINKS = """async () => {
  const pages = {};
  const parse = async (url) => new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const targetOf = async (link) => {
    const [url, fragment] = new URL(link.href.baseVal ?? link.href, location).href.split("#");
    const page = await (pages[url] ??= parse(url));
    return fragment ? page.getElementById(fragment) : page.querySelector(".epi");
  };
  const idIn = (element) => element?.querySelector("[data-epi-id]")?.dataset.epiId;
  const recordOf = (element) => element.ownerDocument.querySelector(".epi-head .epi-id")?.textContent;
  const [stray, matrix] = [[], document.querySelector(".epi-matrix")];
  const marks = matrix.querySelectorAll("a.epi-mark");
  for (const mark of marks) {
    const cell = mark.closest("td");
    const [claim, route] = [matrix.rows[0].cells[cell.cellIndex], cell.parentElement].map(idIn);
    const row = await targetOf(mark);
    const subject = idIn(row.querySelector(".epi-lead")) ?? recordOf(row);
    const isOwn = {
      "named in the comparison": () => subject === claim && row.querySelector(`[data-epi-id="${route}"]`),
      "named by a record": () => [claim, route].includes(recordOf(row) ?? idIn(row)),
    }[mark.title] ?? (() => row.dataset.claim.split("|").includes(claim) && (recordOf(row) ?? row.textContent).includes(route));
    if (!isOwn()) stray.push(`${claim} × ${route}`);
  }
  const nodes = document.querySelectorAll("svg.epi-map a");
  for (const node of nodes) {
    const name = recordOf(await targetOf(node));
    if (name !== node.dataset.epiId || !node.textContent.replaceAll(" ", "").includes(name)) stray.push(node.textContent);
  }
  return marks.length && nodes.length ? stray : ["nothing to follow"];
}"""


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    acme = varied_analysis(tmp_path_factory.mktemp("glance"))
    acme.edit("epistemic.md", "Staleness is bounded by the sweep.", CONCLUSION)
    acme.edit("epistemic.md", "Plain enough | none |\n", f"Plain enough | none |\n{ROWS}")
    acme.append("epistemic.md", CLAIMS)
    acme.append("runtime.md", f"## Authority-route ledger\n\n{ALIKE}")
    acme.write({"RTE-twice.md": ROUTE_FILE, "CLM-said.md": "---\nid: CLM-said\nroutes: [RT-RTE-long]\n---\n"})
    acme.write(
        {"synthesis.md": "# Synthesis\n\n## Bounded synthesis\n\nA\n\n## Limitations\n\nB\n\n### Blockers\n\nC\n"}
    )
    for name in ("unread", "own"):
        acme.add_analysis(name)
        acme.edit(f"../{name}/epistemic.md", "Staleness is bounded by the sweep.", CONCLUSION)
    acme.edit("../unread/index.md", IDENTITY, f"{IDENTITY}-private")
    acme.edit("../own/index.md", f"{IDENTITY}\n  revision: {acme.pin}", f".\n  revision: {commit(acme.root, SOURCE)}")
    acme.configure(theme=THEME)
    with published(acme) as url:
        acme.url = f"{url}records/"
        yield acme


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    site = corpus_site(tmp_path_factory.mktemp("corpus"), PHANTOM, MENTISDB)
    site.plugins = []
    site.configure(theme=THEME)
    with published(site) as url:
        yield f"{url}records/"


def assert_first_screen_answers(page):
    for part in ("h1", ".epi-facts", ".epi-opening", ".epi-glance li"):
        expect(page.locator(f".epi {part}").first).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".epi-glance li").first).to_contain_text("Mismatch")


@on_each_screen
def test_the_first_screen_has_the_pin_the_evidence_and_a_mismatch(acme, visit, width, scheme):
    page = visit(f"{acme.url}unread/", color_scheme=scheme, **screen(width))
    assert_first_screen_answers(page)
    expect(page.locator(".epi-facts")).to_contain_text(re.compile(f"{acme.pin[:7]}.*0 of 2 quotations.*{UNREAD}", re.S))
    assert violations(page) == []


def test_the_conclusion_unfolds_by_keyboard_without_a_script(acme, visit):
    page = visit(f"{acme.url}acme/", java_script_enabled=False)
    expect(page.locator(".epi-opening")).to_contain_text("Staleness is bounded by the sweep.")
    expect(page.get_by_text(LAST_WORDS)).to_be_hidden()
    page.get_by_text("The whole conclusion").press("Enter")
    expect(page.get_by_text(LAST_WORDS)).to_be_visible()
    expect(page.locator(".epi-opening")).to_be_hidden()
    links = page.locator(".epi-closing a")
    expect(links).to_have_text(["Bounded synthesis", "Limitations", "Blockers"])
    links.last.press("Enter")
    expect(page.locator(":target")).to_have_text("Blockers")


def test_the_cause_and_the_remedy_are_for_the_author(acme, visit):
    [finding] = [each for each in acme.findings() if each["code"] == "source-unavailable"]
    pages = [file.read_text(encoding="utf-8") for file in (acme.root / "site/records").rglob("*.html")]
    assert not any("cannot be had:" in html or "mirrors" in html for html in pages)
    assert "cannot be had:" in finding["message"] and "mirrors" in finding["hint"]
    with served(acme.root) as site:
        facts = visit(f"{site.url}records/unread/").locator(".epi-facts")
        expect(facts).to_contain_text(f"{finding['message']} {finding['hint']}")


def test_each_mark_and_node_leads_to_its_own_row_or_record(acme, visit):
    page = visit(f"{acme.url}acme/")
    assert page.evaluate(STRAY_LINKS) == []
    page.locator(".epi-matrix tr", has_text="RT-RTE-long").locator("a[href*='#epi-comparison-']").last.press("Enter")
    expect(page.locator(":target .epi-lead")).to_have_text("CLM-n5")
    expect(page.locator(":target")).to_be_in_viewport()


@pytest.mark.parametrize("name", [PHANTOM, MENTISDB])
def test_real_analyses_answer_on_a_phone_and_have_no_stray_link(corpus, visit, name):
    page = visit(f"{corpus}{name}/", **screen(1400))  # where each node of the map shows its ID
    assert page.evaluate(STRAY_LINKS) == []
    page.set_viewport_size(screen(390)["viewport"])
    assert_first_screen_answers(page)


def test_a_claim_is_given_in_words_and_with_no_verdict(acme, visit):
    page = visit(f"{acme.url}acme/")
    expect(page.locator("#epi-claim-CLM-n0")).to_contain_text(re.compile(r"What is claimed\s*It deletes what is old\."))
    expect(page.locator("#epi-claim-CLM-n0")).not_to_contain_text("entry.expired")
    expect(page.locator("#epi-claim-EPI-CLM-fresh")).to_contain_text("A read never returns a stale entry.")
    for url in ("acme/", "epireport-claims/"):
        page.goto(acme.url + url)
        expect(page.locator(".epi")).to_contain_text("No route or comparison row names this claim.")
        expect(page.locator(".epi")).not_to_contain_text(re.compile("Not assessed|whether it holds"))


def test_see_record_leads_to_the_field_of_that_name_or_to_the_record(acme, visit):
    page = visit(f"{acme.url}acme/runtime/")
    page.locator(".epi-entry summary").first.click()
    result, evaluator = page.get_by_role("link", name="see record").all()
    expect(evaluator).to_have_attribute("href", "../rte-twice/")
    result.click()
    expect(page.locator(":target")).to_contain_text("a hit")


def test_entries_that_differ_do_not_read_alike(acme, visit):
    page = visit(f"{acme.url}epireport-ledger/?text=RTE-twice")
    rows = page.locator(".epi-all-entries tbody tr:visible")
    expect(rows).to_have_count(3)
    assert len(set(rows.all_inner_texts())) == 3
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    saved = list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    assert [(row["Target"], row["Objects"]) for row in saved] == [
        ("The key", "RT-OBJ-entry"),
        ("The value", "RT-OBJ-entry"),
        ("The value", "RT-OBJ-old"),
    ]
    page.goto(saved[2]["URL"])
    expect(page.locator(".epi-entry:target")).to_contain_text("RT-OBJ-old")


def test_an_analysis_cannot_stand_beside_itself(acme, visit):
    page = visit(f"{acme.url}epireport-compare/?analysis=acme&analysis=acme")
    first, second = page.get_by_label("First analysis"), page.get_by_label("Second analysis")
    expect(second).to_have_value("own")
    second.press("ArrowUp")
    expect(second).to_have_value("own")
    first.press("ArrowDown")
    expect(first).to_have_value("unread")
    second.press("ArrowUp")
    expect(second).to_have_value("acme")


def test_a_path_with_no_forge_leads_to_its_entry_on_the_source_page(acme, visit):
    page = visit("about:blank")
    for link in ("p > a.epi-path.epi-verified", ".epi-quote a.epi-source"):
        page.goto(f"{acme.url}own/rt-rte-evict/")
        page.locator(link).click()
        expect(page.locator(".epi-file:target .epi-lead")).to_contain_text("src/evict.py")
