"""The globs of `check_pages`. `*`, `?` and `[…]` stay within a name, and `**` stands for any folders."""

import re
from fnmatch import fnmatchcase

from mkdocs_epireport.model import paths


class Glob:
    def __init__(self, written: str) -> None:
        # `docs/**.md` is meant as `docs/**/*.md`.
        self._segments = re.sub(r"\*\*(?=[^/*])", "**/*", written).split("/")
        fixed = next((i for i, segment in enumerate(self._segments) if re.search(r"[*?\[]", segment)), None)
        if fixed is None and not paths.is_markdown(written):  # a folder
            self._segments = ["**"] if written == paths.ROOT else [*self._segments, "**"]
        start = len(self._segments) - 1 if fixed is None else fixed
        self.folder = "/".join(self._segments[:start]) or paths.ROOT  # that holds every match
        self.depth = None if "**" in self._segments else len(self._segments) - start

    def matches(self, path: str) -> bool:
        names = path.split("/")
        reached = {0}  # how many of the names the segments so far can cover
        for segment in self._segments:
            if segment == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {
                    n + 1 for n in reached if n < len(names) and (names[n] == segment or fnmatchcase(names[n], segment))
                }
        return len(names) in reached
