"""Reading the keys of a YAML file with their spans, in order to edit it, and writing new YAML."""

from collections.abc import Mapping

import yaml

from mkdocs_epireport.editing.plan import as_listed, unreadable
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.rewriting import within
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.reread_list import only_entries
from mkdocs_epireport.reading.text import Text
from mkdocs_epireport.reading.yaml_tree import Node, find_front_matter, parse_mapping


def as_yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10**9)


def with_front_matter(data: Mapping[str, object]) -> str:
    return f"---\n{as_yaml(dict(data))}---\n"


def with_quotes(file: Written, at: Span) -> Span:
    """Widen the span of a YAML value to take in any quotes around it."""
    wider = at._replace(column=max(at.column - 1, 1), end_column=at.end_column + 1)
    text = within(file, wider).text
    return wider if text[:1] == text[-1:] and text[:1] in ("'", '"') else at


def yaml_keys(layout: Layout, path: str) -> dict[str, Node]:
    """Read the keys of a YAML file, or of a Markdown file's front matter."""
    try:
        text = Text(path, as_listed(layout, path))
        if paths.is_markdown(path):
            header = find_front_matter(text.content)
            return parse_mapping(header.yaml, text.locator(header.start), []) if header else {}
        content = only_entries(text.content) if paths.file_name(path) == paths.REREAD else text.content
        return parse_mapping(content, text.locator(), [])
    except Unreadable as error:
        raise unreadable(error.finding) from error
