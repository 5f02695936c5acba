"""The files as they are before an edit. One that cannot be read in full stops the command."""

from mkdocs_epireport.editing.plan import as_listed, unreadable
from mkdocs_epireport.fixes.written import whole_file, within
from mkdocs_epireport.markdown.text import Text
from mkdocs_epireport.markdown.yaml_tree import Node, find_front_matter, parse_mapping
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.reread import only_entries

_HIDING_TEXT = ("unreadable-file", "bad-front-matter", "unclosed-fence")


def require_readable(analysis: Analysis) -> None:
    """What was not read would be left out of the edit."""
    for finding in analysis.findings:
        if finding.code in _HIDING_TEXT:
            raise unreadable(finding)


def original(layout: Layout, path: str) -> Written:
    return whole_file(path, as_listed(layout, path).decode(errors="surrogateescape"))


def with_quotes(file: Written, at: Span) -> Span:
    """A YAML value's span, with any quotes around it."""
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
