"""What a reviewer reads first: the risks of a change, and the claims that it affects."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeAlias

from mkdocs_epireport.formats.outline import Item, Line, Part, Styled, code, named, word_diff
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.review.analysis_diff import AnalysisDiff
from mkdocs_epireport.review.risks.base import Risk

# The URL of a place, given whether it is in the base.
UrlOf: TypeAlias = Callable[[Span, bool], str | None]

_ON_A_SCREEN = 12
_OF_A_KIND = 3  # more of these share a line, where there is not room for all
_ON_A_LINE = 60
_BRIEF_REASONS = 2


def risk_parts(risks: Sequence[Risk], url_of: UrlOf, *, is_brief: bool) -> tuple[Part, Part]:
    """All risks, and what had to be left out of that to be brief."""
    items, details = [], []
    for kind, group in groupby(risks, lambda risk: risk.kind):
        alike = list(group)
        if is_brief and len(risks) > _ON_A_SCREEN and len(alike) > _OF_A_KIND:
            items.append(_on_one_line(Styled("strong", kind), [_name(risk, url_of) for risk in alike]))
            details += [_item(risk, url_of) for risk in alike]
        else:
            items += [_item(risk, url_of) for risk in alike]
    return Part(f"Risks ({len(risks)})", items), Part(f"Risks in detail ({len(details)})", details, is_folded=True)


def claim_parts(analyses: Sequence[AnalysisDiff], url_of: UrlOf, *, is_brief: bool) -> tuple[list[Part], list[Part]]:
    """As `risk_parts`. Where there is not room for all, those of each analysis share a line."""
    total = sum(len(found.affected_claims) for found in analyses)
    if not is_brief or total <= _ON_A_SCREEN:
        return [_claims(found, url_of, is_brief) for found in analyses], []
    items = [
        _on_one_line(
            code(str(found.name)), [code(claim, _url(found, claim, url_of)) for claim in found.affected_claims]
        )
        for found in analyses
        if found.affected_claims
    ]
    details = [_claims(found, url_of, is_brief=False)._replace(is_folded=True) for found in analyses]
    return [Part(f"Affected claims ({total})", items)], details


def linked_record(found: AnalysisDiff, name: str, url_of: UrlOf) -> Line:
    record = found.records[name]
    return named(name, record.title if record.label else None, _url(found, name, url_of))


def _url(found: AnalysisDiff, name: str, url_of: UrlOf) -> str | None:
    return url_of(found.records[name].at, name in found.removed)


def _claims(found: AnalysisDiff, url_of: UrlOf, is_brief: bool) -> Part:
    items = []
    for claim, reasons in found.affected_claims.items():
        line = linked_record(found, claim, url_of)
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


def _name(risk: Risk, url_of: UrlOf) -> Styled:
    return code(risk.record or str(risk.at), url_of(risk.at, risk.is_in_base))


def _item(risk: Risk, url_of: UrlOf) -> Item:
    place: Line = [code(str(risk.at), url_of(risk.at, risk.is_in_base)), " in the base" * risk.is_in_base]
    subject: Line = [code(risk.record), ": "] if risk.record else []
    return Item(
        [Styled("strong", risk.kind), " ", *subject, risk.message, " (", *place, ")"],
        [word_diff(*risk.words)] if risk.words else [],
    )
