"""Full-text search with Pagefind, which is given a small document for each page and section."""

import functools
import subprocess
import tempfile
from collections.abc import Iterable
from html import escape
from pathlib import Path

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import SOURCE, kind_of
from mkdocs_epireport.model.wording import shorten, squeeze
from mkdocs_epireport.site.search.texts import Text

# Pagefind's own search boxes, which no page of ours loads.
_UNUSED = ("-ui.js", "-ui.css", "-highlight.js")

INSTALL_COMMAND = "pip install 'pagefind[bin]>=1.6,<2'"
FOLDER = f"{paths.ASSETS}/pagefind"

_REPORT = "report"


def kind_names(settings: Settings) -> dict[str, str]:
    """Return the choices of the search page's filter by kind."""
    return {key: kind.name for key, kind in settings.kinds.items()} | {SOURCE: "Source", _REPORT: "Report"}


def documents(texts: Iterable[Text], settings: Settings) -> str:
    """Write each text as an HTML document on one line."""
    return "".join(_document(text, settings) for text in texts)


def _document(text: Text, settings: Settings) -> str:
    page = text.page
    url = paths.page_url(page.path, settings.use_directory_urls) + paths.url_fragment(text.fragment)
    kind = kind_of(page.subject) if page.kind in ("record", "source") else _REPORT
    filters = {"analysis": page.unit.name, "kind": kind} if page.unit and page.unit.kind == "analysis" else {}
    title = f"{page.title} › {text.title}" if text.fragment else text.title
    head = "".join(
        f'<meta data-pagefind-{use}="{key}[content]" content="{escape(value)}">'
        for use, values in (("meta", {"title": title, "page": url}), ("filter", filters))
        for key, value in values.items()
    )
    body = (
        f'<h1>{escape(text.title)}</h1><p>{escape(text.prose)}</p><p data-pagefind-weight="4">{escape(text.quoted)}</p>'
    )
    return f"<html><head>{head}</head><body>{body}</body></html>".replace("\n", "&#10;") + "\n"


def program() -> Path:
    """Find the Pagefind program, or raise CannotRun."""
    try:
        from pagefind.service import get_executable
    except ImportError:
        found = None
    else:
        found = get_executable()
    if found is None:
        raise CannotRun(f"full_text: pagefind needs Pagefind: run {INSTALL_COMMAND}")
    return found


@functools.lru_cache(maxsize=1)  # a server is asked for one file after another
def index(language: str, *documents: str) -> dict[str, bytes]:
    """Index pages, and return the files of the index by their paths. Each line of `documents` is a page of HTML."""
    with tempfile.TemporaryDirectory() as scratch:
        pages, output = Path(scratch, "pages"), Path(scratch, "index")
        pages.mkdir()
        for number, line in enumerate(line for each in documents for line in each.split("\n") if line):
            (pages / f"{number}.html").write_bytes(line.encode(errors="replace"))
        command: list[str | Path] = [
            program(),
            "--site",
            pages,
            "--output-path",
            output,
            f"--force-language={language}",
        ]
        # In the scratch folder, since it reads a pagefind.yml from where it runs.
        done = subprocess.run([*command, "--silent"], cwd=scratch, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = shorten(squeeze(done.stderr or done.stdout), 400) or f"exit status {done.returncode}"
            raise CannotRun(f"Pagefind failed: {reason}: install it again, or remove full_text")
        files = sorted(file for file in output.rglob("*") if file.is_file() and not file.name.endswith(_UNUSED))
        return {file.relative_to(output).as_posix(): file.read_bytes() for file in files}
