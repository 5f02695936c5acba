"""One collection as two sites: with the plugin, and as the pages of plain MkDocs with Material."""

import itertools
import shutil
import statistics
import time

import yaml

from tests.benchmark.timing import timed
from tests.serving import served
from tests.support import git, write

THEME = {"name": "material", "font": False, "features": ["navigation.prune"]}
CHECK, DIFF, BUILD = ("mkdocs_epireport", "check"), ("mkdocs_epireport", "diff", "HEAD"), ("mkdocs", "build")
# A command is run again until it has taken this long in all, or has been run this often.
SECONDS, RUNS = 50, 7


class Sites:
    def __init__(self, folder, analyses, mirrors):
        self.plain, self.ours = folder / "plain", folder / "ours"
        self._options, self._edits = {"fetch": False, "mirrors": mirrors}, itertools.count()
        for site, records in ((self.plain, "docs/records"), (self.ours, "records")):
            for number, files in enumerate(analyses):
                write(site / records / f"a{number:03}", files)
            write(site, {"docs/index.md": "# Home\n"})
        _configure(self.plain, ["search"])
        self.configure()
        self.report = max((self.ours / "records/a000").glob("*.md"), key=lambda file: file.stat().st_size)

    def configure(self, **options):
        _configure(self.ours, ["search", {"epireport": self._options | options}])

    def edit(self):
        """Returns the words that it adds."""
        with self.report.open("a", encoding="utf-8") as file:
            file.write(f"\n{(words := f'Edit{next(self._edits)}.')}\n")
        return words

    def drop_cache(self):
        """The site goes too, as in a fresh checkout."""
        for name in (".cache", "site"):
            shutil.rmtree(self.ours / name, ignore_errors=True)

    def diff_after_one_edit(self):
        """The time of `diff` against a commit of the whole collection, from which one report differs."""
        git(self.ours, "init", "-q")
        git(self.ours, "add", "mkdocs.yml", "docs", "records")
        git(self.ours, "-c", "user.name=benchmark", "-c", "user.email=", "-c", "gc.auto=0", "commit", "-qm", "Records")
        seconds = quickest(self.ours, DIFF, self.edit)
        shutil.rmtree(self.ours / ".git")
        return seconds

    def save_to_page(self):
        """The median time from a save until that page is served with the change."""
        url, times = f"records/a000/{self.report.stem}/", []
        with served(self.ours, patience=3600) as server:
            server.get(url)
            for _ in range(RUNS):
                time.sleep(0.5)
                words, started = self.edit(), time.perf_counter()
                server.wait_for(url, words)
                times.append(time.perf_counter() - started)
        return statistics.median(times)


def quickest(site, command, before=lambda: None):
    times = []
    while sum(times) < SECONDS and len(times) < RUNS:
        before()
        times.append(timed(site, *command)[0])
    return min(times)


def megabytes(path):
    return sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()) / 1e6


def _configure(site, plugins):
    write(site, {"mkdocs.yml": yaml.safe_dump({"site_name": "Benchmark", "theme": THEME, "plugins": plugins})})
