"""The edits of `pin`, which turn a page's links at a branch, a tag or a short commit into permalinks.

Each link is first resolved to the commit that its author saw, and then verified there. Each history is read once, and
each commit is opened once, however many links need it.
"""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from mkdocs_epireport.editing.plan import Plan, original
from mkdocs_epireport.evidence.citation_edits import written_urls
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.linked_sources import unpinned_links
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.branches import UNSHALLOW, Branches
from mkdocs_epireport.evidence.sources.clone import unreadable_clone
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git import history
from mkdocs_epireport.git.objects import ObjectReader
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, work_tree_of
from mkdocs_epireport.model.analysis import Unit, UnitKey
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.rewriting import overlap, within
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import names_commit
from mkdocs_epireport.model.wording import shorten, without_credentials
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.loader import read_unit
from mkdocs_epireport.reading.markdown import parse_blocks

T = TypeVar("T")

_HIDING_CODES = ("unreadable-file", "unclosed-fence")
# What follows a URL if it is only the start of a longer one. Punctuation alone may end a sentence.
_MORE_OF_A_URL = re.compile(r"[.,:;!?*_~]*+(?:[^\W_]|[/#%=&+@-])")
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_DATE_HIDDEN = Unavailable("the page's repository is a shallow clone, which hides when the link was written", UNSHALLOW)


class Link(NamedTuple):
    """A link or an attribution whose URL is not at a full commit."""

    item: Anchor | Quotation
    links: Permalinks  # of its repository
    stated: str | None = None  # a commit that is written beside the URL, or the pin of a source that is named before it

    @property
    def url(self) -> str:
        return str(self.item.citation)

    @property
    def identity(self) -> str:
        return self.links.source.identity

    @property
    def at(self) -> Span:
        return self.item.written.at

    def place(self, url: str) -> Citation:
        """Return the file and the lines that the link's URL, or its permalink, names."""
        place = self.links.read(url, kind_of_evidence(self.item).quoted(self.item).count("\n") + 1)
        assert place, "it was read when it was found or made"
        return place


class Pinned(NamedTuple):
    """A link with the commit that it is to name."""

    link: Link
    revision: str  # the branch, the tag or the short commit
    commit: str
    permalink: str

    @property
    def place(self) -> Citation:
        return self.link.place(self.permalink)


class Left(NamedTuple):
    """A link that cannot be pinned, with the reason and the remedy."""

    link: Link
    reason: str
    remedy: str


@dataclass(frozen=True)
class Pinning:
    """The edits that turn links into permalinks, and the links that stay as they are."""

    plan: Plan
    pinned: list[Pinned]
    left: list[Left]
    live: list[Link]  # to a whole file or a folder on a branch
    unread: list[Finding]  # why a page, or a part of one, was not read


# When a URL was first committed, None if it never was, or why that is not known.
_Date: TypeAlias = int | Unavailable | None
# The commits that a link may mean, none if it is to stay live, or why they are not known.
_Resolved: TypeAlias = list[Pinned] | Left


def plan_pin(project: Project, keys: Iterable[UnitKey], *, whole_files: bool) -> Pinning:
    """Plan the permalinks of these pages. With `whole_files`, a link to a whole file on a branch gets one too."""
    found: list[Link] = []
    unread: list[Finding] = []
    for key in keys:
        page = read_unit(project.layout, key)
        found += _links_of(page, project.settings)
        unread += [each for each in page.documents[page.name].findings if each.code in _HIDING_CODES]
    dates = _dates(found, project.settings.root)
    resolved: dict[Link, _Resolved] = {}
    for links in _grouped(found, lambda link: identity_key(link.identity)):
        resolved |= _resolve_all(links, project.pins, dates, whole_files)
    candidates = [each for options in resolved.values() if isinstance(options, list) for each in options]
    faults = _faults(candidates, project.pins)
    text_of = cache(lambda file: _without_code(original(project.layout, file)))
    pinned, left, edits = [], [], []
    for link in filter(resolved.get, found):
        chosen = _choose(resolved[link], faults)
        if isinstance(chosen, Left):
            left.append(chosen)
        elif its_edits := list(_edits(chosen, text_of(link.at.file))):
            pinned.append(chosen)
            edits += its_edits
        else:
            left.append(Left(link, "the definition of this link cannot be found", f"change it to {chosen.permalink}"))
    return Pinning(Plan(tuple(edits)), pinned, left, [link for link in found if not resolved[link]], unread)


def _links_of(page: Unit, settings: Settings) -> Iterator[Link]:
    for item, links in unpinned_links(page, settings):
        if isinstance(item, Anchor | Quotation) and (cited := item.citation):
            named = page.sources.get(cited.source or "")
            yield Link(item, links, cited.revision or (named.revision if named else None))


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


# When each link was written


