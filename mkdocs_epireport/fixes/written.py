"""Finding the exact characters to edit: within a span, and within a link."""

import re
from collections.abc import Iterator

from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import names_commit

_HEX_WORD = re.compile(r"(?<![^\W_])[0-9a-fA-F]{7,64}+(?![^\W_])")
_TARGET = r"\s*+(?:<(?P<bracketed>[^<>\n]*+)>|(?P<bare>\S+?)(?=\s|\)?\Z))"
_INLINE_TARGET = re.compile(_TARGET)
_DEFINITION = re.compile(rf"^[ \t>]*+\[(?P<label>[^\[\]]{{1,999}}+)\]:{_TARGET}", re.MULTILINE)


def whole_file(path: str, text: str) -> Written:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return Written(text, Span(path, 1, 1, text.count("\n") + 1, len(text) - text.rfind("\n")))


def piece(written: Written, start: int, end: int) -> Written:
    return Written(written.text[start:end], written.span(start, end))


def within(written: Written, span: Span) -> Written:
    """The part of it that a span covers."""

    def offset(line: int, column: int) -> int:
        if line == written.at.line:
            return column - written.at.column
        return len(written.text) - len(written.text.split("\n", line - written.at.line)[-1]) + column - 1

    return Written(written.text[offset(span.line, span.column) : offset(span.end_line, span.end_column)], span)


def overlap(one: Span, other: Span) -> bool:
    return one.file == other.file and one[1:3] < other[3:] and other[1:3] < one[3:]


def replaced(written: Written, text: str) -> list[Edit]:
    return [] if text == written.text else [Edit(written.at, text)]


def mentions_of_commit(written: Written, commit: str) -> Iterator[Written]:
    """In full or in short."""
    return (piece(written, *word.span()) for word in _HEX_WORD.finditer(written.text) if names_commit(word[0], commit))


def commit_edits(written: Written, old: str, new: str) -> list[Edit]:
    """A short name stays as short."""
    return [Edit(word.at, new[: len(word.text)]) for word in mentions_of_commit(written, old)]


def link_target(file: Written, at: Span, href: str) -> Written | None:
    """Where the target of the link at `at` is written: in the link, or in the definition that it refers to."""
    link = within(file, at)
    tail = link.text.rfind("](")
    if tail >= 0 and link.text.endswith(")") and (found := _INLINE_TARGET.match(link.text, tail + 2)):
        return piece(link, *found.span(found.lastgroup or 0))
    if definition := _definition(file, link):
        return piece(file, *definition.span(definition.lastgroup or 0))
    start = link.text.find(href)
    return piece(link, start, start + len(href)) if start >= 0 else None


def link_label(file: Written, at: Span) -> Written | None:
    """Of the definition that the link at `at` refers to, if it does."""
    definition = _definition(file, within(file, at))
    return definition and piece(file, *definition.span("label"))


def _definition(file: Written, link: Written) -> re.Match[str] | None:
    if not link.text.endswith("]"):
        return None
    label = link.text.removesuffix("[]")[:-1].rpartition("[")[2].casefold().split()
    return next((each for each in _DEFINITION.finditer(file.text) if each["label"].casefold().split() == label), None)
