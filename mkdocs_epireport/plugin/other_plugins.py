"""What particular plugins need, in order to work beside this one."""

from collections.abc import Iterable
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.pages import Page

from mkdocs_epireport.plugin import internals

AUTOREFS = "mkdocs_autorefs."
I18N = "mkdocs_static_i18n."
LITERATE_NAV = "mkdocs_literate_nav."
MATERIAL = "material.plugins."
MATERIAL_SEARCH = "material.plugins.search."
PRINT_SITE = "mkdocs_print_site_plugin."
SEARCH = (MATERIAL_SEARCH, "mkdocs.contrib.search", "properdocs.contrib.search")


def is_from(plugin: object, modules: str | tuple[str, ...]) -> bool:
    """Whether the plugin's class comes from one of the modules. The name under which it is listed may vary."""
    return any(base.__module__.startswith(modules) for base in type(plugin).__mro__)


def find(config: MkDocsConfig, modules: str | tuple[str, ...]) -> Any:
    """Return the first plugin from one of the modules, or None."""
    return next((plugin for plugin in config.plugins.values() if is_from(plugin, modules)), None)


def needs_every_page(config: MkDocsConfig) -> bool:
    """Whether a plugin makes something of the whole site, so that a server cannot leave pages for later."""
    return find(config, (I18N, PRINT_SITE)) is not None


def keep_from_search(config: MkDocsConfig, page_type: type[Page]) -> None:
    """Hide pages of this type from the search plugins, since their entries are made from the model."""

    def skipping(handler: internals.Handler) -> internals.Handler:
        def on_page_context(context: object, /, **arguments: Any) -> Any:
            return None if isinstance(arguments["page"], page_type) else handler(context, **arguments)

        return on_page_context

    handlers = internals.handlers(config, "page_context")
    handlers[:] = [skipping(each) if is_from(getattr(each, "__self__", None), SEARCH) else each for each in handlers]


def register_cross_references(config: MkDocsConfig, pages: Iterable[tuple[str, Page]]) -> None:
    """Tell autorefs that `[text][ID]` leads to a record, unless a heading of `docs_dir` has that name."""
    if autorefs := find(config, AUTOREFS):
        for record_id, page in pages:
            for name in (record_id, record_id.lower()):
                autorefs.register_anchor(page, name, "epi-page", primary=False)


class Languages:
    """The language of this build, where static-i18n builds the site once for each language.

    Each language gets the records, as it gets any untranslated page.
    """

    def __init__(self, config: MkDocsConfig) -> None:
        self._plugin = find(config, I18N)
        self._language = self._plugin and (self._plugin.current_language or self._plugin.default_language)
        self.are_used = self._plugin is not None
        self.is_default = not self._plugin or self._language == self._plugin.default_language
        self.folder = "" if self.is_default else f"{self._language}/"

    @property
    def is_building_another(self) -> bool:
        return bool(self._plugin and self._plugin.building)

    def register(self, files: list[File]) -> None:
        """Add our files to static-i18n's language switcher and sitemap, with the attributes that it gives its own."""
        if not self._plugin:
            return
        default = self._plugin.default_language
        for file in files:
            path = file.dest_uri.removeprefix(self.folder)
            places = {each: path if each == default else f"{each}/{path}" for each in self._plugin.build_languages}
            alternates = {
                language: File(file.src_uri, None, file.dest_dir, file.use_directory_urls, dest_uri=place)
                for language, place in places.items()
            }
            vars(file).update(locale=default, locale_alternate_of=self._language, alternates=alternates)
        self._plugin.i18n_files_per_language[self._language] += files
