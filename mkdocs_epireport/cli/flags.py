"""The flags that several commands take, and the settings that come of them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.git.process import require_git
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.project.options import load_settings

# The formats that are made for a forge to show, and so hold only the source text that `show_source` allows.
PUBLISHED_FORMATS = ("markdown", "html", "github", "sarif", "gitlab")

config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The site's configuration.  [default: mkdocs.yml, properdocs.yml or zensical.toml]",
)

offline_option = click.option("--offline", is_flag=True, help="Use only the cache and local mirrors.")

# For a command that needs no source, so that a script can give `--offline` to every command.
always_offline_option = click.option(
    "--offline", is_flag=True, expose_value=False, help="Changes nothing: it never fetches."
)

no_cache_option = click.option("--no-cache", is_flag=True, help="Neither use nor store results. Fetched pins are used.")

all_option = click.option(
    "--all", "shows_all", is_flag=True, help="In the text format, print each finding, not the first three of a cause."
)

dry_run_option = click.option("--dry-run", is_flag=True, help="Print the edits as a unified diff, and change nothing.")

# For `source`, `quote` and `search`.
source_option = click.option(
    "--source",
    "source_id",
    metavar="ID",
    shell_complete=completion.sources,
    help=f"The source to read.  [default: {MAIN_SOURCE}, or the first repository that a page links to]",
)
revision_option = click.option(
    "--rev", "revision", metavar="REV", help="Another commit, to which the pin is about to move."
)
append_option = click.option(
    "--append-to",
    metavar="ID",
    shell_complete=completion.ids,
    help="Add it to the text of this record, instead of printing it.",
)

# For `drift` and `repin`.
target_option = click.option(
    "--to", "revision", metavar="REV", help="Any commit of the source.  [default: its default branch]"
)
moving_source_option = click.option(
    "--source",
    metavar="ID",
    shell_complete=completion.sources,
    help="The source that moves.  [default: SRC-1 with --to, or else all]",
)


def format_option(*names: str) -> Callable[[Any], Any]:
    """Make a `--format` option, of which the first name is the default."""
    return click.option("--format", "form", type=click.Choice(names), default=names[0], show_default=True)


def settings_from(
    config_file: Path | None, offline: bool, no_cache: bool = False, *, is_publishing: bool = False
) -> Settings:
    """Load the site's settings, and apply the options of the command line to them."""
    settings = replace(load_settings(config_file), offline=offline, use_store=not no_cache, is_publishing=is_publishing)
    require_git()  # without git, say so once and stop
    return settings
