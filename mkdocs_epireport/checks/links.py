"""Rules on references and relations."""

from collections import defaultdict
from collections.abc import Iterator

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.model.analysis import Analysis, Link
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, PART_OF, SUPERSEDED_BY
from mkdocs_epireport.model.wording import shorten


def bad_references(analysis: Analysis) -> Iterator[Finding]:
    suggestions = IdSuggestions([*analysis.records, *analysis.sources])
    binding = _binding_references(analysis)
    # An analysis that cites SRC-1 and lacks it has one fault, which is reported with its evidence.
    cites = any(document.anchors or document.quotations for document in analysis.documents.values())
    for reference, target in analysis.targets.items():
        at, named = reference.at, target.record
        is_unknown = named is not None and analysis.name is not None and not analysis.declares(named)
        if named and is_unknown and not analysis.may_declare_unread(named) and not (cites and named == MAIN_SOURCE):
            is_error = reference.formal or reference.href is not None or reference in binding
            code = "unknown-id" if is_error else "unknown-mention"
            hint = f"it is now {now}" if (now := analysis.former_ids.get(named)) else suggestions.hint(named)
            yield Finding(code, at, f"{shorten(named)} is not declared", hint, reference.record)
        elif target.other_record and not is_unknown:
            message = f"the link says {named} but leads to {target.other_record}"
            hint = "correct the text or the target; a bare ID links by itself"
            yield Finding("wrong-link", at, message, hint, reference.record)
        elif target.broken and not is_unknown:
            yield Finding("broken-link", at, target.broken, target.remedy, reference.record)


def _binding_references(analysis: Analysis) -> set[Reference]:
    """Bare IDs that are more than prose: the subject of an annotation, and the ends of an amendment."""
    documents = analysis.documents.values()
    ends = [end for doc in documents for statement in doc.statements for end in statement[1:]]
    subjects = {reference for doc in documents for reference, _ in doc.annotations}
    return subjects | {end for end in ends if isinstance(end, Reference)}


def cycles(analysis: Analysis) -> Iterator[Finding]:
    links = analysis.declared_links()
    for relation in (PART_OF, SUPERSEDED_BY):
        outgoing: dict[str, dict[str, Link]] = defaultdict(dict)
        for link in links:
            if link.relation == relation:
                outgoing[str(link.origin)].setdefault(link.to, link)
        for link, cycle in _closing_links(outgoing):
            message = f"{relation} runs in a cycle: {shorten(' → '.join(cycle), 400)}"
            yield Finding("relation-cycle", link.at, message, "remove one of these links", str(link.origin))


def _closing_links(outgoing: dict[str, dict[str, Link]]) -> Iterator[tuple[Link, list[str]]]:
    """Depth first and without recursion, since a chain may be long."""
    finished: set[str] = set()
    for start in sorted(outgoing):
        path = {} if start in finished else {start: iter(outgoing[start].values())}
        while path:
            current = next(reversed(path))
            link = next(path[current], None)
            if link is None:
                finished.add(path.popitem()[0])
            elif link.to in path:
                names = list(path)
                yield link, [*names[names.index(link.to) :], link.to]
            elif link.to not in finished:
                path[link.to] = iter(outgoing.get(link.to, {}).values())


def superseded_citations(analysis: Analysis) -> Iterator[Finding]:
    successors: dict[str | None, list[str]] = defaultdict(list)
    for superseded, successor in analysis.pairs(SUPERSEDED_BY):
        successors[superseded].append(successor)
    documents = analysis.documents.values()
    stating = {end for doc in documents for s in doc.statements if s.relation == SUPERSEDED_BY for end in s[1:]}
    seen = set()
    for reference, target in analysis.targets.items():
        old = target.record
        if not reference.formal or old not in successors or reference in stating or reference.record == old:
            continue
        if (place := (reference.at.file, reference.at.line, old)) not in seen:
            seen.add(place)
            hint = f"name {' and '.join(successors[old])}, unless the old record is meant"
            yield Finding("superseded-citation", reference.at, f"{old} is superseded", hint, reference.record)
