"""The `epireport` command."""

import atexit
import gc
import importlib
import io
import sys
from typing import Any

import click

from mkdocs_epireport import __version__
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.runtime.workers import collect_garbage_seldom

# Each command is in the module of its name, which is loaded only when it is needed.
_COMMANDS = (
    "check",
    "diff",
    "drift",
    "export",
    "init",
    "list",
    "lsp",
    "new",
    "pin",
    "quote",
    "rename",
    "repin",
    "reread",
    "schema",
    "search",
    "show",
    "source",
)


class _Commands(click.Group):
    """Loads each command when it is asked for, and turns what stops one into a message and exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name all are loaded, so that click can suggest one.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            module = importlib.import_module(f"{__name__}.{name}")
            self.add_command(next(each for each in vars(module).values() if _is_command(each, name)))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        collect_garbage_seldom()
        atexit.register(gc.freeze)  # or else Python looks for garbage once more as it ends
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


def _is_command(value: object, name: str) -> bool:
    return isinstance(value, click.Command) and value.name == name


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="epireport")
def main() -> None:
    """Check epistemic reports against their pinned commits, review changes to them, and write them.

    Exit status: 0 fine, 1 something is wrong with the records, 2 the command could not run.

    \b
    Example: epireport check
    """
