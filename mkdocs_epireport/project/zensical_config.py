"""Reading `zensical.toml` into the shape of `mkdocs.yml`. The two differ only in how they name Markdown extensions."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

# Gives what stands for a function, from its dotted name and, if it is a factory, the keywords to call it with.
Resolve: TypeAlias = Callable[[str, dict[str, Any] | None], Any]

# What Zensical uses where the file has no `markdown_extensions`.
_DEFAULT_EXTENSIONS = """
abbr = {}
admonition = {}
attr_list = {}
def_list = {}
footnotes = {}
md_in_html = {}
toc.permalink = true

[pymdownx]
arithmatex.generic = true
betterem = {}
caret = {}
details = {}
emoji.emoji_generator = "zensical.extensions.emoji.to_svg"
emoji.emoji_index = "zensical.extensions.emoji.twemoji"
highlight = { anchor_linenums = true, line_spans = "__span", pygments_lang_class = true }
inlinehilite = {}
keys = {}
magiclink = {}
mark = {}
smartsymbols = {}
superfences.custom_fences = [{ name = "mermaid", class = "mermaid" }]
tabbed = { alternate_style = true, combine_header_slug = true }
tasklist.custom_checkbox = true
tilde = {}
"""
# TOML makes nested tables of a name with dots. These are the tables that hold extensions, and not options.
_PACKAGES = ("pymdownx", "pymdownx.blocks")
# The options that are functions, each with the factory that a table without `object` means.
_FUNCTIONS = {
    "emoji_generator": "",
    "emoji_index": "",
    "format": "pymdownx.superfences.fence_code_format",
    "slugify": "pymdownx.slugs.slugify",
    "validator": "",
}


def read_zensical_config(data: bytes, resolve: Resolve) -> dict[str, Any]:
    """Return the settings under `[project]`, or else those at the top of the file. Raises ValueError."""
    whole = tomllib.loads(data.decode("utf-8-sig"))
    site = whole.get("project", whole)
    if not isinstance(site, dict):
        raise ValueError("write the settings under [project]")
    written = site["markdown_extensions"] if "markdown_extensions" in site else tomllib.loads(_DEFAULT_EXTENSIONS)
    extensions = {
        name: _with_functions(options, resolve) if name == "toc" or name.startswith("pymdownx.") else options
        for name, options in _extensions(written)
        if name.partition(".")[0] != "zensical"  # its own work only inside its build
    }
    extensions.setdefault("pymdownx.superfences", {})
    return site | {"markdown_extensions": extensions}


def _extensions(written: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the whole name and the options of each extension in a table or a list."""
    for entry in written if isinstance(written, list) else [written]:
        if not isinstance(entry, str | Mapping):
            raise ValueError("write each of markdown_extensions as a table, such as 'admonition = {}'")
        table: Mapping[str, Any] = {entry: {}} if isinstance(entry, str) else entry
        for name, options in table.items():
            if prefix + name in _PACKAGES:
                yield from _extensions(options, f"{prefix}{name}.")
            else:
                yield prefix + name, options


def _with_functions(value: Any, resolve: Resolve, key: str = "") -> Any:
    """Resolve the functions in an extension's options, which TOML gives as a name or as `{object, kwds}`."""
    if key in _FUNCTIONS and isinstance(value, str):
        # Zensical's emoji functions are Material's, which are installed where Zensical may not be.
        return resolve(value.replace("zensical.extensions.emoji.", "material.extensions.emoji."), None)
    if key in _FUNCTIONS and isinstance(value, dict):
        return resolve(str(value.get("object", _FUNCTIONS[key])), dict(value.get("kwds", {})))
    if isinstance(value, dict):
        return {name: _with_functions(each, resolve, name) for name, each in value.items()}
    return [_with_functions(each, resolve) for each in value] if isinstance(value, list) else value
