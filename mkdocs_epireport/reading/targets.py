"""Resolves IDs and relative links to the pages and files that they lead to."""

import difflib
import functools
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination, Target, UnitKey
from mkdocs_epireport.model.documents import Document, Reference
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.reading.document.reader import load_document
from mkdocs_epireport.reading.layout import Layout

_ALWAYS_EXCLUDED = (".*", "/templates/")


_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|/")
# A page of the manual whose headings come from elsewhere when it is built.
_GENERATED = re.compile(r"--8<--|^:::|\{[{%!]|\{:?\s*#", re.MULTILINE)
_MAX_HINTS = 200


class Resolver:
    """Resolves the references of one analysis, and opens other files only as links lead to them."""

    def __init__(
        self,
        layout: Layout,
        vocabulary: Vocabulary,
        key: UnitKey,
        documents: Mapping[str, Document],
        ids: Iterable[str],
    ) -> None:
        self.layout = layout
        self.vocabulary = vocabulary
        self.key = key
        self.own = documents
        self.ids = {record_id.lower(): record_id for record_id in ids}
        self.attachments: dict[str, str] = {}
        self._others: dict[str, Document] = {}
        self._known: dict[tuple[str, str | None, str | None], Target] = {}
        self._hints = 0

    def resolve(self, reference: Reference) -> Target:
        key = reference.at.file, reference.id, reference.href
        if key not in self._known:
            self._known[key] = self._resolve(*key)
        return self._known[key]

    def _resolve(self, origin: str, named: str | None, href: str | None) -> Target:
        is_declared = named is not None and self.ids.get(named.lower()) == named
        own_page = Destination(paths.record_page(self.key.name, named)) if named and is_declared else None
        if href is None:
            return Target(named, own_page)
        if not is_relative(href):
            return Target(named if is_declared else None)
        target, is_foreign = self.follow(origin, href)
        if named is None:
            return _as_foreign(target) if is_foreign else target
        if target.record and target.destination:
            if target.record != named:
                return Target(named, other_record=target.record)
            return _as_foreign(target) if is_foreign else target
        if is_foreign and not is_declared:
            return _as_foreign(target)
        # `[ID](report.md)` means the record; `[ID](report.md#section)` means that section.
        whole_report = target.destination and not target.destination.fragment and not is_foreign
        return target._replace(record=named, destination=own_page if whole_report else target.destination)

    def follow(self, origin: str, href: str) -> tuple[Target, bool]:
        """Return the target of a link in the file `origin`, and whether that is outside this analysis."""
        written, _, fragment = href.partition("#")
        written, fragment = unquote(written.partition("?")[0]), unquote(fragment)
        path = self._as_file(paths.join(paths.parent(origin), written)) if written else origin
        if path in self.layout.files:
            return self._in_records(path, fragment)
        if path in self.layout.docs and not why_unpublished(self.layout, path):
            return self._in_docs(path, fragment), True
        name = self.layout.relative(path)
        if name and (name == "." or self.layout.owner(path) == UnitKey.of_analysis(name)):
            return Target(destination=Destination(paths.analysis_page(name))), True
        meant = self.ids.get(fragment.lower()) if name else None
        return self._no_file(origin, written, path, meant), False

    def _as_file(self, path: str) -> str:
        for candidate in (path, f"{path}/index.md", f"{path}/README.md"):
            if candidate in self.layout.files or candidate in self.layout.docs:
                return candidate
        return path

    def _document(self, path: str) -> Document:
        if path in self.own:
            return self.own[path]
        if path not in self._others:
            entry = self.layout.files.get(path) or self.layout.docs[path]
            self._others[path] = load_document(self.layout.tree, path, entry, self.vocabulary)
        return self._others[path]

    def _in_records(self, path: str, fragment: str) -> tuple[Target, bool]:
        owner = self.layout.owner(paths.parent(path))
        is_foreign = owner != self.key
        if not paths.is_markdown(path):
            if self.layout.files[path].symlink:  # reported where it stands
                return Target(), is_foreign
            self.attachments[self.layout.attachment(path)] = path
            return Target(destination=Destination(self.layout.attachment(path), fragment)), is_foreign
        document = self._document(path)
        own_id = document.record_id if owner.kind == "analysis" else None
        page = paths.record_page(owner.name, own_id) if own_id else self.layout.report_page(path)
        slug = document.fragments.get(fragment, document.fragments.get(fragment.lower()))
        declared = document.declared_at(slug) if owner.kind == "analysis" else None
        if declared:
            target = Target(declared, Destination(paths.record_page(owner.name, declared)))
        elif slug is not None:
            target = Target(own_id, Destination(page, slug))
        elif not fragment or fragment.lower() == (own_id or "").lower() or not document.readable:
            target = Target(own_id, Destination(page))
        elif fragment.upper() in [source.id for source in document.sources]:
            target = Target(fragment.upper(), Destination(paths.record_page(owner.name, fragment)))
        else:
            return self._no_heading(document, fragment, is_foreign), is_foreign
        return target, is_foreign

    def _in_docs(self, path: str, fragment: str) -> Target:
        if fragment and paths.is_markdown(path):
            document, slugs_are_known = self._document(path), self.vocabulary.slug_style.function != "unknown"
            if slugs_are_known and fragment not in document.fragments and not _GENERATED.search(document.body.text):
                return self._no_heading(document, fragment, is_foreign=True)
        inside = paths.under(self.layout.settings.docs_dir, path) or path
        return Target(destination=Destination(inside, fragment, in_docs=True))

    def _no_heading(self, document: Document, fragment: str, is_foreign: bool) -> Target:
        broken = f"{posixpath.basename(document.path)} has no heading '#{shorten(fragment)}'"
        if not is_foreign and (declared := self.ids.get(fragment.lower())):
            return Target(broken=broken, remedy=f"write the bare ID, {declared}: it links wherever it is declared")
        closest = self._closest(fragment, document.fragments)
        remedy = f"did you mean '#{closest}'?" if closest else "correct the fragment, or remove it"
        return Target(None if is_foreign else self.vocabulary.as_id(fragment), None, broken, remedy)

    def _no_file(self, origin: str, written: str, path: str, meant: str | None) -> Target:
        settings = self.layout.settings
        if "\\" in written:
            remedy = "write the path with /, not with a backslash"
        elif unpublished := why_unpublished(self.layout, path):
            remedy = f"MkDocs does not publish {unpublished}: move the file, or remove the link"
        elif meant:
            remedy = f"write the bare ID, {meant}: it links wherever it is declared"
        elif self.layout.relative(path) is None and paths.under(settings.docs_dir, path) is None:
            remedy = f"only {settings.records_dir}/ and {settings.docs_dir}/ are published: use a full URL"
        elif closest := self._closest(path, self.own, cutoff=0.93):
            remedy = f"did you mean '{posixpath.relpath(closest, paths.parent(origin))}'?"
        else:
            remedy = "add the file, or remove the link"
        return Target(broken=f"the link '{shorten(written)}' leads to no file of the site", remedy=remedy)

    def _closest(self, word: str, choices: Iterable[str], cutoff: float = 0.75) -> str | None:
        self._hints += 1
        if self._hints > _MAX_HINTS:
            return None
        return next(iter(difflib.get_close_matches(word[:200], list(choices)[:2000], 1, cutoff)), None)


