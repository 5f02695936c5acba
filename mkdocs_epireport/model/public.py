"""The public model: the classes of the Python API. The JSON of `export`, `show`, `list` and `check` is their encoding.

An attribute is a key of the JSON, in the same order, with `_` after a word of Python's own. To add one, declare it and
give it its value in the `of` of its class.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NoReturn, Self

from mkdocs_epireport.model import analysis as read
from mkdocs_epireport.model import citations, documents, findings, results, searches
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import squeeze, without_credentials

# The metadata of an attribute says how it is encoded.
_BY_ID = {"as_list": True}  # a mapping, of which the JSON lists the values
_DERIVED = {"derived": True}  # left out of `export json`, where it follows from the rest
_SHARE = {"derived": True, "share": True}  # those items of the analysis's attribute of this name that concern a record


class _ReadOnlyDict(dict[str, Any]):
    """A dict that cannot be changed. Unlike a mapping proxy, it works with `json`, `pickle` and `asdict`."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("the records are read-only: make a copy with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return _ReadOnlyDict, (dict(self),)


def _read_only(value: Any) -> Any:
    if isinstance(value, dict):
        return _ReadOnlyDict({key: _read_only(each) for key, each in value.items()})
    return tuple(map(_read_only, value)) if isinstance(value, list) else value


class _Value:
    """The base of the public classes. It makes their mappings read-only, also when they come from the store."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) is dict:
                object.__setattr__(self, name, _read_only(value))


@dataclass(frozen=True, kw_only=True)
class Finding(_Value):
    """A fault, as `epireport check` reports it."""

    code: str
    level: Literal["error", "warning", "notice"]
    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    hint: str
    record: str | None
    fixable: bool

    @classmethod
    def of(cls, finding: findings.Finding) -> Self:
        return cls(
            code=finding.code,
            level=finding.level,
            column=finding.at.column,
            end_line=finding.at.end_line,
            end_column=finding.at.end_column,
            message=finding.message,
            hint=finding.hint,
            record=finding.record,
            fixable=bool(finding.edits),
            **_place(finding.at),
        )


@dataclass(frozen=True, kw_only=True)
class Source(_Value):
    """A repository at a commit, or a capture."""

    id: str
    kind: str
    identity: str
    revision: str
    available: bool

    @classmethod
    def of(cls, source: documents.Source, state: results.SourceState) -> Self:
        identity = without_credentials(source.identity)
        return cls(
            id=source.id, kind=source.kind, identity=identity, revision=source.revision, available=state.available
        )


@dataclass(frozen=True, kw_only=True)
class Link(_Value):
    """A relation or a mention. `from_` is an ID or a place in a page, and `analysis` is the one in which it starts."""

    analysis: str | None = field(metadata=_DERIVED)
    from_: str
    to: str
    relation: str
    file: str
    line: int

    @classmethod
    def of(cls, link: read.Link, analysis: str) -> Self:
        return cls(analysis=analysis, from_=str(link.origin), to=link.to, relation=link.relation, **_place(link.at))

    def concerns(self) -> Iterable[str]:
        return (self.from_,)


@dataclass(frozen=True, kw_only=True)
class LedgerEntry(_Value):
    """What a route does, to which objects, and for which claims."""

    routes: tuple[str, ...]
    function: str
    status: str
    objects: tuple[str, ...]
    claims: tuple[str, ...]
    mismatch: str | None
    fields: Mapping[str, str]
    file: str
    line: int

    @classmethod
    def of(cls, entry: read.LedgerEntry) -> Self:
        return cls(
            routes=entry.routes,
            function=entry.function,
            status=entry.status,
            objects=entry.objects,
            claims=entry.claims,
            mismatch=entry.mismatch,
            **_row(entry.row),
        )

    def concerns(self) -> Iterable[str]:
        return (*self.routes, *self.objects, *self.claims)


@dataclass(frozen=True, kw_only=True)
class ComparisonRow(_Value):
    """A row of the table that compares claims with routes."""

    claims: tuple[str, ...]
    fields: Mapping[str, str]
    file: str
    line: int

    @classmethod
    def of(cls, assessment: read.Assessment) -> Self:
        return cls(claims=assessment.subjects, **_row(assessment.row))

    def concerns(self) -> Iterable[str]:
        return self.claims


@dataclass(frozen=True, kw_only=True)
class InventoryRow(_Value):
    """A row of the inventory of objects."""

    objects: tuple[str, ...]
    fields: Mapping[str, str]
    file: str
    line: int

    @classmethod
    def of(cls, assessment: read.Assessment) -> Self:
        return cls(objects=assessment.subjects, **_row(assessment.row))

    def concerns(self) -> Iterable[str]:
        return self.objects


class Evidence(_Value):
    """The base of every kind of evidence. `record` holds it in its text, and `records` are all that it backs."""

    record: str | None
    records: tuple[str, ...]

    def concerns(self) -> Iterable[str]:
        return (self.record, *self.records) if self.record else self.records

    def cited_paths(self) -> Iterable[str]:
        """Return the files and folders of the source that it names."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Anchor(Evidence):
    """A cited path. `stamp` is the commit at which it is cited, where that is not the pin."""

    source: str | None
    path: str
    symbol: str | None
    stamp: str | None
    status: str
    lines: tuple[int, int] | None
    url: str | None
    record: str | None
    records: tuple[str, ...]
    file: str
    line: int

    @classmethod
    def of(cls, anchor: citations.Anchor, result: results.AnchorResult, checked: Checked) -> Self:
        return cls(lines=result.lines, url=result.url, **_citation(result, checked), **_evidence(anchor, result))

    def cited_paths(self) -> Iterable[str]:
        return (self.path,)


