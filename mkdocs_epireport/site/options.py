"""What the pages take over from the site that they are published in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


def no_edit_url(_file: str) -> None:
    return None


class TocOptions(NamedTuple):
    """Of Python-Markdown's `toc`. The pages write their headings themselves."""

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
