"""Times the plugin beside plain MkDocs with Material, on the same Markdown."""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import yaml

from tests.benchmark import collection, growth
from tests.benchmark.timing import timed
from tests.serving import served

THEME = {"name": "material", "font": False, "features": ["navigation.prune"]}
PLAIN_SERVE_LIMIT = 100  # past this, it only doubles the length of the run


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
    def show(what, seconds, memory, baseline):
        ratio = f"{seconds / baseline:.3f} ×" if baseline else ""
        print(f"  {what:<28}{seconds:8.2f} s{ratio:>10}{f'{memory:8.0f} MB' if memory else ''}", flush=True)

    check_seconds, check_memory, output = timed(ours, "mkdocs_epireport", "check")
    print(f"\n{megabytes(ours / 'records'):.1f} MB: {output.splitlines()[-1]}")
    baseline, memory, _ = timed(plain, "mkdocs", "build")
    show("plain build", baseline, memory, None)
    show("check, no cache", check_seconds, check_memory, baseline)
    shutil.rmtree(ours / ".cache", ignore_errors=True)
    for what in ("build, no cache", "build, cache kept"):
        show(what, *timed(ours, "mkdocs", "build")[:2], baseline)
    report = max((ours / "records/a000").glob("*.md"), key=lambda file: file.stat().st_size)
    plain_save = None
    if size <= PLAIN_SERVE_LIMIT:
        plain_save = save_to_page(plain, plain / "docs/records/a000" / report.name, 3 if size < 50 else 1)
        show("plain serve, save to page", plain_save, None, None)
    show("serve, save to page", save_to_page(ours, report, 7), None, plain_save)
    for side in (plain, ours):
        index = megabytes(side / "site/search/search_index.json")
        print(
            f"  {side.name} site: {megabytes(side / 'site'):.0f} MB, with a search index of {index:.0f} MB", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10, 100, 240])
    parser.add_argument("--real", type=Path, help="the folder of an analysis to multiply, instead of generated ones")
    parser.add_argument("--mirror", nargs=2, metavar=("IDENTITY", "CLONE"), help="the source of the real analysis")
    parser.add_argument("--growth", action="store_true", help="measure one large thing at a time instead")
    options = parser.parse_args()
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    if options.growth:
        growth.main()
        return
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
            measure(*make_sites(Path(scratch, "sites"), analyses, mirrors), size)
            shutil.rmtree(Path(scratch, "sites"))


if __name__ == "__main__":
    main()
