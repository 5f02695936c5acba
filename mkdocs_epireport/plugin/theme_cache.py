"""Material's frame around a record, printed once for all the records of an analysis that share it.

The theme takes longer over a record's page than all the rest of a warm build. Its output differs between
such pages only by their title, their URL and their content, so it is printed with tokens for those three.
"""

import posixpath
import re

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.plugin.pages import Pages, RecordPage
from mkdocs_epireport.site.contents import Rendered
from mkdocs_epireport.site.text.fragments import as_title

# The title has what any filter would alter, so that a theme which filters it fails the comparison below.
_STEM, _TITLE, _CONTENT = (
    "epireport-frame-stem",
    "epireport Frame & <title> 'é'" + "." * 300,
    "<h1>epireport-frame</h1>",
)
_TOKENS = re.compile(f"({'|'.join(map(re.escape, (_STEM, as_title(_TITLE), _CONTENT)))})")
_AS_IT_IS = jinja2.Template("{{ epireport_page }}", keep_trailing_newline=True)


class ThemeCache:
    def __init__(self, pages: Pages, nav: Navigation, files: Files, theme: jinja2.Environment) -> None:
        self._pages, self._nav, self._theme = pages, nav, theme
        self._files = files.documentation_pages()
        self._theme_cache: dict[tuple[object, ...], list[str]] = {}
        self._fits: bool | None = None
        config, placed = pages.config, {page.url for page in nav.pages}
        # A user's own template may treat one page unlike the next.
        if config.theme.name == "material" and not config.theme.custom_dir:
            for page in (file.page for file in self._files):
                if (
                    isinstance(page, RecordPage)
                    and page.plan.kind == "record"
                    and page.is_plain
                    and page.url not in placed
                ):
                    page.meta["template"] = _AS_IT_IS

    def put_around(self, page: RecordPage, rendered: Rendered, context: TemplateContext) -> None:
        if page.meta.get("template") is not _AS_IT_IS:
            return
        del page.meta["template"]
        # Another plugin may have given this page something of its own.
        is_plain = page.is_plain and context.keys() == TemplateContext.__annotations__.keys()
        html = self._framed(page, rendered) if is_plain and self._fits is not False else None
        if html is None or self._fits is None:
            framed, html = html, self._theme.get_template("main.html").render(context)
            self._fits = self._fits if framed is None else framed == html
        context["epireport_page"] = html  # type: ignore[typeddict-unknown-key]

    def _framed(self, page: RecordPage, rendered: Rendered) -> str:
        folder, name = posixpath.split(page.plan.path)
        key = folder, page.edit_url, *rendered.sections
        if key not in self._theme_cache:
            self._theme_cache = {other: frame for other, frame in self._theme_cache.items() if other[0] == folder}
            plan = page.plan._replace(path=posixpath.join(folder, f"{_STEM}.md"), title=_TITLE)
            blank = RecordPage(plan, self._pages.site_pages, self._pages.config)
            blank.fill(Rendered(_CONTENT, rendered.sections))
            blank.parent, blank.active = page.parent, True
            context = get_context(self._nav, self._files, self._pages.config, blank)
            self._theme_cache[key] = _TOKENS.split(self._theme.get_template("main.html").render(context))
        values = {_STEM: name.removesuffix(".md"), as_title(_TITLE): as_title(page.plan.title), _CONTENT: rendered.html}
        return "".join(values[piece] if index % 2 else piece for index, piece in enumerate(self._theme_cache[key]))
