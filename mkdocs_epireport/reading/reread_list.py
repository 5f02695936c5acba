"""`REREAD.yaml`: the records that have not been read since their pin moved."""

import re
from collections.abc import Callable
from itertools import pairwise

from mkdocs_epireport.git.trees import read_bytes
from mkdocs_epireport.model.analysis import Reread
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.rewriting import whole_file
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import FULL_COMMIT, MAIN_SOURCE
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.text import Text
from mkdocs_epireport.reading.yaml_tree import Node, parse_mapping, repeated_key

# Tools that write YAML leave such lines in a file that has no entry.
NO_ENTRY = re.compile(r"^(?:---[ \t]*)?(?:---|\.\.\.|null|Null|NULL|~|\{ *\})(?=[ \t]*$|[ \t]+#)", re.MULTILINE)
_LINE = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)  # neither blank nor a comment
_IN_BRACES = re.compile(r"^\s*\{", re.MULTILINE)
_WITH_NESTED_LINES = re.compile(r"( *).*\n?(?:\1 +[^\s#].*\n?)*")
_HINT = "write it as 'ID: commit', with the full commit at which the record was last read, or delete the line"


def read_reread(layout: Layout, path: str, findings: list[Finding]) -> tuple[Reread, ...]:
    """Read the file's entries. One that cannot be read is added to `findings`, and the others are kept."""
    try:
        data = read_bytes(layout.tree, path, layout.files[path])
        nodes = _parse(Text(path, data), findings)
    except Unreadable as error:
        findings.append(error.finding)
        return ()
    entries, lines_from = [], _entry_lines(whole_file(path, data.decode()))
    for name, node in nodes.items():
        if commits := _commits(node):
            entries.append(Reread(name, commits, node.at, lines_from(node.at.line)))
        else:
            hint = "give the full commit at which it was last read, or delete the line"
            findings.append(Finding("bad-front-matter", node.at, f"'{shorten(name)}' has no full commit", hint))
    return tuple(entries)


def lines_in(path: str, data: bytes) -> dict[str, dict[str, str] | None]:
    """Return the commits of each entry that can be read in this content of the file."""
    try:
        return {name: _commits(node) for name, node in _parse(Text(path, data), []).items()}
    except Unreadable:
        return {}


def _entry_lines(file: Written) -> Callable[[int], Span | None]:
    """Make a function that gives the span of the entry which starts at a line, with the lines nested under it."""
    if _IN_BRACES.search(file.text) or "\r" in file.text:  # where a line may hold several entries
        return lambda _: None
    starts, locate = [0, *(found.end() for found in re.finditer("\n", file.text))], file.locator()

    def lines_from(line: int) -> Span | None:
        found = _WITH_NESTED_LINES.match(file.text, starts[line - 1])
        return locate(*found.span()) if found else None

    return lines_from


def only_entries(content: str) -> str:
    """Blank out the lines such as `null` and `...`. All other text keeps its position."""
    return NO_ENTRY.sub(lambda found: " " * len(found[0]), content)


def _parse(text: Text, findings: list[Finding]) -> dict[str, Node]:
    """Parse the file as a whole or, where that fails, each entry on its own. Raises Unreadable."""
    content = only_entries(text.content)
    lines = list(_LINE.finditer(content))
    try:
        found: list[Finding] = []
        nodes = parse_mapping(content, text.locator(), found)
    except Unreadable:
        if not lines or lines[0][0].endswith("{"):
            raise
        found, nodes = [], {}
        starts = [line.start() for line in lines if len(line[1]) <= len(lines[0][1])]
        for start, end in pairwise([*starts, len(content)]):
            locate = text.locator(start)
            try:
                for name, node in parse_mapping(content[start:end], locate, found).items():
                    if nodes.setdefault(name, node) is not node:
                        found.append(repeated_key(name, node.at, nodes[name].at))
            except Unreadable:
                line = content[start:end].partition("\n")[0]
                found.append(Finding("bad-front-matter", locate(0, len(line)), "this line cannot be read", _HINT))
        if not found:
            raise
    findings += found
    return nodes


def _commits(node: Node) -> dict[str, str] | None:
    """Read an entry's commit for each source. None unless all are full commits."""
    values = node.value if isinstance(node.value, dict) else {MAIN_SOURCE: node}
    commits = {source: str(value.value).lower() for source, value in values.items()}
    return commits if all(map(FULL_COMMIT.fullmatch, commits.values())) else None
