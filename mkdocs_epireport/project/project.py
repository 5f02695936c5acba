"""The pipeline for a records tree: reading, evidence, checks. The analysis is its unit."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

from mkdocs_epireport.checks import run_checks, with_conflicts, with_levels
from mkdocs_epireport.evidence.sources.pins import Pins, is_remote
from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.evidence.verification import verify
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Checked, Counts, findings_of, summarise
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.reading.analysis import read_analysis
from mkdocs_epireport.reading.doc_links import broken_doc_links
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.progress import progress
from mkdocs_epireport.runtime.workers import in_order
from mkdocs_epireport.trees.tree import DiskTree, Tree

T = TypeVar("T")

_DOCS = ".."  # no analysis has this name


def check_analysis(layout: Layout, name: AnalysisName, pins: Pins) -> Checked:
    analysis = read_analysis(layout, name)
    return run_checks(analysis, verify(analysis, pins), layout.settings)


class Project:
    """Keeps the result of each analysis until one of the files behind it changes."""

    def __init__(self, settings: Settings, tree: Tree | None = None, pins: Pins | None = None) -> None:
        self.settings = settings
        self.pins = pins or Pins(settings)
        self.layout = Layout(tree or DiskTree(settings.root), settings)
        self.results: dict[AnalysisName, Checked] = {}
        self._checked: dict[AnalysisName, Checked] = {}  # before the rule that spans analyses
        self._mirror_stamps = self._stamp_mirrors()

    def require_records(self) -> None:
        folder = self.settings.records_dir
        if not (self.settings.root / folder).is_dir():
            remedy = "run this beside mkdocs.yml or name that with -f, correct records_dir, or run 'epireport init'"
            raise CannotRun(f"there is no records tree at {folder}/: {remedy}")
        if not any(map(paths.is_markdown, self.layout.files)):
            remedy = "run 'epireport init'" + ", or correct exclude_docs" * bool(self.settings.excluded)
            raise CannotRun(f"{folder}/ holds no Markdown, so there is nothing to check: {remedy}")

    def require_analyses(self, results: Collection[AnalysisSummary], place: str = "") -> None:
        """A tree of plain pages, with nothing to report either, has had nothing checked."""
        self.require_records()
        is_reported = any(finding.level == "error" for finding in findings_of(results))
        if not summarise(results).analyses and not is_reported:
            remedy = "give its folder an index.md with 'source:' in the front matter, or run 'epireport init'"
            raise CannotRun(f"there is no analysis to check in {place or self.settings.records_dir}: {remedy}")

    def require_analysis(self, name: str) -> str:
        """The name of an analysis, which may be given as the path of its folder."""
        names = [known for known in self.layout.units if known is not None]
        for candidate in (paths.join(name), self.layout.relative(paths.join(name))):
            if candidate is not None and candidate in names:
                return candidate
        known = f"there is {', '.join(names[:10])}" if names else "start one with 'epireport init'"
        raise CannotRun(f"no analysis is named '{name}': {known}")

    def check(self, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, Checked]:
        """The results of the named analyses, or of all."""
        wanted = list(self.layout.units if names is None else names)
        due = [name for name in wanted if name not in self._checked]
        self._checked |= self.for_each(due, self.check_one, "Checking analyses")
        self.results = with_conflicts({name: self._checked[name] for name in wanted}, self.layout.docs, self.settings)
        return self.results

    def summaries(self, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, AnalysisSummary]:
        """As `check`, but no model is kept. The whole includes the links that lead in from `docs_dir`."""
        wanted = list(self.layout.units if names is None else names)
        summaries = self.for_each(wanted, lambda name: self.check_one(name).summary, "Checking analyses")
        summaries = with_conflicts(summaries, self.layout.docs, self.settings)
        if names is None:
            summaries[_DOCS] = AnalysisSummary(self.check_doc_links(summaries.values()), Counts(), (), frozenset())
        return summaries

    def check_doc_links(
        self, results: Iterable[AnalysisSummary], only: Collection[AnalysisName] | None = None
    ) -> tuple[Finding, ...]:
        """The links from `docs_dir` into all analyses, or only into the named ones, whose results these are."""
        pages = {url_owner.path for result in results for url_owner in result.url_owners}
        broken = broken_doc_links(self.layout, {*pages, paths.LIST_PAGE, paths.LEGEND_PAGE, paths.MODEL_FILE}, only)
        return with_levels(broken, self.settings.levels)

    def check_one(self, name: AnalysisName) -> Checked:
        return check_analysis(self.layout, name, self.pins)

    def for_each(
        self, names: Sequence[AnalysisName], work: Callable[[AnalysisName], T], activity: str
    ) -> dict[AnalysisName, T]:
        def with_failures(name: AnalysisName) -> tuple[T, dict[tuple[str, str], Unavailable]]:
            return work(name), self.pins.failures

        results, outcomes = {}, in_order(with_failures, names)
        with progress(activity, len(names)) as advance:
            for name, (result, failures) in zip(names, outcomes, strict=True):
                results[name] = result
                self.pins.failures |= failures
                advance()
        return results

    def forget(self, name: AnalysisName) -> None:
        self._checked.pop(name, None)

    def refresh(self) -> bool:
        """Forget the results that the files on disk have outdated. Whether anything changed."""
        old, new = self.layout, Layout(self.layout.tree, self.settings, self.layout)
        changed = {path for path, _ in (old.files.items() ^ new.files.items()) | (old.docs.items() ^ new.docs.items())}
        mirror_stamps = self._stamp_mirrors()
        mirrors_changed, self._mirror_stamps = mirror_stamps != self._mirror_stamps, mirror_stamps
        if not changed and not mirrors_changed:
            return False
        self.layout = new
        # A link may name a folder, and a file's page depends on its analysis and on its neighbours.
        affected = changed | {paths.parent(path) for path in changed}
        is_rearranged = old.units != new.units
        for name, checked in list(self._checked.items()):
            files, consulted = new.units.get(name, []), checked.analysis.consulted
            is_edited = files != old.units.get(name) or not changed.isdisjoint(files)
            if is_edited or mirrors_changed or not affected.isdisjoint(consulted) or (is_rearranged and consulted):
                del self._checked[name]
        return True

    def _stamp_mirrors(self) -> list[int]:
        """A capture is a file that can be edited, unlike a commit."""
        files = [self.pins.local_path(mirror) for mirror in self.settings.mirrors.values() if not is_remote(mirror)]
        return [file.stat().st_ctime_ns if file.is_file() else 0 for file in files]
