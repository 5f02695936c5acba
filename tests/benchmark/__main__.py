"""Times the plugin beside plain MkDocs with Material, and prints the tables of docs/speed.md."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

from mkdocs_epireport.runtime.workers import processors
from tests.benchmark import collection, evidence, growth, tables
from tests.benchmark.rows import GUARDED, LARGEST, PLAIN, ROWS
from tests.benchmark.sites import CHECK, Sites
from tests.benchmark.timing import timed, with_memory
from tests.support import PROJECT


def measure(sites, size):
    print(f"\n{timed(sites.ours, *CHECK)[1]}", file=sys.stderr)
    figures = {}
    for row in ROWS:
        if row.sizes is None or size in row.sizes:
            value, memory = with_memory(partial(row.measure, sites))
            plain = figures.get(PLAIN.title)
            figures[row.title] = tables.Figure(
                value, memory, value / plain.value if plain and row.unit == "s" else None
            )
            peak = f", {memory:.0f} MB" if memory else ""
            print(f"  {row.title}: {value:.3f} {row.unit}{peak}", file=sys.stderr)
    return figures


def measure_sizes(options, scratch):
    figures, analyses = {}, []
    mirrors = {options.mirror[0]: str(Path(options.mirror[1]).resolve())} if options.mirror else {}
    for size in sorted(options.sizes):
        for number in range(len(analyses), size):
            if options.real:
                analyses.append(collection.multiply(options.real, number))
            else:
                reports, mirror = collection.generate(number, scratch)
                analyses.append(reports)
                mirrors |= mirror
        with tempfile.TemporaryDirectory() as folder:
            figures[size] = measure(Sites(Path(folder), analyses, mirrors), size)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, GUARDED, LARGEST])
    parser.add_argument("--real", type=Path, help="the folder of an analysis to multiply, instead of generated ones")
    parser.add_argument("--mirror", nargs=2, metavar=("IDENTITY", "CLONE"), help="the source of the real analysis")
    parser.add_argument("--growth", action="store_true", help="measure one large thing at a time instead")
    options = parser.parse_args()
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    compileall.compile_dir(PROJECT / "mkdocs_epireport", quiet=1)  # as pip has done for MkDocs
    if options.growth:
        print(growth.measure())
        return
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure_sizes(options, Path(scratch))
    guards, added = list(tables.guards_of(figures)), evidence.measure()
    libraries = f"MkDocs {version('mkdocs')} and Material {version('mkdocs-material')}"
    print(f"\nOn {processors()} cores, with Python {platform.python_version()}, {libraries}.\n")
    print(tables.of_figures(figures))
    print(f"20 searches and 50 symbols add {added:.0%} to a cold `check` of one analysis.\n")
    print(tables.of_guards(guards))
    if exceeded := [guard.title for guard in guards if guard.value > guard.limit]:
        sys.exit(f"Over its limit: {'; '.join(exceeded)}")


if __name__ == "__main__":
    main()
