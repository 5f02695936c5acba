"""Findings as text, as JSON, and as the forges read them."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import Any, TypeAlias
from urllib.parse import quote

from mkdocs_epireport import __version__
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.citations import Skipped
from mkdocs_epireport.model.findings import Finding, errors_first, fingerprints
from mkdocs_epireport.model.results import AnalysisSummary, findings_of, summarise, summary_line
from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import count, inert, without_credentials

_WIDTH = 100  # characters of a line that are shown
_LEAD = 30  # of those, how many stand before the span in a line that is cut
_MAX_LINES = 3


def underlined(at: Span, lines: Sequence[str]) -> Iterator[str]:
    """Nothing for a span that stands for a whole file. Of a long span, only the first and the last line."""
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
    """The part of the line around the span, and the marks to print below it."""
    first = max(min(start - _LEAD, len(line) - _WIDTH), 0) if end > _WIDTH else 0
    last = first + _WIDTH
    line, opening = _masked(line), "…" if first else ""

    def shown(stop: int) -> str:
        return inert(opening + line[first : min(stop, last)].replace("\t", "    "))

    indent = _columns(shown(start))
    return shown(last) + "…" * (len(line) > last), " " * indent + "^" * max(_columns(shown(end)) - indent, 1)


def _masked(line: str) -> str:
    """With stars for the credentials of a URL, so that no column shifts."""

    def mask(url: re.Match[str]) -> str:
        hidden = len(url[0]) - len(without_credentials(url[0]))
        return "://" + "*" * hidden + url[0][3 + hidden :]

    return re.sub(r"://[^/\s]*", mask, line)


def _columns(text: str) -> int:
    """A terminal gives two columns to a wide character, and none to a combining one."""
    visible = (sign for sign in text if unicodedata.category(sign) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in visible)


_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
# In a message, square brackets would make a link, and braces a placeholder.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_HASHED_UNITS = 100


def as_sarif(findings: list[Finding], text_of: Callable[[str], str | None]) -> dict[str, Any]:
    @cache
    def hashes(file: str) -> dict[int, str]:
        text = text_of(file)
        return {} if text is None else dict(enumerate(line_hashes(text), 1))

    names = fingerprints((finding.at.file, finding) for finding in findings)
    results = [
        _result(finding, name, hashes(finding.at.file).get(finding.at.line))
        for finding, name in zip(findings, names, strict=True)
    ]
    driver = {"name": "epireport", "version": __version__, "rules": list(_rules())}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rules() -> Iterator[dict[str, Any]]:
    for code, rule in RULES.items():
        yield {
            "id": code,
            "shortDescription": {"text": code.replace("-", " ").capitalize()},
            "fullDescription": {"text": rule.meaning.translate(_ESCAPES)},
            "help": {"text": rule.remedy.translate(_ESCAPES)},
            "defaultConfiguration": {"level": _LEVELS[rule.level]},
        }


def _result(finding: Finding, name: str, line_hash: str | None) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(finding.at.file, errors="replace")}, "region": _region(finding.at)}
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.level],
        "message": {"text": inert(f"{finding.message} (hint: {finding.hint})").translate(_ESCAPES)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"epireport/v1": name, "primaryLocationLineHash": line_hash or f"{name[:16]}:1"},
        **({"fixes": [_fix(finding, place["artifactLocation"])]} if finding.edits else {}),
    }


def _fix(finding: Finding, artifact: object) -> dict[str, Any]:
    """A fix stays within the file of its finding."""
    edits = sorted(set(finding.edits), reverse=True)  # so that each leaves the regions of the next as they are
    replacements = [{"deletedRegion": _region(at), "insertedContent": {"text": text}} for at, text in edits]
    return {
        "description": {"text": "The edit that 'epireport check --fix' makes"},
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
    }


def _region(at: Span) -> dict[str, int]:
    return {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}


def line_hashes(text: str) -> Iterator[str]:
    """The `primaryLocationLineHash` of each line: the one fingerprint by which GitHub follows an alert.

    Its upload action warns of any value but its own. That is a polynomial hash, base 37, of the 100 UTF-16 units
    from the start of the line, without spaces and tabs, and then the number of lines so far with that hash.
    """
    text = re.sub(r"\r\n?", "\n", text).replace(" ", "").replace("\t", "")
    units = memoryview(f"{text}\uffff".encode("utf-16-le") + bytes(2 * _HASHED_UNITS)).cast("H")
    seen: Counter[int] = Counter()
    start = 0
    for line in text.split("\n"):
        value = reduce(lambda total, unit: total * 37 + unit, units[start : start + _HASHED_UNITS]) % 2**64
        seen[value] += 1
        yield f"{value:x}:{seen[value]}"
        start += len(line.encode("utf-16-le")) // 2 + 1


# The text of a file of the site, or None where it cannot be read.
TextOf: TypeAlias = Callable[[str], str | None]

_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}


def as_text(results: Collection[AnalysisSummary], text_of: TextOf) -> str:
    """Notices come first, so that what needs fixing is still on the screen at the end."""

    @cache
    def lines_of(file: str) -> list[str]:
        text = text_of(file)
        return text.removeprefix("\ufeff").split("\n") if text else []

    lines: list[str] = []
    for finding in sorted(findings_of(results), key=lambda finding: finding.level != "notice"):
        lines += [*finding.lines(), *underlined(finding.at, lines_of(finding.at.file))]
    if fixable := sum(bool(finding.edits) for finding in findings_of(results)):
        lines.append(f"'epireport check --fix' mends {count(fixable, 'finding')}")
    return "\n".join([*lines, summary_line(results)])


def as_data(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "level": finding.level,
        "file": finding.at.file,
        "line": finding.at.line,
        "column": finding.at.column,
        "end_line": finding.at.end_line,
        "end_column": finding.at.end_column,
        "message": finding.message,
        "hint": finding.hint,
        "record": finding.record,
        "fixable": bool(finding.edits),
    }


def dump(data: object) -> str:
    """A CI runner obeys `##[` anywhere in its log; in JSON an escape says the same."""
    return json.dumps(data, indent=1).replace("##[", "##\\u005b")


def as_json(results: Collection[AnalysisSummary], skipped: Iterable[Skipped] | None = None) -> str:
    findings = [as_data(finding) for finding in findings_of(results)]
    asked_for = {} if skipped is None else {"skipped": skipped_as_data(skipped)}
    return dump({"version": 1, "summary": summarise(results)._asdict(), "findings": findings, **asked_for})


def skipped_as_text(skipped: Iterable[Skipped]) -> str:
    return "\n".join(inert(f"{at}:{at.column}: skipped `{text}`: {reason}") for text, reason, at in skipped)


def skipped_as_data(skipped: Iterable[Skipped]) -> list[dict[str, Any]]:
    return [{"text": text, "reason": reason, "file": at.file, "line": at.line} for text, reason, at in skipped]


def for_forge(form: str, findings: Iterable[Finding], prefix: str, text_of: TextOf) -> str:
    """`prefix` leads from the root of the repository to the folder of `mkdocs.yml`."""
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
    """For GitHub. `at` is from the root of the repository."""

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
