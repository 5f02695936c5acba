"""The sources of a page of `check_pages`: each repository and commit that its URLs name."""

import functools
import re
from dataclasses import replace

from mkdocs_epireport.evidence.sources.forges import HOSTS, forge_of
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor, Quotation, UrlCitation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import identity_key, web_address
from mkdocs_epireport.model.results import Cited
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import FULL_COMMIT, MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten

_MAX_GROUPS = 8  # folders above a repository, as GitLab has them
_LIKE_A_FORGE = re.compile(r"/(?:blob|-/tree|src/(?:branch|tag))/")
_DECLARE = "attribute it to a file's URL at a full commit, or add 'source:' with 'identity' and 'revision' to the page"


def with_linked_sources(page: Analysis, settings: Settings) -> Analysis:
    """The page without the items that no source can verify. Each that looks like evidence has a notice."""
    [(file, document)] = page.documents.items()
    found = _LinkedSources(page, settings)
    items: list[Cited] = [*document.anchors, *document.quotations, *document.searches]
    kept = {item for item in sorted(items, key=lambda item: item.at) if found.takes(item)}
    document = replace(
        document,
        anchors=tuple(filter(kept.__contains__, document.anchors)),
        quotations=tuple(filter(kept.__contains__, document.quotations)),
        searches=tuple(filter(kept.__contains__, document.searches)),
    )
    return replace(page, documents={file: document}, sources=found.sources, findings=(*page.findings, *found.findings))


class _LinkedSources:
    def __init__(self, page: Analysis, settings: Settings) -> None:
        self.sources = dict(page.sources)
        self.findings: list[Finding] = []
        self._settings = settings
        self._declared = [Permalinks(source, settings, reads_folders=True) for source in page.sources.values()]
        self._has_source = bool(page.sources) or page.may_declare_unread(MAIN_SOURCE)
        self._pins: set[tuple[str, str]] = set()
        self._links_of = functools.cache(self._new_links)

    def takes(self, item: Cited) -> bool:
        citation = item.citation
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

    def _takes_url(self, item: Cited, url: str) -> bool:
        for links in self._declared:
            place = links.read(url)
            if place and (place.revision is None or names_commit(place.revision, links.source.revision)):
                return True
        places = self._places(url)
        for identity, revision in places:
            if FULL_COMMIT.fullmatch(revision.lower()):
                self._add(identity, revision.lower(), item.at)
                return True
        for identity, revision in places:
            if (
                _LIKE_A_FORGE.search(url)
                or forge_of(identity, self._settings.permalinks)
                or self._is_mirrored(identity)
            ):
                message = f"{shorten(url)} is at '{shorten(revision)}', not at a full commit, and is not checked"
                hint = "link to it at a full commit; on GitHub and GitLab, press y on the file's page"
                self.findings.append(Finding("unpinned-link", item.at, message, hint))
                return False
        return isinstance(item, Quotation) and self._notice(item, "this quotation's URL is no file at a commit")

    def _places(self, url: str) -> list[tuple[str, str]]:
        """Each way to read the URL as a repository and a revision, the shortest repository first."""
        url = re.sub(r"(?i)^https?://(?:www\.(?=github\.com/))?", "https://", url)
        segments = re.split("[?#]", url)[0].split("/")
        host = segments[2].lower()
        depths = range(2, 3) if HOSTS.get(host, "gitlab") != "gitlab" else range(1, _MAX_GROUPS + 1)
        identities = dict.fromkeys("/".join(segments[: 3 + depth]) for depth in depths)
        read = ((identity, self._links_of(identity).read(url)) for identity in identities)
        return [
            (web_address(identity), place.revision)
            for identity, place in read
            if place and place.revision and place.revision != "-" and not identity.endswith("/-")
        ]

    def _new_links(self, identity: str) -> Permalinks:
        return Permalinks(Source(identity, "git", identity, "HEAD", Span(identity)), self._settings, reads_folders=True)

    def _is_mirrored(self, identity: str) -> bool:
        return identity_key(identity) in map(identity_key, self._settings.mirrors)

    def _add(self, identity: str, commit: str, at: Span) -> None:
        """A source is named after its repository, and a second one of that repository after its commit too."""
        if (pin := (identity_key(identity), commit)) not in self._pins:
            self._pins.add(pin)
            name = identity.removeprefix("https://")
            name = next(n for n in (name, f"{name}@{commit[:7]}", f"{name}@{commit}") if n not in self.sources)
            self.sources[name] = Source(name, "git", identity, commit, at)

    def _notice(self, item: Cited, message: str) -> bool:
        self.findings.append(Finding("unread-evidence", item.at, message, _DECLARE))
        return False
