"""Finds the characters to edit in a file, and rewrites a commit, a link or an ID in the style of its author."""

import re
from collections.abc import Iterator

from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import names_commit

_HEX_WORD = re.compile(r"(?<![^\W_])[0-9a-fA-F]{7,64}+(?![^\W_])")
_TARGET = r"\s*+(?:<(?P<bracketed>[^<>\n]*+)>|(?P<bare>\S+?)(?=\s|\)?\Z))"
_INLINE_TARGET = re.compile(_TARGET)
_DEFINITION = re.compile(rf"^[ \t>]*+\[(?P<label>[^\[\]]{{1,999}}+)\]:{_TARGET}", re.MULTILINE)


def whole_file(path: str, text: str) -> Written:
    """Return a file's text with its span.

    A byte order mark and CRLF line endings are dropped, as spans do not count them.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return Written(text, Span(path, 1, 1, text.count("\n") + 1, len(text) - text.rfind("\n")))


def piece(written: Written, start: int, end: int) -> Written:
    """Return the part of a written text from one offset to another."""
    return Written(written.text[start:end], written.span(start, end))


def within(written: Written, span: Span) -> Written:
    """Return the part of a written text that a span covers."""

    def offset(line: int, column: int) -> int:
        if line == written.at.line:
            return column - written.at.column
        return len(written.text) - len(written.text.split("\n", line - written.at.line)[-1]) + column - 1

    return Written(written.text[offset(span.line, span.column) : offset(span.end_line, span.end_column)], span)


def overlap(one: Span, other: Span) -> bool:
    return one.file == other.file and one[1:3] < other[3:] and other[1:3] < one[3:]


def replaced(written: Written, text: str) -> list[Edit]:
    """Return the edit that gives a written text this value, or no edit if it has it already."""
    return [] if text == written.text else [Edit(written.at, text)]


def mentions_of_commit(written: Written, commit: str) -> Iterator[Written]:
    """Yield each word that names a commit, in full or in short."""
    return (piece(written, *word.span()) for word in _HEX_WORD.finditer(written.text) if names_commit(word[0], commit))


def commit_edits(written: Written, old: str, new: str) -> list[Edit]:
    """Make each mention of the commit `old` name `new`. A short name stays as short."""
    return [Edit(word.at, new[: len(word.text)]) for word in mentions_of_commit(written, old)]


def link_target(file: Written, at: Span, href: str) -> Written | None:
    """Find where the target of the link at `at` is written: in the link, or in the definition that it refers to."""
    link = within(file, at)
    tail = link.text.rfind("](")
    if tail >= 0 and link.text.endswith(")") and (found := _INLINE_TARGET.match(link.text, tail + 2)):
        return piece(link, *found.span(found.lastgroup or 0))
    if definition := _definition(file, link):
        return piece(file, *definition.span(definition.lastgroup or 0))
    start = link.text.find(href)
    return piece(link, start, start + len(href)) if start >= 0 else None


def link_label(file: Written, at: Span) -> Written | None:
    """Find the label of the definition that the link at `at` refers to, if it refers to one."""
    definition = _definition(file, within(file, at))
    return definition and piece(file, *definition.span("label"))


def _definition(file: Written, link: Written) -> re.Match[str] | None:
    text = re.sub(r"(?<=\])(?:\s*+@\s*+\S++|\.)$", "", link.text)  # what may follow the link of an attribution
    if not text.endswith("]"):
        return None
    label = text.removesuffix("[]")[:-1].rpartition("[")[2].casefold().split()
    return next((each for each in _DEFINITION.finditer(file.text) if each["label"].casefold().split() == label), None)


def whole_id(record_id: str) -> str:
    """Return a pattern for an ID where it is not part of a longer one."""
    return rf"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-_]){record_id}(?![-_]?[0-9A-Za-z]|\.[0-9])"


def in_same_case(new: str, written: str) -> str:
    """Write an ID in lower case if the one that it replaces is so, as in a file's name or a fragment."""
    return new.lower() if written.islower() else new


def text_edits(file: Written, reference: Reference, old: str, new: str) -> list[Edit]:
    """Replace an ID where it stands bare or in a link's text, and in the label of that link's definition."""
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
