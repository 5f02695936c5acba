"""Findings as SARIF, the format that GitHub's code scanning reads."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, reduce
from typing import Any
from urllib.parse import quote

from mkdocs_epireport import __version__
from mkdocs_epireport.model.findings import Finding, errors_first, fingerprints
from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import count, inert

_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
# In a message, square brackets would make a link, and braces a placeholder.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_HASHED_UNITS = 100
_MAX_RESULTS = 25_000  # GitHub rejects a run that has more


def as_sarif(findings: list[Finding], text_of: Callable[[str], str | None]) -> dict[str, Any]:
    """Write findings as one SARIF run. Where they are too many, it has the most severe, and says so."""

    @cache
    def hashes(file: str) -> dict[int, str]:
        text = text_of(file)
        return {} if text is None else dict(enumerate(line_hashes(text), 1))

    kept = errors_first(findings)[:_MAX_RESULTS]
    names = fingerprints((finding.at.file, finding) for finding in kept)
    results = [
        _result(finding, name, hashes(finding.at.file).get(finding.at.line))
        for finding, name in zip(kept, names, strict=True)
    ]
    driver = {"name": "epireport", "version": __version__, "rules": list(_rules())}
    run: dict[str, Any] = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    if note := left_out_note(findings):
        notification = {"level": "warning", "message": {"text": note}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def left_out_note(findings: list[Finding]) -> str | None:
    """Say how many findings a run has no room for, if there are any."""
    if len(findings) <= _MAX_RESULTS:
        return None
    left_out = count(len(findings) - _MAX_RESULTS, "finding")
    return f"{left_out} left out, since GitHub takes at most {_MAX_RESULTS:,} results"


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
    """Describe the edits that fix a finding. They are all in the file of the finding."""
    edits = sorted(set(finding.edits), reverse=True)  # so that each leaves the regions of the next as they are
    replacements = [{"deletedRegion": _region(at), "insertedContent": {"text": text}} for at, text in edits]
    return {
        "description": {"text": "The edit that 'epireport check --fix' makes"},
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
    }


def _region(at: Span) -> dict[str, int]:
    return {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}


def line_hashes(text: str) -> Iterator[str]:
    """Yield the `primaryLocationLineHash` of each line: the one fingerprint by which GitHub follows an alert.

    Its upload action warns of any value but its own. That is a polynomial hash, base 37, of the 100 UTF-16 units from
    the start of the line, without spaces and tabs, and then the number of lines so far with that hash.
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
