"""What is left to reread, as text and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mkdocs_epireport.evidence.drift.outcomes import Change, Proposal
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.model.citations import place_of
from mkdocs_epireport.model.results import Hunk
from mkdocs_epireport.model.searches import count_hits
from mkdocs_epireport.model.wording import count, shorten
from mkdocs_epireport.review.rereading import ToReread

_MAX_LINES = 200  # of one diff or proposal, in the text
_MAX_WIDTH = 400


def as_json(records: Iterable[ToReread]) -> dict[str, Any]:
    return {
        "version": 1,
        "records": [
            {
                "id": record.name,
                "file": record.at.file,
                "line": record.at.line,
                "commit": next(iter(record.commits.values())),
                "commits": dict(record.commits),
                "causes": list(record.causes),
                "text": record.text,
                "evidence": list(map(_change_json, record.changes)),
            }
            for record in records
        ],
    }


def _change_json(change: Change) -> dict[str, Any]:
    item, proposal = change.item, change.proposal
    return {
        "kind": item.kind,
        "file": item.at.file,
        "line": item.at.line,
        "source": change.cited.source,
        "cited": _cited(change),
        "commit": change.commit,
        "state": change.state,
        "note": change.note,
        "diff": "\n".join(_diff(change.hunks)),
        "hits": [{"path": hit.path, "line": hit.line, "text": hit.text} for hit in change.hits],
        "proposal": proposal
        and {
            "path": proposal.citation.path,
            "ranges": proposal.citation.ranges,
            "lines": [{"line": number, "text": text} for number, text in proposal.lines],
            "quoted": proposal.quoted,
            "hits": proposal.hits,
        },
    }


def as_text(records: Sequence[ToReread]) -> Iterator[str]:
    """Yield the lines for a terminal. They hold text of the records and of the source as it is."""
    shown: set[tuple[Hunk, ...]] = set()  # a file may be cited whole in many places
    for record in records:
        since = " and ".join(commit[:7] for commit in record.commits.values())
        yield f"{record.name} ({record.at}), last read at {since}"
        if record.causes:
            yield f"  It rests on {', '.join(record.causes)}."
        yield from (f"  | {line}".rstrip() for line in record.text.split("\n") if record.text)
        for change in record.changes:
            yield from ("", f"  {headline(change)}")
            yield from (f"    {line}".rstrip() for line in _details(change, is_repeated=change.hunks in shown))
            if change.hunks:
                shown.add(change.hunks)
        yield ""
    yield f"{count(len(records), 'record')} to reread" if records else "Nothing to reread"


def headline(change: Change) -> str:
    kind = f"{change.item.kind} {kind_of_evidence(change.item).preposition}"
    note = f" ({change.note})" if change.note else ""
    return f"{change.item.at} {change.state}: {kind} {_cited(change)}{note}"


def _cited(change: Change) -> str:
    return kind_of_evidence(change.item).full_name(change.item, change.cited)


def _details(change: Change, *, is_repeated: bool) -> Iterator[str]:
    yield from ["The diff is shown above."] if is_repeated else _first_of(list(_diff(change.hunks)))
    yield from _first_of([f"{hit.path}:{hit.line} | {hit.text}" for hit in change.hits])
    if change.proposal is None:
        yield "No proposal: cite what has taken its place, without the stamp, or remove it."
    elif change.proposal.lines or change.proposal.hits is not None or change.proposal.citation != change.cited:
        yield from _proposed(change.proposal)


def _proposed(proposal: Proposal) -> Iterator[str]:
    yield f"Proposed: {place_of(proposal.citation) if proposal.hits is None else count_hits(proposal.hits)}"
    width = len(str(proposal.lines[-1][0])) if proposal.lines else 0
    yield from _first_of([f"{number:{width}} | {text}" for number, text in proposal.lines])


def _diff(hunks: Iterable[Hunk]) -> Iterator[str]:
    for hunk in hunks:
        old, new = (sum(line[0] != sign for line in hunk.lines) for sign in "+-")
        yield f"@@ -{hunk.old_first},{old} +{hunk.new_first},{new} @@"
        yield from hunk.lines


def _first_of(lines: Sequence[str]) -> Iterator[str]:
    yield from (shorten(line, _MAX_WIDTH) for line in lines[:_MAX_LINES])
    if len(lines) > _MAX_LINES:
        yield f"and {count(len(lines) - _MAX_LINES, 'more line')}, which --format json has"
