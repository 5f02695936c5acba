"""The configuration as MkDocs validates it: the plugin's options, and those of the site that shape a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mkdocs.config import config_options as c
from mkdocs.config.base import Config

from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.project.config_file import find_file, read_file
from mkdocs_epireport.project.options import OPTIONS
from mkdocs_epireport.site.render_options import EditLinks, RenderOptions, no_edit_url


class Options(Config):  # type: ignore[no-untyped-call]
    """The names and defaults, for MkDocs. `make_settings` validates the values."""

    _schema = tuple(
        (name, c.Optional(c.Type(object)) if option.default is None else c.Type(object, default=option.default))
        for name, option in OPTIONS.items()
    )


class _SiteOptions(Config):  # type: ignore[no-untyped-call]
    """The part of MkDocs' own configuration that shapes a page."""

    site_url = c.Optional(c.URL(is_dir=True))
    repo_url = c.Optional(c.URL())
    edit_uri_template = c.Optional(c.EditURITemplate("edit_uri"))
    edit_uri = c.Optional(c.EditURI("repo_url"))
    markdown_extensions = c.MarkdownExtensions(builtins=["toc", "tables", "fenced_code"], configkey="mdx_configs")
    mdx_configs = c.Private[dict[str, dict[str, Any]]]()


def make_render_options(site: Mapping[str, Any], settings: Settings, theme: Mapping[str, Any]) -> RenderOptions:
    """Take the options that shape a page from a site that has been validated, by MkDocs or as `_SiteOptions`."""
    template = site.get("edit_uri_template") or (site.get("edit_uri") and f"{site['edit_uri']}{{path}}")
    root = settings.root.as_posix()
    edit_url = EditLinks(str(template), site.get("repo_url"), root, settings.docs_dir) if template else no_edit_url
    template_dir = settings.root / theme["custom_dir"] / "epireport" if theme.get("custom_dir") else None
    # Material has `language`, and the other themes `locale`.
    language = str(theme.get("language") or theme.get("locale") or "en").lower().replace("_", "-")
    extensions, site_url = list(site["markdown_extensions"]), without_credentials(site.get("site_url") or "")
    return RenderOptions(
        extensions, site["mdx_configs"] or {}, template_dir, edit_url, site_url=site_url, language=language
    )


def load_render_options(given: Path | None, settings: Settings) -> RenderOptions:
    site = read_file(find_file(given), import_tags=True)
    options = _SiteOptions()
    options.load_dict({key: site[key] for key in options if key in site})
    errors, _ = options.validate()
    if errors:
        key, error = errors[0]
        raise CannotRun(f"{key}: {without_credentials(squeeze(str(error)))}")
    theme = site.get("theme")
    return make_render_options(options, settings, theme if isinstance(theme, dict) else {})
