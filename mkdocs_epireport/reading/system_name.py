"""The name of the system that an analysis examines, where no front matter gives it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from urllib.parse import unquote

from mkdocs_epireport.model.documents import Document, Source

_KIND = r"(?:epistemic|memory|runtime|workflow|boundary|reconciliation|overview|agentic-system)(?: report| analysis)?"
_NAME_FIRST = re.compile(rf"(?P<name>.{{1,80}}?)(?:['’]s)?(?::| [—–-])? {_KIND}", re.IGNORECASE)
_NAME_LAST = re.compile(rf"{_KIND}(?::| [—–-]| of| for) (?P<name>.{{1,80}})", re.IGNORECASE)
_NO_NAMES = {"a", "an", "the", "how", "what", "why", "on", "notes", "report", "part", "appendix"}


def system_name(reports: Iterable[Document], sources: Iterable[Source]) -> str | None:
    """From the titles of the reports, or else from the identity of the first repository."""
    titles = [report.title for report in reports if report.has_title]
    names = (name for name in _in_titles(titles) if name and name.lower() not in _NO_NAMES)
    identities = (source.identity for source in sources if source.kind == "git" and "://" in source.identity)
    return next(names, None) or next(map(_in_identity, identities), None)


def _in_titles(titles: list[str]) -> Iterator[str]:
    """The likeliest first. Alone, "Acme runtime report" names Acme, but "Agent memory" names nothing."""
    votes = Counter[str]()
    for title in titles:
        if found := _NAME_FIRST.fullmatch(title) or _NAME_LAST.fullmatch(title):
            votes[found["name"]] += 2 if re.search(r"(?i)\b(?:report|analysis)\b", title) else 1
    yield from (name for name, number in votes.most_common() if number > 1)
    if len(set(titles)) > 1:
        yield " ".join(commonprefix([title.split() for title in titles])).rstrip(" :—–-")  # noqa: RUF071


def _in_identity(identity: str) -> str | None:
    return (
        unquote(identity.rstrip("/").partition("://")[2].partition("/")[2].rpartition("/")[2]).removesuffix(".git")
        or None
    )
