"""The review page: a diff as one HTML file, made with the templates of the site.

The reviewed revision may come from anyone. So the page takes no extension, template or `allow_html` from `mkdocs.yml`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import quote

from markupsafe import Markup

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.citations import EVIDENCE_KINDS
from mkdocs_epireport.model.documents import Record, Reference
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review import diff_formats, output
from mkdocs_epireport.review.analysis_diff import AnalysisDiff
from mkdocs_epireport.review.changes import Change
from mkdocs_epireport.review.diff import Diff
from mkdocs_epireport.review.drift_formats import drift_summary
from mkdocs_epireport.review.forge_links import ForgeLinks
from mkdocs_epireport.review.html_marking import Marked, marked, marked_apart
from mkdocs_epireport.review.html_tree import Element, parse
from mkdocs_epireport.review.pin_changes import PinChanges
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.site.assets import STYLESHEET, asset
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext
from mkdocs_epireport.site.pages.site_pages import render_context
from mkdocs_epireport.site.pages.templating import fill
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.text.analysis_texts import RenderCache
from mkdocs_epireport.site.text.fragments import with_own_ids
from mkdocs_epireport.site.text.headings import Headings
from mkdocs_epireport.site.text.page_links import Links, Urls
from mkdocs_epireport.site.text.writer import Writer

_TEMPLATES = Path(__file__).parent / "templates"
_RENDER_OPTIONS = RenderOptions(extensions=("admonition", "def_list", "footnotes"), template_dir=_TEMPLATES)
# The kinds of change that may leave the words of a record as they were.
_UNMARKED = ("anchor", "heading", "header", "indentation", "link", "place", "url")
_DARK_RULE = re.compile(r'\[data-md-color-scheme="slate"\],[^{]*(\{[^}]*\})')
_ON_THE_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


def review_page(diff: Diff, revisions: Revisions, forge: ForgeLinks) -> str:
    """Write a change as one HTML document that needs no other file."""
    analyses = [_Analysis(found, revisions, forge) for found in diff.analyses]
    templates = _render_context(revisions.after.settings).templates

    def analysis_of(file: str) -> _Analysis | None:
        holding = (each for each in analyses for side in each.sides if paths.under(side.unit.folder, file))
        return max(holding, key=lambda each: len(each.found.name), default=None)

    values = {
        "analyses": {each.found.name: each for each in analyses},
        "analysis_items": diff_formats.analysis_items,
        "analysis_of": analysis_of,
        "change_line": diff_formats.change_line,
        "diff": diff,
        "drift_summary": drift_summary,
        "forge": forge,
        "marked_apart": marked_apart,
        "records_dir": revisions.after.settings.records_dir,
        "spans": output.spans_of,
        "word_diff": output.word_diff,
    }
    body = _self_contained(fill(templates, "review-body.html", values))
    for side in (side for each in analyses for side in each.sides):
        body = side.pages.hide_paths(body)
    return fill(templates, "review.html", {"body": Markup(body), "diff": diff, "styles": Markup(_styles())})


def _render_context(settings: Settings) -> RenderContext:
    return render_context(replace(settings, allow_html=False), _RENDER_OPTIONS)


def _may_lack_marks(change: Change) -> bool:
    is_cited_anew = change.kind in EVIDENCE_KINDS and not change.name and None not in (change.old, change.new)
    return change.kind in _UNMARKED or is_cited_anew


def _styles() -> str:
    """Join the site's styles and the page's. No theme sets the scheme here, so the system's preference does."""
    site = asset(STYLESHEET).decode()
    dark = "".join(f":root {rule}" for rule in _DARK_RULE.findall(site))
    own = (_TEMPLATES / "review.css").read_text(encoding="utf-8")
    return f"{site}\n@media screen and (prefers-color-scheme: dark) {{{dark}}}\n{own}"


def _self_contained(html: str) -> str:
    """Remove from the HTML the site's controls, and each link that would lead nowhere without the site."""
    root = parse(html)
    root.remove(lambda each: each.tag == "button" or each.has_class("epi-filters", "epi-link"))
    targets: dict[str, Element] = {}
    for each in root.walk():
        if "id" in each.attributes and targets.setdefault(f"#{each.attributes['id']}", each) is not each:
            del each.attributes["id"]
    for each in root.walk():
        href = each.attributes.get("href", "")
        if href not in targets and not _ON_THE_WEB.match(href):
            each.attributes.pop("href", None)
    return root.html()


_State: TypeAlias = Literal["changed", "added", "removed", "renamed", "unchanged"]


class _Card(NamedTuple):
    """A record as the page shows it."""

    name: str
    state: _State
    record: Record
    side: "_Side"  # that has the record
    title: Markup
    text: Markup
    changes: list[Change]  # those that its marks do not show


