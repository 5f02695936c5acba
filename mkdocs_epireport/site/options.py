"""What the pages take over from the site that they are published in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def no_edit_url(_file: str) -> None:
    return None


@dataclass(frozen=True)
class RenderOptions:
    extensions: Sequence[Any] = ()
    extension_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    template_dir: Path | None = None  # the user's own templates, which come first
    edit_url: Callable[[str], str | None] = no_edit_url
    search_takes_html: bool = False
    navigates_instantly: bool = True  # unless the site is known not to

    @property
    def heading_permalink(self) -> str:
        sign = self.extension_options.get("toc", {}).get("permalink")
        return "¶" if sign is True else str(sign or "")
