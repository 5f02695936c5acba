"""Real reports with known answers, where they are at hand."""

import json
import re
from collections import Counter
from functools import cache
from itertools import cycle

import pytest

from tests.conftest import CORPUS, MENTISDB, PHANTOM, PHANTOM_CLONE, corpus_site
from tests.crawling import broken_links, linked_from, pages_of, quoted
from tests.support import commit, write

needs_clone = pytest.mark.skipif(not PHANTOM_CLONE, reason="name a clone of Phantom in EPIREPORT_PHANTOM_CLONE")


def expected(name):
    return json.loads((CORPUS / f"expected/{name}.json").read_text(encoding="utf-8"))


def related(model, relation):
    return {(link["from"], link["to"]) for link in model["links"] if link["relation"] == relation}


def written(site, quotation):
    """The file's lines, and the range of those that hold the quoted text."""
    lines = (site.root / quotation["file"]).read_text(encoding="utf-8").split("\n")
    first = last = quotation["line"] - 1
    while lines[last + 1].lstrip().startswith(">"):
        last += 1
    return lines, range(first, last)


@pytest.mark.parametrize(
    ("name", "entries", "supersessions", "codes"),
    [
        (
            PHANTOM,
            18,
            0,
            {"broken-link": 7, "missing-member": 6} | ({} if PHANTOM_CLONE else {"source-unavailable": 1}),
        ),
        (MENTISDB, 20, 7, {"source-unavailable": 1}),
    ],
)
def test_the_answers(tmp_path, name, entries, supersessions, codes):
    site = corpus_site(tmp_path, name)
    model, answers = site.model(), expected(name)
    assert sorted(record["id"] for record in model["records"]) == answers["records"]
    assert related(model, "assessed-against") == set(map(tuple, answers["claim_routes"]))
    assert (len(model["ledger"]), len(related(model, "superseded-by")), Counter(site.codes())) == (
        entries,
        supersessions,
        codes,
    )
    status = "unverified" if "source-unavailable" in codes else "verified"
    assert {each["status"] for each in (*model["quotations"], *model["anchors"])} == {status}
    found = {
        (each["file"].rpartition("/")[2], each["line"], each["path"]): each["lines"] for each in model["quotations"]
    }
    assert found == {
        (each["file"], each["line"], each["path"]): each["lines"] if status == "verified" else None
        for each in answers["quotations"]
    }


def test_compact_ledgers_give_all_their_entries(acme, tmp_path):
    corpus_site(tmp_path / "unused")
    for excerpt in (CORPUS / "excerpts").glob("*.md"):
        text = excerpt.read_text(encoding="utf-8")
        acme.write({"epistemic.md": text})
        ledger = acme.model()["ledger"]
        assert len(ledger) == len(re.findall("(?m)^Route ID:", text)) > 0
        assert all(entry["routes"] and entry["function"] and entry["status"] for entry in ledger)


def test_the_site(tmp_path):
    site = corpus_site(tmp_path, PHANTOM, MENTISDB)
    pages, ending = pages_of(site.build()), "/index.html"
    assert broken_links(site.root / "site") == []
    links_of, quoted_on = cache(lambda name: linked_from(pages, name)), cache(lambda name: quoted(pages[name]))
    shown = 0
    for model in site.run("export", "json").json["analyses"]:
        for pair in related(model, "assessed-against"):
            claim, route = (f"records/{model['name']}/{name.lower()}{ending}" for name in pair)
            assert route in links_of(claim)
            assert claim in links_of(route)
        for quotation in model["quotations"]:
            lines, numbers = written(site, quotation)
            text = "\n".join(re.sub(r"^\s*> ?", "", lines[number]) for number in numbers)
            source_text = quotation["source_text"] or text  # one that is not verified is shown as written
            assert " ".join(text.split()) in " ".join(source_text.split())
            shown += source_text in quoted_on(quotation["file"].removesuffix(".md") + ending)
    assert shown == 165


@needs_clone
def test_one_changed_character_fails_each_quotation(tmp_path):
    site = corpus_site(tmp_path, PHANTOM)
    quotations = site.model()["quotations"]
    for quotation, where in zip(quotations, cycle([0, 0.5, 0.999])):
        lines, numbers = written(site, quotation)
        places = [
            (n, i) for n in numbers for i in range(lines[n].index(">") + 1, len(lines[n])) if not lines[n][i].isspace()
        ]
        number, index = places[int(where * len(places))]
        lines[number] = f"{lines[number][:index]}§{lines[number][index + 1 :]}"
        write(site.root, {quotation["file"]: "\n".join(lines)})
    failed = [(finding["file"], finding["line"]) for finding in site.findings() if finding["code"] == "quote-not-found"]
    assert failed == [(quotation["file"], quotation["line"]) for quotation in quotations]


def test_one_status_gives_its_route_and_its_claims(tmp_path):
    site = corpus_site(tmp_path, PHANTOM)
    commit(site.root, {f"records/{PHANTOM}/ARTIFACT.yaml": None})
    file = site.root / f"records/{PHANTOM}/runtime.md"
    text, route = file.read_text(encoding="utf-8"), "RT-RTE-judge-call"
    file.write_text(re.sub(rf"(?s)(#### {route}\n.*?status: )wired", r"\1observed", text, count=1), encoding="utf-8")
    run = site.run("diff", "HEAD", "--format", "json")
    [found] = run.json["analyses"]
    change = {"kind": "status", "name": "implementation", "old": "wired", "new": "observed"}
    assert (run.status, found["changed"]) == (0, [{"id": route, "changes": [change]}])
    assert found["affected_claims"] == [claim for claim, other in expected(PHANTOM)["claim_routes"] if other == route]


@needs_clone
def test_drift_sixty_commits_back(tmp_path):
    run = corpus_site(tmp_path, PHANTOM).run("drift", "--to", f"{expected(PHANTOM)['commit']}~60", "--format", "json")
    states = Counter(quotation["state"] for quotation in run.json["analyses"][0]["quotations"])
    assert (states["unchanged"] + states["moved"], states.total()) == (35, 87)
