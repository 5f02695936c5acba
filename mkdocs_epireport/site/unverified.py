"""The evidence that is not verified: how much there is for each cause, and what a reader is told of the cause."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import count_evidence
from mkdocs_epireport.model.results import Checked, Evidence, SourceState
from mkdocs_epireport.model.wording import and_list, shorten

_Outcome: TypeAlias = Literal["failed", "stale", "unverified"]

_UNREAD = "could not be read when this site was built"
_CAUSES = {
    "not-found": "the text is not in the cited file",
    "ambiguous": "the text is in the cited file more than once",
    "missing-path": "the pinned commit has no such file",
    "missing-symbol": "the file has no such definition or heading",
    "mismatch": "the source has another number of hits",
    "differs": "the author's copy differs from the linked lines",
    "stale": "it holds at another commit, and has not been read at the pin",
}


class Unverified(NamedTuple):
    """An amount of evidence that is not verified, all for one cause."""

    amount: str  # "2 quotations and 1 anchor"
    is_plural: bool
    cause: str
    outcome: _Outcome

    @property
    def has_failed(self) -> bool:
        return self.outcome == "failed"

    @property
    def lacks_source(self) -> bool:
        return self.cause.endswith(_UNREAD)


def unverified_in(evidence: Evidence) -> list[Unverified]:
    """Count the evidence that is not verified, for each cause. What has failed comes first."""
    unread = _unread_sources(evidence)
    amounts: dict[tuple[str, _Outcome], Counter[str]] = defaultdict(Counter)
    for item, result in evidence.results():
        if result.status != "verified":
            outcome: _Outcome = result.status if result.status in ("stale", "unverified") else "failed"
            reason = result.reason or "it could not be read"
            cause = _CAUSES.get(result.status) or unread.get(reason) or shorten(reason.partition("; ")[0], 160)
            amounts[cause, outcome][item.kind] += 1
    found = [Unverified(_amount(kinds), kinds.total() > 1, *cause) for cause, kinds in amounts.items()]
    return sorted(found, key=lambda each: not each.has_failed)


def _amount(kinds: Counter[str]) -> str:
    return and_list([count_evidence(number, kind) for kind, number in kinds.items()])


def for_readers(checked: Checked) -> Checked:
    """Say of each unavailable source only that it could not be read. The cause and the remedy are for the author."""
    evidence = checked.evidence
    if not evidence.lacks_a_commit:
        return checked
    unread = _unread_sources(evidence)

    def reworded(state: SourceState) -> SourceState:
        return state._replace(reason=unread.get(state.reason or ""))

    evidence = replace(
        evidence,
        sources={name: reworded(state) for name, state in evidence.sources.items()},
        stamps=tuple((source, reworded(state)) for source, state in evidence.stamps),
        by_kind={
            kind: {item: each._replace(reason=unread.get(each.reason, each.reason)) for item, each in results.items()}
            for kind, results in evidence.by_kind.items()
        },
        source_changes=tuple(
            each._replace(problem=each.problem and f"one of the two commits {_UNREAD}")
            for each in evidence.source_changes
        ),
    )
    # A bad pin is a fault in the records, which a page shows like any other.
    hidden = {each for each in checked.findings if each.message in unread and each.code != "bad-pin"}
    findings = tuple(
        replace(each, message=unread[each.message], hint="") if each in hidden else each for each in checked.findings
    )
    return replace(checked, evidence=evidence, findings=findings)


def _unread_sources(evidence: Evidence) -> dict[str, str]:
    """Map the reason why each source is unavailable, at its pin or at a stamp, to a reader's words for it."""
    states = [(f"{source.id} at {source.revision[:7]}", state) for source, state in evidence.stamps]
    states += [(name if len(evidence.sources) > 1 else "the source", state) for name, state in evidence.sources.items()]
    return {state.reason: f"{name} {_UNREAD}" for name, state in states if state.reason}
