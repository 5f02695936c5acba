"""The text of one analysis as HTML, made once for all of its pages."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import partial

from markupsafe import Markup

from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.site.text.conversion import Conversion
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.highlight import file_type, highlight
from mkdocs_epireport.site.text.render_cache import RenderCache


class AnalysisTexts:
    def __init__(self, documents: Mapping[str, Document], converter: Converter, render_cache: RenderCache) -> None:
        self._documents = documents
        self._render_cache = render_cache
        self._convert = partial(render_cache.recall, converter.convert) if converter.is_pure else converter.convert
        self._conversions: dict[str, Conversion] = {}
        # Finished HTML, for all the pages whose links start from one `Urls.base`.
        self.pieces: dict[str, dict[Hashable, Markup]] = defaultdict(dict)

    def conversion(self, file: str) -> Conversion:
        if file not in self._conversions:
            self._conversions[file] = Conversion(self._documents[file], self._convert)
        return self._conversions[file]

    def highlighted(self, text: str, path: str, before: str, after: str) -> str:
        return self._render_cache.recall(highlight, text, file_type(path), before, after)
