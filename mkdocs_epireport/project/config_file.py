"""Finding the site's configuration, and reading it: `mkdocs.yml` with `!ENV` and `INHERIT`, or `zensical.toml`."""

import os
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml_env_tag import construct_env_tag  # type: ignore[import-untyped]

from mkdocs_epireport.git.trees import DiskTree, Tree
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import squeeze, without_credentials

FILE_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml", "zensical.toml")

_GROUP = ("group", "material/group")


class PythonTag(NamedTuple):
    """A function that the configuration names, and that is not imported."""

    name: str
    keywords: dict[str, Any]


def find_file(given: Path | None) -> Path | None:
    """Return the given configuration file, or else the nearest one from the current folder up.

    A folder that has a records tree of its own does not take the file of an unrelated site above it.
    """
    if given:
        return given
    candidates = (Path(*[".."] * steps, name) for steps in range(len(Path.cwd().parts)) for name in FILE_NAMES)
    file, records = next(filter(Path.is_file, candidates), None), Path(Settings.records_dir)
    if file and ".." in file.parts and records.is_dir() and not _is_part_of(records, file):
        return None
    return file


def _is_part_of(folder: Path, file: Path) -> bool:
    """Tell whether a folder is among the records or the pages of a site that lists the plugin."""
    site = read_file(file)
    if not isinstance(options := plugin_options(site), dict):
        return False
    own = options.get("records_dir") or Settings.records_dir, site.get("docs_dir") or Settings.docs_dir
    return any(folder.resolve().is_relative_to((file.parent / str(each)).resolve()) for each in own)


def is_toml(file: Path) -> bool:
    """Tell whether a configuration is Zensical's. As for Zensical, the end of its name decides."""
    return file.suffix.lower() == ".toml"


def read_file(file: Path | None, tree: Tree | None = None, *, import_tags: bool = False) -> dict[str, Any]:
    """Read a configuration file, with all that it inherits. Raises CannotRun.

    `tree` is another state of the file's folder, such as a commit. If that lacks the file, the result is empty.
    Python tags, such as Material's, import nothing unless `import_tags` is set.
    """
    if file is None:
        return {}
    files = tree or DiskTree(file.parent)
    try:
        if is_toml(file):
            from mkdocs_epireport.project.zensical_config import read_zensical_config

            return read_zensical_config(files.read(file.name), _imported if import_tags else _named)
        return _read(files, [file.name], _yaml_loader(file, import_tags=import_tags))
    except OSError as error:
        if tree and isinstance(error, FileNotFoundError):
            return {}
        raise CannotRun(f"{file} cannot be read: {error.strerror}") from error
    except (yaml.YAMLError, AttributeError, ImportError, RecursionError, TypeError, ValueError) as error:
        problem = without_credentials(squeeze(str(error).replace('in "<byte string>",', "at")))
        raise CannotRun(f"{file} is not a valid configuration: {problem}") from error


def _named(name: str, keywords: dict[str, Any] | None) -> PythonTag:
    return PythonTag(name, keywords or {})


def _imported(name: str, keywords: dict[str, Any] | None) -> Any:
    """Import a function. If there are keywords, it is a factory, which is called with them."""
    function = pkgutil.resolve_name(name)
    return function if keywords is None else function(**keywords)


def _yaml_loader(file: Path, *, import_tags: bool) -> Any:
    base = yaml.Loader if import_tags else getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (base,), {})
    loader.add_constructor(None, lambda _loader, _node: None)
    if not import_tags:
        for tag in ("name", "object/apply"):
            loader.add_multi_constructor(f"tag:yaml.org,2002:python/{tag}:", _python_tag)
    loader.add_constructor("!ENV", construct_env_tag)
    loader.add_constructor("!relative", lambda _loader, _node: str(file.absolute().parent))
    return loader


def _python_tag(loader: Any, name: str, node: yaml.Node) -> PythonTag:
    keywords = loader.construct_mapping(node, deep=True).get("kwds") if isinstance(node, yaml.MappingNode) else None
    return PythonTag(name, keywords if isinstance(keywords, dict) else {})


def _read(tree: Tree, chain: list[str], loader: Any) -> dict[str, Any]:
    """Read the last file of `chain`, which leads to it by `INHERIT` from the site's own file."""
    site = yaml.load(tree.read(chain[-1]), loader)
    if not isinstance(site, dict | None):
        raise ValueError("write it as lines of 'key: value'")
    if site is None or "INHERIT" not in site:
        return site or {}
    parent = Path(os.path.normpath(Path(chain[-1]).parent / site.pop("INHERIT"))).as_posix()
    if parent in chain:
        raise ValueError(f"INHERIT leads back to {parent}")
    try:
        return dict(_merged(_read(tree, [*chain, parent], loader), site))
    except OSError as error:
        raise ValueError(f"it inherits from {parent}, which cannot be read: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise ValueError(f"in {parent}: {error}") from error


def _merged(parent: Any, child: Any) -> Any:
    if not (isinstance(parent, dict) and isinstance(child, dict)):
        return child
    return parent | {key: _merged(parent.get(key), value) for key, value in child.items()}


def plugin_options(site: Mapping[str, Any]) -> Any:
    """Return what the configuration says under `epireport`, or None if it does not list the plugin.

    Of several listings, the one that a build would use counts. One that is switched off still holds for the commands.
    """
    listings = list(_listings(site.get("plugins"), []))
    if not listings:
        return None
    return next((options for options, is_enabled in listings if is_enabled), listings[0][0])


def _listings(plugins: Any, groups: list[dict[str, Any]]) -> Iterator[tuple[Any, bool]]:
    """Yield the options of each listing of the plugin, and whether it is enabled. `groups` enclose `plugins`."""
    for entry in plugins if isinstance(plugins, list) else [plugins]:
        for name, options in entry.items() if isinstance(entry, dict) else [(entry, None)]:
            if name in ("epireport", "/epireport"):
                is_enabled = not isinstance(options, dict) or options.get("enabled", True)
                yield options or {}, bool(is_enabled) and all(group.get("enabled") for group in groups)
            # A YAML alias can put a group inside itself.
            elif name in _GROUP and isinstance(options, dict) and not any(options is group for group in groups):
                yield from _listings(options.get("plugins"), [*groups, options])
