"""The edits of `rename`: a record's new ID, each use of it, its `formerly`, and the name of its file."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.checks.urls import place, url_owners
from mkdocs_epireport.editing.plan import FileChange, Plan, as_listed, original, require_readable, unreadable
from mkdocs_epireport.editing.yaml_files import with_quotes, yaml_keys
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, Analysis
from mkdocs_epireport.model.documents import Document, FieldLines, Heading, Record, Reference
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.rewriting import in_same_case, link_target, piece, replaced, text_edits, whole_id, within
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import SOURCE, field_key, kind_of
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.document.ids import malformed_id
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_analysis
from mkdocs_epireport.reading.slugs import OWN_SLUG
from mkdocs_epireport.reading.targets import linked_path
from mkdocs_epireport.reading.text import salvage
from mkdocs_epireport.reading.yaml_tree import Node

# What reads the same after a line of text as after a heading. A table, a rule or indented code does not.
_MAY_FOLLOW_TEXT = re.compile(r"\s*$|[ \t]*\n| {0,3}(?:#+ |[-*+] |>|```|[*_`]*[^\W\d_].*+(?!\n *[-=|:]{2}))")


def plan_rename(project: Project, name: str, old: str, new: str) -> Plan:
    """Plan the renaming of a record of the analysis `name`. No source is read."""
    layout = project.layout
    analysis = read_analysis(layout, name)
    require_readable(analysis)
    record = _declared_once(analysis, old)
    _require_free(analysis, record, new, project.settings)
    edits = [Edit(record.id_at, new), _formerly_edit(layout, analysis.documents[record.at.file], record, new)]
    edits += _Uses(layout, analysis, record, new).edits()
    rereading = paths.join(analysis.folder, paths.REREAD)
    if rereading in layout.files and (listed := yaml_keys(layout, rereading).get(old)):
        edits.append(Edit(listed.at, new))
    moved_to = _moved_file(analysis, record, new)
    if moved_to and moved_to.casefold() in map(str.casefold, layout.files):
        raise CannotRun(f"{moved_to} is there already: move it away, or choose another ID")
    return Plan(tuple(dict.fromkeys(edits)), {record.at.file: moved_to} if moved_to else {})


def renamed_in_configuration(file: Path, layout: Layout, name: str, old: str, new: str, plan: Plan) -> list[FileChange]:
    """Return the change to `mkdocs.yml`, whose `nav` and redirects may name the record's file or page."""
    pairs = [(layout.relative(path), layout.relative(moved_to)) for path, moved_to in plan.moves.items()]
    pairs.append((paths.record_page(name, old), paths.record_page(name, new)))
    before = after = file.read_bytes()
    for pair in pairs:
        was, now = (paths.join(layout.settings.site_path, str(path)).encode() for path in pair)
        after = now.join(re.split(rb"(?<![\w./-])%b(?![\w./-])" % re.escape(was), after))
    return [FileChange(os.path.relpath(file, layout.settings.root), before, after)] if after != before else []


def _declared_once(analysis: Analysis, record_id: str) -> Record:
    """Return the record with this ID, and refuse an ID that no record has, or that several have."""
    if record_id in analysis.sources:
        raise CannotRun(f"{record_id} is a source, and only a record can be renamed")
    declared = [each for document in analysis.documents.values() for each in document.records if each.id == record_id]
    if successor := analysis.former_ids.get(record_id):
        raise CannotRun(f"{record_id} has been renamed already: it is now {successor}")
    if not declared:
        raise CannotRun(f"{record_id} is not declared: {IdSuggestions(analysis.records).hint(record_id)}")
    if len(declared) > 1:
        places = f"{declared[0].at} and {declared[1].at}"
        raise CannotRun(f"{record_id} is declared at {places}, so its uses are ambiguous: change one by hand")
    return declared[0]


def _require_free(analysis: Analysis, record: Record, new: str, settings: Settings) -> None:
    """Refuse a new ID that is malformed, or whose name or URL is taken."""
    vocabulary = settings.vocabulary
    if not vocabulary.is_id(new):
        raise CannotRun(f"'{new}' is not an ID: {malformed_id(new, Span(''), vocabulary).hint}")
    if kind_of(new) == SOURCE:
        raise CannotRun(f"{new} is the ID of a source: choose one of a record")
    if declared := analysis.records.get(new):
        raise CannotRun(f"{new} is taken, at {declared.at}: choose another ID")
    if (successor := analysis.former_ids.get(new, record.id)) != record.id:
        remedy = "choose another ID, or remove it from that record's 'formerly'"
        raise CannotRun(f"{new} is taken: it is a former ID of {successor}, and still leads there; {remedy}")
    wanted = place(paths.record_page(analysis.name, new), settings)
    for owner in url_owners(analysis, settings):
        if owner.place == wanted and not owner.is_former:
            raise CannotRun(f"{new} would have the same URL as {owner.name}: choose another ID")


