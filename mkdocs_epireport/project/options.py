"""The plugin's options: their defaults, and how a configuration is validated and turned into settings."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path, PureWindowsPath
from types import NoneType
from typing import Any, NamedTuple

from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.git.trees import Tree, relative_path
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.axes import AxesTable, KeyPath
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.forges import FORGES, HOSTS
from mkdocs_epireport.model.identities import Sources, host_of
from mkdocs_epireport.model.rules import LEVELS, RULES
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, SOURCE, Kind, SlugStyle, field_key
from mkdocs_epireport.project.config_file import FILE_NAMES, PythonTag, find_file, plugin_options, read_file


class Option(NamedTuple):
    """The default of an option, and the types that it may be written as."""

    default: Any
    types: tuple[type, ...]
    form: str  # the types, in words
    entry_types: tuple[type, ...] = (str,)  # of the values in a mapping


_SOURCES_FORM = "true, false, or a list such as [github.com/acme]"
_AXES_FORM = "{path: key.key, values: key.key}"
OPTIONS = {
    "records_dir": Option("records", (str,), "the path of a folder"),
    "site_path": Option("records", (str,), "the path of a folder"),
    "check_pages": Option([], (list, str), "a list of globs, such as ['docs/**/*.md']"),
    "mirrors": Option({}, (dict,), "lines of 'identity: path or URL'"),
    "fetch": Option(None, (bool, list, str), _SOURCES_FORM),  # None: the known forges and the hosts in `permalinks`
    "fetch_timeout": Option(120, (int,), "a whole number of seconds"),
    "show_source": Option(False, (bool, list, str), _SOURCES_FORM),
    "cache_dir": Option(".cache/plugin/epireport", (str,), "the path of a folder"),
    "levels": Option({}, (dict,), "lines of 'code: level'"),
    "kinds": Option({}, (dict,), "lines of 'KIND: {name: Text, required: [field, field]}'", (dict, NoneType)),
    "allow_html": Option(False, (bool,), "true or false"),
    "full_text": Option("theme", (str,), "theme or pagefind"),
    "axes": Option({}, (dict,), f"lines of 'Title: {_AXES_FORM}', one for each table", (dict,)),
    "permalinks": Option({}, (dict,), "lines of 'host: forge or URL template'"),
}
_PYMDOWNX_DEFAULTS = {"case": "none", "normalize": "NFC", "percent_encode": False}


def load_settings(given: Path | None, tree: Tree | None = None) -> Settings:
    """Read the settings from a configuration file, without running any code of the site. Raises CannotRun.

    `tree` is another state of the file's folder, such as a commit.
    """
    file = find_file(given)
    site = read_file(file, tree)
    written = plugin_options(site) or {}
    try:
        if not isinstance(written, dict):
            raise CannotRun("the options of epireport must be lines of 'key: value'")
        for key in written:
            if key not in OPTIONS and key != "enabled":
                raise CannotRun(f"'{key}' is not an option of epireport: {one_of(str(key), list(OPTIONS))}")
        root = Path(os.path.abspath(file.parent if file else "."))  # noqa: PTH100
        return make_settings(written, root, site | {"config_file_path": file})
    except CannotRun as error:
        raise CannotRun(f"{file}: {error}") from error


def settings_in(given: Path | None, tree: Tree) -> Settings | None:
    """Read the settings that a commit or git's index has. None if it has no configuration file. Raises CannotRun."""
    today = find_file(given) or Path(FILE_NAMES[0])
    for name in [given.name] if given else FILE_NAMES:
        with contextlib.suppress(FileNotFoundError):
            tree.read(name)
            return load_settings(today.with_name(name), tree)
    return None


