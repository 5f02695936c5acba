"""A frame is the theme's output for a page, with a token for the content.

Between the records of an analysis it differs only by title, URL and table of contents. So a shared frame has tokens
for the first two, and the theme prints only the third anew.
"""

import copy
import posixpath
import re
import zlib
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

import jinja2
import msgspec
from mkdocs.commands.build import get_context
from mkdocs.structure.files import InclusionLevel
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.plugin.navigation import NavSection
from mkdocs_epireport.plugin.pages import RecordPage, generated
from mkdocs_epireport.site.contents import Rendered, Section
from mkdocs_epireport.site.text.fragments import as_title

_STEM = "epireport-frame-stem"
# It has what any filter would alter, so that a theme which filters titles fails the comparison with a real page.
_TITLE = "epireport Frame & <title> 'é'" + "." * 300
_TITLE_TOKEN = as_title(_TITLE)
_CONTENT = "<h1>epireport-frame</h1>"
_TOKENS = re.compile(f"({'|'.join(map(re.escape, (_STEM, _TITLE_TOKEN, _CONTENT)))})")
_TOC = '{% import "partials/language.html" as lang with context %}{% include "partials/toc.html" %}'
_VERBATIM = re.compile(r"(<(pre|script|textarea)\b.*?(?:</\2>|\Z))", re.DOTALL)
_INDENTATION = re.compile(r"\n[ \t\n]++")

PrintByTheme = Callable[[TemplateContext], str]


class Frame(NamedTuple):
    pieces: tuple[str, ...]  # text and tokens in turn
    is_shared: bool

    def around(self, page: RecordPage, content: str) -> str:
        values = {_STEM: page.file.name, _TITLE_TOKEN: str(page.title), _CONTENT: content}
        return "".join([values[piece] if index % 2 else piece for index, piece in enumerate(self.pieces)])


def without_indentation(html: str, content: str) -> str:
    """Around the content, where it is a third of what Material prints."""
    before, _, after = html.partition(content) if content else (html, "", "")
    if len(before) == len(html):
        return html
    return content.join(map(_unindented, (before, after)))


def _unindented(html: str) -> str:
    parts = _VERBATIM.split(html)
    pairs = zip_longest(parts[::3], parts[1::3], fillvalue="")
    return "".join(_INDENTATION.sub("\n", markup) + verbatim for markup, verbatim in pairs)


def pack(frames: list[Frame]) -> bytes:
    """For the store, and to leave a worker. A shared frame is there once."""
    numbers = {frame: number for number, frame in enumerate(dict.fromkeys(frames))}
    distinct = [([piece.encode(errors="surrogatepass") for piece in each.pieces], each.is_shared) for each in numbers]
    return zlib.compress(msgspec.msgpack.encode((distinct, [numbers[frame] for frame in frames])), level=1)


def unpack(packed: bytes) -> list[Frame]:
    distinct, numbers = msgspec.msgpack.decode(zlib.decompress(packed))
    frames = [
        Frame(tuple(each.decode(errors="surrogatepass") for each in pieces), shared) for pieces, shared in distinct
    ]
    return [frames[number] for number in numbers]


class FrameMaker:
    def __init__(
        self, section: NavSection, env: jinja2.Environment, by_theme: PrintByTheme, context: TemplateContext
    ) -> None:
        self._section = section
        self._by_theme = by_theme
        self._nav, self._files, self._config = context["nav"], context["pages"], context["config"]
        self._in_nav = {page.url for page in self._nav.pages}
        self._toc_template = env.from_string(_TOC)
        self._tocs: dict[tuple[Section, ...], str] = {}

    def frames_of(self, pages: list[RecordPage]) -> list[Frame]:
        """For the pages of one analysis."""
        frames = []
        shared: dict[object, Frame] = {}
        around_toc: dict[str | None, list[str]] = {}  # by edit link
        for page in pages:
            self._section.show(page)
            if page.plan.kind in ("record", "source") and page.is_as_made and page.url not in self._in_nav:
                key = page.edit_url, *page.sections
                frame = shared[key] = shared.get(key) or self._shared_frame(page, around_toc)
            else:
                frame = self._own_frame(page)
            frames.append(frame)
            page.active = False
        return frames

    def _own_frame(self, page: RecordPage) -> Frame:
        blank = copy.copy(page)
        blank.replace_content(_CONTENT)
        return Frame(tuple(re.split(f"({_CONTENT})", self._print(blank))), is_shared=False)

    def _shared_frame(self, page: RecordPage, around_toc: dict[str | None, list[str]]) -> Frame:
        blank = self._with_tokens(page)
        toc = self._toc(blank)
        if len(around_toc.get(page.edit_url, ())) != 2:  # some features of the theme leave it out
            around_toc[page.edit_url] = self._print(blank).split(toc)
        return Frame(tuple(_TOKENS.split(toc.join(around_toc[page.edit_url]))), is_shared=True)

    def _with_tokens(self, page: RecordPage) -> RecordPage:
        path = posixpath.join(posixpath.dirname(page.file.src_uri), f"{_STEM}.md")
        file = generated(self._config, path, b"", InclusionLevel.NOT_IN_NAV)
        rendered = Rendered(_CONTENT, page.sections)
        title = page.plan._replace(title=_TITLE)
        blank = RecordPage(
            title, file, self._config, page.edit_url, lambda _page: rendered, lambda _page: page.sections
        )
        blank.content, blank.parent, blank.active = _CONTENT, page.parent, True
        return blank

    def _toc(self, page: RecordPage) -> str:
        if (key := tuple(page.sections)) not in self._tocs:
            self._tocs[key] = _unindented(self._toc_template.render(config=self._config, page=page)).strip()
        return self._tocs[key]

    def _print(self, page: RecordPage) -> str:
        return self._by_theme(get_context(self._nav, self._files, self._config, page))
