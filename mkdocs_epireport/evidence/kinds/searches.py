"""Searches: a stated number of hits, which must be the number at the pin."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from mkdocs_epireport.evidence.drift.commit_pair import CommitPair
from mkdocs_epireport.evidence.drift.outcomes import Change, DriftResult, Proposal
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.kinds.base import Described, EvidenceKind, FileHistory
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.runner import SearchOutcome, run_searches
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.results import Cited, SearchDiff, SearchResult, Verdict
from mkdocs_epireport.model.rewriting import piece, replaced, within
from mkdocs_epireport.model.searches import Hit, Matches, Query, Search, count_hits
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import shorten, squeeze

_HITS_IN_HINT = 10
_CODE_SPAN = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_COUNT = re.compile(r"(no|\d[\d,]*+)[\s>]++(hits?)(?=[^`]*+\Z)", re.IGNORECASE)


class Searches(EvidenceKind[Search, SearchResult]):
    preposition = "for"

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

    def other_paths(self, item: Search, result: SearchResult) -> Iterable[str]:
        with_hits = result.matches.files if result.matches else ()
        return *map(_tree_path, (*item.query.roots, *item.query.excluded)), *with_hits

    def follow_all(self, evidence: Mapping[Search, SearchResult], commits: CommitPair) -> dict[Search, DriftResult]:
        queries = {item: _renamed(item.query, commits.renames) for item in evidence}
        outcomes = run_searches(list(queries.values()), commits.new, commits.identity, commits.pins)
        followed = {}
        for item, query in queries.items():
            old = evidence[item].matches
            followed[item] = _followed(old, outcomes[query], query if query != item.query else None, commits.renames)
        return followed

    def against_record(self, item: Search, followed: DriftResult) -> DriftResult:
        if followed.matches is None:
            return followed
        if followed.matches.total != item.expected:
            return followed._replace(state="changed", note=f"now {count_hits(followed.matches.total)}")
        return followed._replace(state="moved" if followed.query else "unchanged", note=None)

    def without_own_commit(self, cited: Citation, found: SearchResult | Fault) -> DriftResult:
        if isinstance(found, SearchResult):
            return DriftResult("unchanged", matches=found.matches)
        if found.matches:
            return DriftResult("changed", note=f"now {count_hits(found.matches.total)}", matches=found.matches)
        return super().without_own_commit(cited, found)

    def correction_edits(self, item: Search, followed: DriftResult, file: Written) -> list[Edit]:
        """Give a search line the new names of its paths, after `in` and after `except`."""
        if followed.query is None:
            return []
        line = within(file, item.at)
        old_paths, new_paths = ((*query.roots, *query.excluded) for query in (item.query, followed.query))
        spans = list(_CODE_SPAN.finditer(line.text))[-len(old_paths) :]
        edits = []
        for span, old, new in zip(spans, old_paths, new_paths, strict=False):
            if (start := line.text.find(old, *span.span(2))) >= 0:
                edits += replaced(piece(line, start, start + len(old)), new)
        return edits

    def short_name(self, item: Search, cited: Citation | None) -> str:
        return item.query.text

    def drift_json(self, item: Search, cited: Citation | None, followed: DriftResult) -> dict[str, Any]:
        matches, renamed = followed.matches, followed.query
        return {
            "path": ", ".join(item.query.roots) or ".",
            "now": {"path": ", ".join(renamed.roots) or ".", "ranges": []} if renamed else None,
            "text": item.query.text,
            "expected": item.expected,
            "found": matches.total if matches else None,
            "hits": [{"path": hit.path, "line": hit.line} for hit in matches.hits] if matches else [],
        }

    def describe(self, item: Search, result: SearchResult) -> Described:
        source = "" if item.source == MAIN_SOURCE else f"{item.source} "
        whole, bare = item.query, Query(item.query.text, item.query.is_regex)
        place, target = (f"{source}{query}".replace("`", "'") for query in (whole, bare))
        return Described(item.kind, place, count_hits(item.expected), target)

    def corrections(self, item: Search, result: SearchResult, followed: DriftResult) -> list[Described]:
        return [self.describe(item._replace(query=followed.query), result)] if followed.query else []

    def phrases(self, item: Search, described: Described) -> tuple[str, ...]:
        return (squeeze(str(item.query).replace("`", "")),)

    def full_name(self, item: Search, cited: Citation) -> str:
        return str(item.query)

    def change_since(
        self, item: Search, result: SearchResult, commit: str, back: DriftResult | None, history: FileHistory
    ) -> Change | None:
        if back is None and result.status not in ("mismatch", "missing-path"):
            return None
        if result.matches is None:
            return Change(item, item.citation, commit, "gone", result.reason, None)
        total = result.matches.total
        note = f"{count_hits(item.expected)} then, and {count_hits(total)} now"
        if total == item.expected:
            note = f"it has {count_hits(total)}, but other ones than then"
        proposal = Proposal(item.citation, hits=total)
        return Change(item, item.citation, commit, "changed", note, proposal, hits=result.matches.hits)

    def proposal_edits(self, item: Search, proposal: Proposal, file: Written) -> list[Edit]:
        """Make a search line state the proposed number of hits."""
        line, hits = within(file, item.at), proposal.hits or 0
        stated = _COUNT.search(line.text)
        if stated is None or hits == item.expected:
            return []
        number, noun = count_hits(hits).split()
        return replaced(piece(line, *stated.span(1)), number) + replaced(piece(line, *stated.span(2)), noun)


def _hint(found: Matches) -> str:
    advice = "see whether the finding still holds, then correct the count"
    lines = [
        f"{hit.path}:{hit.line}: {shorten(hit.text)}" if hit.text else f"{hit.path}:{hit.line}"
        for hit in found.hits[:_HITS_IN_HINT]
    ]
    if found.total > len(lines):
        lines.append(f"and {found.total - len(lines)} more, which 'epireport search' lists")
    return "\n".join([f"{advice}; the hits are:", *lines]) if lines else advice


def _followed(
    old: Matches | None, new: SearchOutcome, correction: Query | None, renames: Mapping[str, str]
) -> DriftResult:
    """Compare the hits of a search at two commits. `correction` is the search as it was run, if its paths moved."""
    if not isinstance(new, Matches):
        is_gone = isinstance(new, SearchFailed) and new.code == "missing-path"
        return DriftResult("gone" if is_gone else "unverified", note=str(new), query=correction)
    if old is None:
        return DriftResult("unverified", query=correction)
    if old.total != new.total:
        return DriftResult("changed", note=f"now {count_hits(new.total)}", matches=new, query=correction)
    if {renames.get(path, path) for path in old.files} != set(new.files):
        return DriftResult("changed", note="as many hits, in other files", matches=new, query=correction)
    if correction:
        return DriftResult("moved", note=f"now {correction}", matches=new, query=correction)
    return DriftResult("unchanged", matches=new)


def _renamed(query: Query, renames: Mapping[str, str]) -> Query:
    """Return the search with the new names of its paths, in the style in which they were written."""

    def renamed(written: str) -> str:
        path = _tree_path(written)
        if path not in renames:
            return written
        start = len("./") if written.startswith("./") else 0
        return written[:start] + renames[path] + written[start + len(path) :]

    return query._replace(roots=tuple(map(renamed, query.roots)), excluded=tuple(map(renamed, query.excluded)))


def _tree_path(written: str) -> str:
    """Return the file or folder that a search names: `src/tests` for `./src/tests/` and for `src/tests/**/*.py`."""
    return re.sub(r"[^/]*[*?].*", "", written.removeprefix("./")).removesuffix("/")


def changed_hits(evidence: Iterable[Cited], source: Source, commit: str, pins: Pins) -> dict[Cited, SearchDiff]:
    """Find the searches among the evidence whose hits differ between a commit and the pin. Raises Unavailable."""
    searches = [item for item in evidence if isinstance(item, Search)]
    if not searches:
        return {}
    queries = dict.fromkeys(search.query for search in searches)
    old, new = (_Searched(queries, each, pins) for each in (replace(source, revision=commit), source))
    return {search: diff for search in searches if (diff := _search_diff(search, old, new))}


class _Searched:
    """The outcomes of some searches at one commit."""

    def __init__(self, queries: Collection[Query], source: Source, pins: Pins) -> None:
        """Run the searches. Raises Unavailable."""
        load = functools.partial(pins.snapshot, source.identity, source.revision)
        self.outcomes = run_searches(queries, load(()), source.identity, pins)
        paths: set[str] = set()
        for outcome in self.outcomes.values():
            if isinstance(outcome, Unavailable):
                raise outcome
            if isinstance(outcome, Matches):
                paths.update(hit.path for hit in outcome.hits)
        self._snapshot = load(paths)
        self._links = Permalinks(source, pins.settings)

    def only_here(self, matches: Matches, other: "_Searched", other_matches: Matches) -> tuple[Hit, ...]:
        """Return the hits whose line the same file does not have at the other commit, each with its link."""
        unmatched = Counter(map(other.line_of, other_matches.hits))
        hits = []
        for hit in matches.hits:
            unmatched[line := self.line_of(hit)] -= 1
            if unmatched[line] < 0:
                hits.append(hit._replace(url=self._links.url(hit.path, (hit.line, hit.line))))
        return tuple(hits)

    def line_of(self, hit: Hit) -> tuple[str, str]:
        """Read a hit's path and line. The hit itself has no text where the source may not be shown."""
        text = self._snapshot.text(hit.path)
        return hit.path, squeeze("".join(text.lines[hit.line - 1 : hit.line])) if text else ""


def _search_diff(search: Search, before: _Searched, after: _Searched) -> SearchDiff | None:
    """Compare the hits at two commits. None if they are the same lines of the same files."""
    old, new = before.outcomes[search.query], after.outcomes[search.query]
    # A search that cannot be run at the old commit, as when its folder had another name, has its stated count.
    old_total = old.total if isinstance(old, Matches) else search.expected
    if not isinstance(new, Matches):
        return SearchDiff(search, old_total, None)
    diff = SearchDiff(search, old_total, new.total)
    if isinstance(old, Matches) and len(old.hits) == old.total and len(new.hits) == new.total:
        diff = diff._replace(lost=before.only_here(old, after, new), gained=after.only_here(new, before, old))
    has_other_files = isinstance(old, Matches) and old.files != new.files
    return diff if old_total != new.total or has_other_files or diff.lost else None