def make_settings(
    written: Mapping[str, Any], root: Path, site: Mapping[str, Any], *, with_drafts: bool = False
) -> Settings:
    """Validate the options as they are written. `site` is the rest of the configuration. Raises CannotRun."""
    options = {name: _value(name, option, written.get(name)) for name, option in OPTIONS.items()}
    site_path = paths.join(options["site_path"].replace("\\", "/").strip("/"))
    if paths.under(".", site_path) is None:
        raise CannotRun("site_path must be a folder of the site, without '..'")
    for code, level in options["levels"].items():
        if code not in RULES:
            raise CannotRun(f"levels: '{code}' is not a finding code: {one_of(code, RULES)}")
        if level not in (*LEVELS, "ignore"):
            raise CannotRun(f"levels: {code}: '{level}' is not a level: {one_of(level, (*LEVELS, 'ignore'))}")
    if options["fetch_timeout"] < 1:
        raise CannotRun("fetch_timeout must be a number of seconds, at least 1")
    if options["full_text"] not in ("theme", "pagefind"):
        raise CannotRun(f"full_text must be {OPTIONS['full_text'].form}")
    return Settings(
        root=root,
        cache_dir=root / Path(options["cache_dir"]).expanduser(),
        config_file=Path(site.get("config_file_path") or FILE_NAMES[0]).name,
        records_dir=relative_path(root / options["records_dir"], root),
        docs_dir=relative_path(root / str(site.get("docs_dir") or "docs"), root),
        excluded=_patterns(site.get("exclude_docs")) + _patterns(None if with_drafts else site.get("draft_docs")),
        site_path=site_path,
        check_pages=_globs(options["check_pages"]),
        mirrors=dict(options["mirrors"]),
        fetch=_sources("fetch", options["fetch"]) if options["fetch"] is not None else _forges(options["permalinks"]),
        show_source=_sources("show_source", options["show_source"]),
        fetch_timeout=options["fetch_timeout"],
        levels=dict(options["levels"]),
        kinds=DEFAULT_KINDS | {key: _kind(key, given or {}) for key, given in options["kinds"].items()},
        axes=tuple(_axes_table(title, given) for title, given in options["axes"].items()),
        allow_html=options["allow_html"],
        full_text="pagefind" if options["full_text"] == "pagefind" else None,
        permalinks={prefix: _permalink(choice) for prefix, choice in options["permalinks"].items()},
        repo_url=str(site["repo_url"]) if site.get("repo_url") else None,
        use_directory_urls=bool(site.get("use_directory_urls", True)),
        slug_style=slug_style(site),
    )


def _value(name: str, option: Option, given: Any) -> Any:
    """Return the value of an option if it has the right type, or the default if none is given."""
    if given is None:
        return option.default
    entries = given.items() if isinstance(given, dict) else ()
    has_right_entries = all(isinstance(key, str) and isinstance(value, option.entry_types) for key, value in entries)
    if not isinstance(given, option.types) or not has_right_entries:
        raise CannotRun(f"{name} must be {option.form}")
    return given


def _sources(name: str, option: bool | list[Any] | str) -> Sources:
    if isinstance(option, bool):
        return option
    entries = [option] if isinstance(option, str) else option
    if not all(isinstance(entry, str) and ("." in entry or ":" in entry) for entry in entries):
        raise CannotRun(f"{name} must be {_SOURCES_FORM}")
    return tuple(entries)


def _forges(permalinks: Iterable[str]) -> tuple[str, ...]:
    """List the hosts that are fetched from by default."""
    return tuple(dict.fromkeys([*HOSTS, *map(host_of, permalinks)]))


def _globs(option: list[Any] | str) -> tuple[str, ...]:
    globs = [option] if isinstance(option, str) else option
    for glob in globs:
        if not isinstance(glob, str) or not glob.strip() or PureWindowsPath(glob).anchor:
            raise CannotRun(f"check_pages: '{glob}' must be a glob that starts at the folder of mkdocs.yml")
    return tuple(paths.join(glob.strip().replace("\\", "/")) for glob in globs)


def _patterns(option: Any) -> tuple[str, ...]:
    """List the patterns of `exclude_docs` or `draft_docs`, given as text or as MkDocs has compiled them."""
    if isinstance(option, str):
        from pathspec import GitIgnoreSpec  # slow to load

        try:
            option = GitIgnoreSpec.from_lines(option.splitlines())
        except ValueError as error:
            raise CannotRun(f"exclude_docs or draft_docs: {error}") from error
    return tuple(each.pattern for each in getattr(option, "patterns", ()))


