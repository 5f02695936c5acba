"""What a browser is shown in place of a page that cannot be made."""

import functools
import posixpath
from pathlib import Path
from typing import NamedTuple

import jinja2

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import findings_of
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.plugin.build import Build
from mkdocs_epireport.trees.tree import read_bytes

TITLE = "This page cannot be shown"

# The findings with which a record or a report loses its page.
_HIDING = {
    "bad-front-matter",
    "duplicate-id",
    "malformed-id",
    "missing-id",
    "no-source",
    "unclosed-fence",
    "unreadable-file",
    "url-conflict",
}


class MissingPage(NamedTuple):
    html: str
    is_at_fault: bool  # rather than removed or renamed


def missing_page(build: Build, path: str, file: str | None) -> MissingPage | None:
    """Why there is no page at `path` under `site_path`, if the records tell. It came from `file`, if that is known."""
    settings, files = build.settings, build.project.layout.files
    folder = paths.join(settings.records_dir, paths.parent(path))
    nearby = [name for name in files if paths.under(folder, name)]
    file = file or next((name for name in nearby if posixpath.basename(name).lower() == posixpath.basename(path)), None)
    findings = [each for each in findings_of(build.site_pages.summaries) if each.level != "notice"]
    hiding = [each for each in findings if each.code in _HIDING and paths.under(folder, each.at.file)]
    causes = [each for each in hiding if file in (None, each.at.file)]
    if not causes and file is None:
        return None
    own_url = paths.page_url(path, settings.use_directory_urls)
    successors = [
        (plan, paths.relative_url(paths.page_url(plan.path, settings.use_directory_urls), own_url))
        for plan in build.site_pages.plans()
        if file and plan.file == file
    ]
    shown = causes or [each for each in findings if each.at.file == file] + hiding
    html = _template("missing.html").render(
        title=TITLE,
        file=file,
        is_gone=file not in files,
        successors=[] if causes else successors,
        findings=[(finding, _line_of(build, finding)) for finding in shown[:20]],
    )
    return MissingPage(html, is_at_fault=bool(causes))


def failure_page(messages: list[str]) -> str:
    """It needs neither the theme nor a stylesheet, which a failed build may not have left."""
    return _template("failure.html").render(title=TITLE, messages=messages)


def _line_of(build: Build, finding: Finding) -> str | None:
    layout, at = build.project.layout, finding.at
    try:
        line = read_bytes(layout.tree, at.file, layout.files[at.file]).split(b"\n")[at.line - 1]
    except (LookupError, Unreadable):
        return None
    return shorten(line.decode("utf-8-sig", errors="replace").rstrip(), 400)


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(name)