def _moved_file(analysis: Analysis, record: Record, new: str) -> str | None:
    """Return the new path of a record file that is named for its ID, or None if the file stays."""
    folder, name = posixpath.split(record.at.file)
    renamed = re.sub(whole_id(record.id), lambda word: in_same_case(new, word[0]), name, flags=re.IGNORECASE)
    is_own_file = analysis.documents[record.at.file].record_id == record.id
    return posixpath.join(folder, renamed) if is_own_file and renamed != name else None


class _Uses:
    """Finds each mention of a record and each link to it, in the whole site, and edits them for its new ID."""

    def __init__(self, layout: Layout, analysis: Analysis, record: Record, new: str) -> None:
        self._layout = layout
        self._analysis = analysis
        self._record = record
        self._old, self._new = record.id, new
        self._is_moving = _moved_file(analysis, record, new) is not None
        # A page of `docs_dir` may link to our pages as if they were its neighbours.
        pages = paths.join(layout.settings.docs_dir, layout.settings.site_path)
        self._page = paths.join(pages, paths.record_page(analysis.name, record.id))
        self._documents = {paths.join(pages, page): analysis.documents[path] for path, page in analysis.pages.items()}
        self._documents |= analysis.documents

    def edits(self) -> Iterator[Edit]:
        for document in self._documents_that_may_use_it():
            file = original(self._layout, document.path)
            for reference in dict.fromkeys(document.references):
                if reference.href or reference.id == self._old:
                    yield from self._edits(reference, file)

    def _documents_that_may_use_it(self) -> Iterator[Document]:
        layout, vocabulary = self._layout, self._layout.settings.vocabulary
        for path, entry in {**layout.pages, **layout.docs, **layout.files}.items():
            if paths.is_markdown(path) and not entry.symlink:
                data = as_listed(layout, path)
                if self._old.lower() in salvage(data).lower():
                    document = self._analysis.documents.get(path) or read_document(path, data, vocabulary)
                    if not document.readable:
                        raise unreadable(document.findings[0])
                    yield document

    def _edits(self, reference: Reference, file: Written) -> list[Edit]:
        """Return the edits to one reference: to its text, and to the file and the heading that it links to."""
        origin, href = reference.at.file, reference.href or ""
        path = origin if href.startswith("#") else linked_path(origin, href)
        document = self._document_at(path) if path else None
        is_page = path is not None and self._page in (path, f"{path}.md", f"{path.removesuffix('.html')}.md")
        if document is None and not is_page:
            is_ours = origin in self._analysis.documents and not (path and self._is_of_another_analysis(path))
            if is_ours and reference.form != "url":
                return text_edits(file, reference, self._old, self._new)
            return []
        edits = text_edits(file, reference, self._old, self._new)
        if target := link_target(file, reference.at, href):
            written, sign, fragment = target.text.partition("#")
            if is_page or (self._is_moving and path == self._record.at.file):
                edits += self._name_edits(piece(target, 0, len(written)))
            if document and fragment:
                renamed = self._fragment(document, fragment)
                edits += replaced(piece(target, len(written + sign), len(target.text)), renamed)
        return edits

    def _document_at(self, path: str) -> Document | None:
        candidates = (path, f"{path}/index.md", f"{path}/README.md")
        return next((self._documents[each] for each in candidates if each in self._documents), None)

    def _is_of_another_analysis(self, path: str) -> bool:
        if self._layout.relative(path) is None:
            return False
        owner = self._layout.owner(paths.parent(path) if path in self._layout.files else path)
        return owner not in (LOOSE_PAGES, self._analysis.key)

    def _name_edits(self, path: Written) -> list[Edit]:
        """Replace the last use of the ID in the path of a link."""
        words = list(re.finditer(whole_id(self._old), path.text, re.IGNORECASE))
        return [Edit(path.span(*word.span()), in_same_case(self._new, word[0])) for word in words[-1:]]

    def _fragment(self, document: Document, fragment: str) -> str:
        """Return a link's new fragment. A slug is made from its heading's words, so it changes with the ID."""
        slug = document.fragments.get(unquote(fragment), document.fragments.get(unquote(fragment).lower()))
        heading = next((each for each in document.headings if each.slug == slug), None)
        words = heading.text.plain if heading else document.record_id or ""
        own_slug = OWN_SLUG.search(words)
        if (heading is None and fragment.lower() != words.lower()) or (own_slug and own_slug[1] == fragment):
            return fragment
        whole = {word.start() for word in re.finditer(whole_id(self._old), words)}
        changes = (word.start() in whole for word in re.finditer(self._old, words, re.IGNORECASE))
        return re.sub(
            self._old,
            lambda word: in_same_case(self._new, word[0]) if next(changes, False) else word[0],
            fragment,
            flags=re.IGNORECASE,
        )


