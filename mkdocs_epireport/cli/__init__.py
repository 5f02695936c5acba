"""The `epireport` command."""

import io
import sys
from typing import Any

import click

from mkdocs_epireport import __version__
from mkdocs_epireport.cli import checking, reviewing, writing
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import inert

__all__ = ["main"]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except CannotRun as error:
            message = str(error)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        click.echo(inert(f"epireport: {message}"), err=True)
        raise SystemExit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="epireport")
def main() -> None:
    """Check epistemic reports against their pinned commits, review changes to them, and write them.

    Exit status: 0 fine, 1 something is wrong with the records, 2 the command could not run.
    """


for command in (
    checking.check,
    checking.export,
    reviewing.diff,
    reviewing.drift,
    writing.init,
    writing.new,
    writing.quote,
    writing.schema,
):
    main.add_command(command)
