"""What every command takes: the configuration file, and whether it may fetch."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.git.process import require_git
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.options import load_settings

# The formats that are made for a forge to show, and so hold only the source text that `show_source` allows.
PUBLISHED_FORMATS = ("markdown", "github", "sarif", "gitlab")

config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The site's configuration.  [default: mkdocs.yml or properdocs.yml]",
)
offline_option = click.option("--offline", is_flag=True, help="Use only the cache and local mirrors.")
# For a command that needs no source, so that a script can give `--offline` to every command.
always_offline_option = click.option(
    "--offline", is_flag=True, expose_value=False, help="Changes nothing: it never fetches."
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither use nor store results. Fetched pins are used.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the edits as a unified diff, and change nothing.")


def format_option(*names: str) -> Callable[[Any], Any]:
    return click.option("--format", "form", type=click.Choice(names), default=names[0], show_default=True)


def settings_from(
    config_file: Path | None, offline: bool, no_cache: bool = False, *, is_publishing: bool = False
) -> Settings:
    settings = replace(load_settings(config_file), offline=offline, use_store=not no_cache, is_publishing=is_publishing)
    require_git()  # without git, say so once and stop
    return settings
