"""How time and memory grow with the size of one thing: at its usual size, and at 10 and 100 times that."""

import os
import tempfile
from pathlib import Path

from tests.benchmark.timing import timed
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


def main():
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    for grow in (report, table, quotation, source_file, failed_quotations):
        for scale in (1, 10, 100):
            with tempfile.TemporaryDirectory() as scratch:
                grow(acme := Acme(Path(scratch)), scale)
                runs = timed(acme.root, "mkdocs_epireport", "check"), timed(acme.root, "mkdocs", "build")
            figures = (
                f"{what} {run[0]:6.2f} s {run[1]:4.0f} MB" for what, run in zip(("check", "build"), runs, strict=True)
            )
            print(f"{grow.__name__:<18}{scale:4} ×  ", "   ".join(figures), flush=True)
