"""A site's records and their results. The analysis is the unit: it is checked again only when its inputs change."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.clone import is_remote
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.trees import DiskTree, Tree
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Checked, Counts, Detail, UrlOwner, findings_of, summarise
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.inputs import Answers
from mkdocs_epireport.project.results import SUMMARY, Model, Product, Results, check_analysis, check_doc_links
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.cache import digest
from mkdocs_epireport.runtime.progress import progress
from mkdocs_epireport.runtime.workers import in_order

__all__ = ["Project", "check_analysis", "check_doc_links"]

T = TypeVar("T")

_DOCS = ".."  # no analysis has this name


class Project:
    """`check` gives whole models, which are kept in memory. `make` gives what is made of them, through the store."""

    def __init__(
        self, settings: Settings, tree: Tree | None = None, pins: Pins | None = None, detail: Detail = "everything"
    ) -> None:
        self.settings = settings
        self._detail = detail  # of the models
        self.pins = pins or Pins(settings)
        self.layout = Layout(tree or DiskTree(settings.root), settings)
        self.results: dict[AnalysisName, Checked] = {}
        self.store = Store(settings)
        self._results = Results(Answers(self.layout), self.pins, self.store)
        self._checked: dict[AnalysisName, Model] = {}  # before the rule that spans analyses
        self._outdated: dict[AnalysisName, Model] = {}
        self._products: dict[tuple[str, str | None], dict[AnalysisName, Stored[Any]]] = {}
        self._capture_stamps = self._stamp_captures()

    def require_records(self) -> None:
        """Or pages to check, in their place."""
        self.require_pages()
        if self.layout.pages:
            return
        folder = self.settings.records_dir
        if not (self.settings.root / folder).is_dir():
            remedy = "run 'epireport init', correct records_dir, set check_pages, or name the site's mkdocs.yml with -f"
            raise CannotRun(f"there is no records tree at {folder}/: {remedy}")
        if not any(map(paths.is_markdown, self.layout.files)):
            remedy = "run 'epireport init'" + ", or correct exclude_docs" * bool(self.settings.excluded)
            raise CannotRun(f"{folder}/ holds no Markdown, so there is nothing to check: {remedy}")

    def require_pages(self) -> None:
        """For each glob of `check_pages`."""
        for glob, matches in self.layout.page_matches.items():
            if not matches:
                remedy = "a glob starts at the folder of mkdocs.yml, as in 'docs/**/*.md'"
                raise CannotRun(f"check_pages: '{glob}' matches no page: {remedy}")

    def require_analyses(self, results: Collection[AnalysisSummary], place: str = "") -> None:
        """A tree of plain pages, with nothing to report either, has had nothing checked."""
        self.require_records()
        is_reported = any(finding.level == "error" for finding in findings_of(results))
        counts = summarise(results)
        if not (counts.analyses or counts.pages or is_reported or (self.layout.pages and not place)):
            remedy = "give its folder an index.md with 'source:' in the front matter, or run 'epireport init'"
            raise CannotRun(f"there is no analysis to check in {place or self.settings.records_dir}: {remedy}")

    def require_analysis(self, name: str, *, or_page: bool = False) -> str:
        """The name of an analysis, or the file of a page. Either may be a path from here or from `mkdocs.yml`."""
        names = [*(known for known in self.layout.units if known is not None), *(self.pages if or_page else ())]
        written, here = paths.join(name.replace("\\", "/")), Path(name).resolve()
        root = self.settings.root.resolve()
        from_here = here.relative_to(root).as_posix() if here.is_relative_to(root) else written
        page = from_here if from_here in self.layout.pages else None
        for candidate in (written, self.layout.relative(written), page, self.layout.relative(from_here)):
            if candidate is not None and candidate in names:
                return candidate
        known = f"there is {', '.join(names[:10])}" if names else "start one with 'epireport init'"
        raise CannotRun(
            f"no analysis{' or page of check_pages' * bool(or_page and self.pages)} is named '{name}': {known}"
        )

    @property
    def pages(self) -> list[str]:
        """The files that `check_pages` lists. Each can stand for an analysis's name in the methods that take names."""
        return list(self.layout.pages)

    def check(self, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, Checked]:
        """The results of the named analyses, or of all."""
        self.results = with_conflicts(self.models(names), self.layout.docs, self.settings)
        return self.results

    def models(self, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, Checked]:
        """As `check`, without the rule that spans analyses."""
        self.results = self._models(self.layout.units if names is None else names)
        return self.results

    def check_pages(self, files: Iterable[str] | None = None) -> dict[AnalysisName, Checked]:
        """The results of the named pages of `check_pages`, or of all. They are kept apart from `results`."""
        return self._models(self.pages if files is None else files)

    def kept_models(self) -> dict[AnalysisName, Checked]:
        """Those of `results`, and those of the pages that were asked for."""
        return self.results | {name: kept.checked for name, kept in self._checked.items() if name in self.layout.pages}

    def _models(self, names: Iterable[AnalysisName]) -> dict[AnalysisName, Checked]:
        wanted = list(names)
        for name in wanted:
            if outdated := self._outdated.pop(name, None):
                self._checked[name] = self._results.check(name, outdated, self._detail)
        due = [name for name in wanted if name not in self._checked]
        self._checked |= self._for_each(due, partial(self._results.check, detail=self._detail), "Checking analyses")
        return {name: self._checked[name].checked for name in wanted}

    def check_one(self, name: AnalysisName) -> Checked:
        """As `models`, but anew, and nothing is kept."""
        return check_analysis(self.layout, name, self.pins)

    def make(
        self, product: Product[T], names: Iterable[AnalysisName] | None = None, activity: str = "Checking analyses"
    ) -> dict[AnalysisName, T]:
        """For the named analyses, or for all. No model is kept."""
        wanted = list(self.layout.units if names is None else names)
        kept = self._products.setdefault((product.name, product.key), {}) if product.stays_in_memory else {}
        kept |= {name: found for name in wanted if name not in kept and (found := self._results.at_hand(product, name))}
        if due := [name for name in wanted if name not in kept]:
            kept |= self._for_each(due, partial(self._results.get, product), activity)
            self.store.prune()
        return {name: kept[name].value for name in wanted}

    def read(self, names: Sequence[AnalysisName]) -> dict[AnalysisName, Stored[tuple[UrlOwner, ...]]]:
        """The inputs of each analysis, and the URLs that it wants. No pin is opened."""
        return self._for_each(names, self._results.read, "Reading analyses")

    def summaries(self, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, AnalysisSummary]:
        """As `check`, without the models. The whole includes the listed pages, and the links from `docs_dir`."""
        wanted = [*self.layout.units, *self.pages] if names is None else names
        return self.with_site_rules(self.make(SUMMARY, wanted), doc_links=names is None)

    def with_site_rules(
        self, made: Mapping[AnalysisName, AnalysisSummary], *, doc_links: bool
    ) -> dict[AnalysisName, AnalysisSummary]:
        """With what no analysis can tell alone: shared URLs, and if asked for, faults of the links from `docs_dir`."""
        summaries = dict(made)
        analyses = {name: summary for name, summary in summaries.items() if name not in self.layout.pages}
        summaries |= with_conflicts(analyses, self.layout.docs, self.settings)
        if doc_links:
            pages = sorted({owner.path for summary in summaries.values() for owner in summary.url_owners})
            check = partial(check_doc_links, pages=pages)
            links = self._results.from_tree("links from docs", digest(*pages), tuple[Finding, ...], check)
            summaries[_DOCS] = AnalysisSummary(links.value, Counts(), (), frozenset())
        return summaries

    def _for_each(
        self, names: Sequence[AnalysisName], work: Callable[[AnalysisName], T], activity: str
    ) -> dict[AnalysisName, T]:
        results, outcomes = {}, in_order(partial(_with_failures, work, self.pins), names)
        with progress(activity, len(names)) as advance:
            for name, (result, failures) in zip(names, outcomes, strict=True):
                results[name] = result
                self.pins.failures |= failures
                advance()
        return results

    def forget(self, name: AnalysisName) -> None:
        """For an analysis whose source has arrived."""
        self._checked.pop(name, None)
        for kept in self._products.values():
            kept.pop(name, None)

    def refresh(self) -> bool:
        """List the tree again, and forget the results that it has outdated. Whether any file changed."""
        old, new = self.layout, Layout(self.layout.tree, self.settings, self.layout)
        capture_stamps = self._stamp_captures()
        if capture_stamps != self._capture_stamps:
            self._capture_stamps, self._checked, self._products = capture_stamps, {}, {}
        elif (old.files, old.docs, old.pages) == (new.files, new.docs, new.pages):
            return False
        answers = Answers(new, self._results.answers)
        self.layout, self._results = new, Results(answers, self.pins, self.store)
        outdated = {name: model for name, model in self._checked.items() if not answers.agree_with(model.inputs)}
        self._checked = {name: model for name, model in self._checked.items() if name not in outdated}
        self._outdated = {name: model for name, model in (self._outdated | outdated).items() if name in new.units}
        self._products = {
            product: {name: stored for name, stored in kept.items() if answers.agree_with(stored.inputs)}
            for product, kept in self._products.items()
        }
        return True

    def _stamp_captures(self) -> list[int]:
        """A capture is a file that can be edited, unlike a commit."""
        return [file.stat().st_ctime_ns if file.is_file() else 0 for file in self._local_mirrors]

    @cached_property
    def _local_mirrors(self) -> list[Path]:
        return [self.pins.local_path(mirror) for mirror in self.settings.mirrors.values() if not is_remote(mirror)]


def _with_failures(
    work: Callable[[AnalysisName], T], pins: Pins, name: AnalysisName
) -> tuple[T, dict[tuple[str, str], Unavailable]]:
    """A worker's failed fetches go back to its parent, which must not wait for the same server again."""
    return work(name), pins.failures
