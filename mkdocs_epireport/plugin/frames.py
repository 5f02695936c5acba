"""Printing Material's part of each page once, and using it again.

A frame is all that the theme prints around the content of a page. Printing one for every page would take longer than
the rest of a build after one edit, so frames are taken from the store, or else printed ahead by worker processes.

The frames of the records of one analysis differ only in title, URL and table of contents. Those records share a frame
that has a token for the title and the URL, and only the table of contents is printed for each.
"""

import copy
import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import jinja2
import msgspec
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.files import InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.nav import NavSection
from mkdocs_epireport.plugin.other_plugins import AUTOREFS, MATERIAL, is_from
from mkdocs_epireport.plugin.record_pages import RecordPage, generated_file
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.runtime import cache
from mkdocs_epireport.runtime.workers import in_order
from mkdocs_epireport.site.contents import Rendered, Section
from mkdocs_epireport.site.text.fragments import as_title

# The plugins that are known to treat all our pages alike, except that they may add to a template's context.
_KNOWN_PLUGINS = (MATERIAL, AUTOREFS, "mkdocstrings.", "mkdocs_section_index.", "mkdocs_epireport.")

_STEM = "epireport-frame-stem"
# Any filter would alter this title, so a theme which filters titles fails the comparison with a real page.
_TITLE = "epireport Frame & <title> 'é'" + "." * 300
_TITLE_TOKEN = as_title(_TITLE)
_CONTENT = "<h1>epireport-frame</h1>"
_TOKENS = re.compile(f"({'|'.join(map(re.escape, (_STEM, _TITLE_TOKEN, _CONTENT)))})")
_TOC = '{% import "partials/language.html" as lang with context %}{% include "partials/toc.html" %}'
_VERBATIM = re.compile(r"(<(pre|script|textarea)\b.*?(?:</\2>|\Z))", re.DOTALL)
_INDENTATION = re.compile(r"\n[ \t\n]++")

# The options that are no part of a frame's key: they shape only the content, say where files are, or are added apart.
_NOT_IN_KEY = (
    "config_file_path",
    "docs_dir",
    "hooks",
    "markdown_extensions",
    "mdx_configs",
    "plugins",
    "site_dir",
    "watch",
)
_OWN_THEME_FOLDERS = 2  # Material's and MkDocs', which come with their versions
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")

ThemeRenderer = Callable[[TemplateContext], str]


class Frame(NamedTuple):
    """The theme's output for a page, with a token for its content and, if it is shared, for its title and URL."""

    pieces: tuple[str, ...]  # text and tokens in turn
    is_shared: bool

    def around(self, page: RecordPage, content: str) -> str:
        values = {_STEM: page.file.name, _TITLE_TOKEN: str(page.title), _CONTENT: content}
        return "".join([values[piece] if index % 2 else piece for index, piece in enumerate(self.pieces)])


def install(env: jinja2.Environment, config: MkDocsConfig, section: NavSection, store: Store | None) -> None:
    """Make Material print our pages from frames. Without a store, as in `mkdocs serve`, it prints each in full."""
    if config.theme.name != "material":
        return
    printer = FramePrinter(env, section, store) if store and _prints_pages_alike(config) else None

    class Template(env.template_class):  # type: ignore[name-defined, misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            is_page = self.name == "main.html" and len(args) == 1 and not kwargs
            if not (is_page and isinstance(args[0].get("page"), RecordPage)):
                return super().render(*args, **kwargs)
            return printer.print(self._render_theme, args[0]) if printer else self._render_theme(args[0])

        def _render_theme(self, context: Any) -> str:
            return _without_indentation(super().render(context), context["page"].content or "")

    env.template_class = Template


def _prints_pages_alike(config: MkDocsConfig) -> bool:
    """Whether frames are safe. A user's template, a hook or an unknown plugin may print a page unlike its frame."""
    handlers = (each for event in ("env", "page_context") for each in internals.handlers(config, event))
    return not config.theme.custom_dir and all(map(_is_known, handlers))


