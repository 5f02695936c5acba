"""The stylesheet and the script of the pages. Each is published as one file, joined from a folder of small ones."""

from pathlib import Path

from mkdocs_epireport.model import paths

STYLESHEET = f"{paths.ASSETS}/epireport.css"
SCRIPT = f"{paths.ASSETS}/epireport.js"

_FOLDER = Path(__file__).parent
# Of two rules with the same weight, the later wins. Any file that is not named here comes before `print`.
_STYLE_ORDER = {"base": 0, "words": 1, "blocks": 2, "tables": 3, "print": 5}
# An exported page loads the script itself, so it may run again after instant navigation.
_ONCE = """\
if (document.documentElement.classList.contains("epi-js")) return;
document.documentElement.classList.add("epi-js");
"""


def asset(path: str) -> bytes:
    """Return the content of `STYLESHEET` or of `SCRIPT`."""
    return {STYLESHEET: _stylesheet, SCRIPT: _script}[path]().encode()


def _stylesheet() -> str:
    files = sorted(_FOLDER.glob("styles/*.css"), key=lambda file: (_STYLE_ORDER.get(file.stem, 4), file.stem))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def _script() -> str:
    """Join the scripts. Each gets a scope of its own, inside that of `shared.js`."""
    texts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(_FOLDER.glob("scripts/*.js"))}
    shared = texts.pop("shared")
    scopes = "".join(f"{{\n{text}}}\n" for text in texts.values())
    return f'(() => {{\n"use strict";\n{_ONCE}{shared}{scopes}}})();\n'
