"""The edits of the configuration that change what is checked or published."""

import contextlib
import re
from collections.abc import Iterator, Mapping

from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import Kind
from mkdocs_epireport.model.wording import shorten, without_credentials
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.review.risks import Risk

# Each setting, and the keys of the file that give it.
_OPTIONS = {
    "levels": ("levels",),
    "kinds": ("kinds",),
    "mirrors": ("mirrors",),
    "fetch": ("fetch",),
    "check_pages": ("check_pages",),
    "allow_html": ("allow_html",),
    "show_source": ("show_source",),
    "excluded": ("exclude_docs", "draft_docs"),
}


def changed_options(revisions: Revisions, config_file: str) -> Iterator[Risk]:
    """Yield a risk for each changed option that decides what is checked or published."""
    for setting, keys in _OPTIONS.items():
        old, new = (getattr(settings, setting) for settings in revisions.configured)
        # Only the patterns of what is excluded have an order.
        if _shown(old) != _shown(new) or (setting == "excluded" and old != new):
            hides_paths = setting == "mirrors" and revisions.after.settings.is_publishing
            difference = f"for {', '.join(_changed_keys(old, new))}" if hides_paths else _difference(old, new)
            message = without_credentials(f"{' or '.join(keys)} changed: {difference}")
            yield Risk("checks-relaxed", None, None, shorten(message, 400), _place(revisions, config_file, keys))


def _difference(old: object, new: object) -> str:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return "; ".join(f"{key} {_difference(old.get(key), new.get(key))}" for key in _changed_keys(old, new))
    return f"from {_shown(old)} to {_shown(new)}"


def _changed_keys(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in {**old, **new} if _shown(old.get(key)) != _shown(new.get(key))]


def _shown(value: object) -> str:
    if isinstance(value, Kind):
        return f"{value.name}, requiring {_shown(value.required)}"
    if isinstance(value, Mapping):
        return _shown(tuple(f"{key}: {_shown(each)}" for key, each in value.items()))
    if isinstance(value, tuple):
        return f"[{', '.join(sorted(value))}]"
    return "unset" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _place(revisions: Revisions, file: str, keys: tuple[str, ...]) -> Span:
    """Find the line of an option in the configuration or, if it was removed or is inherited, that of the plugin."""
    with contextlib.suppress(OSError):
        lines = revisions.after.layout.tree.read(file).decode(errors="replace").split("\n")
        for key in (*keys, "epireport"):
            for number, line in enumerate(lines, 1):
                if re.search(rf"\b{key}\b", line.partition("#")[0]):
                    return Span.point(file, number)
    return Span(file)