def _is_known(handler: internals.Handler) -> bool:
    plugin = getattr(handler, "__self__", None)
    return is_from(plugin, _KNOWN_PLUGINS) if plugin else handler.__module__.startswith(_KNOWN_PLUGINS)


class FramePrinter:
    """Prints pages from their frames. The first page of each sort is compared with what the theme prints itself."""

    def __init__(self, env: jinja2.Environment, section: NavSection, store: Store) -> None:
        self._env = env
        self._section = section
        self._store = store
        self._batches: Iterator[dict[str, Frame]] | None = None
        self._frames: dict[str, Frame | None] = {}  # by page, until it is printed; None while still to come
        self._is_exact: dict[bool, bool] = {}  # whether the first shared frame, and the first other, gave the real page

    def print(self, render_theme: ThemeRenderer, context: TemplateContext) -> str:
        page = context["page"]
        assert isinstance(page, RecordPage)
        frame, content = self._take_frame(page, render_theme, context), page.content or ""
        # The theme adds a heading to a page that has none.
        if frame is None or "<h1" not in content or context.keys() != TemplateContext.__annotations__.keys():
            return render_theme(context)
        html = frame.around(page, content)
        if frame.is_shared not in self._is_exact:
            self._is_exact[frame.is_shared] = html == render_theme(context)
        return html if self._is_exact[frame.is_shared] else render_theme(context)

    def _take_frame(self, page: RecordPage, render_theme: ThemeRenderer, context: TemplateContext) -> Frame | None:
        if self._batches is None:
            pages = [each for each in (file.page for file in context["pages"]) if isinstance(each, RecordPage)]
            self._frames = dict.fromkeys(each.info.path for each in pages)
            self._batches = self._all_frames(pages, render_theme, context)
        if page.info.path in self._frames and self._frames[page.info.path] is None:
            page.active = False  # without workers, the frames are made here
            while self._frames[page.info.path] is None:
                self._frames |= next(self._batches)
            self._section.show(page)
        frame = self._frames.pop(page.info.path, None)
        if not self._frames:
            next(self._batches, None)  # which lets the workers go
        return frame

    def _all_frames(
        self, pages: list[RecordPage], render_theme: ThemeRenderer, context: TemplateContext
    ) -> Iterator[dict[str, Frame]]:
        """Yield the frames of one analysis at a time, by page, and store those that had to be printed."""
        groups: dict[UnitKey | None, list[RecordPage]] = defaultdict(list)
        for page in pages:
            groups[page.info.unit].append(page)
        site_key = _key_of_site(context["config"]) if self._store.is_in_use else None
        keys = {unit: self._key(site_key, group, context) for unit, group in groups.items()} if site_key else {}
        stored = {unit: found for unit in keys if (found := self._store.load(f"frames {unit!r}", keys[unit], bytes))}
        maker = FrameMaker(self._section, self._env, render_theme, context)
        made = in_order(lambda unit: _pack(maker.frames_of(groups[unit])), [n for n in groups if n not in stored])
        for unit, group in groups.items():
            packed = stored.pop(unit).value if unit in stored else None
            if packed is None:
                packed = next(made)
                if unit in keys:
                    self._store.save(f"frames {unit!r}", keys[unit], Stored({}, [], packed))
            yield dict(zip((page.info.path for page in group), _unpack(packed), strict=True))
        next(made, None)

    def _key(self, site_key: str, pages: list[RecordPage], context: TemplateContext) -> str:
        self._section.show(pages[0])
        pages[0].active = False
        return _key_of_pages(site_key, context["nav"], pages)


def _without_indentation(html: str, content: str) -> str:
    """Remove the indentation around a page's content, where it is a third of what Material prints."""
    before, _, after = html.partition(content) if content else (html, "", "")
    if len(before) == len(html):
        return html
    return content.join(map(_unindented, (before, after)))


def _unindented(html: str) -> str:
    parts = _VERBATIM.split(html)
    pairs = zip_longest(parts[::3], parts[1::3], fillvalue="")
    return "".join(_INDENTATION.sub("\n", markup) + verbatim for markup, verbatim in pairs)