def _dates(links: Sequence[Link], root: Path) -> dict[Link, _Date]:
    """Find when each URL first appeared in the history of its page. A page may be in any repository, or in none."""
    real_path = cache(lambda file: (root / file).resolve())
    by_page = {real_path(each[0].at.file): each for each in _grouped(links, lambda link: real_path(link.at.file))}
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
    return any(not _MORE_OF_A_URL.match(rest) for rest in text.split(url)[1:])


# Which commit each link means


def _resolve_all(
    links: list[Link], pins: Pins, dates: Mapping[Link, _Date], whole_files: bool
) -> dict[Link, _Resolved]:
    """Resolve the links to one source."""
    source = links[0].links.source
    try:
        if fault := pins.identity_fault(source.identity):
            raise Unavailable(f"it {fault[0]}", fault[1])
        with pins.history(source.identity) as known:
            return {link: _resolve(link, known, dates[link], whole_files) for link in links}
    except Unavailable as error:
        reason = f"the history of {without_credentials(source.identity)} cannot be had: {error.cause}"
        return {link: Left(link, reason, error.remedy) for link in links}


def _resolve(link: Link, source: Branches, date: _Date, whole_files: bool) -> _Resolved:
    place = link.place(link.url)
    revision = place.revision or ""
    refs = [ref for ref in link.links.possible_refs(link.url) if ref in source.refs]
    is_whole = isinstance(link.item, Anchor) and not (place.ranges or place.has_suffix)
    if is_whole and not whole_files and not all(map(_is_tag, refs)):
        return []
    try:
        commits = [(ref.split("/", 2)[-1], _commit_of(ref, source, date)) for ref in refs]
        commits = commits or [(revision, source.full_commit(revision))]
    except Unavailable as error:
        return Left(link, error.cause, error.remedy)
    options = [
        Pinned(link, name, commit, permalink)
        for name, commit in dict.fromkeys(commits)
        if (permalink := link.links.at_commit(link.url, name, commit))
    ]
    return options or Left(link, "this form of URL cannot be rewritten", f"put {commits[0][1]} in it")


def _is_tag(ref: str) -> bool:
    return ref.startswith("refs/tags/")


def _commit_of(ref: str, source: Branches, date: _Date) -> str:
    """Return the commit of a tag, or the one that a branch had at a date. Raises Unavailable."""
    if _is_tag(ref) or date is None:
        return source.refs[ref]
    if isinstance(date, Unavailable):
        raise Unavailable(date.cause, date.remedy)
    return source.commit_at(ref, date)


# Whether it verifies there


def _faults(candidates: list[Pinned], pins: Pins) -> dict[Pinned, Fault]:
    """Verify each link at its commit, as `check` will, and return the faults."""
    faults: dict[Pinned, Fault] = {}
    for group in _grouped(candidates, lambda each: (identity_key(each.link.identity), each.commit)):
        needs = Needs()
        for each in group:
            paths = kind_of_evidence(each.link.item).files_to_read(each.link.item, each.place)
            needs.to_read |= dict.fromkeys(paths)
        at_commit = replace(group[0].link.links.source, revision=group[0].commit)
        source = OpenSource(Permalinks(at_commit, pins.settings, reads_folders=True), pins, needs, "verdicts")
        faults |= {each: fault for each in group if (fault := _fault(each, source))}
    return faults


def _fault(pinned: Pinned, source: OpenSource) -> Fault | None:
    item, _, stated = pinned.link
    if stated and not names_commit(stated, pinned.commit):
        return Fault(f"it is also said to be at {shorten(stated)}", hint="link to the commit that you mean")
    kind = kind_of_evidence(item)
    found = kind.fault_as_written(item) or kind.verify(item, pinned.place, source)
    if not isinstance(found, Fault):
        return None
    return source.fault if source.fault and source.fault.message == found.message else found  # which has the remedy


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


def _without_code(file: Written) -> Written:
    """Blank the code blocks and comments of a page, so that no example in one is taken for a link's definition."""
    if "]:" not in file.text:
        return file
    signs = list(file.text)
    for block in parse_blocks(file.text):
        if block.kind in ("fence", "code", "comment"):
            signs[block.start : block.end] = re.sub(r"\S", " ", file.text[block.start : block.end])
    return file._replace(text="".join(signs))


def _edits(pinned: Pinned, file: Written) -> Iterator[Edit]:
    """Change the revision wherever a link's URL is written, which may be with escapes or with no scheme."""
    item, links, _ = pinned.link
    for url in written_urls(item, file):
        if not _starts_longer_url(url.at, item.written):
            scheme = "" if "://" in url.text else "https://"
            changed = links.at_commit(scheme + url.text, pinned.revision, pinned.commit) or pinned.permalink
            yield Edit(url.at, changed.removeprefix(scheme))


def _starts_longer_url(at: Span, link: Written) -> bool:
    """Tell whether a URL in the text of a link is only the start of another."""
    rest = link.at._replace(line=at.end_line, column=at.end_column)
    return overlap(at, link.at) and _MORE_OF_A_URL.match(within(link, rest).text) is not None
