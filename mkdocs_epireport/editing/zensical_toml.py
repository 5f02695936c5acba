"""Adding the plugin's table or one of its options to `zensical.toml`, by one insertion that leaves the rest alone."""

import contextlib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from mkdocs_epireport.editing.mkdocs_yml import SHOW_SOURCE_ADVICE


def new_site(site_name: str, lacking: Mapping[str, Any]) -> str:
    """Write the configuration of a new site, with the option that its source needs."""
    return f"[project]\nsite_name = {_value(site_name)}\n\n{_plugin_table('project.plugins.epireport', lacking)}"


def addition(data: bytes, options: Mapping[str, Any] | None, lacking: Mapping[str, Any]) -> tuple[str, str] | None:
    """Tell where to add what a file with these options lacks, and the text to add. None if it lacks nothing."""
    table = ".".join(_plugin_keys(tomllib.loads(data.decode("utf-8-sig"))))
    if options is None:
        return "these lines", _plugin_table(table, lacking)
    if not lacking:
        return None
    name, value = next(iter(lacking.items()))
    if name not in options:
        return f"this to [{table}]", f"{name} = {_value(value)}\n"
    return f"this entry to {name}", f"{_new_entry(value)}\n"


def configured(data: bytes, lacking: Mapping[str, Any]) -> bytes | None:
    """Return the file with what it lacks, or None where no insertion is read back as just that change."""
    bom, text = ("\ufeff" if data.startswith("\ufeff".encode()) else ""), data.decode("utf-8-sig")
    wanted = options = tomllib.loads(text)
    keys = _plugin_keys(wanted)
    for key in keys[:-1]:
        options = options.setdefault(key, {})
    if not isinstance(options, dict):
        return None
    is_new = keys[-1] not in options
    options = options.setdefault(keys[-1], {"show_source": False})
    for name, value in lacking.items():
        present = options.get(name)
        if isinstance(value, dict):
            options[name] = (present or {}) | value
        else:
            options[name] = [value[0], *present] if isinstance(present, list) else value
    table = ".".join(keys)
    insertions = [(len(text), f"\n{_plugin_table(table, lacking)}")] if is_new else _insertions(text, table, lacking)
    newline = "\r\n" if "\r\n" in text else "\n"
    for offset, inserted in insertions:
        after = text[:offset] + inserted.replace("\n", newline) + text[offset:]
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(after) == wanted:
                return (bom + after).encode()
    return None


def _plugin_keys(whole: Mapping[str, Any]) -> list[str]:
    """List the keys that lead to the plugin's table. Zensical also takes a file with no `[project]`."""
    return ["plugins", "epireport"] if whole and "project" not in whole else ["project", "plugins", "epireport"]


def _insertions(text: str, table: str, lacking: Mapping[str, Any]) -> Iterator[tuple[int, str]]:
    """Yield each offset at which an option may belong, with the text to put there."""
    for name, value in lacking.items():
        entry = _new_entry(value)
        for opening in re.finditer(rf"\b{name}\s*=\s*[{{\[]", text):
            yield from ((opening.end(), f"{entry}, "), (opening.end(), entry))
        for header in re.finditer(rf"\b{name}\s*\][^\r\n]*", text):
            yield header.end(), f"\n{entry}"
        for header in re.finditer(r"\bepireport\s*\][^\r\n]*", text):
            yield header.end(), f"\n{name}.{entry}" if isinstance(value, dict) else f"\n{name} = {_value(value)}"
        yield len(text), f"\n[{table}.{name}]\n{entry}\n"


def _plugin_table(table: str, lacking: Mapping[str, Any]) -> str:
    lines = [f"[{table}]", f"show_source = false  # {SHOW_SOURCE_ADVICE}"]
    lines += [f"{name} = {_value(value)}" for name, value in lacking.items()]
    return "\n".join(lines) + "\n"


def _new_entry(value: Mapping[str, str] | list[str]) -> str:
    """Write the entry that an option lacks: the one mirror, or the first host of a `fetch` list."""
    if isinstance(value, Mapping):
        [(identity, mirror)] = value.items()
        return f"{_value(identity)} = {_value(mirror)}"
    return _value(value[0])


def _value(value: Any) -> str:
    """Write a string, a list of strings or a mirror. JSON writes the first two as TOML does."""
    return f"{{ {_new_entry(value)} }}" if isinstance(value, Mapping) else json.dumps(value, ensure_ascii=False)
