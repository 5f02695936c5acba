"""The sources of a page of `check_pages`: each repository and commit that its URLs name."""

import functools
import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from mkdocs_epireport.evidence.sources.permalinks import Permalinks, forge_of, under_repository
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import EVIDENCE_KINDS, Anchor, Excerpt, Quotation, UrlCitation
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.forges import HOSTS
from mkdocs_epireport.model.identities import identity_key, web_address
from mkdocs_epireport.model.results import Cited, evidence_in
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import FULL_COMMIT, MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten, without_credentials

_MAX_GROUPS = 8  # folders above a repository, as GitLab has them
_LIKE_A_FORGE = re.compile(r"/(?:blob|-/(?:tree|blame|raw)|src/(?:branch|tag))/")
# Many sites that are no repositories have /raw/ in their URLs, so that counts only on a known forge.
_VIEW_ON_ANY_HOST = re.compile(r"/(?:-|blob|tree|src|\w+/commit)/")
_DECLARE = "attribute it to a file's URL at a full commit, or add 'source:' with 'identity' and 'revision' to the page"


def with_linked_sources(page: Unit, settings: Settings) -> Unit:
    """Add a page's sources, and drop the items that none can verify. Each that looks like evidence has a notice."""
    [(file, document)] = page.documents.items()
    found = _LinkedSources(page, settings)
    kept = {item for item in _in_order(document) if found.takes(item)}
    fields: dict[str, Any] = {
        plural: tuple(filter(kept.__contains__, getattr(document, plural))) for plural in EVIDENCE_KINDS.values()
    }
    document = replace(document, **fields)
    return replace(page, documents={file: document}, sources=found.sources, findings=(*page.findings, *found.findings))


def unpinned_links(page: Unit, settings: Settings) -> list[tuple[Cited, Permalinks]]:
    """List the items outside code blocks that get `unpinned-link`, each with the URLs of its repository."""
    found = _LinkedSources(page, settings)
    for item in _in_order(page.documents[page.name]):
        found.takes(item)
    return found.unpinned


def _in_order(document: Document) -> list[Cited]:
    """List a page's evidence from the top, with the excerpts last: a link in running text names a source first."""
    return sorted(evidence_in(document), key=lambda item: (isinstance(item, Excerpt), item.at))


def unread_url(item: Cited, url: str, path: str) -> Finding:
    """Make the finding for a URL that names a file at a commit in a form that is not known."""
    message = f"this link to {shorten(path)} has a form that cannot be read, so it is not checked"
    hint = "link to the file's own page, cite its path, or give this form as a template in permalinks"
    return Finding("unread-evidence", item.at, message, hint, item.record, without_credentials(url))


