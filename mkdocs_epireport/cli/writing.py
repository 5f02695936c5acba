"""`init`, `new` and `schema`."""

import json
import os
from pathlib import Path

import click

from mkdocs_epireport.cli.options import config_option, settings_from
from mkdocs_epireport.config import find_file, load_settings, plugin_options, read_file
from mkdocs_epireport.editing.files import as_yaml, create
from mkdocs_epireport.editing.new_analysis import start_analysis
from mkdocs_epireport.editing.new_record import new_record
from mkdocs_epireport.formats.schema import front_matter_schema
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.analysis import read_analysis

_THEME = {"name": "material", "features": ["navigation.indexes", "navigation.prune"]}


@click.command()
@click.argument("name")
@click.option("--repo", required=True, metavar="URL|PATH", help="The repository of the system under analysis.")
@click.option("--rev", metavar="REV", help="A branch, a tag or a commit.  [default: HEAD]")
@config_option
def init(name: str, repo: str, rev: str | None, config_file: Path | None) -> None:
    """Start an analysis that is pinned to a full commit, and a site if there is none."""
    file = find_file(config_file) or Path("mkdocs.yml")
    root = file.absolute().parent
    settings = settings_from(file, offline=False) if file.exists() else Settings(root, root / ".cache")
    started = start_analysis(settings, name, repo, rev)
    _say(f"Created {_shown(started.file)}, pinned at {started.commit}")
    if started.advice:
        _say(started.advice)
    plugins = {"plugins": ["search", {"epireport": {"mirrors": started.mirrors}} if started.mirrors else "epireport"]}
    if not file.exists():
        create(file, as_yaml({"site_name": "Epistemic reports", "theme": _THEME, **plugins}))
        _say(f"Created {file}")
        if not (root / "docs").exists():
            create(root / "docs/index.md", "# Epistemic reports\n\nStart at [the list of analyses](../records/).\n")
            _say(f"Created {_shown(root / 'docs/index.md')}")
    elif started.mirrors or plugin_options(read_file(file)) is None:
        _say(f"{file} is left as it is. Add what it lacks of these lines:")
        click.echo(f"\n{as_yaml(plugins)}")


@click.command()
@click.argument("analysis")
@click.argument("record_id", metavar="ID")
@click.option("--label", default="", help="The record's title.")
@click.option("--claim", "claims", metavar="ID", multiple=True, help="A claim that is assessed against this route.")
@click.option("--route", "routes", metavar="ID", multiple=True, help="A route that this claim is assessed against.")
@click.option("--object", "objects", metavar="ID", multiple=True, help="An object that this route acts on.")
@config_option
def new(analysis: str, record_id: str, label: str, config_file: Path | None, **links: tuple[str, ...]) -> None:
    """Write a record file with the fields of its kind, and print its path."""
    project = Project(load_settings(config_file))
    _say(_shown(new_record(project.settings, _read(project, analysis), record_id, label, links)))


@click.command()
@config_option
def schema(config_file: Path | None) -> None:
    """Print a JSON Schema of a record's front matter, for editors."""
    click.echo(json.dumps(front_matter_schema(load_settings(config_file).kinds), indent=2))


def _read(project: Project, name: str) -> Analysis:
    return read_analysis(project.layout, project.require_analysis(name))


def _shown(file: Path) -> str:
    return os.path.relpath(file)


def _say(message: str) -> None:
    click.echo(inert(message))
