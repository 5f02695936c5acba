"""Which source a citation belongs to."""

from collections.abc import Mapping
from dataclasses import replace

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, UrlCitation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.paths import file_name
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten, without_credentials


class Binder:
    """Finds the source of each citation, and says why one has none."""

    def __init__(self, analysis: Analysis, links: Mapping[str, Permalinks], pins: Pins) -> None:
        self._analysis = analysis
        self._links = links
        self._pins = pins

    def place(self, written: Citation | UrlCitation, length: int) -> Citation | None:
        """The place that a citation names, with its source. None for a URL that belongs to no source.

        `length` is the number of quoted lines.
        """
        if isinstance(written, Citation):
            cited = written if written.source else written._replace(source=MAIN_SOURCE)
            source = self._analysis.sources.get(cited.source or "")
            # The folders of a capture are those of its author's machine.
            return cited._replace(path=file_name(cited.path)) if source and source.kind == "capture" else cited
        candidates = [links for name, links in self._links.items() if written.source in (None, name)]
        read = [(place, links.source) for links in candidates if (place := links.read(written.url, length))]
        if not read and written.source and candidates and candidates[0].source.kind == "capture":
            return Citation(written.source, written.url)
        # Of two sources with one identity, the URL means the one whose pin it names.
        read.sort(key=lambda pair: not _names_pin(pair[0].revision or "", pair[1]))
        return read[0][0] if read else None

    def foreign_url(self, written: Citation | UrlCitation) -> Fault:
        if not self._links:
            return self.undeclared(MAIN_SOURCE, is_mentioned=False)
        message = f"{shorten(without_credentials(str(written)))} is not a file of {written.source or 'any source'}"
        return Fault(message, "bad-attribution", "cite the path, or declare the source that the URL belongs to")

    def undeclared(self, name: str, *, is_mentioned: bool) -> Fault:
        """The fault of citing an undeclared source. An ID that prose mentions is reported with the other IDs."""
        for cause in self._analysis.faults_hiding(name):
            return Fault(f"{name} cannot be read from {cause.at}: {cause.message}")
        if self._analysis.may_declare_unread(name) or (is_mentioned and name != MAIN_SOURCE):
            return Fault(f"{name} is not declared")
        if name == MAIN_SOURCE:
            hint = "add 'source:' with 'identity' and 'revision' to the front matter of index.md"
            return Fault(f"the analysis cites {name} but does not declare it", "bad-pin", hint, is_shared=True)
        hint = f"declare it in the Source register, or in a file with 'id: {name}'"
        return Fault(f"{name} is not declared", "unknown-id", hint)

    def wrong_revision(self, written: Citation | UrlCitation, place: Citation, source: Source) -> Fault | None:
        """The fault of a citation whose revision is neither the pin nor a stamp, or that names two commits."""
        stamp = self._analysis.stamp_of(place)
        meant = replace(source, revision=stamp) if stamp else source
        for revision in filter(None, (place.revision, written.revision)):
            if not (source.disputed or self._pins.objection(source) or _names_pin(revision, meant)):
                other = "the commit of its URL" if stamp else "the pin"
                message = f"{shorten(str(place))} is cited at '{shorten(revision)}', which is not {other}"
                return Fault(message, "bad-attribution", f"cite it at {source.revision}")
        return None


def _names_pin(revision: str, source: Source) -> bool:
    return revision == source.revision if source.kind == "capture" else names_commit(revision, source.revision)
