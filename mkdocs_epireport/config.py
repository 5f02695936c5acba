"""The options as MkDocs validates them, and as the commands read them from the same file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from mkdocs.config import config_options as c
from mkdocs.config.base import Config
from mkdocs.exceptions import ConfigurationError
from mkdocs.utils.yaml import get_yaml_loader, yaml_load
from pathspec import GitIgnoreSpec

from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.evidence.sources.permalinks import FORGES
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.rules import LEVELS, RULES
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, SOURCE, Kind, field_key
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.site.edit_links import EditLinks
from mkdocs_epireport.site.options import RenderOptions

FILE_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


class Options(Config):  # type: ignore[no-untyped-call]
    records_dir = c.Type(str, default="records")
    site_path = c.Type(str, default="records")
    mirrors = c.DictOfItems(c.Type(str), default={})
    fetch = c.Type[bool | list[str] | str]((bool, list, str), default=True)
    fetch_timeout = c.Type(int, default=120)
    cache_dir = c.Type(str, default=".cache/plugin/epireport")
    levels = c.DictOfItems(c.Choice((*LEVELS, "ignore")), default={})
    kinds = c.DictOfItems(c.Optional(c.Type(dict)), default={})
    allow_html = c.Type(bool, default=False)
    permalinks = c.DictOfItems(c.Type(str), default={})


class _SiteOptions(Config):  # type: ignore[no-untyped-call]
    """The part of MkDocs' own configuration that shapes a page."""

    repo_url = c.Optional(c.URL())
    edit_uri_template = c.Optional(c.EditURITemplate("edit_uri"))
    edit_uri = c.Optional(c.EditURI("repo_url"))
    markdown_extensions = c.MarkdownExtensions(builtins=["toc", "tables", "fenced_code"], configkey="mdx_configs")
    mdx_configs = c.Private[dict[str, dict[str, Any]]]()


def make_settings(options: Options, root: Path, site: Mapping[str, Any], *, with_drafts: bool = False) -> Settings:
    """`site` is the rest of the configuration. Raises CannotRun."""
    site_path = paths.join(options.site_path.replace("\\", "/").strip("/"))
    if paths.under(".", site_path) is None:
        raise CannotRun("site_path must be a folder of the site, without '..'")
    for code in options.levels.keys() - RULES.keys():
        raise CannotRun(f"levels: '{code}' is not a finding code: {one_of(code, RULES)}")
    fetch = [options.fetch] if isinstance(options.fetch, str) else options.fetch
    if not isinstance(fetch, bool) and not all(isinstance(entry, str) and "." in entry for entry in fetch):
        raise CannotRun("fetch must be true, false, or a list such as [github.com/acme]")
    if options.fetch_timeout < 1:
        raise CannotRun("fetch_timeout must be a number of seconds, at least 1")
    return Settings(
        root=root,
        cache_dir=root / Path(options.cache_dir).expanduser(),
        records_dir=_from_root(options.records_dir, root),
        docs_dir=_from_root(str(site.get("docs_dir") or "docs"), root),
        excluded=_patterns(site.get("exclude_docs")) + _patterns(None if with_drafts else site.get("draft_docs")),
        site_path=site_path,
        mirrors=dict(options.mirrors),
        fetch=fetch if isinstance(fetch, bool) else tuple(fetch),
        fetch_timeout=options.fetch_timeout,
        levels=dict(options.levels),
        kinds=DEFAULT_KINDS | {key: _kind(key, given or {}) for key, given in options.kinds.items()},
        allow_html=options.allow_html,
        permalinks={prefix: _permalink(choice) for prefix, choice in options.permalinks.items()},
        repo_url=str(site["repo_url"]) if site.get("repo_url") else None,
        use_directory_urls=bool(site.get("use_directory_urls", True)),
    )


def _patterns(option: Any) -> tuple[str, ...]:
    """It is text in the file, and compiled once MkDocs has validated it."""
    if isinstance(option, str):
        try:
            option = GitIgnoreSpec.from_lines(option.splitlines())
        except ValueError as error:
            raise CannotRun(f"exclude_docs or draft_docs: {error}") from error
    return tuple(each.pattern for each in getattr(option, "patterns", ()))


def _from_root(folder: str, root: Path) -> str:
    return Path(os.path.relpath(root / folder, root)).as_posix()


