"""Whatever a record says stays text."""

import json
import re

import pytest
from bs4 import BeautifulSoup

from tests.crawling import pages_of
from tests.support import CLAIM_FILE, commit, contents, write

TRAP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'><evil-tag>{{ 7*191 }}</title></svg>"
BODY = f"""\
{TRAP}

<div markdown onclick="alert(3)">*a*</div>

A word{{: onclick="alert(4)" }} and *b*{{ onclick=alert(4) .epi-verified }} [c](javascript:alert(5)) [d](<java\tscript:alert(6)>)
![e](https://example.invalid/e.png) <javascript:alert(7)> [f](data:text/html,x) [g](runtime.md "{TRAP.replace('"', "")}") [h][r]

[r]: JaVaScRiPt:alert(8)

--8<-- "secret.txt"

``` {{ .python onclick=alert(9) #evil title="<evil-tag>" }}
--8<-- "secret.txt"
```

!!! evil" onclick="alert(10) "<evil-tag>"

    Text.

*[Text]: " onclick="alert(11)

## {TRAP} {{ onclick=alert(12) }}

| {TRAP} | Evidence |
|---|---|
| `{TRAP}` | `src/<evil-tag>.py` |

> {TRAP}
> --8<-- "secret.txt"
> --- `<evil-tag>.html`

> {TRAP}!
> --- `{TRAP}`
"""
EXTENSIONS = [
    "abbr",
    "admonition",
    "attr_list",
    "md_in_html",
    "pymdownx.superfences",
    "pymdownx.highlight",
    "pymdownx.snippets",
]


@pytest.fixture
def hostile(acme, monkeypatch):
    monkeypatch.chdir(acme.root)
    write(acme.root, {"secret.txt": "TOP-SECRET"})
    acme.repin({"<evil-tag>.html": f'{TRAP} before\n{TRAP}\n--8<-- "secret.txt"\n{TRAP}\n'})
    trap = json.dumps(TRAP)
    acme.edit(
        "index.md",
        "system: Acme cache",
        f"system: {trap}\ndescription: {trap}\ntitle: {trap}\nstatus: {trap}\nicon: ../x",
    )
    acme.edit(
        CLAIM_FILE,
        "label: Never stale\nstatus: {doctrine: claimed}",
        f"label: {trap}\nstatus: {{{trap}: {trap}}}\n{trap}: [{trap}]\nanchors: {trap}\npart-of: {trap}",
    )
    acme.edit("runtime.md", "Eviction by age", TRAP)
    for old in ("retention", "implemented", "Runs on a timer", "Timing", "Old entries go in time"):
        acme.edit("epistemic.md", f"| {old} |", f"| {TRAP} |")
    acme.append("runtime.md", BODY)
    acme.write(
        {
            "\"'><evil-tag onclick=alert(13)>.md": BODY,
            "page.html": TRAP,
            "../loose.md": f"# {TRAP}\n\n{BODY}[a](acme/page.html)",
        }
    )
    acme.add_analysis("\"'><evil-tag>")
    acme.configure(markdown_extensions=EXTENSIONS)
    return acme


def live_markup(page):
    tags = page.find_all(True)
    return [
        *(tag for tag in tags if tag.name == "evil-tag" or tag.get("id") == "evil" or tag.get("src") == "x"),
        *(tag for tag in tags if any(name.startswith("on") and "alert" in tag[name] for name in tag.attrs)),
        *(
            tag
            for tag in tags
            if re.match(r"(?i)\s*(java|data:text)", tag.get("href", "")) or "example.invalid" in tag.get("src", "")
        ),
        *(
            tag
            for tag in page.select("script")
            if "alert(2)" in tag.get_text() and "mkdocs_page_name" not in tag.get_text()
        ),
        *page.select(".epi script, em.epi-verified"),
    ]


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_no_page_has_live_markup(hostile, theme):
    hostile.configure(theme={"name": theme})
    site = hostile.build()
    assert {name: found for name, page in pages_of(site).items() if (found := live_markup(page))} == {}
    assert [name for name, data in contents(site).items() if b"TOP-SECRET" in data] == []
    assert "{{ 7*191 }}" in hostile.page("records/acme/runtime").get_text()
    assert (site / "records/acme/page.html.txt").read_text() == TRAP


def test_materials_search_results_have_no_live_markup(hostile):
    entries = json.loads((hostile.build() / "search/search_index.json").read_bytes())["docs"]
    assert live_markup(BeautifulSoup("".join(entry["title"] + entry["text"] for entry in entries), "html.parser")) == []


def test_exported_pages_have_no_live_markup_in_a_site_without_the_plugin(hostile):
    hostile.run("export", "markdown", "docs/records")
    write(
        hostile.root,
        {"mkdocs.yml": json.dumps({"site_name": "Plain", "theme": "material", "markdown_extensions": EXTENSIONS})},
    )
    exported = [name for name in contents(hostile.root / "docs") if name.endswith(".md")]
    assert not any(
        re.search(r"\{[{%#]", (hostile.root / "docs" / name).read_text(encoding="utf-8")) for name in exported
    )
    site = hostile.build(nav=["index.md"])
    assert {name: found for name, page in pages_of(site).items() if (found := live_markup(page))} == {}
    assert [name for name, data in contents(site).items() if b"TOP-SECRET" in data] == []


def test_allow_html_lets_markup_and_includes_through(hostile):
    hostile.configure({"allow_html": True})
    hostile.build()
    page = hostile.page("records/acme/runtime")
    assert page.select_one("evil-tag")
    assert "TOP-SECRET" in page.get_text()
    assert all("TOP-SECRET" not in block.get_text() and not live_markup(block) for block in page.select(".epi-quote"))


def test_a_symlink_publishes_nothing(acme):
    write(acme.root, {"secret.txt": "TOP-SECRET"})
    for name in ("link.md", "link.png", "link.txt", "ARTIFACT.yaml"):
        (acme.folder / name).symlink_to(acme.root / "secret.txt")
    acme.append("runtime.md", "![a](link.png) [b](link.txt) [c](../../secret.txt)")
    assert [name for name, data in contents(acme.build()).items() if b"TOP-SECRET" in data] == []


@pytest.mark.parametrize(
    "command",
    ["check", "check --format github", "check --format sarif", "diff main", "diff main --format markdown", "drift"],
)
def test_no_output_has_a_command_for_a_terminal_or_a_runner(acme, command):
    commit(acme.root)
    trap = "\\e[2J\\n::error::x ##[error]y\\r"
    acme.edit(CLAIM_FILE, "Never stale", f'"{trap}"\nanchors: "{trap}"')
    acme.write({"::stop-commands::\x1b\n::x.md": "[a](gone.md)"})
    output = acme.run(*command.split()).out
    assert "2J" in output
    assert not re.search(r"[\x1b\r]|##\[|^\s*::(?!(error|notice) file=records/acme/[^:,]*,line=)", output, re.MULTILINE)
