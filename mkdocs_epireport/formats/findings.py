"""Findings as text, as JSON, and as the forges read them."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from mkdocs_epireport import __version__
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.findings import Finding, errors_first, fingerprints
from mkdocs_epireport.model.results import AnalysisSummary, findings_of, summarise, summary_line
from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.model.wording import inert

_SARIF_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}


def as_text(results: Collection[AnalysisSummary]) -> str:
    """Notices come first, so that what needs fixing is still on the screen at the end."""
    findings = sorted(findings_of(results), key=lambda finding: finding.level != "notice")
    return "\n".join([*(line for finding in findings for line in finding.lines()), summary_line(results)])


def as_data(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "level": finding.level,
        "file": finding.at.file,
        "line": finding.at.line,
        "column": finding.at.column,
        "message": finding.message,
        "hint": finding.hint,
        "record": finding.record,
    }


def dump(data: object) -> str:
    """A CI runner obeys `##[` anywhere in its log; in JSON an escape says the same."""
    return json.dumps(data, indent=1).replace("##[", "##\\u005b")


def as_json(results: Collection[AnalysisSummary]) -> str:
    findings = [as_data(finding) for finding in findings_of(results)]
    return dump({"version": 1, "summary": summarise(results)._asdict(), "findings": findings})


def from_root(findings: Iterable[Finding], prefix: str) -> list[Finding]:
    """`prefix` leads from the root of the repository to the folder of `mkdocs.yml`."""
    return [replace(f, at=f.at._replace(file=paths.join(prefix, f.at.file))) for f in errors_first(findings)]


def _github(findings: list[Finding]) -> str:
    def data(text: str) -> str:
        return inert(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    return "".join(
        f"::{f.level} file={value(f.at.file)},line={f.at.line},col={f.at.column},title={f.code}"
        f"::{data(f.message)}%0Ahint: {data(f.hint)}\n"
        for f in findings
    )


def _named(findings: list[Finding]) -> Iterable[tuple[str, Finding]]:
    return zip(fingerprints((finding.at.file, finding) for finding in findings), findings, strict=True)


def _sarif(findings: list[Finding]) -> str:
    rules = [
        {
            "id": code,
            "shortDescription": {"text": code.replace("-", " ").capitalize()},
            "fullDescription": {"text": rule.meaning},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.level]},
        }
        for code, rule in RULES.items()
    ]
    results = [
        {
            "ruleId": finding.code,
            "level": _SARIF_LEVELS[finding.level],
            # In a SARIF message, square brackets would make a link.
            "message": {"text": _with_hint(finding).translate({ord(sign): f"\\{sign}" for sign in "[]"})},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(finding.at.file, errors="replace")},
                        "region": {"startLine": finding.at.line, "startColumn": finding.at.column},
                    }
                }
            ],
            "partialFingerprints": {"epireport/v1": name},
        }
        for name, finding in _named(findings)
    ]
    driver = {"name": "epireport", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return dump({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}) + "\n"


def _gitlab(findings: list[Finding]) -> str:
    issues = [
        {
            "description": _with_hint(finding),
            "check_name": finding.code,
            "fingerprint": name,
            "severity": _GITLAB_SEVERITIES[finding.level],
            "location": {"path": finding.at.file, "lines": {"begin": finding.at.line}},
        }
        for name, finding in _named(findings)
    ]
    return dump(issues) + "\n"


def _with_hint(finding: Finding) -> str:
    return inert(f"{finding.message} (hint: {finding.hint})")


FORGES: dict[str, Callable[[list[Finding]], str]] = {"github": _github, "sarif": _sarif, "gitlab": _gitlab}