class _Analysis:
    """What the page shows of one analysis."""

    def __init__(self, found: AnalysisDiff, revisions: Revisions, forge: ForgeLinks) -> None:
        self.found = found
        self.forge = forge
        self.old_names = {new: old for old, new in found.renamed.items()}
        self.before = _Side(self, revisions.before, found.key_in_base, is_base=True) if found.state != "added" else None
        self.after = _Side(self, revisions.after, found.key, is_base=False) if found.state != "removed" else None
        self.sides = [side for side in (self.before, self.after) if side]
        self.pins = [PinChanges(pin, revisions) for pin in found.pins]

    @cached_property
    def _states(self) -> dict[str, _State]:
        """The state of each record that has a card. An unchanged one has a card if a risk or a pin concerns it."""
        found = self.found
        concerned = [risk.record for risk in found.risks]
        concerned += [found.renamed.get(name, name) for pin in self.pins for name in pin.records]
        by_state: dict[_State, Iterable[str | None]] = {
            "changed": found.changed,
            "added": found.added,
            "removed": found.removed,
            "renamed": self.old_names,
            "unchanged": [name for name in concerned if name in found.records],
        }
        states: dict[str, _State] = {}
        for state, names in by_state.items():
            states |= {name: state for name in names if name and name not in states}
        return states

    def element_id(self, name: str) -> str:
        return f"{quote(self.found.name, safe='')}/{name}"

    def url(self, name: str) -> str | None:
        """Link to a record on this page, or else to its line."""
        name = self.found.renamed.get(name, name)
        if name in self._states:
            return f"#{self.element_id(name)}"
        if name in self.found.affected_claims:
            return f"#{self.element_id(name)}/claim"
        return self.forge.url(self.found.records[name].at) if name in self.found.records else None

    def with_links(self, text: str) -> Markup:
        """Link the IDs in a sentence."""
        words = re.split("([ ,])", text)
        return Markup().join(
            self.side_of(word).links.id(word) if word in self.found.records else word for word in words
        )

    def side_of(self, name: str) -> "_Side":
        """Return the side of the change that has a record: the head if it does, and otherwise the base."""
        side = self.after if self.after and name in self.after.unit.records else self.before
        assert side
        return side

    def cards(self) -> Iterator[_Card]:
        for name, state in self._states.items():
            side, changes = self.side_of(name), self.found.changed.get(name, [])
            title, text = self.marked("review-title.html", name), self.marked("review-record.html", name, folds=True)
            if title.has_marks or text.has_marks:
                changes = [change for change in changes if _may_lack_marks(change)]
            yield _Card(name, state, side.unit.records[name], side, Markup(title.html), Markup(text.html), changes)

    def marked(self, template: str, name: str, *, folds: bool = False) -> Marked:
        """Render a record with a template. If it was edited, mark how it differs from what the base has."""
        new = self.side_of(name).record(template, name)
        if not (self.before and name in self.found.changed):
            return Marked(new, has_marks=False)
        return marked(self.before.record(template, self.old_names.get(name, name)), new, folds=folds)


class _Side:
    """Renders the records of the base or of the head of an analysis, with the site's templates."""

    def __init__(self, analysis: _Analysis, project: Project, key: UnitKey, *, is_base: bool) -> None:
        self.analysis = analysis
        self.is_base = is_base
        self.pages = pages = AnalysisPages(
            project.get(MODEL, [key])[key], _render_context(project.settings), RenderCache()
        )
        self.unit = pages.analysis
        urls = _PageUrls(pages.tools.settings, self)
        self.links = _PageLinks(self, urls)
        self._context = {
            "analysis": self.unit,
            "analysis_index": pages.analysis_index,
            "links": self.links,
            "urls": urls,
            "write": Writer(self.links, pages.texts, self.render, Headings(_RENDER_OPTIONS.toc)),
        }

    def render(self, template: str, **values: Any) -> str:
        return fill(self.pages.tools.templates, template, self._context | values)

    def record(self, template: str, name: str) -> str:
        record = self.unit.records[name]
        document = self.unit.documents[record.at.file]
        html = self.render(template, record=record, document=document if document.record_id == name else None)
        return with_own_ids(html, f"{self.analysis.element_id(name)}/", home="")

    def url(self, at: Span) -> str | None:
        return self.analysis.forge.url(at, self.is_base)

    def lines_of(self, record: Record) -> Span:
        """Return the lines from a record's declaration to the end of its text."""
        body = self.unit.documents[record.at.file].body
        return record.at._replace(end_line=body.at.line + body.text.count("\n", 0, record.text.end - 1))


class _PageUrls(Urls):
    """The URLs of the review page, which lead to a record on it or to a file on the forge, and never to the site."""

    def __init__(self, settings: Settings, side: _Side) -> None:
        super().__init__(settings, paths.LEGEND_PAGE)
        self._side = side
        unit = side.unit
        self._records = {paths.record_page(unit.name, name): name for name in unit.records}
        self._places = {page: Span(file) for file, page in unit.pages.items()}
        self._places |= {path: Span(file) for path, file in unit.attachments.items()}
        self._places |= {paths.record_page(unit.name, name): source.at for name, source in unit.sources.items()}

    def to(self, path: str, fragment: str = "", in_docs: bool = False) -> str:
        side = self._side
        if in_docs:
            return side.url(Span(paths.join(self.settings.docs_dir, path))) or ""
        if path in self._records:
            return side.analysis.url(self._records[path]) or ""
        if path not in self._places:
            return ""
        at = self._places[path]
        headings = side.unit.documents[at.file].headings if at.file in side.unit.documents else ()
        heading = next((each for each in headings if each.slug == fragment), None)
        if heading and heading.declares and heading.declares in side.unit.records:
            return side.analysis.url(heading.declares) or ""
        return side.url(heading.text.at if heading else at) or ""


class _PageLinks(Links):
    """Links whose IDs tell their labels on hover, and whose places lead to the forge."""

    def __init__(self, side: _Side, urls: Urls) -> None:
        super().__init__(side.pages.analysis_index, urls, {})
        self._side = side

    def id(self, record_id: str, url: str | None = None) -> Markup:
        record = self.analysis.records.get(record_id)
        link = super().id(record_id, url)
        return Markup('<span title="{} ({})">{}</span>').format(record.title, str(record.at), link) if record else link

    def image(self, reference: Reference, alt: str, tag: str) -> str:
        """Write an image as a link to its file, since the page loads nothing."""
        opening, closing = self.around(reference)
        return f"{opening}{alt or 'image'}{closing}"

    def place_url(self, at: Span) -> str | None:
        return self._side.url(at)
