"""The edits of `pin`, which turn a page's links at a branch, a tag or a short commit into permalinks.

Each link is first resolved to the commit that its author saw, and then verified there. Each history is read once, and
each commit is opened once, however many links need it.
"""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from mkdocs_epireport.editing.plan import HIDING_CODES, Plan, original
from mkdocs_epireport.evidence.citation_edits import written_urls
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.linked_sources import unpinned_links
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.clone import unreadable_clone
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.source_history import UNSHALLOW, SourceHistory
from mkdocs_epireport.git import history
from mkdocs_epireport.git.objects import ObjectReader
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, work_tree_of
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation, Skipped
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.rewriting import overlap, within
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.loader import read_unit

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_SHORT_COMMIT = re.compile(r"[0-9a-fA-F]{4,63}")
# What follows a URL if it is only the start of a longer one. Punctuation alone may end a sentence.
_MORE_OF_A_URL = r"[.,:;!?*_~]*+(?:[^\W_]|[/#%=&+@-])"
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_DATE_HIDDEN = Unavailable("the page's repository is a shallow clone, which hides when the link was written", UNSHALLOW)


class Link(NamedTuple):
    """A link or an attribution whose URL is not at a full commit."""

    item: Anchor | Quotation
    links: Permalinks  # of its repository

    @property
    def url(self) -> str:
        return str(self.item.citation)

    @property
    def at(self) -> Span:
        return self.item.written.at

    def place(self, url: str) -> Citation:
        """Read the link's own URL, or its permalink."""
        place = self.links.read(url, kind_of_evidence(self.item).quoted(self.item).count("\n") + 1)
        assert place, "it was read when it was found or made"
        return place


class Pinned(NamedTuple):
    """A link with the commit that it is to name."""

    link: Link
    revision: str  # the branch, the tag or the short commit
    commit: str
    permalink: str


class Left(NamedTuple):
    """A link that cannot be pinned."""

    link: Link
    reason: str
    remedy: str


@dataclass(frozen=True)
class Pinning:
    """The edits that pin links, and what they leave."""

    plan: Plan
    pinned: list[Pinned]
    left: list[Left]
    live: list[Link]  # to a whole file or a folder on a branch
    unread: list[Finding]  # why a page, or a part of one, was not read


# When a URL was first committed, None if it never was, or why that is not known.
_Date: TypeAlias = int | Unavailable | None
# The commits that a link may mean, none if it is to stay live, or why they are not known.
_Resolved: TypeAlias = list[Pinned] | Left


def plan_pin(project: Project, pages: Iterable[UnitKey], *, whole_files: bool) -> Pinning:
    """Plan the permalinks of these pages. With `whole_files`, a link to a whole file on a branch gets one too."""
    found: list[Link] = []
    unread: list[Finding] = []
    for key in pages:
        page = read_unit(project.layout, key)
        unread += [finding for finding in page.findings if finding.code in HIDING_CODES]
        unpinned = unpinned_links(page, project.settings)
        found += [Link(item, links) for item, links in unpinned if isinstance(item, Anchor | Quotation)]
    dates = _dates(found, project.settings.root)
    resolved: dict[Link, _Resolved] = {}
    for links in _grouped(found, lambda link: identity_key(link.links.source.identity)):
        resolved |= _resolve_all(links, project.pins, dates, whole_files)
    faults = _faults([each for options in resolved.values() if isinstance(options, list) for each in options], project)
    chosen = [_choose(resolved[link], faults) for link in found if resolved[link]]
    pinned, left, edits = [], [], []
    for outcomes in _grouped(chosen, lambda outcome: outcome.link.at.file):
        for outcome, its_edits in _with_edits(outcomes, original(project.layout, outcomes[0].link.at.file)):
            edits += its_edits
            pinned += [outcome] if isinstance(outcome, Pinned) else []
            left += [outcome] if isinstance(outcome, Left) else []
    return Pinning(Plan(tuple(edits)), pinned, left, [link for link in found if not resolved[link]], unread)


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