class _LinkedSources:
    def __init__(self, page: Unit, settings: Settings) -> None:
        self.sources = dict(page.sources)
        self.findings: list[Finding] = []
        self.unpinned: list[tuple[Cited, Permalinks]] = []
        self._settings = settings
        self._declared = [Permalinks(source, settings, reads_folders=True) for source in page.sources.values()]
        self._has_source = bool(page.sources) or page.may_declare_unread(MAIN_SOURCE)
        self._pins: set[tuple[str, str]] = set()
        self._links_of = functools.cache(self._new_links)

    def takes(self, item: Cited) -> bool:
        citation = item.citation
        if isinstance(item, Excerpt):
            return item.link_place != "inside" or self._takes_inner_link(item)
        if isinstance(citation, UrlCitation):
            return self._takes_url(item, citation.url)
        if self._has_source:
            if isinstance(item, Anchor) and item.citation.source not in (None, MAIN_SOURCE, *self.sources):
                return self._notice(item, f"{item.citation.source} is not declared, so this path is not checked")
            return True
        if isinstance(item, Quotation):
            # A saying with its author's name cites no code.
            is_prose = citation is None and not re.search("`|://", item.written.text) and "://" not in item.text
            return not is_prose and self._notice(item, "this quotation names no commit, and is not checked")
        is_guess = isinstance(item, Anchor) and item.standing in ("sentence", "lacking-evidence")
        return not is_guess and self._notice(item, "the page declares no source, so this is not checked")

    def _takes_inner_link(self, excerpt: Excerpt) -> bool:
        """Judge a link inside a block as an anchor is judged. A link outside one is an anchor already."""
        text, at = excerpt.written
        link = Anchor(excerpt.citation, at, text, "url", excerpt.record, excerpt.records, parts=excerpt.parts)
        return self._takes_url(link, excerpt.citation.url, is_in_code=True)

    def _takes_url(self, item: Cited, url: str, *, is_in_code: bool = False) -> bool:
        for links in self._declared:
            place = links.read(url)
            if place and (place.revision is None or names_commit(place.revision, links.source.revision)):
                return True
        places = self._places(url)
        for identity, revision in places:
            if FULL_COMMIT.fullmatch(revision.lower()):
                self._add(identity, revision.lower(), item.at, is_in_code)
                return True
        for identity, revision in places:
            if _LIKE_A_FORGE.search(url) or self._is_known(identity):
                shown = without_credentials(url)
                message = f"{shorten(shown)} is at '{shorten(revision)}', not at a full commit, and is not checked"
                if is_in_code:
                    hint = "link to it at a full commit; 'epireport pin' edits no code block"
                else:
                    hint = "run 'epireport pin', with --all for a link to a whole file on a branch"
                    self.unpinned.append((item, self._links_of(identity)))
                self.findings.append(Finding("unpinned-link", item.at, message, hint, subject=shown))
                return False
        known = [self._links_of(each) for each in _repositories(url) if self._is_known(each)]
        for links in (*self._declared, *known):
            if (path := links.path_in_other_form(url)) and not path.endswith("/"):
                self.findings.append(unread_url(item, url, path))
                return False
        return isinstance(item, Quotation) and self._notice(item, "this quotation's URL is no file at a commit")

    def _places(self, url: str) -> list[tuple[str, str]]:
        """List each way to read the URL as a repository and a revision, the shortest repository first."""
        url = _canonical(url)
        return [
            (web_address(identity), place.revision)
            for identity in _repositories(url)
            if (place := self._links_of(identity).read(url)) and place.revision
            if self._is_known(identity) or _VIEW_ON_ANY_HOST.match(url, len(identity))
        ]

    def _new_links(self, identity: str) -> Permalinks:
        return Permalinks(Source(identity, "git", identity, "HEAD", Span(identity)), self._settings, reads_folders=True)

    def _is_known(self, identity: str) -> bool:
        """Tell whether an address is on a known forge, is declared by the page, or has a mirror."""
        listed = [*self._settings.mirrors, *(links.source.identity for links in self._declared)]
        is_listed = identity_key(identity) in map(identity_key, listed)
        return is_listed or forge_of(identity, self._settings.permalinks) is not None

    def _add(self, identity: str, commit: str, at: Span, is_in_code: bool) -> None:
        """Add the source that a URL names.

        It is named after its repository, and a second one of that repository after its commit too.
        """
        if (pin := (identity_key(identity), commit)) not in self._pins:
            self._pins.add(pin)
            name = identity.removeprefix("https://")
            name = next(n for n in (name, f"{name}@{commit[:7]}", f"{name}@{commit}") if n not in self.sources)
            self.sources[name] = Source(name, "git", identity, commit, at, is_in_code=is_in_code)

    def _notice(self, item: Cited, message: str) -> bool:
        self.findings.append(Finding("unread-evidence", item.at, message, _DECLARE))
        return False


def _canonical(url: str) -> str:
    return re.sub(r"(?i)^https?://(?:www\.(?=github\.com/))?", "https://", under_repository(url))


def _repositories(url: str) -> list[str]:
    """List the starts of a URL that may be the address of a repository, the shortest first."""
    segments = re.split("[?#]", _canonical(url))[0].split("/")
    host, path = segments[2].lower(), segments[3:]
    if HOSTS.get(host, "gitlab") != "gitlab":
        return ["/".join(segments[:5])]
    # An address has no commit in it, and on GitLab it ends where /-/ starts.
    names = list(takewhile(lambda name: name != "-" and not FULL_COMMIT.fullmatch(name), path[: _MAX_GROUPS + 1]))
    has_end = path[len(names) : len(names) + 1] == ["-"]
    depths = [len(names)] if has_end else range(1, min(len(names), _MAX_GROUPS) + 1)
    return ["/".join(segments[: 3 + depth]) for depth in depths]
