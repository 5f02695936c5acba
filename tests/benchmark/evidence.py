"""What 20 searches and 50 symbols add to a check of one analysis, with no cache."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import yaml

from tests.benchmark.collection import Generator, generate
from tests.benchmark.timing import timed
from tests.support import commit, git, write

# As in the Phantom repository: 700 files and 7 MB, of which src/ has 3 MB, and a module there 5 KB.
FOLDERS = {"src/core": (100, 5), "src/core/__tests__": (80, 6), "docs": (400, 9)}  # files, and methods in each
RUNS = 7


def make_source(folder):
    """The generated analysis of a source that has modules of classes added. Also returns their methods."""
    reports, mirrors = generate(0, folder)
    [(identity, bare)] = mirrors.items()
    git(folder, "clone", "-q", "-b", "main", bare, "source")
    generator, files, symbols = Generator(1), {}, []
    for path, size in ((f"{name}/m{n}.ts", size) for name, (number, size) in FOLDERS.items() for n in range(number)):
        bodies = ("".join(f"    {generator.code_line()}\n" for _ in range(10)) for _ in range(size))
        methods = "".join(f"  async step{n}() {{\n{body}  }}\n" for n, body in enumerate(bodies))
        files[path] = f"export class Module {{\n{methods}}}\n"
        symbols.append(f"{path}::Module.step3")
    for name in ("user.name", "user.email"):
        git(folder / "source", "config", name, "benchmark")
    old, pin = git(bare, "rev-parse", "main"), commit(folder / "source", files)
    git(folder / "source", "gc", "-q")
    return {name: text.replace(old, pin) for name, text in reports.items()}, {identity: str(folder / "source")}, symbols


def searches():
    yield from (f"`absent{n}(` in `src/` except `**/__tests__/**`: no hits" for n in range(8))
    yield from (f"`step{n}(` in `src/core/m{n}.ts`: 1 hit" for n in range(4))
    yield from (f"`absent{n}`: no hits" for n in range(3))
    yield from (f"`Absent{n}` in `src/`, ignoring case: no hits" for n in range(2))
    yield from (f"regex `(UPDATE|DELETE FROM) table{n}` in `src/`: no hits" for n in range(3))


def cold_check(site):
    shutil.rmtree(site / ".cache", ignore_errors=True)
    return timed(site, "mkdocs_epireport", "check")


def measure():
    """The time that they add, as a share of the time without them."""
    with tempfile.TemporaryDirectory() as scratch:
        reports, mirrors, symbols = make_source(Path(scratch))
        config = yaml.safe_dump({"plugins": [{"epireport": {"fetch": False, "mirrors": mirrors}}]})
        lines = [*(f"- Searched: {each}" for each in searches()), *(f"- SRC-1 `{each}`" for each in symbols[:50])]
        sites = {"without": reports, "with": reports | {"absences.md": "\n".join(lines)}}
        for name, pages in sites.items():
            write(Path(scratch, name), {"mkdocs.yml": config} | {f"records/a/{page}": pages[page] for page in pages})
        runs = [[cold_check(Path(scratch, name)) for name in sites] for _ in range(RUNS)]
    without, with_them = (statistics.median(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
    print(f"\n{runs[-1][1][1]}\n  {without:.3f} s without them, {with_them:.3f} s with them", file=sys.stderr)
    return with_them / without - 1
