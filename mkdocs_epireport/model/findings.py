"""Findings: the faults that the checks report, their order and their fingerprints."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mkdocs_epireport.model.rules import LEVELS, RULES, Level
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import inert


@dataclass(frozen=True)
class Finding:
    """A fault that a check found, with its place and its remedy.

    `message` holds no line number, and `subject` no pin, so that a finding keeps its fingerprint through edits around
    it.
    """

    code: str
    at: Span
    message: str
    hint: str
    record: str | None = None
    subject: str = ""
    configured: Level | None = None  # a level in file of that of its rule
    edits: tuple[Edit, ...] = ()  # the fix, where there is one right answer

    @property
    def level(self) -> Level:
        return self.configured or RULES[self.code].level

    def lines(self) -> list[str]:
        """Format the finding and its hint as lines for a terminal or a log."""
        heading = f"{self.at.file}:{self.at.line}:{self.at.column}: {self.level}[{self.code}] {self.message}"
        hint = f"  hint: {self.hint}".replace("\n", "\n    ")
        return [inert(line) for line in (heading, *hint.split("\n"))]


def by_position(finding: Finding) -> tuple[Span, str, str]:
    """Return the key that sorts findings by file and line."""
    return finding.at, finding.code, finding.message


def errors_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


def fingerprints(findings: Iterable[tuple[str, Finding]]) -> list[str]:
    """Give each finding, paired with its file, a distinct hash that does not depend on its line."""
    seen: Counter[str] = Counter()
    names = []
    for file, finding in findings:
        key = "\0".join((file, finding.code, finding.record or "", finding.subject or finding.message))
        seen[key] += 1
        names.append(hashlib.sha256(f"{key}\0{seen[key]}".encode(errors="replace")).hexdigest()[:32])
    return names
