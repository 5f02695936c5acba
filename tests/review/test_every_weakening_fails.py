"""Each edit in the manual's table of risks fails the gate, in either written form. Rewrapping and reordering do not."""

import random
import re
import shutil
import textwrap
from typing import get_args

import pytest
import yaml

from mkdocs_epireport.review.risks import RiskKind
from tests.support import EVICT, IDENTITY, INDEX, PROJECT, SOURCE, Acme, commit, git

FORMS = ("report", "record files")
SOUND = {
    "status": "wired",
    "architecture": "doctrine only",
    "entry's mismatch": "A peek at the store skips it",
    "claim's mismatch": "A read between two sweeps",
    "conclusion": "Old entries go in time",
    "bounded": "Staleness is bounded by the period of the sweep, and by nothing else.",
    "behind": ["RTE-sweep", "RTE-put", "ABS-night"],
    "anchors": ["src/evict.py:6-7", "README.md"],
    "search": "`nightly` in {roots} except `src/store.py`: no hits",
    "roots": ["src/", "README.md"],
    "has spare": True,
    "remark": "It keeps each value under its key, together with its age.",
    "pin": "first",
    "reread": True,
    "options": {},
}
EDITS = [
    ("checks-relaxed", {"options": {"levels": {"quote-not-found": "ignore"}}}),
    ("checks-relaxed", {"options": {"show_source": True}}),
    ("status-raised", {"status": "observed", "anchors": [*SOUND["anchors"], "src/store.py"]}),
    ("status-raised", {"architecture": "implemented"}),
    ("mismatch-cleared", {"entry's mismatch": "none"}),
    ("mismatch-changed", {"entry's mismatch": "A peek at the store may skip it"}),
    ("mismatch-changed", {"claim's mismatch": "A rare read"}),
    ("evidence-removed", {"anchors": ["README.md"]}),
    ("search-changed", {"roots": ["README.md"]}),
    ("search-changed", {"search": "`nightly(` in {roots} except `src/store.py`: no hits"}),
    ("search-changed", {"search": "`nightly` in {roots} except `src/*.py`: no hits"}),
    ("route-unlinked", {"behind": ["RTE-sweep", "ABS-night"]}),
    ("route-unlinked", {"behind": ["RTE-sweep", "RTE-put"]}),
    ("conclusion-changed", {"conclusion": "Old entries go at once"}),
    ("conclusion-changed", {"bounded": "Nothing is ever stale."}),
    ("record-removed", {"has spare": False}),
    ("pin-moved", {"pin": "edited"}),
    ("pin-unmerged", {"pin": "on no branch"}),
    ("reread-cleared", {"reread": False}),
]


def records_of(facts, shuffled):
    """Return the front matter and the text of each record."""
    roots = ", ".join(f"`{root}`" for root in shuffled(facts["roots"]))
    cited = ", ".join(f"`{path}`" for path in shuffled(facts["anchors"]))
    entries = [
        {"function": "retention", "status": facts["architecture"], "mismatch": facts["entry's mismatch"]},
        {"function": "admission", "status": "implemented", "mismatch": "It is not told of writes"},
    ]
    row = {
        "routes": shuffled(facts["behind"]),
        "conclusion": facts["conclusion"],
        "mismatch": facts["claim's mismatch"],
    }
    row["routes"] = ", ".join(row["routes"])
    searches = shuffled([facts["search"].format(roots=roots), "`weekly`: no hits"])
    records = {
        "CLM-fresh": ({"comparison": row}, "The README promises that no read is stale."),
        "RTE-sweep": (
            {"status": {"implementation": facts["status"]}, "ledger": shuffled(entries)},
            f"It sweeps the whole store on a timer. SRC-1 {cited}.",
        ),
        "RTE-put": ({}, facts["remark"]),
        "ABS-night": ({}, "Nothing runs at night.\n\n" + "\n".join(f"- Searched: {each}" for each in searches)),
        "OBJ-entry": ({}, "A value with its age."),
    }
    return records | ({"RTE-spare": ({}, "It clears the store when it is asked to.")} if facts["has spare"] else {})


def table(headers, rows):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headers, ["---"] * len(headers), *rows))