@dataclass(frozen=True, kw_only=True)
class Gap(_Value):
    """The size of what a quotation leaves out. A gap before or after all of its text has no size."""

    lines: int | None
    words: int | None


@dataclass(frozen=True, kw_only=True)
class Quotation(Evidence):
    """Quoted text, and where it was found. `text` is as written, and `source_text` as the page shows it."""

    source: str | None
    path: str
    symbol: str | None
    stamp: str | None
    status: str
    text: str
    source_text: str | None
    definition: str | None
    gaps: tuple[Gap, ...]
    lines: tuple[int, int] | None
    url: str | None
    record: str | None
    records: tuple[str, ...]
    file: str
    line: int

    @classmethod
    def of(
        cls, quotation: citations.Quotation | citations.Excerpt, result: results.QuotationResult, checked: Checked
    ) -> Self:
        return cls(
            text="\n".join(line.rstrip() for line in result.text.split("\n")),
            source_text=result.passage.text if result.passage else None,
            definition=result.definition,
            gaps=tuple(Gap(lines=gap.lines, words=gap.words) for gap in result.gaps),
            lines=result.lines,
            url=result.url,
            **_citation(result, checked),
            **_evidence(quotation, result),
        )

    def cited_paths(self) -> Iterable[str]:
        return (self.path,)


@dataclass(frozen=True, kw_only=True)
class Excerpt(Quotation):
    """A fenced block that copies lines of a linked file. `text` is as the page shows it, `source_text` the file's."""


@dataclass(frozen=True, kw_only=True)
class Hit(_Value):
    """A line of a source that a search finds."""

    path: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Search(Evidence):
    """A search with its stated count, `expected`. `found` is None where it could not be run."""

    source: str | None
    text: str
    regex: bool
    ignore_case: bool
    in_: tuple[str, ...]
    except_: tuple[str, ...]
    expected: int
    status: str
    found: int | None
    files_searched: int | None
    files_skipped: int | None  # because they are binary
    hits: tuple[Hit, ...]  # the first ones
    record: str | None
    records: tuple[str, ...]
    file: str
    line: int

    @classmethod
    def of(cls, search: searches.Search, result: results.SearchResult) -> Self:
        query, matches = search.query, result.matches
        return cls(
            source=search.source,
            text=query.text,
            regex=query.is_regex,
            ignore_case=query.ignores_case,
            in_=query.roots,
            except_=query.excluded,
            expected=search.expected,
            found=matches.total if matches else None,
            files_searched=matches.files_searched if matches else None,
            files_skipped=matches.files_skipped if matches else None,
            hits=tuple(Hit(path=hit.path, line=hit.line) for hit in matches.hits) if matches else (),
            **_evidence(search, result),
        )

    def cited_paths(self) -> Iterable[str]:
        return self.in_


@dataclass(frozen=True, kw_only=True)
class Skipped(_Value):
    """A code span in an evidence position that was judged not to be a path."""

    text: str
    reason: str
    file: str
    line: int

    @classmethod
    def of(cls, skipped: citations.Skipped) -> Self:
        return cls(text=skipped.text, reason=skipped.reason, **_place(skipped.at))


