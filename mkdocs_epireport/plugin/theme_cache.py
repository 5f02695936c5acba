"""Material's frame around our pages, printed ahead on a spare processor, and once for the records that share one.

The theme takes longer than all the rest of a warm build. A frame is its output with a token for the content.
Between the records of an analysis it differs only by title and URL, so a shared frame has tokens for those too.
"""

import copy
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import InclusionLevel
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.navigation import NavSection
from mkdocs_epireport.plugin.other_plugins import AUTOREFS, MATERIAL, is_from
from mkdocs_epireport.plugin.pages import RecordPage, generated
from mkdocs_epireport.runtime.workers import in_order
from mkdocs_epireport.site.contents import Rendered
from mkdocs_epireport.site.text.fragments import as_title

_STEM = "epireport-frame-stem"
# It has what any filter would alter, so that a theme which filters titles fails the comparison with a real page.
_TITLE = "epireport Frame & <title> 'é'" + "." * 300
_CONTENT = "<h1>epireport-frame</h1>"
_TOKENS = re.compile(f"({'|'.join(map(re.escape, (_STEM, as_title(_TITLE), _CONTENT)))})")
# Those that are known to change nothing from one of our pages to the next, but for adding to the context.
_KNOWN_PLUGINS = (MATERIAL, AUTOREFS, "mkdocstrings.", "mkdocs_section_index.", "mkdocs_epireport.")

PrintByTheme = Callable[[TemplateContext], str]


def install(env: jinja2.Environment, config: MkDocsConfig, section: NavSection) -> None:
    """Unless a user's own template, a hook or another plugin may print a page unlike its frame."""
    handlers = (each for event in ("env", "page_context") for each in internals.handlers(config, event))
    if config.theme.name != "material" or config.theme.custom_dir or not all(map(_is_known, handlers)):
        return
    printer = _Printer(section)

    class Template(env.template_class):  # type: ignore[name-defined, misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            if self.name == "main.html" and len(args) == 1 and not kwargs:
                return printer.print(super().render, args[0])
            return super().render(*args, **kwargs)

    env.template_class = Template


def _is_known(handler: internals.Handler) -> bool:
    plugin = getattr(handler, "__self__", None)
    return is_from(plugin, _KNOWN_PLUGINS) if plugin else handler.__module__.startswith(_KNOWN_PLUGINS)


class _Frame(NamedTuple):
    pieces: list[str]  # text and tokens in turn
    is_shared: bool

    def around(self, page: RecordPage, content: str) -> str:
        values = {_STEM: page.file.name, as_title(_TITLE): str(page.title), _CONTENT: content}
        return "".join([values[piece] if index % 2 else piece for index, piece in enumerate(self.pieces)])


class _Printer:
    def __init__(self, section: NavSection) -> None:
        self._section = section
        self._coming: Iterator[dict[str, _Frame]] | None = None
        self._frames: dict[str, _Frame | None] = {}  # by page, until it is printed; None while still to come
        self._fits: dict[bool, bool] = {}  # whether the first shared frame, and the first other, gave the real page

    def print(self, by_theme: PrintByTheme, context: TemplateContext) -> str:
        page = context.get("page")
        if not isinstance(page, RecordPage):
            return by_theme(context)
        frame, content = self._take_frame(page, by_theme, context), page.content or ""
        # The theme adds a heading to a page that has none.
        if frame is None or "<h1" not in content or context.keys() != TemplateContext.__annotations__.keys():
            return by_theme(context)
        html = frame.around(page, content)
        if frame.is_shared not in self._fits:
            self._fits[frame.is_shared] = html == by_theme(context)
        return html if self._fits[frame.is_shared] else by_theme(context)

    def _take_frame(self, page: RecordPage, by_theme: PrintByTheme, context: TemplateContext) -> _Frame | None:
        if self._coming is None:
            groups: dict[AnalysisName, list[RecordPage]] = defaultdict(list)
            for each in (file.page for file in context["pages"]):
                if isinstance(each, RecordPage):
                    groups[each.plan.analysis].append(each)
                    self._frames[each.plan.path] = None
            page.active = False
            maker = _FrameMaker(self._section, by_theme, context)
            self._coming = in_order(lambda name: maker.frames_of(groups[name]), list(groups), in_background=True)
        if page.plan.path in self._frames and self._frames[page.plan.path] is None:
            page.active = False  # without workers, the frames are made here
            while self._frames[page.plan.path] is None:
                self._frames |= next(self._coming)
            self._section.show(page)
        frame = self._frames.pop(page.plan.path, None)
        if not self._frames:
            next(self._coming, None)  # which lets the workers go
        return frame


class _FrameMaker:
    def __init__(self, section: NavSection, by_theme: PrintByTheme, context: TemplateContext) -> None:
        self._section = section
        self._by_theme = by_theme
        self._nav, self._files, self._config = context["nav"], context["pages"], context["config"]
        self._in_nav = {page.url for page in self._nav.pages}

    def frames_of(self, pages: list[RecordPage]) -> dict[str, _Frame]:
        """For the pages of one analysis."""
        frames: dict[str, _Frame] = {}
        shared: dict[object, _Frame] = {}
        for page in pages:
            self._section.show(page)
            if page.plan.kind in ("record", "source") and page.is_as_made and page.url not in self._in_nav:
                key = page.edit_url, *page.sections
                frames[page.plan.path] = shared[key] = shared.get(key) or self._shared_frame(page)
            else:
                frames[page.plan.path] = self._own_frame(page)
            page.active = False
        return frames

    def _own_frame(self, page: RecordPage) -> _Frame:
        blank = copy.copy(page)
        blank.content = _CONTENT
        return _Frame(re.split(f"({_CONTENT})", self._print(blank)), is_shared=False)

    def _shared_frame(self, page: RecordPage) -> _Frame:
        path = posixpath.join(posixpath.dirname(page.file.src_uri), f"{_STEM}.md")
        file = generated(self._config, path, b"", InclusionLevel.NOT_IN_NAV)
        rendered = Rendered(_CONTENT, page.sections)
        blank = RecordPage(page.plan._replace(title=_TITLE), file, self._config, page.edit_url, lambda _page: rendered)
        blank.content, blank.parent, blank.active = _CONTENT, page.parent, True
        return _Frame(_TOKENS.split(self._print(blank)), is_shared=True)

    def _print(self, page: RecordPage) -> str:
        return self._by_theme(get_context(self._nav, self._files, self._config, page))
