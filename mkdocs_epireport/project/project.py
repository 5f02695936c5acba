"""A site's records and their results. A unit is checked again only when its inputs change."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mkdocs_epireport.checks import with_conflicts, with_levels
from mkdocs_epireport.checks.unmatched_axes import unmatched_paths
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.clone import is_remote
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.trees import DiskTree, Tree
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Checked, UrlOwner, findings_of, summarise
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.inputs import Dependency, InputFingerprints
from mkdocs_epireport.project.products import SUMMARY, Producer, Product
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.progress import progress
from mkdocs_epireport.runtime.workers import in_order

T = TypeVar("T")


class SiteSummary(NamedTuple):
    """The findings and counts of a run, after the rules that span analyses."""

    summaries: dict[UnitKey, AnalysisSummary]
    other_findings: tuple[Finding, ...] = ()  # in `docs_dir` and in the configuration

    @property
    def parts(self) -> list[AnalysisSummary]:
        """The summaries whose findings are reported and whose counts are added up."""
        return [*self.summaries.values(), AnalysisSummary.of_findings(self.other_findings)]


class Project:
    """The records of a site in one tree: on disk, in a commit or in an editor.

    Every result comes from `get`, as in `project.get(MODEL, project.layout.analyses)`.
    """

    def __init__(self, settings: Settings, tree: Tree | None = None, pins: Pins | None = None) -> None:
        self.settings = settings
        self.pins = pins or Pins(settings)
        self.layout = Layout(tree or DiskTree(settings.root), settings)
        self.store = Store(settings)
        self._producer = Producer(InputFingerprints(self.layout), self.pins, self.store)
        # By the name and the version of a product that stays in memory.
        self._in_memory: dict[tuple[str, str | None], dict[UnitKey, Stored[Any]]] = {}
        # Models that do not hold for this tree, but may have documents that do.
        self._earlier: dict[UnitKey, Stored[Checked]] = {}
        self._capture_times = self._times_of_captures()

    # Results

    def get(self, product: Product[T], keys: Iterable[UnitKey] | None = None) -> dict[UnitKey, T]:
        """Return a product of each unit, by default those of the records tree: from memory, the store, or made anew."""
        wanted = list(self.layout.record_units if keys is None else keys)
        found = self._in_memory.setdefault((product.name, product.version), {}) if product.stays_in_memory else {}
        for key in wanted:
            if key in found:
                continue
            if stored := self._producer.load_if_fresh(product, key):
                found[key] = stored
            elif product.value_type is Checked and key in self._earlier:
                # This is done here, since sending the earlier model to a worker would cost what it saves.
                found[key] = self._producer.produce(product, key, self._earlier.pop(key))
        if due := [key for key in wanted if key not in found]:
            found |= self._in_workers(partial(self._producer.produce, product), due, product.activity)
            if product.version:
                self.store.prune()
        return {key: found[key].value for key in wanted}

    def check(self, keys: Iterable[UnitKey] | None = None) -> SiteSummary:
        """Return what `epireport check` reports. With no keys, that covers the listed pages and `docs_dir` too."""
        wanted = self.layout.units if keys is None else keys
        return self.with_site_rules(self.get(SUMMARY, wanted), doc_links=keys is None)

    def with_site_rules(self, summaries: Mapping[UnitKey, AnalysisSummary], *, doc_links: bool) -> SiteSummary:
        """Add the findings that no unit can make alone.

        Those are shared URLs and, with `doc_links`, the bad links from `docs_dir` and the unmatched paths of `axes`.
        """
        published = {key: summary for key, summary in summaries.items() if key.kind != "page"}
        whole = {**summaries, **with_conflicts(published, self.layout.docs, self.settings)}
        if not doc_links:
            return SiteSummary(whole)
        pages = (owner.path for summary in whole.values() for owner in summary.url_owners)
        return SiteSummary(whole, (*self._producer.doc_link_findings(pages), *self.axes_findings(whole.values())))

    def axes_findings(self, summaries: Iterable[AnalysisSummary]) -> tuple[Finding, ...]:
        """Report the paths of the option `axes` that match nothing. `summaries` are those of the whole site."""
        settings, text = self.settings, ""
        if not settings.axes:
            return ()
        with contextlib.suppress(OSError):  # MkDocs can take its configuration from standard input
            text = self.layout.tree.read(settings.config_file).decode(errors="replace")
        matches = [match for summary in summaries for match in summary.path_matches]
        return with_levels(unmatched_paths(settings.axes, matches, settings.config_file, text), settings.levels)

    def _in_workers(self, work: Callable[[UnitKey], T], keys: Sequence[UnitKey], activity: str) -> dict[UnitKey, T]:
        results, outcomes = {}, in_order(partial(_with_failures, work, self.pins), keys)
        with progress(activity, len(keys)) as advance:
            for key, (result, failures) in zip(keys, outcomes, strict=True):
                results[key] = result
                self.pins.failures |= failures
                advance()
        return results

    # What must be done again

    def refresh(self) -> bool:
        """List the tree again, and forget the results that no longer hold. Return whether any file changed."""
        old, new = self.layout, Layout(self.layout.tree, self.settings, self.layout)
        capture_times = self._times_of_captures()
        has_other_captures = capture_times != self._capture_times
        if not has_other_captures and (old.files, old.docs, old.pages) == (new.files, new.docs, new.pages):
            return False
        fingerprints = InputFingerprints(new, self._producer.fingerprints)
        self.layout, self._capture_times = new, capture_times
        self._producer = Producer(fingerprints, self.pins, self.store)
        units = new.record_units  # grouped at once, or else each unit below would search all files for its own
        for kept in self._in_memory.values():
            for key in [key for key in kept if has_other_captures or not fingerprints.match(kept[key].inputs)]:
                self._keep_as_earlier(key, kept.pop(key))
        self._earlier = {key: model for key, model in self._earlier.items() if key in units}
        return True

    def forget(self, key: UnitKey) -> None:
        """Have a unit checked again although its files are the same, as when a source of it has arrived."""
        for kept in self._in_memory.values():
            if key in kept:
                self._keep_as_earlier(key, kept.pop(key))

    def models_in_memory(self) -> dict[UnitKey, Checked]:
        """Return the models that have been asked for, without checking anything. Some may be outdated."""
        return {key: model.value for key, model in self._stored_models().items()}

    def reuse_documents_of(self, other: "Project") -> None:
        """Spare parsing the files that a project with the same settings has parsed in another state of the tree."""
        self._earlier |= other._stored_models()

    def unaffected_since(self, before: Layout, changed: Collection[str]) -> dict[UnitKey, tuple[UrlOwner, ...]]:
        """Find the units that have the same inputs in `before`, each with the URLs that it wants.

        `changed` has the files whose content differs. No pin is opened.
        """
        fingerprints = InputFingerprints(before)

        def is_same(dependency: Dependency, fingerprint: str) -> bool:
            aspect, subject = dependency
            # A fingerprint of the content would differ where a checkout has converted line endings.
            return subject not in changed if aspect == "content" else fingerprints.of(dependency) == fingerprint

        unedited = [
            key
            for key, files in self.layout.record_units.items()
            if files == before.record_units.get(key) and not any(file in changed for file in files)
        ]
        urls = self._in_workers(self._producer.wanted_urls, unedited, "Reading analyses")
        return {key: each.value for key, each in urls.items() if all(is_same(*pair) for pair in each.inputs.items())}

    def _keep_as_earlier(self, key: UnitKey, outdated: Stored[Any]) -> None:
        if isinstance(outdated.value, Checked) and key in self.layout.record_units:
            self._earlier[key] = outdated

    def _stored_models(self) -> dict[UnitKey, Stored[Checked]]:
        kept = (pair for products in self._in_memory.values() for pair in products.items())
        return self._earlier | {key: stored for key, stored in kept if isinstance(stored.value, Checked)}

    def _times_of_captures(self) -> list[int]:
        """Return the time of each capture's last change. Unlike a commit, a capture can be edited."""
        return [file.stat().st_ctime_ns if file.is_file() else 0 for file in self._local_mirrors]

    @cached_property
    def _local_mirrors(self) -> list[Path]:
        return [self.pins.local_path(mirror) for mirror in self.settings.mirrors.values() if not is_remote(mirror)]

    # What a command needs. Each raises CannotRun, with the remedy.

    def require_records(self) -> None:
        """Require Markdown in the records tree, or else pages of `check_pages`."""
        self.require_pages()
        if self.layout.pages:
            return
        folder = self.settings.records_dir
        if not (self.settings.root / folder).is_dir():
            remedy = "run 'epireport init', correct records_dir, set check_pages, or name the site's mkdocs.yml with -f"
            raise CannotRun(f"there is no records tree at {folder}/: {remedy}")
        if not any(map(paths.is_markdown, self.layout.files)):
            remedy = "run 'epireport init'"
            if self.settings.excluded:
                remedy += ", or correct exclude_docs"
            raise CannotRun(f"{folder}/ holds no Markdown, so there is nothing to check: {remedy}")

    def require_pages(self) -> None:
        """Require that each glob of `check_pages` matches a page."""
        for glob, matches in self.layout.page_matches.items():
            if not matches:
                remedy = "a glob starts at the folder of mkdocs.yml, as in 'docs/**/*.md'"
                raise CannotRun(f"check_pages: '{glob}' matches no page: {remedy}")

    def require_analyses(self, results: Collection[AnalysisSummary], place: str = "") -> None:
        """Require that a run has checked something or has an error to report, so that it cannot pass for nothing.

        `place` is the path to which the user has limited the run.
        """
        self.require_records()
        has_error = any(finding.level == "error" for finding in findings_of(results))
        counts = summarise(results)
        if not (counts.analyses or counts.pages or has_error or (self.layout.pages and not place)):
            remedy = "give its folder an index.md with 'source:' in the front matter, or run 'epireport init'"
            raise CannotRun(f"there is no analysis to check in {place or self.settings.records_dir}: {remedy}")

    def require_analysis(self, name: str) -> str:
        """Return the name of the analysis that a user means."""
        return self._require_one_of(self.layout.analyses, name, "analysis").name

    def require_analysis_or_page(self, name: str) -> UnitKey:
        """Return the analysis, or the page of `check_pages`, that a user means."""
        wanted = "analysis or page of check_pages" if self.layout.pages else "analysis"
        return self._require_one_of([*self.layout.analyses, *self.layout.page_units], name, wanted)

    def pages_at(self, path: Path) -> list[UnitKey]:
        """List the pages of `check_pages` that are the file at `path`, or lie in the folder there."""
        given, root = real_path(path), self.settings.root
        return [UnitKey.of_page(page) for page in self.layout.pages if real_path(root / page).is_relative_to(given)]

    def _require_one_of(self, keys: Sequence[UnitKey], name: str, wanted: str) -> UnitKey:
        """Find a unit by its name, or by its path from the current folder or from that of `mkdocs.yml`."""
        by_name = {key.name: key for key in keys}
        written, here = paths.join(name.replace("\\", "/")), Path(name).resolve()
        root = self.settings.root.resolve()
        from_here = here.relative_to(root).as_posix() if here.is_relative_to(root) else written
        page = from_here if from_here in self.layout.pages else None
        for candidate in (written, self.layout.relative(written), page, self.layout.relative(from_here)):
            if candidate is not None and candidate in by_name:
                return by_name[candidate]
        known = f"there is {', '.join(list(by_name)[:10])}" if keys else "start one with 'epireport init'"
        raise CannotRun(f"no {wanted} is named '{name}': {known}")


def real_path(path: Path) -> Path:
    """Resolve the folders of a path. A file that is a symlink is not followed, since it gets a finding."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _with_failures(
    work: Callable[[UnitKey], T], pins: Pins, key: UnitKey
) -> tuple[T, dict[tuple[str, str], Unavailable]]:
    """Do the work, and return the failed fetches with it, so that the parent does not wait for that server again."""
    return work(key), pins.failures
