"""The options of `mkdocs.yml` that affect the pages: Markdown extensions, templates and edit links."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from mkdocs_epireport.model.wording import without_credentials

_PLACEHOLDER = re.compile(r"\{(path|path_noext)(!q)?\}")
_LAST_FOLDER = re.compile(r"(?:^|(?<=[/=?#])|(?<=%2F))(?:(?!%2F)[^/=?#]){1,255}(?:/|%2F)$", re.IGNORECASE)
# What is left of a forge's URL when it names a branch, and no folder in it.
_ROOT_OF_BRANCH = re.compile(r"(?:^|/)(?:_?edit|blob|src|tree)/[^/]+/$")


@dataclass(frozen=True)
class EditLinks:
    """Makes the URLs at which files can be edited on the forge."""

    template: str  # as `edit_uri_template`
    repo_url: str | None
    root: str  # the folder of `mkdocs.yml`, with `/`
    docs_dir: str

    def __call__(self, file: str) -> str | None:
        """Return the edit URL of a file, given relative to `mkdocs.yml`, or None if the settings cannot reach it."""
        placeholder = _PLACEHOLDER.search(self.template)
        start = placeholder.start() if placeholder else len(self.template)
        located = self._locate(self.template[:start], file) if placeholder else (self.template, file)
        if located is None:
            return None
        before, path = located

        def fill(found: re.Match[str]) -> str:
            value = path if found[1] == "path" else posixpath.splitext(path)[0]
            return quote(value, safe="" if found[2] else "/", errors="replace")

        url = before + _PLACEHOLDER.sub(fill, self.template[start:])
        base = self.repo_url or ""
        return without_credentials(urljoin(f"{base.rstrip('/')}/" if base and url[0] not in "?#" else base, url))

    def _locate(self, before: str, file: str) -> tuple[str, str] | None:
        """Cut a URL that ends at `docs_dir` back to a folder that holds the file. Return it and the path from there."""
        steps = posixpath.relpath(f"{self.root}/{file}", f"{self.root}/{self.docs_dir}").split("/")
        up = steps.count("..")
        left = posixpath.normpath(f"{self.root}/{self.docs_dir}").split("/")[-up:] if up else []
        for number, folder in enumerate(reversed(left)):
            last = _LAST_FOLDER.search(before)
            is_named = last is not None and last[0].startswith(quote(folder))
            if last is None or (_ROOT_OF_BRANCH.search(before) and not is_named):
                # MkDocs' default says `docs/` wherever `docs_dir` is.
                return (before, file) if number and not file.startswith("../") else None
            before = before[: last.start()]
        return before, "/".join(steps[up:])


def no_edit_url(_file: str) -> None:
    return None


class TocOptions(NamedTuple):
    """The options of Python-Markdown's `toc`, which the pages apply themselves as they write their headings."""

    permalink: str
    levels: range
    marker: str
    title: str


@dataclass(frozen=True)
class RenderOptions:
    extensions: Sequence[Any] = ()
    extension_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    template_dir: Path | None = None  # the user's own templates, which come first
    edit_url: Callable[[str], str | None] = no_edit_url
    search_takes_html: bool = False
    navigates_instantly: bool = True  # unless the site is known not to
    site_url: str = ""
    language: str = "en"  # by which the full-text search stems words

    @property
    def has_own_templates(self) -> bool:
        return self.template_dir is not None and self.template_dir.is_dir()

    @property
    def toc(self) -> TocOptions:
        options = self.extension_options.get("toc") or self.extension_options.get("markdown.extensions.toc") or {}
        sign = options.get("permalink")
        top, _, bottom = str(options.get("toc_depth", 6)).rpartition("-")
        return TocOptions(
            permalink="¶" if sign is True else str(sign or ""),
            levels=range(int(top or 1), int(bottom) + 1),
            marker=str(options.get("marker", "[TOC]") or ""),
            title=str(options.get("title") or ""),
        )