def _as_foreign(target: Target) -> Target:
    """Mark a target's record as one of another analysis."""
    return target._replace(record=None, foreign_record=target.record)


def is_relative(href: str) -> bool:
    return not _NOT_RELATIVE.match(href)


def linked_path(origin: str, href: str) -> str | None:
    """Return the path on disk that a relative link in the file `origin` names. None if it names no other file."""
    written = unquote(href.partition("#")[0].partition("?")[0])
    return paths.join(paths.parent(origin), written) if written and is_relative(href) else None


def why_unpublished(layout: Layout, path: str) -> str | None:
    """Name the kind of file that MkDocs does not publish, if `path` is one. The file need not exist."""
    settings = layout.settings
    if (name := paths.under(settings.docs_dir, path)) is None or name == paths.ROOT:
        return None
    folder, stem = posixpath.split(posixpath.splitext(path)[0])
    if stem == "README" and paths.is_markdown(path) and paths.join(folder, "index.md") in layout.docs:
        return "a README beside an index.md"
    is_hidden, is_template = "/." in f"/{name}", name.startswith("templates/")
    if not (is_hidden or is_template or settings.excluded):
        return None
    if not _matcher(settings.excluded)(name):
        return None
    if is_hidden or is_template:
        return "hidden files" if is_hidden else f"{settings.docs_dir}/templates/"
    return "what exclude_docs or draft_docs names"


@functools.cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # slow to load

    return GitIgnoreSpec.from_lines([*_ALWAYS_EXCLUDED, *patterns]).match_file
