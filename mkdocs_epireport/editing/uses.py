"""Where a record is named or linked: in its analysis, in the others, and in `docs_dir`."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mkdocs_epireport.editing.originals import original
from mkdocs_epireport.editing.plan import as_listed, unreadable
from mkdocs_epireport.fixes.ids import in_same_case, text_edits, whole_id
from mkdocs_epireport.fixes.written import link_target, piece, replaced
from mkdocs_epireport.markdown.slugs import OWN_SLUG
from mkdocs_epireport.markdown.text import salvage
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.documents import Document, Record, Reference
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.reading.doc_links import linked_path
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout


def moved_file(analysis: Analysis, record: Record, new: str) -> str | None:
    """The new path of a record file that is named for its ID."""
    folder, name = posixpath.split(record.at.file)
    renamed = re.sub(whole_id(record.id), lambda word: in_same_case(new, word[0]), name, flags=re.IGNORECASE)
    is_own_file = analysis.documents[record.at.file].record_id == record.id
    return posixpath.join(folder, renamed) if is_own_file and renamed != name else None


class Uses:
    def __init__(self, layout: Layout, analysis: Analysis, record: Record, new: str) -> None:
        self._layout = layout
        self._analysis = analysis
        self._record = record
        self._old, self._new = record.id, new
        self._is_moving = moved_file(analysis, record, new) is not None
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
        layout, vocabulary = self._layout, Vocabulary(self._layout.settings.kinds)
        for path, entry in {**layout.pages, **layout.docs, **layout.files}.items():
            if paths.is_markdown(path) and not entry.symlink:
                data = as_listed(layout, path)
                if self._old.lower() in salvage(data).lower():
                    document = self._analysis.documents.get(path) or read_document(path, data, vocabulary)
                    if not document.readable:
                        raise unreadable(document.findings[0])
                    yield document

    def _edits(self, reference: Reference, file: Written) -> list[Edit]:
        origin, href = reference.at.file, reference.href or ""
        path = origin if href.startswith("#") else linked_path(origin, href)
        document = self._document_at(path) if path else None
        is_page = path is not None and self._page in (path, f"{path}.md", f"{path.removesuffix('.html')}.md")
        if document is None and not is_page:
            is_ours = origin in self._analysis.documents and not (path and self._is_of_another_analysis(path))
            return text_edits(file, reference, self._old, self._new) if is_ours and reference.form != "url" else []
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
        return owner not in (None, self._analysis.name)

    def _name_edits(self, path: Written) -> list[Edit]:
        words = list(re.finditer(whole_id(self._old), path.text, re.IGNORECASE))
        return [Edit(path.span(*word.span()), in_same_case(self._new, word[0])) for word in words[-1:]]

    def _fragment(self, document: Document, fragment: str) -> str:
        """A heading's slug is made from its words, so it changes with each use of the ID in them."""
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
