"""A fault that a check found, with its place and its remedy."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mkdocs_epireport.model.rules import LEVELS, RULES, Level
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import inert


@dataclass(frozen=True)
class Finding:
    """`message` holds no line number, and `subject` no pin, so that a finding outlives edits around it."""

    code: str
    at: Span
    message: str
    hint: str
    record: str | None = None
    subject: str = ""
    configured: Level | None = None
    edits: tuple[Edit, ...] = ()  # the fix, where there is one right answer

    @property
    def level(self) -> Level:
        return self.configured or RULES[self.code].level

    def lines(self) -> list[str]:
        """As a terminal or a log shows it."""
        file, line, column, *_ = self.at
        return [
            inert(f"{file}:{line}:{column}: {self.level}[{self.code}] {self.message}"),
            *map(inert, f"  hint: {self.hint}".replace("\n", "\n    ").split("\n")),
        ]


def by_position(finding: Finding) -> tuple[Span, str, str]:
    return finding.at, finding.code, finding.message


def errors_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


def fingerprints(findings: Iterable[tuple[str, Finding]]) -> list[str]:
    """A distinct name for each finding in a place, which does not depend on its line."""
    seen: Counter[str] = Counter()
    names = []
    for place, finding in findings:
        key = "\0".join((place, finding.code, finding.record or "", finding.subject or finding.message))
        seen[key] += 1
        names.append(hashlib.sha256(f"{key}\0{seen[key]}".encode(errors="replace")).hexdigest()[:32])
    return names
