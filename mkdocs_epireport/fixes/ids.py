"""Edits that give a use of an ID another ID, or remove one that names nothing."""

import re

from mkdocs_epireport.fixes.written import link_label, within
from mkdocs_epireport.model.analysis import Analysis, Reread
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.spans import Edit, Written


def whole_id(record_id: str) -> str:
    """A pattern for the ID where it is not part of a longer one."""
    return rf"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-_]){record_id}(?![-_]?[0-9A-Za-z]|\.[0-9])"


def in_same_case(new: str, written: str) -> str:
    """A file's name or a fragment may have the ID in lower case."""
    return new.lower() if written.islower() else new


def text_edits(file: Written, reference: Reference, old: str, new: str) -> list[Edit]:
    """Of a bare ID, or of the text of a link, with the label that ties it to its definition."""
    written = within(file, reference.at)
    if reference.href and not written.text.endswith((")", "]")):  # a target on its own, as front matter has it
        return []
    label = link_label(file, reference.at) if reference.href else None
    words = re.compile(rf"\]\([^()]*+|({whole_id(old)})", re.IGNORECASE if label else 0)
    return [
        Edit(part.span(*word.span()), in_same_case(new, word[0]))
        for part in filter(None, (written, label))
        for word in words.finditer(part.text)
        if word[1]
    ]


def reread_edits(file: Written, entry: Reread, analysis: Analysis) -> list[Edit]:
    """Mend an entry of `REREAD.yaml` that names nothing. A renamed record stays listed; any other entry goes."""
    now = analysis.former_ids.get(entry.name)
    if now and all(other.name != now for other in analysis.reread):
        return [Edit(entry.at, now)]
    line = within(file, entry.at._replace(column=1, end_line=file.at.end_line, end_column=file.at.end_column))
    if re.search(r"^\s*\{", file.text, re.MULTILINE):  # in braces, a line may hold several entries
        return []
    with_nested_lines = re.match(r"( *).*\n?(?:\1 +[^\s#].*\n?)*", line.text)
    assert with_nested_lines
    return [Edit(line.span(*with_nested_lines.span()), "")]
