"""Collects the references, evidence and findings of one file while it is read."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Literal

from mkdocs_epireport.model.citations import (
    Anchor,
    Citation,
    CitationParts,
    PossibleQuotation,
    Skipped,
    Standing,
    UrlCitation,
)
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import Vocabulary


class Collector:
    """Gathers the references, evidence and findings of a file, each with the record and section that hold it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.record: str | None = None
        self.records: tuple[str, ...] = ()
        self.section = ""
        self.references: list[Reference] = []
        self.anchors: list[Anchor] = []
        self.possible_anchors: list[Anchor] = []
        self.searches: list[Search] = []
        self.possible_quotations: list[PossibleQuotation] = []
        self.skipped: list[Skipped] = []
        self.code_spans: set[str] = set()
        self.findings: list[Finding] = []

    def enter(self, records: Iterable[str], section: str) -> None:
        """Set the records and the section that own the text which is read next. The innermost record comes last."""
        self.records = tuple(dict.fromkeys(reversed(list(records))))
        self.record, self.section = next(iter(self.records), None), section

    @contextlib.contextmanager
    def also_backing(self, subjects: Iterable[str]) -> Iterator[None]:
        """Let the evidence that is read meanwhile also back these records, such as the subjects of a row."""
        before = self.records
        self.records = tuple(dict.fromkeys((*before, *subjects)))
        yield
        self.records = before

    def reference(
        self,
        form: Literal["id", "link", "image", "url"],
        record_id: str | None,
        href: str | None,
        at: Span,
        formal: bool,
        title: str = "",
    ) -> Reference:
        reference = Reference(form, record_id, href, at, self.record, self.section, formal, title)
        self.references.append(reference)
        return reference

    def anchor(
        self,
        citation: Citation | UrlCitation,
        parts: CitationParts,
        at: Span,
        text: str,
        standing: Standing,
        *,
        beside: tuple[str, ...] = (),
        continues: bool = False,
    ) -> Anchor:
        anchor = Anchor(citation, at, text, standing, self.record, self.records, beside, parts, continues)
        (self.possible_anchors if standing == "name" else self.anchors).append(anchor)
        return anchor

    def report(self, code: str, at: Span, message: str, hint: str) -> None:
        self.findings.append(Finding(code, at, message, hint, self.record))
