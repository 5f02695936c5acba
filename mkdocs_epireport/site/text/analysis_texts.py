"""The text of one analysis as HTML, made once for all of its pages."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import partial

from markupsafe import Markup

from mkdocs_epireport.model.documents import Document, Heading
from mkdocs_epireport.model.wording import inert, shorten, squeeze
from mkdocs_epireport.site.text.converter import Converter, ExtensionFailed, as_plain_paragraphs
from mkdocs_epireport.site.text.document_html import Conversion
from mkdocs_epireport.site.text.headings import usual_slugs
from mkdocs_epireport.site.text.highlight import file_type, highlight


class RenderCache:
    """Converted and highlighted text that `serve` keeps from one version of an analysis to the next."""

    def __init__(self) -> None:
        self._earlier: dict[tuple[str, ...], str] = {}
        self._used: dict[tuple[str, ...], str] = {}

    def recall(self, compute: Callable[..., str], *arguments: str) -> str:
        """Return `compute(*arguments)`, calling it only if the result is not kept."""
        key = compute.__name__, *arguments
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else compute(*arguments)
        return self._used[key]

    def start_version(self) -> None:
        """Begin a new version of the analysis, and drop what the last one did not use."""
        if self._used:
            self._earlier, self._used = self._used, {}


class AnalysisTexts:
    def __init__(
        self, documents: Mapping[str, Document], converter: Converter, render_cache: RenderCache, toc_marker: str
    ) -> None:
        self._documents = documents
        self._render_cache = render_cache
        self._convert = partial(render_cache.recall, converter.convert) if converter.is_pure else converter.convert
        self._conversions: dict[str, Conversion] = {}
        self.warnings: list[str] = []  # about the files that have been converted so far
        self._usual_slugs: dict[str, dict[str, str]] = {}
        self._toc_marker = toc_marker
        self._with_toc = {file for file, each in documents.items() if toc_marker and toc_marker in each.body.text}
        # Finished HTML, for all the pages whose links start from one `Urls.base`.
        self.pieces: dict[str, dict[Hashable, Markup]] = defaultdict(dict)

    def conversion(self, file: str) -> Conversion:
        if file not in self._conversions:
            try:
                self._conversions[file] = Conversion(self._documents[file], self._convert)
            except ExtensionFailed as error:  # an extension's fault on odd text must not take the site down
                self._conversions[file] = Conversion(self._documents[file], as_plain_paragraphs)
                cause = f"a Markdown extension failed on it ({shorten(squeeze(str(error)), 200)})"
                remedy = "change the text that trips the extension, or take it out of markdown_extensions"
                self.warnings.append(inert(f"{file}: it is shown unformatted, since {cause}: {remedy}"))
        return self._conversions[file]

    def toc_paragraph(self, file: str) -> str | None:
        """Return the HTML to which `[TOC]` is converted, or None if the file has no such marker."""
        return self._convert(self._toc_marker) if file in self._with_toc else None

    def usual_slugs(self, heading: Heading) -> list[str]:
        """Return the slug that a heading would have without the site's `toc` options, if that differs from its own."""
        file = heading.text.at.file
        if file not in self._usual_slugs:
            self._usual_slugs[file] = usual_slugs(self._documents[file].headings)
        slug = self._usual_slugs[file][heading.slug]
        return [] if slug == heading.slug else [slug]

    def highlighted(self, text: str, path: str, before: str, after: str) -> str:
        return self._render_cache.recall(highlight, text, file_type(path), before, after)
