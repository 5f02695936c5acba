"""Fuzzing with atheris, outside CI: `python -m tests.fuzz TARGET -max_total_time=600`."""

import contextlib
import re
import sys
from pathlib import Path

with (
    __import__("atheris").instrument_imports(include=["mkdocs_epireport"])
    if __name__ == "__main__"
    else contextlib.nullcontext()
):
    from mkdocs_epireport import publishing
    from mkdocs_epireport.evidence.matching import SourceText
    from mkdocs_epireport.git.trees import Entry
    from mkdocs_epireport.model.settings import Settings
    from mkdocs_epireport.project.project import Project
    from mkdocs_epireport.site.pages.site_pages import SitePages
    from mkdocs_epireport.site.render_options import RenderOptions

PIECES = [
    *(
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\t",
        "> ",
        "- ",
        "1. ",
        "# ",
        "#### ",
        "---\n",
        "--- ",
        "===\n",
        "```\n",
        "`",
        "*",
        "**",
        "\\",
    ),
    *(
        "[",
        "]",
        "](",
        ")",
        "![",
        "<",
        ">",
        "|",
        "|---|",
        "[^1]",
        "[^1]: ",
        "!!! note\n",
        "{#a}",
        "&amp;",
        "é",
        ": ",
        ", ",
        "&a ",
        "*a",
        "{",
        "}",
    ),
    *(
        "RTE-a",
        "CLM-b",
        "OBJ-c",
        "SRC-1 ",
        "On ",
        "`a/b.py:1-2`",
        "any.md#rte-a",
        "https://a.b/c",
        "<script>",
        "<a id='x'>",
    ),
    *(
        "id: ",
        "source: ",
        "status: ",
        "claims: ",
        "anchors: ",
        "Label: ",
        "Part of: ",
        "Immediate return: ",
        "a conclusion status: ",
    ),
    *(
        "Route ID: ",
        "Route function: ",
        "Claim IDs: ",
        "Amendment: ",
        " is superseded by ",
        "| Source ID | a | b | c |\n|-|-|-|-|\n",
    ),
    *("| Route ID | Route function |\n|-|-|\n", "| Claim ID | Route |\n|-|-|\n", "> --- `a.py`\n"),
]
_SETTINGS = Settings(Path("/nowhere"), Path("/nowhere"), fetch=False, use_store=False)
_PAGES = SitePages(_SETTINGS, RenderOptions(["admonition", "footnotes"]))
_TOKEN = re.compile(r"0q[0-9a-f]{16}")  # which stands for a mark during conversion
_INDEX = b"---\nsource: {identity: https://example.org/a, revision: " + b"a" * 40 + b"}\n---\n## CLM-b\n## OBJ-c\n"


class _Files(dict):
    def listing(self, folder, follow_symlinks=False):
        return {path: Entry(len(data), "") for path, data in self.items() if path.startswith(folder)}

    def read(self, path):
        if path not in self:
            raise FileNotFoundError(path)
        return self[path]


def exercise(data):
    """Read, check and print a file beside a sound one, and return the pages by their paths."""
    files = _Files({"records/a/any.md": data, "records/a/index.md": _INDEX})
    publishing.render_all(_PAGES, Project(_SETTINGS, files))
    _PAGES.model(), list(_PAGES.search_entries())
    return {
        plan.path: _PAGES.render(plan).html for plan in _PAGES.plans() if plan.unit and plan.unit.kind == "analysis"
    }


def assert_sound_pages(data):
    pages = exercise(data)
    assert "a/any.md" in pages or any("any.md:" in html for html in pages.values()), "the file has no page"
    assert [path for path, html in pages.items() if "<script" in html or _TOKEN.search(html)] == []


def _text(data):
    """A byte past ASCII stands for a piece of the format, so that the fuzzer gets past the first checks."""
    return "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data)


def _printed(before, after=""):
    def target(data):
        assert_sound_pages(f"{before}{_text(data)}{after}".encode())

    return target


def _match(data):
    quoted, _, source = data.partition(b"\0")
    text, words = SourceText(source), quoted.decode(errors="replace")
    for place in text.find(words):
        assert text.find(words, [place.lines])
    if words.strip():
        assert 1 <= (text.closest(words) or 1) <= max(len(text.lines), 1)


TARGETS = {
    "markdown": _printed(""),
    "front-matter": _printed("---\nid: RTE-a\n", "\n---\n"),
    "ledger": _printed("## RTE-a\n\nRoute ID: RTE-a\n"),
    "matcher": _match,
}

if __name__ == "__main__":
    import atheris

    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
