"""Material's frame around a record, printed once for all the records of an analysis that share it.

The theme takes longer over a record's page than all the rest of a warm build. Its output differs between
such pages only by their title, their URL and their content, so it is printed with tokens for those three.
A page that another plugin has touched is printed by the theme.
"""

import posixpath
import re
from collections.abc import Callable
from typing import Any

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import InclusionLevel
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.other_plugins import AUTOREFS, MATERIAL, is_from
from mkdocs_epireport.plugin.pages import RecordPage, generated
from mkdocs_epireport.site.contents import Rendered
from mkdocs_epireport.site.text.fragments import as_title

_STEM = "epireport-frame-stem"
# It has what any filter would alter, so that a theme which filters titles fails the comparison with a real page.
_TITLE = "epireport Frame & <title> 'é'" + "." * 300
_CONTENT = "<h1>epireport-frame</h1>"
_TOKENS = re.compile(f"({'|'.join(map(re.escape, (_STEM, as_title(_TITLE), _CONTENT)))})")
# Those that are known to treat one of our pages like the next.
_EVEN_PLUGINS = (MATERIAL, AUTOREFS, "mkdocstrings.", "mkdocs_section_index.", "mkdocs_epireport.")

Print = Callable[[Any], str]


def install(env: jinja2.Environment, config: MkDocsConfig, in_nav: set[str]) -> None:
    """`in_nav` has the URLs of the pages that the navigation names."""
    # A user's own template or hook may treat one page unlike the next.
    handlers = (handler for event in ("env", "page_context") for handler in internals.handlers(config, event))
    if config.theme.name != "material" or config.theme.custom_dir or not all(map(_is_even, handlers)):
        return
    frames = _Frames(config, in_nav)

    class Template(env.template_class):  # type: ignore[name-defined, misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            if self.name == "main.html" and len(args) == 1 and not kwargs:
                return frames.print(super().render, args[0])
            return super().render(*args, **kwargs)

    env.template_class = Template


def _is_even(handler: internals.Handler) -> bool:
    plugin = getattr(handler, "__self__", None)
    return is_from(plugin, _EVEN_PLUGINS) if plugin else handler.__module__.startswith(_EVEN_PLUGINS)


class _Frames:
    def __init__(self, config: MkDocsConfig, in_nav: set[str]) -> None:
        self._config = config
        self._in_nav = in_nav
        self._folder: str | None = None
        self._frames: dict[object, tuple[list[str], set[str]]] = {}  # each with the attributes of a fresh page
        self._fits: bool | None = None

    def print(self, by_theme: Print, context: TemplateContext) -> str:
        page = context.get("page")
        is_shared = isinstance(page, RecordPage) and page.plan.kind == "record" and page.url not in self._in_nav
        html = self._framed(by_theme, page, context) if is_shared and self._fits is not False else None
        if html is not None and self._fits is None:
            self._fits = html == by_theme(context)
        return html if html is not None and self._fits else by_theme(context)

    def _framed(self, by_theme: Print, page: Any, context: TemplateContext) -> str | None:
        if not page.is_as_made or context.keys() != TemplateContext.__annotations__.keys():
            return None
        folder, name = posixpath.split(page.file.src_uri)
        if folder != self._folder:
            self._folder, self._frames = folder, {}
        key = page.edit_url, page.parent, *page.sections
        if key not in self._frames:
            self._frames[key] = self._frame(by_theme, page, context)
        pieces, attributes = self._frames[key]
        if not vars(page).keys() <= attributes:
            return None
        values = {_STEM: name.removesuffix(".md"), as_title(_TITLE): page.title, _CONTENT: page.content}
        return "".join(values[piece] if index % 2 else piece for index, piece in enumerate(pieces))

    def _frame(self, by_theme: Print, page: RecordPage, context: TemplateContext) -> tuple[list[str], set[str]]:
        path = posixpath.join(posixpath.dirname(page.file.src_uri), f"{_STEM}.md")
        file = generated(self._config, path, b"", InclusionLevel.NOT_IN_NAV)
        rendered = Rendered(_CONTENT, page.sections)
        blank = RecordPage(page.plan._replace(title=_TITLE), file, self._config, page.edit_url, lambda _page: rendered)
        blank.content, blank.parent, blank.active = _CONTENT, page.parent, True
        html = by_theme(get_context(context["nav"], context["pages"], self._config, blank))
        return _TOKENS.split(html), set(vars(blank))
