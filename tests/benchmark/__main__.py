"""Times the plugin beside plain MkDocs with Material, on the same Markdown."""

import argparse
import itertools
import math
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import yaml

from tests.benchmark import collection, editing, evidence, growth
from tests.benchmark.timing import timed
from tests.serving import served

THEME = {"name": "material", "font": False, "features": ["navigation.prune"]}
# For a row and a number of analyses, the highest ratio to the plain build, and the one aimed for.
TARGETS = {
    ("check, no cache", 100): (0.10, 0.05),
    ("check, after one edit", 100): (0.03, 0.01),
    ("check, nothing changed", 1): (0.40, 0.20),
    ("build, no cache", 100): (0.75, 0.50),
    ("build, after one edit", 100): (0.25, 0.10),
    ("serve, save to page", 100): (0.01, 0.003),
    ("lsp, keystroke to findings", 100): (0.005, 0.003),
    ("lsp, completion", 100): (0.0016, 0.001),
}
MAX_MEGABYTES = 500


def save_to_page(site, report, saves):
    """The median time from a save until that page is served with the change."""
    url, original, times = f"records/{report.parent.name}/{report.stem}/", report.read_text(encoding="utf-8"), []
    with served(site, patience=3600) as server:
        server.get(url)
        for number in range(saves):
            time.sleep(1)
            report.write_text(f"{original}\nSaved{number}.\n", encoding="utf-8")
            started = time.perf_counter()
            server.wait_for(url, f"Saved{number}.")
            times.append(time.perf_counter() - started)
    report.write_text(original, encoding="utf-8")
    return statistics.median(times)


def make_sites(folder, analyses, mirrors):
    plugins = {"plain": ["search"], "ours": ["search", {"epireport": {"fetch": False, "mirrors": mirrors}}]}
    for side, records in (("plain", "docs/records"), ("ours", "records")):
        files = {f"{records}/a{n:03}/{name}": text for n, each in enumerate(analyses) for name, text in each.items()}
        files["docs/index.md"] = "# Home\n"
        files["mkdocs.yml"] = yaml.safe_dump({"site_name": "Benchmark", "theme": THEME, "plugins": plugins[side]})
        for name, text in files.items():
            (folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / side / name).write_text(text, encoding="utf-8")
    return folder / "plain", folder / "ours"


def megabytes(path):
    return sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()) / 1e6


def measure(plain, ours, size):
    """Prints a row for each figure, and yields the names of those that miss their targets."""
    report = max((ours / "records/a000").glob("*.md"), key=lambda file: file.stat().st_size)
    edits, long_runs = itertools.count(), 3 if size < 50 else 1

    def edit():
        with report.open("a", encoding="utf-8") as file:
            file.write(f"\nEdit {next(edits)}.\n")

    def drop_cache():
        shutil.rmtree(ours / ".cache", ignore_errors=True)

    def median(runs, site, command, prepare=lambda: None):
        """Of the seconds, with the peak of memory."""
        results = [prepare() or timed(site, *command) for _ in range(runs)]
        return statistics.median(run[0] for run in results), max(run[1] for run in results)

    check, build = ("mkdocs_epireport", "check"), ("mkdocs", "build")
    print(f"\n{megabytes(ours / 'records'):.1f} MB: {timed(ours, *check)[2].splitlines()[-1]}")
    rows = {
        "plain build": lambda: median(long_runs, plain, build),
        "check, no cache": lambda: median(3, ours, check, drop_cache),
        "check, after one edit": lambda: median(5, ours, check, edit),
        "check, nothing changed": lambda: median(5, ours, check),
        "build, no cache": lambda: median(long_runs, ours, build, drop_cache),
        "build, after one edit": lambda: median(long_runs, ours, build, edit),
        "serve, save to page": lambda: (save_to_page(ours, report, 7), 0),
        "lsp, keystroke to findings": lambda: (editing.keystroke_to_findings(ours, report), 0),
        "lsp, completion": lambda: (editing.keystroke_to_completion(ours, report), 0),
    }
    baseline = None
    for what, run in rows.items():
        seconds, memory = run()
        baseline = baseline or seconds
        limit, aim = TARGETS.get((what, size), (math.inf, None))
        is_missed = seconds / baseline > limit or (what != "plain build" and size <= 240 and memory > MAX_MEGABYTES)
        figures = f"{seconds:8.3f} s{seconds / baseline:8.4f} ×{f'{memory:.0f} MB' if memory else '':>10}"
        print(
            f"  {what:<26}{figures}{f'   at most {limit}, aim {aim}' * bool(aim)}{'   MISSED' * is_missed}", flush=True
        )
        if is_missed:
            yield f"{what} at {size}"
    for side in (plain, ours):
        index = megabytes(side / "site/search/search_index.json")
        print(
            f"  {side.name} site: {megabytes(side / 'site'):.0f} MB, with a search index of {index:.0f} MB", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 100, 240])
    parser.add_argument("--real", type=Path, help="the folder of an analysis to multiply, instead of generated ones")
    parser.add_argument("--mirror", nargs=2, metavar=("IDENTITY", "CLONE"), help="the source of the real analysis")
    parser.add_argument("--growth", action="store_true", help="measure one large thing at a time instead")
    options = parser.parse_args()
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    if options.growth:
        growth.main()
        return
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        analyses, mirrors = [], {options.mirror[0]: str(Path(options.mirror[1]).resolve())} if options.mirror else {}
        for size in sorted(options.sizes):
            for number in range(len(analyses), size):
                if options.real:
                    analyses.append(collection.multiply(options.real, number))
                else:
                    reports, mirror = collection.generate(number, Path(scratch, "sources"))
                    analyses.append(reports)
                    mirrors |= mirror
            missed += measure(*make_sites(Path(scratch, "sites"), analyses, mirrors), size)
            shutil.rmtree(Path(scratch, "sites"))
    missed += evidence.main()
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
