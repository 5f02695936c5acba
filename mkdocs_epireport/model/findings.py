"""Findings: the faults that the checks report, their order, their grouping and their fingerprints."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mkdocs_epireport.model.rules import LEVELS, RULES, Level
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import count, inert

FIX_COMMAND = "epireport check --fix"

_SHOWN_OF_A_CAUSE = 3
# The words in which the messages of one cause differ: IDs, paths, commits and numbers.
_PARTICULAR = re.compile(r"[A-Z]{2}-|\w\.\w|[/#\d]")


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
    configured: Level | None = None  # a level in place of that of its rule
    edits: tuple[Edit, ...] = ()  # the fix, where there is one right answer
    command: str | None = None  # that deals with it, and with all others of its cause

    @property
    def level(self) -> Level:
        return self.configured or RULES[self.code].level

    def lines(self) -> list[str]:
        """Format the finding and its hint as lines for a terminal or a log."""
        heading = f"{self.at.file}:{self.at.line}:{self.at.column}: {self.level}[{self.code}] {self.message}"
        hint = f"  hint: {self.hint}".replace("\n", "\n    ")
        return [inert(line) for line in (heading, *hint.split("\n"))]


class LeftOut(NamedTuple):
    """The findings of one code and cause that follow the first few, and that one line stands for."""

    findings: list[Finding]

    @property
    def level(self) -> Level:
        return self.findings[0].level

    def describe(self, listing: str = "--all") -> str:
        """Say how many there are, and how to deal with them. `listing` is what prints each of them."""
        first, number = self.findings[0], len(self.findings)
        command = _command(first)
        remedy = f"; for all {number + _SHOWN_OF_A_CAUSE}, run: {command}" if command else ""
        return inert(f"and {count(number, f'more {first.code} {first.level}')} ({listing} prints each){remedy}")


def grouped(findings: Sequence[Finding]) -> Iterator[Finding | LeftOut]:
    """Yield the first few findings of each code and cause, in their order. The rest follow the last of those."""
    causes = list(map(_cause, findings))
    groups: dict[object, list[Finding]] = {}
    for cause, finding in zip(causes, findings, strict=True):
        groups.setdefault(cause, []).append(finding)
    seen: Counter[object] = Counter()
    for cause, finding in zip(causes, findings, strict=True):
        seen[cause] += 1
        if seen[cause] <= _SHOWN_OF_A_CAUSE:
            yield finding
        if seen[cause] == _SHOWN_OF_A_CAUSE < len(groups[cause]):
            yield LeftOut(groups[cause][_SHOWN_OF_A_CAUSE:])


def _command(finding: Finding) -> str | None:
    return FIX_COMMAND if finding.edits else finding.command


def _cause(finding: Finding) -> tuple[str, ...]:
    """Return what findings of one cause share: the command that deals with them, or else the general words."""
    if command := _command(finding):
        return finding.code, finding.level, command
    return finding.code, finding.level, *(word for word in finding.message.split() if not _PARTICULAR.search(word))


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