def _formerly_edit(layout: Layout, document: Document, record: Record, new: str) -> Edit:
    """Return the edit that adds the old ID to `formerly`, in place of the new ID if that is there."""
    file = original(layout, document.path)
    if document.record_id != record.id:
        return _formerly_under_heading(file, document, record, new)
    keys = {field_key(key): node for key, node in yaml_keys(layout, document.path).items()}
    if (node := keys.get("formerly")) is None:
        return _next_entry(file, keys["id"], f"formerly: [{record.id}]")
    if node.value and not record.formerly:
        remedy = "give that key another name, since the old ID is noted there"
        raise CannotRun(f"{node.at}: 'formerly' holds something other than IDs, so no file was changed: {remedy}")
    if taken_back := _swap_former_id(node.written, record, new):
        return taken_back
    if isinstance(node.value, list) and node.value:
        return _next_entry(file, node.value[-1], record.id)
    at, kept = with_quotes(file, node.written.at), node.value if isinstance(node.value, str) else ""
    space = "" if within(file, at).text else " "
    listed = f"{kept}, {record.id}" if kept else record.id
    return Edit(at, f"{space}[{listed}]")


def _swap_former_id(value: Written, record: Record, new: str) -> Edit | None:
    """If a record is renamed to one of its former IDs, return the edit that puts the present ID into `formerly`."""
    found = re.search(whole_id(new), value.text)
    return Edit(value.span(*found.span()), record.id) if found else None


def _next_entry(file: Written, node: Node, text: str) -> Edit:
    """Return the edit that adds an entry after a node of a mapping or a list, in brackets or on lines."""
    at, lines = with_quotes(file, node.written.at), file.text.split("\n")
    line = lines[at.end_line - 1]
    if line[at.end_column - 1 :].lstrip().startswith((",", "]", "}")):
        return Edit(Span.point(at.file, at.end_line, at.end_column), f", {text}")
    opening = re.match(r"\s*(?:- +)?", lines[node.at.line - 1])
    return Edit(Span.point(at.file, at.end_line, len(line) + 1), f"\n{opening[0] if opening else ''}{text}")


def _formerly_under_heading(file: Written, document: Document, record: Record, new: str) -> Edit:
    """Return the edit to the `Formerly:` line of a record that a heading declares, or add that line."""
    if value := _formerly_line(document, record):
        written = within(file, value)
        ids = list(re.finditer("|".join(map(whole_id, record.formerly)), written.text)) if record.formerly else []
        end, addition = 0, f" {record.id}"
        if ids:
            end, addition = ids[-1].end(), f", {record.id}"
            if written.text.startswith("`", end):
                end += 1
        return _swap_former_id(written, record, new) or Edit(written.span(end, end), addition)
    at, lines = record.at, [*file.text.split("\n"), ""]
    gap = "" if _MAY_FOLLOW_TEXT.match("\n".join(lines[at.end_line : at.end_line + 2])) else "\n"
    end_of_heading = Span.point(at.file, at.end_line, len(lines[at.end_line - 1]) + 1)
    return Edit(end_of_heading, f"\n{' ' * (at.column - 1)}Formerly: {record.id}{gap}")


def _formerly_line(document: Document, record: Record) -> Span | None:
    """Find the value of the `Formerly:` line in a record's own text."""
    for start, _, item in document.body.marks:
        if start >= record.text.start and isinstance(item, Heading):
            break
        if start >= record.text.start and isinstance(item, FieldLines):
            for field in item.fields:
                if field.key == "formerly":
                    return field.value.at
    return None
