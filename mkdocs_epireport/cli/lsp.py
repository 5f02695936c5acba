"""`epireport lsp`: start the language server."""

from importlib.util import find_spec
from pathlib import Path

import click

from mkdocs_epireport.cli.flags import config_option, offline_option
from mkdocs_epireport.git.process import require_git
from mkdocs_epireport.model.errors import CannotRun


@click.command()
@config_option
@offline_option
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients add it
def lsp(config_file: Path | None, offline: bool) -> None:
    """Run a language server on standard input and output, for an editor to start.

    \b
    Example: epireport lsp --offline
    """
    if find_spec("pygls") is None:
        raise CannotRun("the language server needs pygls: run pip install 'pygls>=2.1'")
    if config_file and not config_file.is_file():
        raise CannotRun(f"there is no file {config_file}: correct -f, or leave it out")
    require_git()
    from mkdocs_epireport.lsp.server import serve

    raise SystemExit(serve(config_file, offline))