def _kind(key: str, given: Mapping[str, Any]) -> Kind:
    if not re.fullmatch("[A-Z][A-Z0-9]*", key) or key == SOURCE:
        raise CannotRun(f"kinds: '{key}' must be a word in capitals, and not {SOURCE}")
    usual = DEFAULT_KINDS.get(key, Kind(key))
    name, required = given.get("name", usual.name), given.get("required", usual.required) or ()
    required = [required] if isinstance(required, str) else required
    if given.keys() - {"name", "required"} or not isinstance(name, str) or not isinstance(required, list | tuple):
        raise CannotRun(f"kinds: write {key} as {{name: Text, required: [field, field]}}")
    return Kind(name, tuple(field_key(str(label)) for label in required))


def _axes_table(title: str, given: Mapping[Any, Any]) -> AxesTable:
    known = AxesTable._fields[1:]
    for key in given:
        if key not in known:
            raise CannotRun(f"axes: {title}: '{key}' is not an option of a table: {one_of(str(key), known)}")
    for key in ("path", "values"):
        if given.get(key) is None:
            raise CannotRun(f"axes: {title}: '{key}' is missing: write {title}: {_AXES_FORM}")
    written = {key: path for key, path in given.items() if path is not None}
    return AxesTable(title, **{key: _key_path(f"axes: {title}: {key}", path) for key, path in written.items()})


def _key_path(name: str, written: Any) -> KeyPath:
    """Split a path of keys at its dots. A dot alone is the path that stays where it starts."""
    if written == ".":
        return ()
    if not isinstance(written, str) or not all(keys := tuple(map(str.strip, written.split(".")))):
        raise CannotRun(f"{name} must be keys with a dot between them, such as units.findings.value")
    return keys


def _permalink(choice: str) -> str:
    names = set(re.findall(r"\{([^{}]*)\}|[{}]", choice))
    if choice in FORGES or ("path" in names and names <= {"repo", "revision", "path", "first", "last"}):
        return choice
    template = "a URL with {path} and any of {repo}, {revision}, {first} and {last}"
    raise CannotRun(f"permalinks: '{choice}' is neither one of {', '.join(FORGES)} nor {template}")


def slug_style(site: Mapping[str, Any]) -> SlugStyle:
    """Tell how the site makes fragments of headings, from its configuration as written or as MkDocs validated it."""
    toc = _toc_options(site)
    separator, function = str(toc.get("separator", "-")), toc.get("slugify")
    name, keywords = _as_tag(function) if function else ("markdown.extensions.toc.slugify", {})
    if name == "markdown.extensions.toc.slugify":
        return SlugStyle(separator)
    if name == "markdown.extensions.toc.slugify_unicode":
        return SlugStyle(separator, "unicode")
    options = {key: keywords.get(key, default) for key, default in _PYMDOWNX_DEFAULTS.items()}
    is_valid = options["normalize"] in ("NFC", "NFD", "NFKC", "NFKD") and isinstance(options["case"], str)
    if name in ("pymdownx.slugs.slugify", "pymdownx.slugs._uslugify") and is_valid:
        return SlugStyle(separator, "pymdownx", tuple(options.items()))
    return SlugStyle(separator, "unknown")


def _toc_options(site: Mapping[str, Any]) -> Mapping[str, Any]:
    extensions = site.get("markdown_extensions")
    for entry in (site.get("mdx_configs"), *(extensions if isinstance(extensions, list) else [extensions])):
        options = entry.get("toc") or entry.get("markdown.extensions.toc") if isinstance(entry, dict) else None
        if isinstance(options, dict):
            return options
    return {}


def _as_tag(function: Any) -> PythonTag:
    """Return the name and the keywords of a function, whether it was imported or only named."""
    if isinstance(function, PythonTag):
        return function
    if isinstance(function, partial):
        return PythonTag(_as_tag(function.func).name, function.keywords)
    return PythonTag(f"{getattr(function, '__module__', '')}.{getattr(function, '__name__', '')}", {})
