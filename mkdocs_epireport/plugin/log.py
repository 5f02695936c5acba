"""What a build and a server say in the terminal."""

import logging
from collections.abc import Iterable

from mkdocs.plugins import get_plugin_logger

from mkdocs_epireport.model.findings import Finding

log = get_plugin_logger("epireport")


def log_findings(findings: Iterable[Finding], level: int = logging.WARNING) -> None:
    for finding in findings:
        log.log(logging.DEBUG if finding.level == "notice" else level, "%s", "\n".join(finding.lines()))