# When each link was written


def _dates(links: Sequence[Link], root: Path) -> dict[Link, _Date]:
    """Find when each URL first appeared in the history of its page. A page may be in any repository, or in none."""
    by_page = {(root / each[0].at.file).resolve(): each for each in _grouped(links, lambda link: link.at.file)}
    dates: dict[Link, _Date] = dict.fromkeys(links)
    for files in _grouped(by_page, work_tree_of):
        if top := work_tree_of(files[0]):
            dates |= _dates_in(Repository.at(top), {file.relative_to(top).as_posix(): by_page[file] for file in files})
    return dates


def _dates_in(repository: Repository, pages: Mapping[str, list[Link]]) -> dict[Link, _Date]:
    try:
        versions = history.page_versions(repository, pages)
        with repository.reader() as reader:
            return dict(pair for page, links in pages.items() for pair in _first_seen(links, versions[page], reader))
    except GitFailed as error:
        problem = unreadable_clone(error, "the page's repository")
        return {link: problem for links in pages.values() for link in links}


def _first_seen(
    links: list[Link], versions: list[history.PageVersion], reader: ObjectReader
) -> Iterator[tuple[Link, _Date]]:
    """Yield each link that is in a version of its page, with the date of the oldest such version."""
    for version in versions:
        if not links:
            return
        blob = reader.read([version.blob]).get(version.blob)
        if blob is None or blob.data is None:
            raise GitFailed(f"fatal: the object {version.blob} is missing")
        text = _unescaped(blob.data.decode(errors="replace"))
        seen = {link for link in links if has_url(text, _unescaped(link.url))}
        yield from ((link, _DATE_HIDDEN if version.may_be_older else version.time) for link in seen)
        links = [link for link in links if link not in seen]


def _unescaped(text: str) -> str:
    return html.unescape(_MARKDOWN_ESCAPE.sub("", text))


def has_url(text: str, url: str) -> bool:
    """Tell whether a text has this URL, other than as the start of a longer one."""
    return any(not re.match(_MORE_OF_A_URL, rest) for rest in text.split(url)[1:])


# Which commit each link means


def _resolve_all(
    links: list[Link], pins: Pins, dates: Mapping[Link, _Date], whole_files: bool
) -> dict[Link, _Resolved]:
    """Resolve the links to one source."""
    source = links[0].links.source
    try:
        if fault := pins.declaration_fault(replace(source, revision="0" * 40)):
            raise Unavailable(f"it {fault[0]}", fault[1])
        with pins.history(source.identity) as known:
            return {link: _resolve(link, known, dates[link], whole_files) for link in links}
    except Unavailable as error:
        return {
            link: Left(link, f"the history of its source cannot be had: {error.cause}", error.remedy) for link in links
        }


def _resolve(link: Link, source: SourceHistory, date: _Date, whole_files: bool) -> _Resolved:
    place = link.place(link.url)
    refs = [ref for ref in link.links.possible_refs(link.url) if ref in source.refs]
    is_whole = isinstance(link.item, Anchor) and not (place.ranges or place.has_suffix)
    if is_whole and not whole_files and not all(map(_is_tag, refs)):
        return []
    try:
        commits = [(ref.split("/", 2)[-1], _commit_of(ref, source, date)) for ref in refs]
    except Unavailable as error:
        return Left(link, error.cause, error.remedy)
    revision = place.revision or ""
    if not commits and _SHORT_COMMIT.fullmatch(revision) and (commit := source.full_commit(revision)):
        commits = [(revision, commit)]
    options = [
        Pinned(link, name, commit, permalink)
        for name, commit in dict.fromkeys(commits)
        if (permalink := link.links.at_commit(link.url, name, commit))
    ]
    unknown = f"{source.name} has no branch, tag or single commit that '{shorten(revision)}' names"
    return options or Left(link, unknown, "link to the commit that you mean")


def _is_tag(ref: str) -> bool:
    return ref.startswith("refs/tags/")


