"""The options as the rest of the package reads them: validated, and free of MkDocs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.axes import AxesTable
from mkdocs_epireport.model.identities import Sources, is_among
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, USUAL_SLUGS, Kind, SlugStyle, Vocabulary


@dataclass(frozen=True)
class Settings:
    """The plugin's options, with those of MkDocs and of the command line that bear on a result.

    `root` is the folder of `mkdocs.yml`. `records_dir` and `docs_dir` are relative to it, and written with `/`.
    """

    root: Path
    cache_dir: Path
    config_file: str = "mkdocs.yml"  # its name in `root`
    records_dir: str = "records"
    docs_dir: str = "docs"
    excluded: tuple[str, ...] = ()  # patterns, from `docs_dir`, of the files that MkDocs does not publish
    site_path: str = "records"
    check_pages: tuple[str, ...] = ()  # globs, from `root`
    mirrors: Mapping[str, str] = field(default_factory=dict)
    fetch: Sources = False
    fetch_timeout: int = 120
    show_source: Sources = False
    is_publishing: bool = False  # the results go into a site, an export or a forge, and not to their author alone
    offline: bool = False
    use_store: bool = True  # false with `--no-cache`
    levels: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=lambda: DEFAULT_KINDS)
    full_text: Literal["pagefind"] | None = None  # None: the search of the theme has all text
    axes: tuple[AxesTable, ...] = ()
    allow_html: bool = False
    permalinks: Mapping[str, str] = field(default_factory=dict)
    repo_url: str | None = None
    use_directory_urls: bool = True
    slug_style: SlugStyle = USUAL_SLUGS

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The IDs, fields and heading slugs that these options allow."""
        return Vocabulary(self.kinds, self.slug_style)

    def shows_source(self, identity: str) -> bool:
        """Tell whether results may hold text of this source that no record quotes."""
        return not self.is_publishing or is_among(identity, self.show_source)

    @property
    def own_paths(self) -> tuple[str, ...]:
        """The paths under `site_path` that the plugin publishes whatever its records are."""
        own = [
            paths.LIST_PAGE,
            paths.LEGEND_PAGE,
            paths.MODEL_FILE,
            paths.CLAIMS_PAGE,
            paths.ENTRIES_PAGE,
            paths.SIDES_PAGE,
        ]
        if self.axes:
            own.append(paths.AXES_PAGE)
        if self.full_text:
            own.append(paths.SEARCH_PAGE)
        return tuple(own)

    def with_own_paths(self, pages: Iterable[str]) -> set[str]:
        """Add the plugin's own paths to those of the records. A site that only checks pages has just the model."""
        of_records = set(pages)
        return {*of_records, *self.own_paths} if of_records or not self.check_pages else {paths.MODEL_FILE}
