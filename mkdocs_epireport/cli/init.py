"""`epireport init`: start an analysis, and a site if there is none."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import yaml

from mkdocs_epireport.cli.edits import write_or_show
from mkdocs_epireport.cli.flags import config_option, dry_run_option, offline_option, settings_from
from mkdocs_epireport.editing import zensical_toml
from mkdocs_epireport.editing.mkdocs_yml import as_configuration, configuration_edit, plugin_entry
from mkdocs_epireport.editing.new_analysis import lacking_for_existing, plan_analysis
from mkdocs_epireport.editing.plan import FileChange, edited
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.config_file import FILE_NAMES, find_file, is_toml, plugin_options, read_file
from mkdocs_epireport.project.options import make_settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import printable

_SITE_NAME = "Epistemic reports"
_THEME = {"name": "material", "features": ["navigation.indexes", "navigation.prune"]}
_HOME_PAGE = "# Epistemic reports\n\nStart at [the list of analyses](../records/).\n"


class _IgnoringTags(yaml.SafeLoader):
    """Reads a configuration with its merges. A tagged value, such as `!ENV NAME`, is None."""


_IgnoringTags.add_multi_constructor("", lambda _loader, _tag, _node: None)


@click.command()
@click.argument("name")
@click.option("--repo", required=True, metavar="URL|PATH", help="The repository of the system under analysis.")
@click.option("--rev", metavar="REV", help="A branch, a tag or a commit.  [default: HEAD]")
@click.option(
    "--configure", is_flag=True, help="Add the plugin, and the way to the source, to an existing configuration."
)
@dry_run_option
@config_option
@offline_option
def init(
    name: str, repo: str, rev: str | None, configure: bool, dry_run: bool, config_file: Path | None, offline: bool
) -> None:
    """Start an analysis that is pinned to a full commit, and a site if there is none.

    \b
    Example: epireport init cache --repo ../cache --configure
    """
    file = config_file or _configuration_file()
    _refuse_to_shadow(file)
    root = file.absolute().parent
    settings = settings_from(file, offline) if file.exists() else replace(make_settings({}, root, {}), offline=offline)
    layout = Project(settings).layout
    lacking = lacking_for_existing(layout, name, repo) if configure else None
    changes, messages = [], []
    if lacking is None:
        analysis = plan_analysis(layout, name, repo, rev)
        lacking = analysis.lacking
        changes.append(_new_file(analysis.path, analysis.text))
        messages += [f"Created {relative_path(root / analysis.path)}, pinned at {analysis.commit}", analysis.advice]
    addition = _addition(file, lacking) if file.exists() else None
    if not file.exists():
        site = _new_site(file, lacking)
        changes += site
        messages += [f"Created {relative_path(root / change.path)}" for change in site]
    elif addition and configure:
        changes.append(_configured(file, lacking))
        added = next((next(iter(entries)) for entries in lacking.values()), "the plugin")
        messages.append(f"Added {added} to {file}")
    if dry_run:
        write_or_show(settings, changes, dry_run=True)
        return
    for change in changes:
        (root / change.path).parent.mkdir(parents=True, exist_ok=True)
    write_or_show(settings, changes, dry_run=False)
    for message in filter(None, messages or [f"{file} lacks nothing"]):
        click.echo(inert(message))
    if addition and not configure:
        click.echo(inert(f"{file} is left as it is. Run this again with --configure, or add {addition[0]}:"))
        click.echo(f"\n{addition[1]}")


def _configuration_file() -> Path:
    """Find the configuration to add to, or name a new one. One in a parent folder must already list the plugin."""
    file = find_file(None)
    if file and (".." not in file.parts or plugin_options(read_file(file)) is not None):
        return file
    return Path("mkdocs.yml")


def _refuse_to_shadow(file: Path) -> None:
    """Refuse a new configuration that the commands would read in place of the one that its folder has."""
    if file.name in FILE_NAMES and not file.exists():
        for other in map(file.with_name, FILE_NAMES[FILE_NAMES.index(file.name) :]):
            if other.exists():
                raise CannotRun(f"a new {file} would be read in place of {other}: give -f {other}")


def _new_file(path: str, text: str) -> FileChange:
    return FileChange(path, None, printable(text).encode())


def _new_site(file: Path, lacking: Mapping[str, Any]) -> list[FileChange]:
    site = {"site_name": _SITE_NAME, "theme": _THEME, "plugins": ["search", plugin_entry(lacking)]}
    text = zensical_toml.new_site(_SITE_NAME, lacking) if is_toml(file) else as_configuration(site)
    home = [] if (file.parent / "docs").exists() else [_new_file("docs/index.md", _HOME_PAGE)]
    return [_new_file(file.name, text), *home]


def _addition(file: Path, lacking: Mapping[str, Any]) -> tuple[str, str] | None:
    """Tell where in the configuration to add what it lacks, and the text to add. None if it lacks nothing."""
    site = read_file(file)
    if is_toml(file):
        return zensical_toml.addition(file.read_bytes(), plugin_options(site), lacking)
    found = _yaml_addition(site, lacking)
    return found and (found[0], as_configuration(found[1]))


def _yaml_addition(site: Mapping[str, Any], lacking: Mapping[str, Any]) -> tuple[str, Any] | None:
    options = plugin_options(site)
    if options is None and not site.get("plugins"):
        return "these lines", {"plugins": ["search", plugin_entry(lacking)]}
    if options is None:
        is_list = isinstance(site["plugins"], list)
        return "this to plugins", [plugin_entry(lacking)] if is_list else plugin_entry(lacking)
    if not lacking:
        return None
    name, value = next(iter(lacking.items()))
    if options.get(name) is None:
        return "this to the options of epireport", dict(lacking)
    return f"this entry to {name}", value[:1] if name == "fetch" else value


def _configured(file: Path, lacking: Mapping[str, Any]) -> FileChange:
    """Add what is lacking to the configuration, and keep the rest as it is written."""
    before = file.read_bytes()
    after = zensical_toml.configured(before, lacking) if is_toml(file) else _configured_yaml(file.name, before, lacking)
    if after is None:
        remedy = "run this without --configure, and add what it prints by hand"
        raise CannotRun(
            f"{file} is written so that no one place is right for the edit, so nothing was changed: {remedy}"
        )
    return FileChange(file.name, before, after)


def _configured_yaml(name: str, before: bytes, lacking: Mapping[str, Any]) -> bytes | None:
    """Edit `mkdocs.yml`, and read the result back. Return None if the edit does not take effect."""
    try:
        edit = configuration_edit(name, before.decode("utf-8-sig"), lacking)
        after = edited(before, [edit] if edit else [])
        options = plugin_options(yaml.load(after, _IgnoringTags))
    except (UnicodeDecodeError, yaml.YAMLError):
        return None
    if edit is None or options is None or any(set(lacking[key]) - set(options.get(key) or ()) for key in lacking):
        return None
    return after
