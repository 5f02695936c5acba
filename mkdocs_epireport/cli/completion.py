"""Shell completion of arguments. It fetches and writes nothing, and offers nothing where it meets a fault."""

import contextlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, STATUSES
from mkdocs_epireport.model.wording import inert, squeeze
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.project import Project

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each word with what it means, for the shells that show that.
_Offers = Iterable[tuple[str, str]]


def analyses(context: click.Context, _: click.Parameter, prefix: str) -> "list[CompletionItem]":
    return _offer(context, prefix, lambda project: ((key.name, "") for key in project.layout.analyses))


def analyses_or_paths(context: click.Context, parameter: click.Parameter, prefix: str) -> "list[CompletionItem]":
    return analyses(context, parameter, prefix) or click.Path().shell_complete(context, parameter, prefix)


def ids(context: click.Context, _: click.Parameter, prefix: str, kind: str | None = None) -> "list[CompletionItem]":
    """Complete the ID of a record, of any kind or of one, in the analysis that the command names."""

    def offers(project: Project) -> _Offers:
        records = _named_analysis(context, project).records.values()
        return ((record.id, record.label) for record in records if kind in (None, record.kind))

    return _offer(context, prefix, offers)


def sources(context: click.Context, _: click.Parameter, prefix: str) -> "list[CompletionItem]":
    return _offer(context, prefix, lambda project: ((name, "") for name in _named_analysis(context, project).sources))


def kinds(context: click.Context, _: click.Parameter, prefix: str) -> "list[CompletionItem]":
    return _offer(context, prefix, lambda project: ((key, kind.name) for key, kind in project.settings.kinds.items()))


def statuses(context: click.Context, _: click.Parameter, prefix: str) -> "list[CompletionItem]":
    return _offer(context, prefix, lambda _: (STATUSES | dict.fromkeys(ARCHITECTURAL_STATUSES, "")).items())


def _named_analysis(context: click.Context, project: Project) -> Analysis:
    from mkdocs_epireport.reading.loader import read_analysis

    # Where an option still lacks its value, click has not given the arguments their names.
    written = context.params.get("analysis") or next(iter(context.args), "")
    return read_analysis(project.layout, project.require_analysis(written))


def _offer(context: click.Context, prefix: str, offers: Callable[[Project], _Offers]) -> "list[CompletionItem]":
    """Open the project, and return those of its completions that start with what was typed."""
    from click.shell_completion import CompletionItem

    with contextlib.suppress(CannotRun, OSError):
        return [
            CompletionItem(word, help=inert(squeeze(meaning)) or None)
            for word, meaning in offers(Project(load_settings(context.params.get("config_file"))))
            if word.lower().startswith(prefix.lower()) and word.isprintable()
        ]
    return []