def _kind(key: str, given: Mapping[str, Any]) -> Kind:
    if not re.fullmatch("[A-Z][A-Z0-9]*", key) or key == SOURCE:
        raise CannotRun(f"kinds: '{key}' must be a word in capitals, and not {SOURCE}")
    usual = DEFAULT_KINDS.get(key, Kind(key))
    name, required = given.get("name", usual.name), given.get("required", usual.required) or ()
    required = [required] if isinstance(required, str) else required
    if given.keys() - {"name", "required"} or not isinstance(name, str) or not isinstance(required, list | tuple):
        raise CannotRun(f"kinds: write {key} as {{name: Text, required: [field, field]}}")
    return Kind(name, tuple(field_key(str(label)) for label in required))


def _permalink(choice: str) -> str:
    names = set(re.findall(r"\{([^{}]*)\}|[{}]", choice))
    if choice in FORGES or ("path" in names and names <= {"repo", "revision", "path", "first", "last"}):
        return choice
    template = "a URL with {path} and any of {repo}, {revision}, {first} and {last}"
    raise CannotRun(f"permalinks: '{choice}' is neither one of {', '.join(FORGES)} nor {template}")


def make_render_options(site: Mapping[str, Any], settings: Settings, custom_dir: str | None) -> RenderOptions:
    """`site` has been validated, by MkDocs or as `_SiteOptions`."""
    template = site.get("edit_uri_template") or (site.get("edit_uri") and f"{site['edit_uri']}{{path}}")
    root = settings.root.as_posix()
    edit_url = (
        EditLinks(str(template), site.get("repo_url"), root, settings.docs_dir) if template else lambda _file: None
    )
    template_dir = settings.root / custom_dir / "epireport" if custom_dir else None
    return RenderOptions(list(site["markdown_extensions"]), site["mdx_configs"] or {}, template_dir, edit_url)


def find_file(given: Path | None) -> Path | None:
    return given or next((Path(name) for name in FILE_NAMES if Path(name).is_file()), None)


def read_file(file: Path | None, *, import_tags: bool = False) -> dict[str, Any]:
    """Python tags, such as Material's, import nothing unless that is asked for."""
    if file is None:
        return {}
    loader = get_yaml_loader(yaml.Loader if import_tags else yaml.SafeLoader)
    loader.add_constructor(None, lambda _loader, _node: None)
    loader.add_constructor("!relative", lambda _loader, _node: str(file.absolute().parent))
    try:
        with file.open("rb") as stream:
            site = yaml_load(stream, loader)
    except OSError as error:
        raise CannotRun(f"{file} cannot be read: {error.strerror}") from error
    except (ConfigurationError, AttributeError, RecursionError, TypeError, ValueError) as error:
        raise CannotRun(f"{file} is not a valid configuration: {without_credentials(squeeze(str(error)))}") from error
    if not isinstance(site, dict):
        raise CannotRun(f"{file} is not a valid configuration: write it as lines of 'key: value'")
    return site


def plugin_options(site: Mapping[str, Any]) -> Any:
    """What the file says under `epireport`, or None if it does not list the plugin."""
    plugins = site.get("plugins") or []
    for entry in plugins if isinstance(plugins, list) else [plugins]:
        if entry == "epireport" or (isinstance(entry, dict) and "epireport" in entry):
            return {} if entry == "epireport" else entry["epireport"] or {}
    return None


def load_settings(given: Path | None) -> Settings:
    file = find_file(given)
    site = read_file(file)
    written = plugin_options(site) or {}
    try:
        if not isinstance(written, dict):
            raise CannotRun("the options of epireport must be lines of 'key: value'")
        for key in written.keys() - {*Options().keys(), "enabled"}:
            raise CannotRun(f"'{key}' is not an option of epireport: {one_of(str(key), list(Options().keys()))}")
        options = Options()
        _validate(options, {key: value for key, value in written.items() if key != "enabled"})
        return make_settings(options, Path(os.path.abspath(file.parent if file else ".")), site)  # noqa: PTH100
    except CannotRun as error:
        raise CannotRun(f"{file}: {error}") from error


def load_render_options(given: Path | None, settings: Settings) -> RenderOptions:
    site = read_file(find_file(given), import_tags=True)
    options = _SiteOptions()
    _validate(options, {key: site[key] for key in options if key in site})
    theme = site.get("theme")
    return make_render_options(options, settings, theme.get("custom_dir") if isinstance(theme, dict) else None)


def _validate(options: Config, written: dict[str, Any]) -> None:
    options.load_dict(written)
    errors, _ = options.validate()
    for key, error in errors:
        raise CannotRun(f"{key}: {without_credentials(squeeze(str(error)))}")