@dataclass(frozen=True, kw_only=True)
class Record(_Value):
    """A claim, a route or another record, with all that its analysis says of it."""

    analysis: str = field(metadata=_DERIVED)
    id: str
    kind: str
    label: str
    file: str
    line: int
    text: str
    status: Mapping[str, str]
    remarks: Mapping[str, str]
    formerly: tuple[str, ...]
    fields: Mapping[str, Any]
    mismatches: tuple[str, ...] = field(metadata=_DERIVED)
    # The rest is empty until `api.whole_records` fills it.
    ledger: tuple[LedgerEntry, ...] = field(default=(), metadata=_SHARE)
    comparison: tuple[ComparisonRow, ...] = field(default=(), metadata=_SHARE)
    inventory: tuple[InventoryRow, ...] = field(default=(), metadata=_SHARE)
    quotations: tuple[Quotation, ...] = field(default=(), metadata=_SHARE)
    excerpts: tuple[Excerpt, ...] = field(default=(), metadata=_SHARE)
    anchors: tuple[Anchor, ...] = field(default=(), metadata=_SHARE)
    searches: tuple[Search, ...] = field(default=(), metadata=_SHARE)
    links: tuple[Link, ...] = field(default=(), metadata=_SHARE)
    backlinks: tuple[Link, ...] = field(default=(), metadata=_DERIVED)
    findings: tuple[Finding, ...] = field(default=(), metadata=_DERIVED)

    @classmethod
    def of(cls, record: documents.Record, analysis: str, mismatches: Iterable[str]) -> Self:
        return cls(
            analysis=analysis,
            id=record.id,
            kind=record.kind,
            label=record.label,
            text=record.text.plain,
            status=dict(record.status),
            remarks=dict(record.remarks),
            formerly=record.formerly,
            fields={key: each.data for key, each in record.fields.items() if key != "anchors"},
            mismatches=tuple(mismatches),
            **_place(record.at),
        )

    def evidence(self) -> list[Evidence]:
        """List the record's evidence of every kind."""
        return [item for name in RECORD_SHARES for item in getattr(self, name) if isinstance(item, Evidence)]

    def __repr__(self) -> str:
        return f"<Record {self.id} of {self.analysis}>"


# Each item of these attributes has a method `concerns`, which gives the IDs of the records that it belongs to.
RECORD_SHARES = tuple(each.name for each in fields(Record) if each.metadata.get("share"))


@dataclass(frozen=True, kw_only=True)
class Report(_Value):
    """A Markdown file of an analysis that is not a record file. Each scalar of its front matter is text."""

    file: str
    title: str
    front_matter: Mapping[str, Any]

    @classmethod
    def of(cls, document: documents.Document) -> Self:
        return cls(file=document.path, title=document.title, front_matter=_published(dict(document.front_data)))


@dataclass(frozen=True, kw_only=True)
class Analysis(_Value):
    """The records about one system. `sources` and `records` are by ID."""

    name: str
    title: str
    description: str
    sources: Mapping[str, Source] = field(metadata=_BY_ID)
    reports: tuple[Report, ...]
    records: Mapping[str, Record] = field(metadata=_BY_ID)
    links: tuple[Link, ...]
    ledger: tuple[LedgerEntry, ...]
    comparison: tuple[ComparisonRow, ...]
    inventory: tuple[InventoryRow, ...]
    anchors: tuple[Anchor, ...]
    quotations: tuple[Quotation, ...]
    excerpts: tuple[Excerpt, ...]
    searches: tuple[Search, ...]
    skipped: tuple[Skipped, ...]

    @classmethod
    def of(cls, checked: Checked) -> Self:
        analysis = checked.unit
        name, mismatches = analysis.name, _mismatches(analysis)
        # A link that is repeated on one line counts once.
        links = dict.fromkeys(Link.of(link, name) for link in analysis.declared_links())
        return cls(
            name=name,
            title=analysis.title,
            description=analysis.description,
            reports=tuple(map(Report.of, analysis.reports)),
            records={each.id: Record.of(each, name, mismatches[each.id]) for each in analysis.records.values()},
            links=tuple(links),
            ledger=tuple(map(LedgerEntry.of, analysis.ledger)),
            comparison=tuple(map(ComparisonRow.of, analysis.comparison)),
            inventory=tuple(map(InventoryRow.of, analysis.inventory)),
            **_sources_and_evidence(checked),
        )

    def __repr__(self) -> str:
        return f"<Analysis {self.name}>"


@dataclass(frozen=True, kw_only=True)
class Page(_Value):
    """A page that `check_pages` lists. It has evidence and no records, and its name is its file."""

    name: str
    file: str
    title: str
    sources: Mapping[str, Source] = field(metadata=_BY_ID)
    anchors: tuple[Anchor, ...]
    quotations: tuple[Quotation, ...]
    excerpts: tuple[Excerpt, ...]
    searches: tuple[Search, ...]
    skipped: tuple[Skipped, ...]

    @classmethod
    def of(cls, checked: Checked) -> Self:
        file = checked.unit.name
        return cls(name=file, file=file, title=checked.unit.title, **_sources_and_evidence(checked))

    def __repr__(self) -> str:
        return f"<Page {self.file}>"


