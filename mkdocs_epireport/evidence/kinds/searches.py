"""Searches: a stated number of hits, which must be the number at the pin."""

from collections.abc import Iterable

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.base import EvidenceKind
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.results import SearchResult, Verdict
from mkdocs_epireport.model.searches import Matches, Query, Search, count_hits
from mkdocs_epireport.model.wording import shorten

_HITS_IN_HINT = 10


class Searches(EvidenceKind[Search, SearchResult]):
    def items(self, document: Document) -> Iterable[Search]:
        return document.searches

    def quoted(self, item: Search) -> str:
        return f"{item.query}: {item.expected}"

    def files_to_read(self, item: Search, citation: Citation) -> Iterable[str]:
        return ()

    def queries(self, item: Search) -> Iterable[Query]:
        return (item.query,)

    def verify(self, item: Search, citation: Citation, source: OpenSource) -> SearchResult | Fault:
        if source.source.kind == "capture":
            message = f"{source.source.id} is a capture, and only a commit can be searched"
            return Fault(message, "uncheckable-evidence", "describe the search in prose")
        found = source.searches.get(item.query)
        if isinstance(found, SearchFailed):
            status: Verdict = "missing-path" if found.code == "missing-path" else "unverified"
            return Fault(found.message, found.code, found.hint, status)
        if not isinstance(found, Matches):
            return source.unavailable(citation)._replace(url=None)
        hits = tuple(hit._replace(url=source.links.url(hit.path, (hit.line, hit.line))) for hit in found.hits)
        found = found._replace(hits=hits)
        if found.total == item.expected:
            return SearchResult(citation, "verified", matches=found)
        searched = f"'{shorten(item.query.text)}'"
        message = (
            f"{searched} has {count_hits(found.total)} at {source.pin}, and the record says {count_hits(item.expected)}"
        )
        return Fault(message, "search-mismatch", _hint(found), "mismatch", matches=found)

    def failed(self, item: Search, citation: Citation | None, fault: Fault) -> SearchResult:
        return SearchResult(
            citation, fault.status, None, fault.message if fault.matches else fault.reason, fault.matches
        )


def _hint(found: Matches) -> str:
    advice = "see whether the finding still holds, then correct the count"
    lines = [
        f"{hit.path}:{hit.line}: {shorten(hit.text)}" if hit.text else f"{hit.path}:{hit.line}"
        for hit in found.hits[:_HITS_IN_HINT]
    ]
    if found.total > len(lines):
        lines.append(f"and {found.total - len(lines)} more, which 'epireport search' lists")
    return "\n".join([f"{advice}; the hits are:", *lines]) if lines else advice
