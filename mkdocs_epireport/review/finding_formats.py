"""Findings as text, as JSON, and as the forges read them."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.citations import Skipped
from mkdocs_epireport.model.findings import FIX_COMMAND, Finding, LeftOut, errors_first, fingerprints, grouped
from mkdocs_epireport.model.results import AnalysisSummary, findings_of, summarise, summary_line
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import count, inert, without_credentials
from mkdocs_epireport.review.sarif import as_sarif

# The text of a file of the site, or None where it cannot be read.
TextOf: TypeAlias = Callable[[str], str | None]
_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}

_WIDTH = 100  # characters of a line that are shown
_LEAD = 30  # of those, how many stand before the span in a line that is cut
_MAX_LINES = 3


def as_text(results: Collection[AnalysisSummary], text_of: TextOf, *, shows_all: bool = False) -> str:
    """Write the findings for a terminal. Notices come first, so that what needs fixing stays on the screen."""

    @cache
    def lines_of(file: str) -> list[str]:
        text = text_of(file)
        return text.removeprefix("\ufeff").split("\n") if text else []

    lines: list[str] = []
    findings = sorted(findings_of(results), key=lambda finding: finding.level != "notice")
    for each in findings if shows_all else grouped(findings):
        if isinstance(each, LeftOut):
            lines.append(each.describe())
        else:
            lines += [*each.lines(), *underlined(each.at, lines_of(each.at.file))]
    if fixable := sum(bool(finding.edits) for finding in findings):
        lines.append(f"'{FIX_COMMAND}' mends {count(fixable, 'finding')}")
    return "\n".join([*lines, summary_line(results)])


def underlined(at: Span, lines: Sequence[str]) -> Iterator[str]:
    """Yield the lines of a span, with marks below them.

    A span that stands for a whole file has none, and a long one only its first and its last line.
    """
    last = at.end_line - 1 if at.end_column == 1 and at.end_line > at.line else at.end_line
    if at == Span(at.file) or last > len(lines):
        return
    is_long = last - at.line >= _MAX_LINES
    margin = " " * len(str(last))
    for number in (at.line, last) if is_long else range(at.line, last + 1):
        line = lines[number - 1].rstrip()
        start = at.column - 1 if number == at.line else len(line) - len(line.lstrip())
        end = at.end_column - 1 if number == at.end_line else len(line)
        text, marks = _marked(line, start, end)
        if is_long and number == last:
            yield f"  {margin} :"
        yield f"  {number:>{len(margin)}} | {text}"
        yield f"  {margin} | {marks}"


def _marked(line: str, start: int, end: int) -> tuple[str, str]:
    """Return the part of a line around a span, and the marks to print below it."""
    first = max(min(start - _LEAD, len(line) - _WIDTH), 0) if end > _WIDTH else 0
    last = first + _WIDTH
    line, opening = _masked(line), "…" if first else ""

    def shown(stop: int) -> str:
        return inert(opening + line[first : min(stop, last)].replace("\t", "    "))

    indent = _columns(shown(start))
    return shown(last) + ("…" if len(line) > last else ""), " " * indent + "^" * max(_columns(shown(end)) - indent, 1)


def _masked(line: str) -> str:
    """Replace the credentials of each URL with as many stars, so that no column shifts."""

    def mask(url: re.Match[str]) -> str:
        hidden = len(url[0]) - len(without_credentials(url[0]))
        return "://" + "*" * hidden + url[0][3 + hidden :]

    return re.sub(r"://[^/\s]*", mask, line)


def _columns(text: str) -> int:
    """Measure a text as a terminal does: two columns for a wide character, and none for a combining one."""
    visible = (sign for sign in text if unicodedata.category(sign) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in visible)


def dump(data: object) -> str:
    """Write JSON with `##[` escaped, which a CI runner would obey anywhere in its log."""
    return json.dumps(data, indent=1).replace("##[", "##\\u005b")


def as_json(results: Collection[AnalysisSummary], skipped: Iterable[Skipped] | None = None) -> str:
    from mkdocs_epireport.model import public  # slow to load, and the other formats do not need it

    findings = [public.as_data(public.Finding.of(finding)) for finding in findings_of(results)]
    report = {"version": 1, "summary": summarise(results)._asdict(), "findings": findings}
    if skipped is not None:
        report["skipped"] = [public.as_data(public.Skipped.of(each)) for each in skipped]
    return dump(report)


def skipped_as_text(skipped: Iterable[Skipped]) -> str:
    return "\n".join(inert(f"{at}:{at.column}: skipped `{text}`: {reason}") for text, reason, at in skipped)


def for_forge(form: str, findings: Iterable[Finding], prefix: str, text_of: TextOf) -> str:
    """Write findings as GitHub annotations, as GitLab's code quality report, or as SARIF.

    `prefix` leads from the root of the repository to the folder of `mkdocs.yml`.
    """
    findings = errors_first(findings)
    in_site = {paths.join(prefix, finding.at.file): finding.at.file for finding in findings}
    from_root = [_from_root(finding, prefix) for finding in findings]
    if form == "github":
        return "".join(map(_annotation, from_root))
    if form == "gitlab":
        return dump(list(_code_quality(from_root))) + "\n"
    return dump(as_sarif(from_root, lambda file: text_of(in_site[file]))) + "\n"


def _from_root(finding: Finding, prefix: str) -> Finding:
    def moved(at: Span) -> Span:
        return at._replace(file=paths.join(prefix, at.file))

    return replace(finding, at=moved(finding.at), edits=tuple(Edit(moved(at), text) for at, text in finding.edits))


def _annotation(finding: Finding) -> str:
    return annotation(finding.level, finding.at, finding.code, f"{finding.message}\nhint: {finding.hint}")


def annotation(level: str, at: Span, title: str, message: str) -> str:
    """Write the workflow command for a GitHub annotation. `at` counts from the root of the repository."""

    def escaped(text: str) -> str:
        return inert(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    file = escaped(at.file).replace(":", "%3A").replace(",", "%2C")
    # GitHub's runner drops the columns of an annotation that has several lines.
    return (
        f"::{level} file={file},line={at.line},col={at.column},"
        f"endLine={at.end_line},endColumn={at.end_column},title={title}"
        f"::{escaped(message)}\n"
    )


def _code_quality(findings: list[Finding]) -> Iterator[dict[str, Any]]:
    names = fingerprints((finding.at.file, finding) for finding in findings)
    for name, finding in zip(names, findings, strict=True):
        yield {
            "description": inert(f"{finding.message} (hint: {finding.hint})"),
            "check_name": finding.code,
            "fingerprint": name,
            "severity": _GITLAB_SEVERITIES[finding.level],
            "location": {"path": finding.at.file, "lines": {"begin": finding.at.line, "end": finding.at.end_line}},
        }
