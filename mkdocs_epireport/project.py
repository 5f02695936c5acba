"""The pipeline for a records tree: reading, evidence, checks. The analysis is its unit."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

from mkdocs_epireport import paths
from mkdocs_epireport.checks import run_checks, with_conflicts, with_levels
from mkdocs_epireport.errors import CannotRun
from mkdocs_epireport.evidence.pins import Pins, is_remote
from mkdocs_epireport.evidence.snapshot import Unavailable
from mkdocs_epireport.evidence.verification import verify
from mkdocs_epireport.findings import Finding
from mkdocs_epireport.model import LOOSE
from mkdocs_epireport.progress import progress
from mkdocs_epireport.reading.analysis import read_analysis
from mkdocs_epireport.reading.doc_links import broken_doc_links
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.tree import DiskTree, Tree
from mkdocs_epireport.results import Brief, Checked, Summary, findings_of, summarise
from mkdocs_epireport.settings import Settings
from mkdocs_epireport.workers import in_order

T = TypeVar("T")

_DOCS = ".."  # no analysis has this name


def check_analysis(layout: Layout, name: str, pins: Pins) -> Checked:
    analysis = read_analysis(layout, name)
    return run_checks(analysis, verify(analysis, pins), layout.settings)


class Project:
    """Keeps the result of each analysis until one of the files behind it changes."""

    def __init__(self, settings: Settings, tree: Tree | None = None, pins: Pins | None = None) -> None:
        self.settings = settings
        self.pins = pins or Pins(settings)
        self.layout = Layout(tree or DiskTree(settings.root), settings)
        self.results: dict[str, Checked] = {}
        self._checked: dict[str, Checked] = {}  # before the rule that spans analyses
        self._mirror_stamps = self._stamp_mirrors()

    def require_records(self) -> None:
        folder = self.settings.records_dir
        if not (self.settings.root / folder).is_dir():
            remedy = "run this beside mkdocs.yml or name that with -f, correct records_dir, or run 'epireport init'"
            raise CannotRun(f"there is no records tree at {folder}/: {remedy}")
        if not any(map(paths.is_markdown, self.layout.files)):
            remedy = "run 'epireport init'" + ", or correct exclude_docs" * bool(self.settings.excluded)
            raise CannotRun(f"{folder}/ holds no Markdown, so there is nothing to check: {remedy}")

    def require_analyses(self, results: Collection[Brief], place: str = "") -> None:
        """A tree of plain pages, with nothing to report either, has had nothing checked."""
        self.require_records()
        is_reported = any(finding.level == "error" for finding in findings_of(results))
        if not summarise(results).analyses and not is_reported:
            remedy = "give its folder an index.md with 'source:' in the front matter, or run 'epireport init'"
            raise CannotRun(f"there is no analysis to check in {place or self.settings.records_dir}: {remedy}")

    def require_analysis(self, name: str) -> str:
        """The name of an analysis, which may be given as the path of its folder."""
        names = [known for known in self.layout.units if known != LOOSE]
        for candidate in (paths.join(name), self.layout.relative(paths.join(name))):
            if candidate in names:
                return candidate
        known = f"there is {', '.join(names[:10])}" if names else "start one with 'epireport init'"
        raise CannotRun(f"no analysis is named '{name}': {known}")

    def check(self, names: Iterable[str] | None = None) -> dict[str, Checked]:
        """The results of the named analyses, or of all."""
        wanted = list(self.layout.units if names is None else names)
        due = [name for name in wanted if name not in self._checked]
        self._checked |= self.for_each(due, self.check_one, "Checking analyses")
        self.results = with_conflicts({name: self._checked[name] for name in wanted}, self.layout.docs, self.settings)
        return self.results

    def survey(self, names: Iterable[str] | None = None) -> dict[str, Brief]:
        """As `check`, but no model is kept. The whole includes the links that lead in from `docs_dir`."""
        wanted = list(self.layout.units if names is None else names)
        briefs = self.for_each(wanted, lambda name: self.check_one(name).brief, "Checking analyses")
        briefs = with_conflicts(briefs, self.layout.docs, self.settings)
        if names is None:
            briefs[_DOCS] = Brief(self.check_doc_links(briefs.values()), Summary(), (), frozenset())
        return briefs

    def check_doc_links(self, results: Iterable[Brief], only: Collection[str] | None = None) -> tuple[Finding, ...]:
        """The links from `docs_dir` into all analyses, or only into the named ones, whose results these are."""
        pages = {tenant.path for result in results for tenant in result.tenants}
        broken = broken_doc_links(self.layout, {*pages, paths.LIST_PAGE, paths.LEGEND_PAGE, paths.MODEL_FILE}, only)
        return with_levels(broken, self.settings.levels)

    def check_one(self, name: str) -> Checked:
        return check_analysis(self.layout, name, self.pins)

    def for_each(self, names: Sequence[str], work: Callable[[str], T], activity: str) -> dict[str, T]:
        def with_failures(name: str) -> tuple[T, dict[tuple[str, str], Unavailable]]:
            return work(name), self.pins.failures

        results, outcomes = {}, in_order(with_failures, names)
        with progress(activity, len(names)) as advance:
            for name, (result, failures) in zip(names, outcomes, strict=True):
                results[name] = result
                self.pins.failures |= failures
                advance()
        return results

    def keep(self, name: str, checked: Checked) -> None:
        self._checked[name] = checked

    def look_again(self) -> bool:
        """Forget the results that the files on disk have outdated. Whether anything changed."""
        old, new = self.layout, Layout(self.layout.tree, self.settings, self.layout)
        changed = {path for path, _ in (old.files.items() ^ new.files.items()) | (old.docs.items() ^ new.docs.items())}
        mirror_stamps = self._stamp_mirrors()
        mirrors_changed, self._mirror_stamps = mirror_stamps != self._mirror_stamps, mirror_stamps
        if not changed and not mirrors_changed:
            return False
        self.layout = new
        # A link may name a folder, and a file's page depends on its analysis and on its neighbours.
        touched = changed | {paths.parent(path) for path in changed}
        is_rearranged = old.units != new.units
        for name, checked in list(self._checked.items()):
            files, consulted = new.units.get(name, []), checked.analysis.consulted
            is_edited = files != old.units.get(name) or not changed.isdisjoint(files)
            if is_edited or mirrors_changed or not touched.isdisjoint(consulted) or (is_rearranged and consulted):
                del self._checked[name]
        return True

    def _stamp_mirrors(self) -> list[int]:
        """A capture is a file that can be edited, unlike a commit."""
        files = [self.pins.local_path(mirror) for mirror in self.settings.mirrors.values() if not is_remote(mirror)]
        return [file.stat().st_ctime_ns if file.is_file() else 0 for file in files]