@dataclass(frozen=True, kw_only=True)
class Project(_Value):
    """A site's records as they were when they were loaded. `analyses` are by name, and `pages` by file."""

    analyses: Mapping[str, Analysis] = field(metadata=_BY_ID)
    pages: Mapping[str, Page] = field(metadata=_BY_ID)
    findings: tuple[Finding, ...] = field(metadata=_DERIVED)

    def __repr__(self) -> str:
        return f"<Project: {', '.join(self.analyses)}>"


def _sources_and_evidence(checked: Checked) -> dict[str, Any]:
    """Make the attributes that an analysis and a page have in common, one for each kind of evidence among them."""
    evidence = checked.evidence
    return {
        "sources": {each.id: Source.of(each, evidence.sources[each.id]) for each in checked.unit.sources.values()},
        "anchors": tuple(Anchor.of(each, result, checked) for each, result in evidence.anchors.items()),
        "quotations": tuple(Quotation.of(each, result, checked) for each, result in evidence.quotations.items()),
        "excerpts": tuple(Excerpt.of(each, result, checked) for each, result in evidence.excerpts.items()),
        "searches": tuple(Search.of(each, result) for each, result in evidence.searches.items()),
        "skipped": tuple(map(Skipped.of, evidence.skipped)),
    }


def _evidence(item: results.Cited, result: results.Result) -> dict[str, Any]:
    return {"status": result.status, "record": item.record, "records": item.records, **_place(item.at)}


def _citation(result: results.Result, checked: Checked) -> dict[str, Any]:
    citation = result.citation or citations.Citation(MAIN_SOURCE, "")
    return {
        "source": citation.source,
        "path": citation.path,
        "symbol": citation.symbol or citation.fragment,
        "stamp": checked.unit.stamp_of(citation),
    }


def _row(row: documents.Row) -> dict[str, Any]:
    # A compact entry ends its values with a full stop, and a table does not.
    return {"fields": {key: squeeze(cell.plain).removesuffix(".") for key, cell in row.cells.items()}, **_place(row.at)}


def _published(data: documents.Data) -> Any:
    """Remove the credentials from each URL in a value of any depth."""
    if isinstance(data, dict):
        return {without_credentials(key): _published(value) for key, value in data.items()}
    return list(map(_published, data)) if isinstance(data, list) else without_credentials(data)


def _place(at: Span) -> dict[str, Any]:
    return {"file": at.file, "line": at.line}


def _mismatches(analysis: read.Unit) -> defaultdict[str, list[str]]:
    """Collect, by ID, the mismatches that the comparison table and the ledger state for each claim and route."""
    stated = [(row.subjects, row.mismatch) for row in analysis.comparison]
    stated += [((*entry.routes, *entry.claims), entry.mismatch) for entry in analysis.ledger]
    mismatches: defaultdict[str, list[str]] = defaultdict(list)
    for record_ids, words in stated:
        for record_id in record_ids:
            if words and words not in mismatches[record_id]:
                mismatches[record_id].append(words)
    return mismatches


def as_data(value: Any) -> Any:
    """Turn a public value, or a tuple of them, into the plain data of its JSON."""
    if isinstance(value, tuple):
        return list(map(as_data, value))
    if isinstance(value, _Value):
        return {key: as_data(held) for key, held in _members(value, with_derived=True).items()}
    return value


def _members(value: _Value, with_derived: bool = False) -> dict[str, Any]:
    """Turn a public object into a dict with the keys of its JSON. The objects within it stay as they are."""
    value_type: type = type(value)
    held = vars(value)
    return {
        key: tuple(held[name].values()) if is_by_id else held[name]
        for key, name, is_by_id in _keys(value_type, with_derived)
    }


@functools.cache
def _keys(value_type: Any, with_derived: bool) -> list[tuple[str, str, bool]]:
    """List each key of a class's JSON, with its attribute and whether that is a mapping by ID."""
    kept = (each for each in fields(value_type) if with_derived or not each.metadata.get("derived"))
    return [(each.name.removesuffix("_"), each.name, "as_list" in each.metadata) for each in kept]


def export_line(checked: Checked) -> str:
    """Encode an analysis or a page as its line of `export json`. The loose pages have none."""
    if isinstance(checked.unit, read.LoosePages):
        return ""
    value = Page.of(checked) if isinstance(checked.unit, read.Page) else Analysis.of(checked)
    return json.dumps(value, default=_members, separators=(",", ":"))


def export_document(analyses: Iterable[str], pages: Iterable[str]) -> str:
    """Join the results of `export_line` into the text of `export json`, which is also the site's `index.json`."""
    analysis_lines, page_lines = (",\n".join(filter(None, lines)) for lines in (analyses, pages))
    return f'{{"version": 1, "analyses": [\n{analysis_lines}\n], "pages": [\n{page_lines}\n]}}\n'
