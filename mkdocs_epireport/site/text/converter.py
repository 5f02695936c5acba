"""Markdown to HTML with the site's own extensions. Unless `allow_html` is on, text can only be text."""

import functools
import re
from importlib.metadata import version
from typing import Any

import markdown
import nh3
from markupsafe import escape

from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.text.plain_paragraphs import convert_around_plain_paragraphs

# An allowlist, since any other extension may include a file or run code.
_FORMATTING = {
    *("admonition", "codehilite", "def_list", "fenced_code", "footnotes", "nl2br", "sane_lists", "tables", "wikilinks"),
    *(f"pymdownx.{name}" for name in ("arithmatex", "betterem", "caret", "critic", "details", "escapeall")),
    *(f"pymdownx.{name}" for name in ("fancylists", "highlight", "inlinehilite", "keys", "mark", "progressbar")),
    *(f"pymdownx.{name}" for name in ("quotes", "saneheaders", "superfences", "tabbed", "tasklist", "tilde")),
    *(f"pymdownx.blocks.{name}" for name in ("admonition", "caption", "definition", "details", "tab")),
}
# These are allowed too, but they also rewrite plain words.
_REWORDING = {"abbr", "smarty", "pymdownx.emoji", "pymdownx.magiclink", "pymdownx.smartsymbols"}
_BUNDLES = {
    "extra": ("abbr", "def_list", "footnotes"),
    "pymdownx.extra": ("abbr", "def_list", "footnotes", "pymdownx.betterem", "pymdownx.superfences"),
}
_LIBRARIES = ("markdown", "mkdocs-material", "nh3", "pygments", "pymdown-extensions")
_OWN_CLASS = re.compile(r"^(?:epi|md)(?:-|$)|0q[0-9a-f]{16}")
_GENERATED_ID = re.compile(r"fn(?:ref\d*)?:|__\w+")
_TOKEN = re.compile(r"0q[0-9a-f]{16}\d+x")
# An emoji's picture is on another host, so its character stands in for it.
_EMOJI = re.compile(r'<img alt="([^"<>]*)" class="(?:emojione|gemoji|twemoji)"(?: title="[^"<>]*")?>')


class ExtensionFailed(Exception):
    """A Markdown extension raised an exception on some text."""


def as_plain_paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))


class Converter:
    def __init__(self, render_options: RenderOptions, *, allow_html: bool) -> None:
        self._allow_html = allow_html
        self._options = {_short(name): dict(options) for name, options in render_options.extension_options.items()}
        # Headings are written by the pages themselves, and front matter has been read.
        named = [_short(name) for name in render_options.extensions if _short(name) not in ("toc", "meta")]
        if not allow_html:
            unbundled = [part for name in named for part in _BUNDLES.get(name, [name])]
            named = [name for name in unbundled if name in _FORMATTING | _REWORDING]
            self._restrict_options()
        if {"codehilite", "pymdownx.extra", "pymdownx.superfences"}.isdisjoint(named):
            # Only this one keeps a fence in a list as code.
            named += ["pymdownx.superfences", "pymdownx.highlight"]
            self._options.setdefault("pymdownx.highlight", {"use_pygments": False})
        # As for reading, a line such as "#12 is open" is no heading.
        self._extensions = list(dict.fromkeys(["tables", "fenced_code", "pymdownx.saneheaders", *named]))
        self._keeps_plain_paragraphs = (
            not allow_html
            and (_FORMATTING - {"nl2br"}).issuperset(self._extensions)
            and "smart_enable" not in self._options.get("pymdownx.betterem", {})
        )
        # An unknown extension may read other files, so that the text alone does not settle the result.
        self.is_pure = (_FORMATTING | _REWORDING | {"attr_list", "md_in_html"}).issuperset(self._extensions)
        used = {name: self._options.get(name) for name in self._extensions if isinstance(name, str)}
        self.libraries = _describe([version(library) for library in _LIBRARIES])
        self.fingerprint = _describe([allow_html, used, self.libraries])

    def _restrict_options(self) -> None:
        # Unless it is generic, Arithmatex writes a script element.
        self._options.setdefault("pymdownx.arithmatex", {})["generic"] = True
        for name, key in (("pymdownx.superfences", "custom_fences"), ("pymdownx.inlinehilite", "custom_inline")):
            options = self._options.setdefault(name, {})
            formats = options.get(key, [])
            options[key] = [
                entry for entry in formats if _describe(entry.get("format", "pymdownx.")).startswith("pymdownx.")
            ]

    @functools.cached_property
    def _markdown(self) -> markdown.Markdown:
        converter = markdown.Markdown(extensions=self._extensions, extension_configs=self._options)
        # MkDocs always runs `toc`, which is left out here, and mkdocstrings reads its result.
        converter.toc_tokens = []
        # Reading has taken out each heading. This would make more, such as of a list's last item above a rule.
        converter.parser.blockprocessors.deregister("setextheader", strict=False)
        if not self._allow_html:
            converter.preprocessors.deregister("html_block")
            converter.inlinePatterns.deregister("html")
        return converter

    def convert(self, text: str) -> str:
        if self._keeps_plain_paragraphs:
            return convert_around_plain_paragraphs(text, self.convert_whole)
        return self.convert_whole(text)

    def convert_whole(self, text: str) -> str:
        try:
            html = self._markdown.reset().convert(text)
        except Exception as error:
            self.__dict__.pop("_markdown", None)  # it may have been left in any state
            raise ExtensionFailed(f"{type(error).__name__}: {error}") from error
        return html if self._allow_html else _EMOJI.sub(r"\1", _cleaner().clean(html))


def _short(name: Any) -> Any:
    return name.removeprefix("markdown.extensions.") if isinstance(name, str) else name


def _describe(value: Any) -> str:
    """Describe options in the same words in every run, which `repr` does not do for a function."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_describe(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_describe, value)) + "]"
    if isinstance(value, functools.partial):
        return _describe(value.func) + _describe([value.args, value.keywords])
    if getattr(value, "__module__", "").startswith(("markdown.", "material.", "pymdownx.")) and hasattr(
        value, "__name__"
    ):
        return f"{value.__module__}.{value.__name__}"
    return value if isinstance(value, str) else repr(value)


@functools.cache
def _cleaner() -> nh3.Cleaner:
    """Make the sanitiser that removes any unsafe HTML which an allowed extension lets through."""
    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS | {"input", "label", "path", "svg"},
        attributes={
            "*": {"class", "id", "title"},
            "a": {"href"},
            "details": {"open"},
            "div": {"data-tabs"},
            "img": {"alt", "src"},
            "input": {"checked", "disabled", "name", "type"},
            "label": {"for"},
            "li": {"value"},
            "ol": {"start", "type"},
            "path": {"d", "fill-rule"},
            "span": {"data-linenos"},
            "svg": {"viewBox"},
        },
        attribute_filter=_filter_attribute,
        link_rel=None,
        url_schemes={"http", "https", "mailto"},
    )


def _filter_attribute(_tag: str, name: str, value: str) -> str | None:
    if name == "class":  # a record must not dress up as the plugin's own "verified"
        return " ".join(word for word in value.split() if not _OWN_CLASS.search(word)) or None
    if name in ("id", "for", "name"):
        return value if _GENERATED_ID.match(value) else None
    if name == "src":  # only an image that reading has seen
        return value if _TOKEN.fullmatch(value) else None
    return value
