"""How the site makes the slug of a heading, told from its configuration without running any of it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from mkdocs_epireport.config.file import PythonTag
from mkdocs_epireport.model.vocabulary import SlugStyle

_PYMDOWNX_DEFAULTS = {"case": "none", "normalize": "NFC", "percent_encode": False}


def slug_style(site: Mapping[str, Any]) -> SlugStyle:
    """`site` is the configuration as it is written, or as MkDocs has validated it."""
    toc = _toc_options(site)
    separator, function = str(toc.get("separator", "-")), toc.get("slugify")
    name, keywords = _described(function) if function else ("markdown.extensions.toc.slugify", {})
    if name == "markdown.extensions.toc.slugify":
        return SlugStyle(separator)
    if name == "markdown.extensions.toc.slugify_unicode":
        return SlugStyle(separator, "unicode")
    options = tuple((key, keywords.get(key, default)) for key, default in _PYMDOWNX_DEFAULTS.items())
    is_valid = dict(options)["normalize"] in ("NFC", "NFD", "NFKC", "NFKD") and isinstance(dict(options)["case"], str)
    if name in ("pymdownx.slugs.slugify", "pymdownx.slugs._uslugify") and is_valid:
        return SlugStyle(separator, "pymdownx", options)
    return SlugStyle(separator, "unknown")


def _toc_options(site: Mapping[str, Any]) -> Mapping[str, Any]:
    extensions = site.get("markdown_extensions")
    for entry in (site.get("mdx_configs"), *(extensions if isinstance(extensions, list) else [extensions])):
        options = entry.get("toc") or entry.get("markdown.extensions.toc") if isinstance(entry, dict) else None
        if isinstance(options, dict):
            return options
    return {}


def _described(function: Any) -> PythonTag:
    if isinstance(function, partial):
        return PythonTag(_described(function.func).name, function.keywords)
    name = f"{getattr(function, '__module__', '')}.{getattr(function, '__name__', '')}"
    return function if isinstance(function, PythonTag) else PythonTag(name, {})