def _pack(frames: list[Frame]) -> bytes:
    """Serialise frames for the store and for the way back from a worker. A shared frame is written once."""
    numbers = {frame: number for number, frame in enumerate(dict.fromkeys(frames))}
    distinct = [([piece.encode(errors="surrogatepass") for piece in each.pieces], each.is_shared) for each in numbers]
    return zlib.compress(msgspec.msgpack.encode((distinct, [numbers[frame] for frame in frames])), level=1)


def _unpack(packed: bytes) -> list[Frame]:
    distinct, numbers = msgspec.msgpack.decode(zlib.decompress(packed))
    frames = [
        Frame(tuple(each.decode(errors="surrogatepass") for each in pieces), shared) for pieces, shared in distinct
    ]
    return [frames[number] for number in numbers]


class FrameMaker:
    """Makes frames, by having the theme print pages that have tokens in them."""

    def __init__(
        self, section: NavSection, env: jinja2.Environment, render_theme: ThemeRenderer, context: TemplateContext
    ) -> None:
        self._section = section
        self._render_theme = render_theme
        self._nav, self._files, self._config = context["nav"], context["pages"], context["config"]
        self._in_nav = {page.url for page in self._nav.pages}
        self._toc_template = env.from_string(_TOC)
        self._tocs: dict[tuple[Section, ...], str] = {}

    def frames_of(self, pages: list[RecordPage]) -> list[Frame]:
        """Make a frame for each page of one analysis."""
        frames = []
        shared: dict[object, Frame] = {}
        around_toc: dict[str | None, list[str]] = {}  # by edit link
        for page in pages:
            self._section.show(page)
            if page.info.kind in ("record", "source") and page.is_unchanged and page.url not in self._in_nav:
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
        file = generated_file(self._config, path, b"", InclusionLevel.NOT_IN_NAV)
        rendered = Rendered(_CONTENT, page.sections)
        info = page.info._replace(title=_TITLE)
        blank = RecordPage(info, file, self._config, page.edit_url, lambda _page: rendered, lambda _page: page.sections)
        blank.content, blank.parent, blank.active = _CONTENT, page.parent, True
        return blank

    def _toc(self, page: RecordPage) -> str:
        if (key := tuple(page.sections)) not in self._tocs:
            self._tocs[key] = _unindented(self._toc_template.render(config=self._config, page=page)).strip()
        return self._tocs[key]

    def _print(self, page: RecordPage) -> str:
        return self._render_theme(get_context(self._nav, self._files, self._config, page))


def _key_of_site(config: MkDocsConfig) -> str | None:
    """Hash all that Material reads of the configuration, or return None if a plugin has added templates.

    An option with no stable `repr` has its address in the key, so the stored frames are not used.
    """
    if len(config.theme.dirs) > _OWN_THEME_FOLDERS:
        return None
    plugins = {name: getattr(plugin, "config", None) for name, plugin in config.plugins.items()}
    options = {name: value for name, value in config.items() if name not in _NOT_IN_KEY}
    options["theme"] = config.theme.dirs, dict(config.theme)  # its own `repr` has a set, whose order varies
    return cache.digest(repr(options), _ADDRESS.sub("", repr(plugins)))


def _key_of_pages(site_key: str, nav: Navigation, pages: Iterable[RecordPage]) -> str:
    """Hash all that Material reads for the frames of one analysis. `nav` must be laid out for its pages."""
    homepage = nav.homepage and nav.homepage.url
    return cache.digest(site_key, repr([homepage, *_outline(nav.items), *(page.seen_by_theme() for page in pages)]))


def _outline(items: Iterable[StructureItem]) -> Iterator[object]:
    for item in items:
        below = list(_outline(getattr(item, "children", None) or ()))
        of_page = (item.meta, item.is_index) if isinstance(item, Page) else None
        yield type(item).__name__, item.title, getattr(item, "url", None), of_page, below
