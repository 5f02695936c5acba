"""`REREAD.yaml`: the records that have not been read since their pin moved."""

from mkdocs_epireport.markdown.text import Text
from mkdocs_epireport.markdown.yaml_tree import Node, parse_mapping
from mkdocs_epireport.model.analysis import Reread
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import FULL_COMMIT, MAIN_SOURCE
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.trees.tree import read_bytes


def read_reread(layout: Layout, path: str, findings: list[Finding]) -> tuple[Reread, ...]:
    try:
        text = Text(path, read_bytes(layout.tree, path, layout.files[path]))
        nodes = parse_mapping(text.content, text.locator(), findings)
    except Unreadable as error:
        findings.append(error.finding)
        return ()
    entries = []
    for name, node in nodes.items():
        if commits := _commits(node):
            entries.append(Reread(name, commits, node.at))
        else:
            hint = "give the full commit at which it was last read, or delete the line"
            findings.append(Finding("bad-front-matter", node.at, f"'{shorten(name)}' has no full commit", hint))
    return tuple(entries)


def _commits(node: Node) -> dict[str, str] | None:
    values = node.value if isinstance(node.value, dict) else {MAIN_SOURCE: node}
    commits = {source: str(value.value).lower() for source, value in values.items()}
    return commits if all(map(FULL_COMMIT.fullmatch, commits.values())) else None
