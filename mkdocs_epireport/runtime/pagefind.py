"""Running Pagefind. Its own Python client waits a tenth of a second for each document, so this runs the program."""

import functools
import subprocess
import tempfile
from pathlib import Path

from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import shorten, squeeze

# Pagefind's own search boxes, which no page of ours loads.
_UNUSED = ("-ui.js", "-ui.css", "-highlight.js")


def program() -> Path:
    """Find the Pagefind program, or raise CannotRun."""
    try:
        from pagefind.service import get_executable
    except ImportError:
        found = None
    else:
        found = get_executable()
    if found is None:
        raise CannotRun("full_text: pagefind needs Pagefind: run pip install 'mkdocs-epireport[search]'")
    return found


@functools.lru_cache(maxsize=1)  # a server is asked for one file after another
def index(*documents: str) -> dict[str, bytes]:
    """Index pages, and return the files of the index by their paths. Each line of `documents` is a page of HTML."""
    with tempfile.TemporaryDirectory() as scratch:
        pages, output = Path(scratch, "pages"), Path(scratch, "index")
        pages.mkdir()
        for number, line in enumerate(line for each in documents for line in each.split("\n") if line):
            (pages / f"{number}.html").write_bytes(line.encode(errors="replace"))
        command: list[str | Path] = [program(), "--site", pages, "--output-path", output, "--force-language", "en"]
        # In the scratch folder, since it reads a pagefind.yml from where it runs.
        done = subprocess.run([*command, "--silent"], cwd=scratch, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = shorten(squeeze(done.stderr or done.stdout), 400) or f"exit status {done.returncode}"
            raise CannotRun(f"Pagefind failed: {reason}: install it again, or remove full_text")
        files = sorted(file for file in output.rglob("*") if file.is_file() and not file.name.endswith(_UNUSED))
        return {file.relative_to(output).as_posix(): file.read_bytes() for file in files}
