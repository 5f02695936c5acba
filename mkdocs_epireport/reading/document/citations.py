"""Cited paths as authors write them."""

import re
from functools import lru_cache

from mkdocs_epireport.model.citations import Citation

_RANGE = r"L?\d{1,9}(?:\s*[-–]\s*L?\d{1,9})?"
_WITH_LINES = re.compile(rf"(.+)(?::|#(?=L))({_RANGE}(?:,\s*{_RANGE})*)")
_NOT_A_PATH = re.compile(r"^[/~]|[\s*?\[\]{}<>()$|=\"'…:#]|\.\.\.")
# Web frameworks name files so, and authors write placeholders so.
_ROUTE_SEGMENT = re.compile(r"(?<![^/])(?:\([\w-]+\)|\[+[\w.-]+\]+|\$\w+)")
_EXTENSION = re.compile(r"\.\w+$")


def is_web_url(text: str) -> bool:
    return text[:8].lower().startswith(("https://", "http://"))


@lru_cache(maxsize=1024)  # one file is cited many times
def read_citation(text: str, source: str | None) -> Citation:
    """`path`, `path:7`, `path:3,10-14` or a URL."""
    if is_web_url(text):
        return Citation(source, "", url=text)
    ranges = []
    if found := _WITH_LINES.fullmatch(text):
        text = found[1]
        for part in found[2].split(","):
            numbers = [int(number) for number in re.findall(r"\d+", part)]
            ranges.append((numbers[0], numbers[-1]))
    return Citation(source, text.removeprefix("./") or text, tuple(ranges))


@lru_cache(maxsize=1024)
def looks_like_path(path: str) -> bool:
    return not _NOT_A_PATH.search(_ROUTE_SEGMENT.sub("x", path) if "/" in path else path) and (
        "/" in path or _EXTENSION.search(path) is not None
    )
