"""A diff as an outline, as annotations for GitHub, and as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, TypeAlias

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.citations import EVIDENCE_KINDS, kinds_to_name
from mkdocs_epireport.model.findings import Finding, LeftOut, grouped
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import and_list, count, shorten
from mkdocs_epireport.review.analysis_diff import AnalysisDiff, RecordSummary
from mkdocs_epireport.review.changes import Change
from mkdocs_epireport.review.diff import Diff
from mkdocs_epireport.review.drift_formats import analysis_json, drift_summary, evidence_items, evidence_parts
from mkdocs_epireport.review.finding_formats import annotation
from mkdocs_epireport.review.forge_links import ForgeLinks
from mkdocs_epireport.review.output import Item, Line, Outline, Part, Styled, code, named, word_diff
from mkdocs_epireport.review.pin_changes import PinChanges
from mkdocs_epireport.review.risks import Risk

# The URL of a place, given whether it is in the base.
UrlOf: TypeAlias = Callable[[Span, bool], str | None]
# The permalink of a piece of evidence, given how `diff` describes it and whether it is in the base.
PermalinkOf: TypeAlias = Callable[[str, bool], str | None]

_ON_A_SCREEN = 12
_OF_A_KIND = 3  # more of these share a line, where there is not room for all
_ON_A_LINE = 60
_BRIEF_REASONS = 2
_UNFOLDED = 6  # changes that fit on a screen are shown at once


def as_outline(diff: Diff, forge: ForgeLinks | None = None, *, is_grouped: bool = False) -> Outline:
    """Lay out a diff for a reader.

    For a forge, it has links and is brief: the risks and the affected claims keep to one screen, and a moved pin
    lists only what needs a reader. A grouped outline shows only the first few findings of each cause.
    """
    url_of: UrlOf = forge.url_or_path if forge else lambda *_: None
    is_brief = forge is not None

    def listed(findings: list[Finding], item_of: Callable[[Finding], Item]) -> list[Item]:
        shown = grouped(findings) if is_grouped else findings
        return [Item([each.describe()]) if isinstance(each, LeftOut) else item_of(each) for each in shown]

    problems = [finding for finding in diff.new_findings if finding.level != "notice"]
    notices = diff.new_findings[len(problems) :]
    fixed = [replace(finding, edits=(), command=None) for finding in diff.fixed_findings]  # they need no remedy
    risks, risks_in_detail = _risk_parts(diff.risks, url_of, is_brief=is_brief)
    claims, claims_in_detail = _claim_parts(diff.analyses, url_of, is_brief=is_brief)
    parts = [
        risks,
        *claims,
        Part("New errors and warnings", listed(problems, lambda f: _finding(f, url_of(f.at, False), f.hint))),
        Part(
            "Analyses and pins",
            [item for found in diff.analyses for item in (*analysis_items(found), *_pins(found, forge))],
        ),
        *(part for found in diff.analyses for part in _records(found, url_of, forge)),
        risks_in_detail,
        *claims_in_detail,
        *(part for found in diff.analyses for part in (_to_read(found, forge) if forge else _drift(found))),
        Part(f"Pages outside any analysis ({len(diff.pages)})", _files(diff.pages, lambda *_: None), is_folded=True),
        Part(
            f"New notices ({len(notices)})", listed(notices, lambda f: _finding(f, url_of(f.at, False))), is_folded=True
        ),
        Part(
            f"Fixed findings ({len(fixed)})",
            listed(fixed, lambda f: _finding(f, None)),
            is_folded=True,
        ),
    ]
    return Outline("Changes to the records", _summary(diff), parts)


def _summary(diff: Diff) -> str:
    if not (diff.risks or diff.analyses or diff.pages or diff.new_findings or diff.fixed_findings):
        return f"No change to the records since {diff.base[:7]}."

    def total(name: str) -> int:
        return sum(len(getattr(found, name)) for found in diff.analyses)

    levels = [finding.level for finding in diff.new_findings]
    events = ("changed", "added", "removed", "renamed", "moved")
    records = [f"{count(total(event), 'record')} {event}" for event in events if total(event)]
    return (
        f"Since {diff.base[:7]}: {', '.join(records) or 'no record changed'}, "
        f"{count(total('affected_claims'), 'claim')} affected; {count(len(diff.risks), 'risk')}, "
        f"{count(levels.count('error'), 'new error')}, {count(levels.count('warning'), 'new warning')}, "
        f"{count(len(diff.fixed_findings), 'finding')} fixed."
    )


def _finding(finding: Finding, url: str | None, hint: str | None = None) -> Item:
    place, level = code(str(finding.at), url), Styled("strong", finding.level)
    details = [[line] for line in f"hint: {hint}".split("\n")] if hint else []
    return Item([place, " ", level, " ", code(finding.code), " ", finding.message], details)


def _risk_parts(risks: Sequence[Risk], url_of: UrlOf, *, is_brief: bool) -> tuple[Part, Part]:
    """Return the part that lists all risks, and a folded part with what it leaves out to be brief."""
    items, details = [], []
    for kind, group in groupby(risks, lambda risk: risk.kind):
        alike = list(group)
        if is_brief and len(risks) > _ON_A_SCREEN and len(alike) > _OF_A_KIND:
            items.append(_on_one_line(Styled("strong", kind), [_risk_name(risk, url_of) for risk in alike]))
            details += [_risk_item(risk, url_of) for risk in alike]
        else:
            items += [_risk_item(risk, url_of) for risk in alike]
    return Part(f"Risks ({len(risks)})", items), Part(f"Risks in detail ({len(details)})", details, is_folded=True)


def _risk_name(risk: Risk, url_of: UrlOf) -> Styled:
    return code(risk.record or str(risk.at), url_of(risk.at, risk.is_in_base))


def _risk_item(risk: Risk, url_of: UrlOf) -> Item:
    place: Line = [code(str(risk.at), url_of(risk.at, risk.is_in_base)), " in the base" if risk.is_in_base else ""]
    subject: Line = [code(risk.record), ": "] if risk.record else []
    return Item(
        [Styled("strong", risk.kind), " ", *subject, risk.message, " (", *place, ")"],
        [word_diff(*risk.words)] if risk.words else [],
    )


def _claim_parts(analyses: Sequence[AnalysisDiff], url_of: UrlOf, *, is_brief: bool) -> tuple[list[Part], list[Part]]:
    """Return the parts that list the affected claims, and folded parts with what they leave out to be brief."""
    total = sum(len(found.affected_claims) for found in analyses)
    if not is_brief or total <= _ON_A_SCREEN:
        return [_claims(found, url_of, is_brief) for found in analyses], []
    items = [
        _on_one_line(code(found.name), [code(claim, _url(found, claim, url_of)) for claim in found.affected_claims])
        for found in analyses
        if found.affected_claims
    ]
    details = [_claims(found, url_of, is_brief=False)._replace(is_folded=True) for found in analyses]
    return [Part(f"Affected claims ({total})", items)], details


def _claims(found: AnalysisDiff, url_of: UrlOf, is_brief: bool) -> Part:
    items = []
    for claim, reasons in found.affected_claims.items():
        line = _linked_record(found, claim, url_of)
        if is_brief:
            more = f"; and {len(reasons) - _BRIEF_REASONS} more" if len(reasons) > _BRIEF_REASONS else ""
            items.append(Item([*line, ": ", "; ".join(reasons[:_BRIEF_REASONS]), more]))
        else:
            items.append(Item(line, [[reason] for reason in reasons]))
    return Part(f"Affected claims in {found.name}", items, is_folded=found.state == "added")


def _on_one_line(title: Styled, names: Sequence[Styled]) -> Item:
    listed = [span for name in names[:_ON_A_LINE] for span in (", ", name)][1:]
    more = f" and {len(names) - _ON_A_LINE} more" if len(names) > _ON_A_LINE else ""
    return Item([title, f" ({len(names)}): ", *listed, more])


def _linked_record(found: AnalysisDiff, name: str, url_of: UrlOf) -> Line:
    record = found.records[name]
    return named(name, record.title if record.label else None, _url(found, name, url_of))


def _url(found: AnalysisDiff, name: str, url_of: UrlOf) -> str | None:
    return url_of(found.records[name].at, name in found.removed)


def analysis_items(found: AnalysisDiff) -> Iterator[Item]:
    """Say what became of an analysis as a whole, and how much of its evidence could not be checked."""
    name = code(found.name)
    if found.renamed_from:
        yield Item([name, " was renamed from ", code(found.renamed_from)])
    elif found.state != "changed":
        yield Item([name, f" was {found.state}"])
    if found.unverified:
        kinds = and_list(sorted(EVIDENCE_KINDS[kind] for kind in kinds_to_name(found.unverified)))
        warning = f"{found.unverified.total()} of its {kinds} could not be checked"
        yield Item([name, ": ", Styled("strong", warning)])


def _pins(found: AnalysisDiff, forge: ForgeLinks | None) -> Iterator[Item]:
    name = code(found.name)
    for pin in found.pins:
        old, new = pin.described
        if old and new:
            tally = [[drift_summary([pin.drift])]] if pin.drift else []
            link = _links({"compare": PinChanges(pin, forge.revisions).compare_url if forge else None})
            yield Item([name, f": the pin of {pin.source} moved from ", code(old), " to ", code(new), *link], tally)
        else:
            yield Item([name, f": {pin.source} is {'' if new else 'no longer '}pinned at ", code(new or old or "")])


def _links(urls: Mapping[str, str | None]) -> Line:
    """Write in brackets each word that has a URL, as a link to it."""
    links = [span for word, url in urls.items() if url for span in (", ", Styled("plain", word, url))]
    return [" (", *links[1:], ")"] if links else []


def _to_read(found: AnalysisDiff, forge: ForgeLinks) -> Iterator[Part]:
    """Yield the evidence that each moved pin has changed, with its permalinks at both commits."""
    for pin in found.pins:
        items = [
            item._replace(line=[*item.line, *_links({"before": each.old_url, "after": each.new_url})])
            for each in PinChanges(pin, forge.revisions).evidence
            for item in evidence_items(each.pieces)
        ]
        title = f"At the new pin of {pin.source} in {found.name}: Changed or gone ({len(items)})"
        yield Part(title, items, is_folded=len(items) > _UNFOLDED)


def _drift(found: AnalysisDiff) -> Iterator[Part]:
    """Yield the drift at each moved pin, without its affected claims: those are listed with the analysis."""
    for pin in found.pins:
        if not pin.drift:
            continue
        for part in list(evidence_parts(pin.drift))[1:]:
            yield part._replace(title=f"At the new pin of {pin.source} in {found.name}: {part.title}")


def _records(found: AnalysisDiff, url_of: UrlOf, forge: ForgeLinks | None) -> Iterator[Part]:
    permalink: PermalinkOf = partial(forge.permalink, found) if forge else lambda *_: None

    def part(title: str, items: Sequence[Item], size: int = _UNFOLDED + 1) -> Part:
        return Part(f"{title} in {found.name} ({len(items)})", items, is_folded=size > _UNFOLDED)

    changed = [
        Item(_linked_record(found, name, url_of), _lines(changes, permalink)) for name, changes in found.changed.items()
    ]
    yield part("Changed records", changed, sum(map(len, found.changed.values())))
    for title, summaries in (("Removed records", found.removed), ("Added records", found.added)):
        items = [
            Item(_linked_record(found, name, url_of), list(_about(each, permalink, name in found.removed)))
            for name, each in summaries.items()
        ]
        yield part(title, items, 2 * len(items))
    yield part("Other text", _files(found.reports, permalink))
    renamed = [Item([code(old), " → ", *_linked_record(found, new, url_of)]) for old, new in found.renamed.items()]
    yield part("Renamed records", renamed, len(renamed))
    moves = found.moved.items()
    yield part("Moved records", [Item([code(name), ": ", code(old), " → ", code(new)]) for name, (old, new) in moves])


def _about(summary: RecordSummary, permalink: PermalinkOf, is_in_base: bool) -> Iterator[Line]:
    def place(evidence: Described) -> Styled:
        return code(evidence.place, permalink(str(evidence), is_in_base))

    if summary.record.status:
        yield ["status: ", ", ".join(f"{value} ({layer})" for layer, value in summary.record.status.items())]
    if summary.opening:
        yield ["text: ", summary.opening]
    anchors = [span for each in summary.evidence if each.kind == "anchor" for span in (", ", place(each))]
    if anchors:
        yield ["anchors: ", *anchors[1:]]
    for each in summary.evidence:
        if each.kind != "anchor":
            yield [f"{each.kind} (", place(each), "): ", shorten(each.text or "")]
    if not summary.evidence:
        yield ["no evidence"]


def _files(changes: Mapping[str, list[Change]], permalink: PermalinkOf) -> list[Item]:
    return [Item([code(name)], _lines(each, permalink)) for name, each in changes.items()]


def _lines(changes: list[Change], permalink: PermalinkOf) -> list[Line]:
    def links(change: Change) -> Line:
        if change.kind not in EVIDENCE_KINDS:
            return []
        old, new = (text and f"{change.name} {text}".strip() for text in (change.old, change.new))
        return _links({"before": old and permalink(old, True), "after": new and permalink(new, False)})

    return [[*change_line(change), *links(change)] for change in changes]


def change_line(change: Change) -> Line:
    kind, name, old, new = change
    what = f"{kind} ({name})" if name else kind
    if old is None or new is None:
        return [f"{what} added: ", Styled("new", new)] if new else [f"{what} removed: ", Styled("old", old or "")]
    if kind in ("status", "place"):
        return [f"{what}: ", shorten(old, 200), " → ", Styled("strong", shorten(new, 200))]
    if kind == "indentation":
        old, new = (_with_visible_spaces(text) for text in (old, new))
    return [f"{what}: ", *word_diff(old, new)]


def _with_visible_spaces(code_block: str) -> str:
    """Write a code block with signs for its whitespace, so that a word diff takes each line as one word."""
    return " ".join(f"{line}⏎" for line in code_block.replace(" ", "·").replace("\t", "→").split("\n"))


def risk_annotations(diff: Diff, prefix: str) -> Iterator[str]:
    """Yield a GitHub annotation for each risk. One about what was removed stands at the top of its file."""
    for risk in diff.risks:
        file = paths.join(prefix, risk.at.file)
        at = Span(file) if risk.is_in_base else risk.at._replace(file=file)
        yield annotation("warning", at, risk.kind, ": ".join(filter(None, (risk.record, risk.message))))


def as_json(diff: Diff) -> dict[str, Any]:
    return {
        "version": 1,
        "base": diff.base,
        "head": diff.head,
        "risks": list(map(_risk_json, diff.risks)),
        "analyses": list(map(_analysis_json, diff.analyses)),
        "pages": _changes_json("file", diff.pages),
        "new_findings": [public.as_data(public.Finding.of(each)) for each in diff.new_findings],
        "fixed_findings": [public.as_data(public.Finding.of(each)) for each in diff.fixed_findings],
    }


def _risk_json(risk: Risk) -> dict[str, Any]:
    return {
        "kind": risk.kind,
        "analysis": risk.analysis,
        "record": risk.record,
        "message": risk.message,
        "file": risk.at.file,
        "line": risk.at.line,
        "side": "base" if risk.is_in_base else "head",
    }


def _analysis_json(found: AnalysisDiff) -> dict[str, Any]:
    return {
        "name": found.name,
        "state": found.state,
        "renamed_from": found.renamed_from,
        "pins": [{"source": pin.source, "from": pin.described[0], "to": pin.described[1]} for pin in found.pins],
        "drift": [analysis_json(pin.drift) for pin in found.pins if pin.drift],
        "added": sorted([*found.added, *found.renamed.values()]),
        "removed": sorted([*found.removed, *found.renamed]),
        "renamed": [{"from": old, "to": new} for old, new in found.renamed.items()],
        "added_records": list(map(_summary_json, found.added.values())),
        "removed_records": list(map(_summary_json, found.removed.values())),
        "moved": list(found.moved),
        "moves": [{"id": name, "from": old, "to": new} for name, (old, new) in found.moved.items()],
        "changed": _changes_json("id", found.changed),
        "reports": _changes_json("file", found.reports),
        "affected_claims": list(found.affected_claims),
        "reasons": found.affected_claims,
    }


def _summary_json(summary: RecordSummary) -> dict[str, Any]:
    record = summary.record
    return {
        "id": record.id,
        "label": record.label,
        "status": record.status,
        "opening": summary.opening,
        "evidence": [{"kind": each.kind, "place": each.place, "text": each.text} for each in summary.evidence],
        "file": record.at.file,
        "line": record.at.line,
    }


def _changes_json(key: str, by_owner: Mapping[str, list[Change]]) -> list[dict[str, Any]]:
    return [{key: owner, "changes": [each._asdict() for each in changes]} for owner, changes in by_owner.items()]