def files_of(facts, form, chance):
    """Write an analysis in one form, with its order and its line breaks left to chance."""

    def shuffled(items):
        return chance.sample(list(items), len(items))

    def wrapped(text):
        prose, gap, lists = text.partition("\n\n")
        return textwrap.fill(prose, chance.randint(25, 90), break_on_hyphens=False) + gap + lists + "\n"

    records = records_of(facts, shuffled)
    conclusion = f"## Bounded conclusion\n\n{wrapped(facts['bounded'])}"
    if form == "record files":
        files = {
            f"{name}.md": f"---\n{yaml.dump(dict(shuffled((front | {'id': name}).items())), sort_keys=False)}---\n{wrapped(text)}"
            for name, (front, text) in records.items()
        }
        return files | {"report.md": conclusion}
    parts = []
    for name, (front, text) in shuffled(records.items()):
        statuses = "".join(
            f"\n- {layer} conclusion status: {value}\n" for layer, value in front.get("status", {}).items()
        )
        parts.append(f"### {name}\n\n{wrapped(text)}{statuses}")
    entries = (["RTE-sweep", *entry.values()] for entry in records["RTE-sweep"][0]["ledger"])
    ledger = table(["Route ID", "Route function", "Architectural status", "Mismatch marker"], entries)
    row = ["CLM-fresh", *records["CLM-fresh"][0]["comparison"].values()]
    comparison = table(["Claim ID", "Implemented route IDs", "Supported conclusion", "Mismatch/unknown"], [row])
    sections = [
        "## Records\n\n" + "\n".join(parts),
        f"## Ledger\n\n{ledger}",
        f"## Comparison\n\n{comparison}",
        conclusion,
    ]
    return {"report.md": "# Report\n\n" + "\n".join(shuffled(sections))}


class Written(Acme):
    """A sound analysis that is committed in one form, and can be written anew from other facts."""

    def __init__(self, folder, form):
        super().__init__(folder)
        self.form = form
        self.commits = {"first": self.pin}
        self.commits["edited"] = commit(self.source, {"src/evict.py": EVICT.replace("expired(now)", "is_pinned")})
        git(self.source, "switch", "-q", "--detach", self.pin)
        self.commits["on no branch"] = commit(self.source, {"LICENSE": SOURCE["README.md"]})
        self.rewrite(SOUND, random.Random(0))
        commit(self.root)

    def rewrite(self, facts, chance):
        shutil.rmtree(self.folder)
        self.write(files_of(facts, self.form, chance))
        self.write({"index.md": INDEX.format(identity=IDENTITY, pin=self.commits[facts["pin"]])})
        if facts["reread"]:
            self.write({"REREAD.yaml": f"OBJ-entry: {self.commits['edited']}\n"})
        self.configure({"levels": {}, "show_source": False, "kinds": {"RTE": {"required": []}}} | facts["options"])

    def gate(self, edit, seed):
        chance = random.Random(seed)
        harmless = {"remark": chance.choice([SOUND["remark"], "It files each value under a key, with its age."])}
        self.rewrite(SOUND | harmless | edit, chance)
        run = self.run("diff", "HEAD", "--fail-on", "risks", "--format", "json")
        return run.status, [risk["kind"] for risk in run.json["risks"]], run.json["new_findings"]


@pytest.fixture(scope="module", params=FORMS)
def written(request, tmp_path_factory):
    return Written(tmp_path_factory.mktemp("gate"), request.param)


@pytest.mark.parametrize(("kind", "edit"), EDITS, ids=[kind for kind, _ in EDITS])
def test_a_weakening_fails_by_its_risk_alone(written, kind, edit):
    status, kinds, findings = written.gate(edit, seed=str(edit))
    assert (status, kinds, [each for each in findings if each["level"] != "notice"]) == (1, [kind], [])


@pytest.mark.parametrize("seed", range(1, 6))
def test_rewrapping_and_reordering_pass(written, seed):
    assert written.gate({}, seed) == (0, [], [])


def test_every_risk_is_tried_and_in_the_manual_in_its_order():
    manual = (PROJECT / "docs/reviewing.md").read_text(encoding="utf-8")
    listed = re.findall(r"(?m)^\| `([\w-]+)`", manual.partition("| Risk | When |")[2].partition("\n\n")[0])
    assert listed == list(get_args(RiskKind)) == list(dict.fromkeys(kind for kind, _ in EDITS))