def _commit_of(ref: str, source: SourceHistory, date: _Date) -> str:
    """Return the commit of a tag, or the one that a branch had at a date. Raises Unavailable."""
    if _is_tag(ref) or date is None:
        return source.refs[ref]
    if isinstance(date, Unavailable):
        raise Unavailable(date.cause, date.remedy)
    return source.commit_at(ref, date)


# Whether it verifies there


def _faults(options: list[Pinned], project: Project) -> dict[Pinned, Fault]:
    """Verify each link at its commit, as `check` will, and return the faults."""
    faults = {}
    for group in _grouped(options, lambda each: (identity_key(each.link.links.source.identity), each.commit)):
        places = {each: each.link.place(each.permalink) for each in group}
        needs = Needs()
        for each, place in places.items():
            needs.to_read |= dict.fromkeys(kind_of_evidence(each.link.item).files_to_read(each.link.item, place))
        at_commit = replace(group[0].link.links.source, revision=group[0].commit)
        source = OpenSource(
            Permalinks(at_commit, project.settings, reads_folders=True), project.pins, needs, "verdicts"
        )
        for each, place in places.items():
            kind, item = kind_of_evidence(each.link.item), each.link.item
            found = kind.fault_as_written(item) or kind.verify(item, place, source)
            if isinstance(found, Fault):
                faults[each] = source.fault if source.fault and source.fault.message == found.message else found
            elif found is None or isinstance(found, Skipped):
                faults[each] = Fault(f"{shorten(str(place))} cannot be checked")
    return faults


def _choose(options: _Resolved, faults: Mapping[Pinned, Fault]) -> Pinned | Left:
    """Take the one commit at which a link verifies. A tag and a branch may both fit its URL."""
    if isinstance(options, Left):
        return options
    link, sound = options[0].link, [each for each in options if each not in faults]
    if len(sound) > 1:
        remedy = "write refs/heads/ or refs/tags/ before the name"
        return Left(link, "a branch and a tag both fit this URL, and give different commits", remedy)
    if sound:
        return sound[0]
    fault = faults[options[0]]
    return Left(link, f"it would not verify at {options[0].commit[:7]}: {fault.message}", fault.hint)


# The edits


def _with_edits(outcomes: list[Pinned | Left], file: Written) -> Iterator[tuple[Pinned | Left, list[Edit]]]:
    """Give each link of a page its edits. One that shares its definition with a link that is left is left too."""
    places = {each.link: _places_of_url(each.link, file) for each in outcomes}
    kept = {url.at: each for each in outcomes if isinstance(each, Left) for url in places[each.link]}
    for each in outcomes:
        urls = places[each.link]
        if isinstance(each, Left):
            yield each, []
        elif other := next((kept[url.at] for url in urls if url.at in kept), None):
            reason = f"it shares its URL with line {other.link.at.line}, which is left"
            yield Left(each.link, reason, "mend that line first"), []
        elif not urls:
            yield Left(each.link, "its URL is not written in one piece", f"change it to {each.permalink}"), []
        else:
            yield each, [Edit(url.at, _rewritten(url.text, each)) for url in urls]


def _places_of_url(link: Link, file: Written) -> list[Written]:
    """Find where a link's URL is written, leaving out the start of a longer URL in the link's text."""
    written = link.item.written
    return [
        url
        for url in written_urls(link.item, file)
        if not (overlap(url.at, written.at) and re.match(_MORE_OF_A_URL, _after(url.at, written)))
    ]


def _after(at: Span, written: Written) -> str:
    return within(written, written.at._replace(line=at.end_line, column=at.end_column)).text


def _rewritten(url: str, pinned: Pinned) -> str:
    """Change the revision in a URL as it is written, which may be with escapes or, in a link's text, with no scheme."""
    scheme = "" if "://" in url else "https://"
    changed = pinned.link.links.at_commit(scheme + url, pinned.revision, pinned.commit)
    return (changed or pinned.permalink).removeprefix(scheme)
