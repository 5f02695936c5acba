"""A diff as JSON, and as an outline that puts first what needs attention."""

from collections.abc import Iterator
from typing import Any

from mkdocs_epireport.formats.findings import as_data
from mkdocs_epireport.formats.outline import Item, Line, Outline, Part, Styled, code, named, word_diff
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.wording import count
from mkdocs_epireport.review.changes import Change
from mkdocs_epireport.review.diff import AnalysisDiff, Diff

# Changes that fit on a screen are shown at once.
_UNFOLDED_CHANGES = 6


def as_json(diff: Diff) -> dict[str, Any]:
    return {
        "version": 1,
        "base": diff.base,
        "head": diff.head,
        "analyses": [
            {
                "name": found.name,
                "state": found.state,
                "renamed_from": found.renamed_from,
                "pins": [{"source": pin.source, "from": pin.old, "to": pin.new} for pin in found.pins],
                "added": found.added,
                "removed": found.removed,
                "moved": list(found.moved),
                "moves": [{"id": name, "from": old, "to": new} for name, (old, new) in found.moved.items()],
                "changed": [{"id": name, "changes": _as_data(changes)} for name, changes in found.changed.items()],
                "reports": [
                    {"file": name or None, "changes": _as_data(changes)} for name, changes in found.reports.items()
                ],
                "affected_claims": list(found.affected_claims),
                "reasons": found.affected_claims,
            }
            for found in diff.analyses
        ],
        "new_findings": list(map(as_data, diff.new_findings)),
        "fixed_findings": list(map(as_data, diff.fixed_findings)),
    }


def _as_data(changes: list[Change]) -> list[dict[str, Any]]:
    return [change._asdict() for change in changes]


def as_outline(diff: Diff) -> Outline:
    problems = [finding for finding in diff.new_findings if finding.level != "notice"]
    notices = diff.new_findings[len(problems) :]
    parts = [
        Part("New errors and warnings", [_finding(finding, [["hint: ", finding.hint]]) for finding in problems]),
        Part("Analyses and pins", [item for found in diff.analyses for item in _analysis(found)]),
        *(Part(f"Affected claims in {found.name}", _claims(found), found.state == "added") for found in diff.analyses),
        *(part for found in diff.analyses for part in _records(found)),
        Part(f"New notices ({len(notices)})", [_finding(finding, []) for finding in notices], is_folded=True),
        Part(
            f"Fixed findings ({len(diff.fixed_findings)})",
            [_finding(f, []) for f in diff.fixed_findings],
            is_folded=True,
        ),
    ]
    return Outline("Changes to the records", _summary(diff), parts)


def _summary(diff: Diff) -> str:
    if not (diff.analyses or diff.new_findings or diff.fixed_findings):
        return f"No change to the records since {diff.base[:7]}."

    def total(name: str) -> int:
        return sum(len(getattr(found, name)) for found in diff.analyses)

    levels = [finding.level for finding in diff.new_findings]
    records = [
        f"{count(total(fate), 'record')} {fate}" for fate in ("changed", "added", "removed", "moved") if total(fate)
    ]
    return (
        f"Since {diff.base[:7]}: {', '.join(records) or 'no record changed'}, "
        f"{count(total('affected_claims'), 'claim')} affected; "
        f"{count(levels.count('error'), 'new error')}, {count(levels.count('warning'), 'new warning')}, "
        f"{count(len(diff.fixed_findings), 'finding')} fixed."
    )


def _finding(finding: Finding, details: list[Line]) -> Item:
    return Item(
        [code(str(finding.at)), " ", Styled("strong", finding.level), " ", code(finding.code), " ", finding.message],
        details,
    )


def _analysis(found: AnalysisDiff) -> Iterator[Item]:
    name = code(found.name)
    if found.renamed_from:
        yield Item([name, " was renamed from ", code(found.renamed_from)])
    elif found.state != "changed":
        yield Item([name, f" was {found.state}"])
    for source, old, new in found.pins:
        if old and new:
            yield Item([name, f": the pin of {source} moved from ", code(old), " to ", code(new)])
        else:
            yield Item(
                [
                    name,
                    f": {source} is pinned at " if new else f": {source} is no longer pinned at ",
                    code(new or old or ""),
                ]
            )
    if found.unverified:
        yield Item(
            [name, ": ", Styled("strong", f"{found.unverified} of its anchors and quotations could not be checked")]
        )


def _claims(found: AnalysisDiff) -> list[Item]:
    return [
        Item(named(claim, found.labels.get(claim)), [[reason] for reason in reasons])
        for claim, reasons in found.affected_claims.items()
    ]


def _records(found: AnalysisDiff) -> Iterator[Part]:
    is_long = sum(map(len, found.changed.values())) > _UNFOLDED_CHANGES
    groups = (
        (
            "Changed records",
            [Item(named(name, found.labels.get(name)), list(map(_change, c))) for name, c in found.changed.items()],
            is_long,
        ),
        (
            "Removed records",
            [Item(named(name, found.labels.get(name))) for name in found.removed],
            len(found.removed) > _UNFOLDED_CHANGES,
        ),
        (
            "Added records",
            [Item(named(name, found.labels.get(name))) for name in found.added],
            len(found.added) > _UNFOLDED_CHANGES,
        ),
        (
            "Moved records",
            [Item([code(name), ": ", code(old), " → ", code(new)]) for name, (old, new) in found.moved.items()],
            True,
        ),
        (
            "Other text",
            [
                Item([code(name) if name else "Evidence and links outside records"], list(map(_change, c)))
                for name, c in found.reports.items()
            ],
            True,
        ),
    )
    yield from (Part(f"{title} in {found.name} ({len(items)})", items, is_folded) for title, items, is_folded in groups)


def _change(change: Change) -> Line:
    what = f"{change.kind} ({change.name})" if change.name else change.kind
    if change.old is None or change.new is None:
        fate, span = (
            ("added", Styled("new", change.new)) if change.new else ("removed", Styled("old", change.old or ""))
        )
        return [f"{what} {fate}: ", span]
    if change.kind == "status":
        return [f"{what}: ", change.old, " → ", Styled("strong", change.new)]
    return [f"{what}: ", *word_diff(change.old, change.new)]
