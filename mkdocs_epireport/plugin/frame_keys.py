"""All that Material reads when it prints a frame, as the key of the stored one.

A value with no steady `repr` has its address in the key, and so makes a miss.
"""

import re
from collections.abc import Iterable, Iterator

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from mkdocs_epireport.plugin.pages import RecordPage
from mkdocs_epireport.runtime import cache

# These shape only the content, say where files are, or are described on their own.
_NOT_READ = (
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


def key_of_site(config: MkDocsConfig) -> str | None:
    """None where a plugin has added templates."""
    if len(config.theme.dirs) > _OWN_THEME_FOLDERS:
        return None
    plugins = {name: getattr(plugin, "config", None) for name, plugin in config.plugins.items()}
    options = {name: value for name, value in config.items() if name not in _NOT_READ}
    options["theme"] = config.theme.dirs, dict(config.theme)  # its own `repr` has a set, whose order varies
    return cache.digest(repr(options), _ADDRESS.sub("", repr(plugins)))


def key_of_pages(site_key: str, nav: Navigation, pages: Iterable[RecordPage]) -> str:
    """`nav` is laid out for these pages."""
    homepage = nav.homepage and nav.homepage.url
    return cache.digest(site_key, repr([homepage, *_outline(nav.items), *(page.as_themes_see_it() for page in pages)]))


def _outline(items: Iterable[StructureItem]) -> Iterator[object]:
    for item in items:
        below = list(_outline(getattr(item, "children", None) or ()))
        of_page = (item.meta, item.is_index) if isinstance(item, Page) else None
        yield type(item).__name__, item.title, getattr(item, "url", None), of_page, below
