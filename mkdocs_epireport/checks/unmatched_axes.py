"""The rule for the option `axes`: each of its paths matches something in at least one analysis."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mkdocs_epireport.checks.suggestions import nearest
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.axes import AxesTable, KeyPath, follow, front_matter_of, pairs_in
from mkdocs_epireport.model.documents import Nested, Prose
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import PathMatch
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import field_key
from mkdocs_epireport.model.wording import shorten, without_credentials

_MAX_KEYS = 200  # that are kept of one analysis, to find the nearest among them


def match_paths(analysis: Unit, tables: Iterable[AxesTable]) -> Iterator[PathMatch]:
    """Tell how far each path of each table matches in one analysis."""
    for table in tables:
        reports = front_matter_of(analysis)
        axes = [axis for _, axis in pairs_in(follow(reports, table.path))]
        for option, path in _paths(table).items():
            starts, wanted = (reports, dict) if option == "path" else (axes, Prose)
            steps, found = _follow_while_keys_match(starts, path)
            is_whole = steps == len(path) and any(isinstance(each, wanted) for each in found)
            keys = () if is_whole else tuple(dict.fromkeys(key for key, _ in pairs_in(found)))[:_MAX_KEYS]
            yield PathMatch(table.title, option, is_whole, steps, bool(found), keys)


def _paths(table: AxesTable) -> dict[str, KeyPath]:
    options = {"path": table.path, "values": table.values, "records": table.records, "note": table.note}
    return {option: path for option, path in options.items() if path is not None}


def _follow_while_keys_match(starts: list[Nested], path: KeyPath) -> tuple[int, list[Nested]]:
    """Return how many keys of a path are there, and what lies below the last of those."""
    found = follow(starts, ())
    for steps, step in enumerate(path):
        if field_key(step) not in (field_key(key) for key, _ in pairs_in(found)):
            return steps, found
        found = follow(found, (step,))
    return len(path), found


def unmatched_paths(
    tables: Iterable[AxesTable], matches: Sequence[PathMatch], config_file: str, config_text: str
) -> Iterator[Finding]:
    """Report each path that matches nothing. `matches` are those of all analyses."""
    for table in tables:
        reported: set[KeyPath] = set()
        for option, path in _paths(table).items():
            own = [each for each in matches if (each.table, each.option) == (table.title, option)]
            steps = max((each.steps for each in own), default=0)
            farthest = [each for each in own if each.steps == steps]
            # A path that ends in empty lists is sound as far as it can be followed.
            if any(each.is_whole for each in own) or not any(each.has_values for each in farthest):
                continue
            if path[: steps + 1] not in reported:  # `values` and `records` often begin with the same wrong key
                reported.add(path[: steps + 1])
                keys = list(dict.fromkeys(key for each in farthest for key in each.keys))
                message = f"axes: {table.title}: {option} '{'.'.join(path) or '.'}' matches nothing in any analysis"
                at = _place(config_file, config_text, table.title, option)
                yield Finding("unmatched-axes", at, message, without_credentials(_hint(option, path, steps, keys)))


def _hint(option: str, path: KeyPath, steps: int, keys: Sequence[str]) -> str:
    matched = f"'{'.'.join(path[:steps])}'" if steps else "the front matter" if option == "path" else "an axis"
    named = ", ".join(f"'{shorten(key)}'" for key in (nearest(path[steps], keys) if steps < len(path) else keys[:5]))
    if not keys:
        return f"{matched} has no keys: correct the path"
    if steps == len(path):
        return f"{matched} is a mapping, and not text: add one of its keys, such as {named}"
    return f"{matched} has no key '{path[steps]}'; the nearest keys are {named}"


def _place(file: str, text: str, table: str, option: str) -> Span:
    """Find the line of `mkdocs.yml` that has one key of a table of axes.

    If the key is inherited, find the innermost key around it that this file has.
    """
    offset = 0
    for key in ("epireport", "axes", table, option):
        if found := re.compile(rf"""(?m)^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*:""").search(text, offset):
            offset = found.start()
    return Span.point(file, text.count("\n", 0, offset) + 1)
