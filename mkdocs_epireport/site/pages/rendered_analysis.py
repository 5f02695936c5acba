"""The rendered pages of one analysis, serialised for the store and for worker processes."""

from dataclasses import dataclass
from functools import lru_cache

import zstandard

from mkdocs_epireport.site.collection.facts import Facts
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered, Section
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages


@dataclass(frozen=True)
class RenderedAnalysis:
    """Answers as `AnalysisPages` does, without the model. The texts are compressed, to fit a large site in memory."""

    contents: Contents
    facts: Facts
    warnings: list[str]
    sections: dict[str, list[Section]]  # by page, as are the next
    places: dict[str, tuple[int, int]]  # in `packed_pages`, once unpacked
    packed_pages: bytes
    packed_model: bytes
    packed_search_entries: bytes
    packed_full_text: bytes
    packed_cards: bytes

    @classmethod
    def of(cls, pages: AnalysisPages, *, with_pages: bool = True) -> "RenderedAnalysis":
        sections, places, html = {}, {}, bytearray()
        for path, page in pages.contents.plans.items() if with_pages else ():
            rendered, start = pages.render(page), len(html)
            html += _encode(rendered.html)
            sections[path], places[path] = rendered.sections, (start, len(html))
        texts = [bytes(html), *map(_encode, (pages.model(), pages.search_entries(), pages.full_text(), pages.cards()))]
        # The compressor's own result keeps a buffer as large as the text.
        packed = (bytes(memoryview(zstandard.compress(text, level=1))) for text in texts)
        return cls(pages.contents, pages.facts, pages.warnings, sections, places, *packed)

    def render(self, page: PageInfo) -> Rendered:
        start, end = self.places[page.path]
        return Rendered(_decode(_unpacked_pages(self.packed_pages)[start:end]), self.sections[page.path])

    def model(self) -> str:
        return _decode(zstandard.decompress(self.packed_model))

    def search_entries(self) -> str:
        return _decode(zstandard.decompress(self.packed_search_entries))

    def full_text(self) -> str:
        return _decode(zstandard.decompress(self.packed_full_text))

    def cards(self) -> str:
        return _decode(zstandard.decompress(self.packed_cards))


# Pages are asked for one analysis after another.
_unpacked_pages = lru_cache(maxsize=1)(zstandard.decompress)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
