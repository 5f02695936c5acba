"""How time and memory grow with the size of one thing: at its usual size, and at 10 and 100 times that."""

import os
import tempfile
from pathlib import Path

from tests.benchmark import tables
from tests.benchmark.sites import BUILD, CHECK
from tests.benchmark.timing import timed, with_memory
from tests.support import LEDGER, ROUTE, Acme


def code(lines):
    return [f"value_{n} = compute({n}, cache.get({n}))" for n in range(lines)]


def report(acme, scale):
    prose = "Some words on RT-OBJ-entry and `code`, with *emphasis*. " * 35
    acme.append(
        "runtime.md", "".join(f"{ROUTE.replace('RT-RTE-evict', f'RTE-{n}')}\n{prose}\n\n" for n in range(20 * scale))
    )


def table(acme, scale):
    acme.edit("epistemic.md", LEDGER, LEDGER + LEDGER.splitlines(keepends=True)[2] * 20 * scale)


def quotation(acme, scale):
    acme.repin({"big.py": "\n".join(code(100 * scale))})
    acme.append("runtime.md", "".join(f"> {line}\n" for line in code(100 * scale)) + "> --- `big.py`")


def source_file(acme, scale):
    acme.repin({"big.py": "\n".join(code(2000 * scale))})
    acme.append("runtime.md", "".join(f"> {line}\n> --- `big.py`\n\n" for line in code(2000 * scale)[-20:]))


def failed_quotations(acme, scale):
    """200 of them, each with a hint, in a file that grows."""
    acme.repin({"big.py": "\n".join(code(2000 * scale))})
    acme.append("runtime.md", "".join(f"> {line[:-3]}x))\n> --- `big.py`\n\n" for line in code(2000 * scale)[-200:]))


THINGS = {
    "A report of 20 routes, 50 KB": report,
    "A ledger of 20 rows": table,
    "A quotation of 100 lines": quotation,
    "A source file of 2,000 lines": source_file,
    "That file, with 200 failed quotations": failed_quotations,
}
SCALES = (1, 10, 100)


def _seconds(grow, scale):
    with tempfile.TemporaryDirectory() as scratch:
        grow(acme := Acme(Path(scratch)), scale)
        return ", ".join(tables.number(timed(acme.root, *command)[0]) for command in (CHECK, BUILD))


def measure():
    """As Markdown."""
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    rows, memory = with_memory(lambda: [[what, *(_seconds(THINGS[what], n) for n in SCALES)] for what in THINGS])
    figures = tables.table(["What grows", *(f"{scale} ×" for scale in SCALES)], rows)
    return f"{figures}\nThe largest peak of memory is {memory:.0f} MB."
