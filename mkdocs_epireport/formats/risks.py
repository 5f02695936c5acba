"""The risks of a change as the part of an outline that a reviewer reads first."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeAlias

from mkdocs_epireport.formats.outline import Item, Line, Part, Styled, code, word_diff
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.review.risks.base import Risk

# The URL of a place, given whether it is in the base.
UrlOf: TypeAlias = Callable[[Span, bool], str | None]

_ON_A_SCREEN = 12
_OF_A_KIND = 3  # more of these share a line, where there is not room for all
_ON_A_LINE = 60


def risk_parts(risks: Sequence[Risk], url_of: UrlOf, *, is_brief: bool) -> tuple[Part, Part]:
    """All risks, and what had to be left out of that to be brief."""
    items, details = [], []
    for kind, group in groupby(risks, lambda risk: risk.kind):
        alike = list(group)
        if is_brief and len(risks) > _ON_A_SCREEN and len(alike) > _OF_A_KIND:
            names = [span for risk in alike[:_ON_A_LINE] for span in (", ", _name(risk, url_of))][1:]
            more = f" and {len(alike) - _ON_A_LINE} more" if len(alike) > _ON_A_LINE else ""
            items.append(Item([Styled("strong", kind), f" ({len(alike)}): ", *names, more]))
            details += [_item(risk, url_of) for risk in alike]
        else:
            items += [_item(risk, url_of) for risk in alike]
    return Part(f"Risks ({len(risks)})", items), Part(f"Risks in detail ({len(details)})", details, is_folded=True)


def _name(risk: Risk, url_of: UrlOf) -> Styled:
    return code(risk.record or str(risk.at), url_of(risk.at, risk.is_in_base))


def _item(risk: Risk, url_of: UrlOf) -> Item:
    place: Line = [code(str(risk.at), url_of(risk.at, risk.is_in_base)), " in the base" * risk.is_in_base]
    subject: Line = [code(risk.record), ": "] if risk.record else []
    return Item(
        [Styled("strong", risk.kind), " ", *subject, risk.message, " (", *place, ")"],
        [word_diff(*risk.words)] if risk.words else [],
    )
