"""Changes to the sound analysis, for the tests of the review page."""

from bs4 import BeautifulSoup

from tests.support import CLAIM_FILE, EVICT, FIELDS

HOME = "https://github.com/acme/analyses"
TRAP = '<script>alert(1)</script><img src="https://example.invalid/x" onerror="alert(2)"></details></style>'


def page_of(site, *arguments):
    run = site.run("diff", "main", *arguments, "--format", "html")
    assert run.out.startswith("<!doctype html>"), run.err
    return BeautifulSoup(run.out, "html.parser")


def change_everything(acme):
    """Raise a status, add a route with a false quotation, reword a conclusion, and move the pin by hand."""
    acme.edit("runtime.md", "status: wired", "status: observed")
    acme.edit("runtime.md", "on a timer", "on every write")
    route = f"#### RT-RTE-clear\nLabel: Clearing\n\nIt follows RT-RTE-evict, and drops each RT-OBJ-entry.\n\n{FIELDS}"
    acme.append("runtime.md", f"{route}\n> self.items.wipe()\n> --- `src/evict.py`\n")
    acme.edit("epistemic.md", "go in time", "go at once")
    acme.edit("epistemic.md", "The cache alone.", "The cache and its clock.")
    acme.repin({"src/evict.py": EVICT.replace("expired(now)", "expired(self.clock())"), "README.md": None})


def write_hostile_text(acme):
    acme.edit(CLAIM_FILE, "Never stale", f"'{TRAP} {'long' * 40}'")
    acme.edit("epistemic.md", "A read between sweeps", TRAP)
    acme.write({"chart.png": b"\x89PNG", '"><b>.md': f"# Notes\n\n{TRAP}"})
    links = "[a](javascript:alert(3)) ![far](https://example.invalid/y.png) ![near](chart.png) [root](/x) a note[^1]"
    table = f"| {'wide ' * 3} | b |\n|---|---|\n| `{'x' * 200}` | {TRAP} |"
    text = f"{TRAP}\n\n{links}\n\n[^1]: The note.\n\n{table}\n\n```\n{TRAP}\n```\n\n> {TRAP}\n> --- `src/store.py`\n"
    acme.append("runtime.md", f"{text}\n{'> ' * 40}deep\n")
