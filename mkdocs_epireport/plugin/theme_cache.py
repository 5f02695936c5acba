"""Material's frames around our pages: taken from the store, or else printed ahead by workers.

The theme would take longer than all the rest of a warm build.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.frame_keys import key_of_pages, key_of_site
from mkdocs_epireport.plugin.frames import Frame, FrameMaker, PrintByTheme, pack, unpack, without_indentation
from mkdocs_epireport.plugin.navigation import NavSection
from mkdocs_epireport.plugin.other_plugins import AUTOREFS, MATERIAL, is_from
from mkdocs_epireport.plugin.pages import RecordPage
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.runtime.workers import in_order

# Those that are known to change nothing from one of our pages to the next, but for adding to the context.
_KNOWN_PLUGINS = (MATERIAL, AUTOREFS, "mkdocstrings.", "mkdocs_section_index.", "mkdocs_epireport.")


def install(env: jinja2.Environment, config: MkDocsConfig, section: NavSection, store: Store | None) -> None:
    """Without a store, as for pages that are made on request, no frame is used."""
    if config.theme.name != "material":
        return
    printer = _Printer(env, section, store) if store and _prints_pages_alike(config) else None

    class Template(env.template_class):  # type: ignore[name-defined, misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            is_page = self.name == "main.html" and len(args) == 1 and not kwargs
            if not (is_page and isinstance(args[0].get("page"), RecordPage)):
                return super().render(*args, **kwargs)
            return printer.print(self._by_theme, args[0]) if printer else self._by_theme(args[0])

        def _by_theme(self, context: Any) -> str:
            return without_indentation(super().render(context), context["page"].content or "")

    env.template_class = Template


def _prints_pages_alike(config: MkDocsConfig) -> bool:
    """A user's own template, a hook or another plugin may print a page unlike its frame."""
    handlers = (each for event in ("env", "page_context") for each in internals.handlers(config, event))
    return not config.theme.custom_dir and all(map(_is_known, handlers))


def _is_known(handler: internals.Handler) -> bool:
    plugin = getattr(handler, "__self__", None)
    return is_from(plugin, _KNOWN_PLUGINS) if plugin else handler.__module__.startswith(_KNOWN_PLUGINS)


class _Printer:
    def __init__(self, env: jinja2.Environment, section: NavSection, store: Store) -> None:
        self._env = env
        self._section = section
        self._store = store
        self._coming: Iterator[dict[str, Frame]] | None = None
        self._frames: dict[str, Frame | None] = {}  # by page, until it is printed; None while still to come
        self._fits: dict[bool, bool] = {}  # whether the first shared frame, and the first other, gave the real page

    def print(self, by_theme: PrintByTheme, context: TemplateContext) -> str:
        page = context["page"]
        assert isinstance(page, RecordPage)
        frame, content = self._take_frame(page, by_theme, context), page.content or ""
        # The theme adds a heading to a page that has none.
        if frame is None or "<h1" not in content or context.keys() != TemplateContext.__annotations__.keys():
            return by_theme(context)
        html = frame.around(page, content)
        if frame.is_shared not in self._fits:
            self._fits[frame.is_shared] = html == by_theme(context)
        return html if self._fits[frame.is_shared] else by_theme(context)

    def _take_frame(self, page: RecordPage, by_theme: PrintByTheme, context: TemplateContext) -> Frame | None:
        if self._coming is None:
            pages = [each for each in (file.page for file in context["pages"]) if isinstance(each, RecordPage)]
            self._frames = dict.fromkeys(each.plan.path for each in pages)
            self._coming = self._all_frames(pages, by_theme, context)
        if page.plan.path in self._frames and self._frames[page.plan.path] is None:
            page.active = False  # without workers, the frames are made here
            while self._frames[page.plan.path] is None:
                self._frames |= next(self._coming)
            self._section.show(page)
        frame = self._frames.pop(page.plan.path, None)
        if not self._frames:
            next(self._coming, None)  # which lets the workers go
        return frame

    def _all_frames(
        self, pages: list[RecordPage], by_theme: PrintByTheme, context: TemplateContext
    ) -> Iterator[dict[str, Frame]]:
        """Those of one analysis at a time."""
        groups: dict[AnalysisName, list[RecordPage]] = defaultdict(list)
        for page in pages:
            groups[page.plan.analysis].append(page)
        site_key = key_of_site(context["config"]) if self._store.is_in_use else None
        keys = {name: self._key(site_key, group, context) for name, group in groups.items()} if site_key else {}
        stored = {name: found for name in keys if (found := self._store.load(f"frames {name!r}", keys[name], bytes))}
        maker = FrameMaker(self._section, self._env, by_theme, context)
        made = in_order(lambda name: pack(maker.frames_of(groups[name])), [n for n in groups if n not in stored])
        for name, group in groups.items():
            packed = stored.pop(name).value if name in stored else None
            if packed is None:
                packed = next(made)
                if name in keys:
                    self._store.save(f"frames {name!r}", keys[name], Stored({}, [], packed))
            yield dict(zip((page.plan.path for page in group), unpack(packed), strict=True))
        next(made, None)

    def _key(self, site_key: str, pages: list[RecordPage], context: TemplateContext) -> str:
        self._section.show(pages[0])
        pages[0].active = False
        return key_of_pages(site_key, context["nav"], pages)
