"""Parses YAML into nodes with positions. Scalars stay text, so that `0123456` and `no` mean what they say."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from mkdocs_epireport.git.trees import MAX_FILE_BYTES
from mkdocs_epireport.model.documents import Data
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.reading.text import MAX_DEPTH, Locate

MAX_VALUES = 100_000

_FRONT_MATTER = re.compile(r"\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"\s*^---[ \t]*\n(?=[\w-]+:\s)", re.MULTILINE)
_KEY_LINE = re.compile(r"""^\s*(?:\{|["']?\w[\w -]*["']?\s*:(?:\s|$))""")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # for YAML
_BEFORE_SCALAR = re.compile(r"(?:[&!]\S*\s+)*+(?:[\"']|[|>].*\s*)?")
_AHEAD = re.compile(r"(?:\\(?:x..|u.{4}|U.{8}|.)|[\s']){0,200}+.?", re.DOTALL)  # what a scalar may drop, and one more
_CUT_OFF = re.compile(r" (#[^\s#].*)")
_AFTER_VALUE = re.compile(r"[ \t]*+(?:[,\]}]|$)|[ \t]++#", re.MULTILINE)
_NULLS = ("null", "Null", "NULL", "~")


class Node(NamedTuple):
    """A YAML value with its position. `values`, `characters` and `depth` measure it, for the limits."""

    value: "str | list[Node] | dict[str, Node]"
    at: Span  # of the key, if it is the value of one
    written: Written  # the value; for a scalar, without its quotes
    values: int = 1
    characters: int = 0
    depth: int = 0

    def locator(self, text: str) -> Locate:
        """Make a function that gives spans for offsets in a scalar's `text`, which may have lost breaks and escapes."""
        written, locate = self.written, self.written.locator()
        if (shift := written.text.find(text)) >= 0:
            return lambda start, end: locate(start + shift, end + shift)
        offsets, offset = [], 0
        for character in text:
            ahead = _AHEAD.match(written.text, offset)
            found = written.text.find(character, offset, ahead.end() if ahead else offset)
            offsets.append(offset if found < 0 else found)
            offset = offset if found < 0 else found + 1
        offsets.append(offset)
        return lambda start, end: locate(offsets[start], offsets[end - 1] + 1 if end > start else offsets[start])

    def data(self) -> Data:
        if isinstance(self.value, dict):
            return {key: node.data() for key, node in self.value.items()}
        return [node.data() for node in self.value] if isinstance(self.value, list) else self.value


class FrontMatter(NamedTuple):
    yaml: str
    start: int
    body_start: int
    closed: bool = True


def find_front_matter(text: str) -> FrontMatter | None:
    if found := _FRONT_MATTER.match(text):
        lines = (line for line in found[1].split("\n") if line.strip() and line.lstrip()[0] != "#")
        # A page may open with a rule instead.
        if _KEY_LINE.match(next(lines, "none:")) or not found[1].startswith("\n"):
            return FrontMatter(found[1], found.start(1), found.end())
    elif found := _OPENING.match(text):
        return FrontMatter(text[found.end() :].partition("\n\n")[0], found.end(), found.end(), closed=False)
    return None


def parse_mapping(text: str, locate: Locate, findings: list[Finding]) -> dict[str, Node]:
    """Parse a set of keys. A repeated key or a cut value is added to `findings`; other faults raise Unreadable."""
    composer = _Composer(text, locate, findings)
    try:
        node = composer.document(yaml.parse(text, Loader=yaml.CBaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        if "nesting depth" in str(problem):  # the scanner looks ahead, and meets a limit of its own first
            raise _too_deep(composer.position(mark)) from error
        if opening := composer.unclosed_quotation_mark(error):
            hint = (
                "close the value with the same mark; if the mark is a part of it, put the other kind around the value"
            )
            raise _bad(opening, "the YAML cannot be read: this quotation mark is not closed", hint) from error
        hint = "put quotes around a value that holds ': ' or starts with a sign, and indent with spaces"
        raise _bad(composer.position(mark), f"the YAML cannot be read: {problem}", hint) from error
    if node is None or node.value == "":
        return {}
    if not isinstance(node.value, dict):
        raise _bad(node.at, "the YAML is not a set of keys", "write it as lines of 'key: value'")
    return node.value


def _bad(at: Span, message: str, hint: str) -> Unreadable:
    return Unreadable(at, message, hint, "bad-front-matter")


def _too_deep(at: Span) -> Unreadable:
    return _bad(at, f"nested deeper than the limit of {MAX_DEPTH} levels", "flatten it")


class _Composer:
    """Builds nodes from events, so that a limit is met before any work is spent past it."""

    def __init__(self, text: str, locate: Locate, findings: list[Finding]) -> None:
        self.text = text
        self.locate = locate
        self.findings = findings
        self.anchored: dict[str, Node] = {}
        self._last_wrapped: Any = None  # the last scalar in quotation marks that runs over several lines
        self._line_starts = [0, *map(re.Match.end, _LINE_BREAK.finditer(text)), len(text)]

    def _offset(self, mark: Any) -> int:
        return min(self._line_starts[mark.line] + int(mark.column), len(self.text)) if mark else 0

    def position(self, mark: Any) -> Span:
        return self.locate(self._offset(mark), self._offset(mark))

    def unclosed_quotation_mark(self, error: yaml.YAMLError) -> Span | None:
        """Find the mark that caused an error by staying open to the end, or up to the one that opens another value."""
        if not isinstance(error, yaml.MarkedYAMLError):
            return None
        if error.context == "while scanning a quoted scalar":
            return self.position(error.context_mark)
        wrapped = self._last_wrapped
        if wrapped and error.problem_mark and wrapped.end_mark.line == error.problem_mark.line:
            is_followed_by_word = _AFTER_VALUE.match(self.text, self._offset(wrapped.end_mark)) is None
            return self.position(wrapped.start_mark) if is_followed_by_word else None
        return None

    def _written(self, first: Any, last: Any) -> Written:
        start, end = self._offset(first.start_mark), self._offset(last.end_mark)
        if isinstance(first, yaml.ScalarEvent) and (opening := _BEFORE_SCALAR.match(self.text, start, end)):
            start = opening.end()
            if first.style in ("'", '"'):
                end -= 1  # the closing quotation mark
        text = self.text[start:end].rstrip()
        return Written(text, self.locate(start, start + len(text)))

    def document(self, events: Iterator[Any]) -> Node | None:
        nodes = [self._node(event, events, 1) for event in events if isinstance(event, yaml.NodeEvent)]
        return nodes[0] if nodes else None

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        at = self.position(event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchored:
                message = f"the alias *{shorten(str(event.anchor))} names no earlier value"
                raise _bad(at, message, "put quotes around a value that starts with *")
            node = self.anchored[event.anchor]
            self._limit_depth(depth + node.depth - 1, at)
            return node._replace(at=at)
        if isinstance(event, yaml.ScalarEvent):
            value = "" if not event.style and event.value in _NULLS else event.value
            written = self._written(event, event)
            self._check_comment(event)
            if (
                event.style in ("'", '"')
                and event.start_mark
                and event.end_mark
                and event.start_mark.line < event.end_mark.line
            ):
                self._last_wrapped = event
            node = Node(_SURROGATE.sub("\ufffd", value), written.at, written, 1, len(value))
        else:
            self._limit_depth(depth, at)
            node = self._collection(event, events, depth)
        if event.anchor:
            self.anchored[event.anchor] = node
        return node

    def _check_comment(self, scalar: Any) -> None:
        """Report a ` #word` that cuts a plain scalar short."""
        end = self._offset(scalar.end_mark)
        if not scalar.style and (cut := _CUT_OFF.match(self.text, end)):
            message = f"YAML takes '{shorten(cut[1])}' for a comment, and not for a part of the value"
            hint = "put quotes around the value, or a space after the # of a comment"
            self.findings.append(Finding("cut-value", self.locate(*cut.span(1)), message, hint))

    def _limit_depth(self, depth: int, at: Span) -> None:
        if depth > MAX_DEPTH:
            raise _too_deep(at)

    def _collection(self, opening: Any, events: Iterator[Any], depth: int) -> Node:
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        children: list[Node] = []
        values, characters = 1, 0
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            child = self._node(event, events, depth + 1)
            values += 0 if is_mapping and len(children) % 2 == 0 else child.values
            characters += child.characters
            children.append(child)
            if values > MAX_VALUES or characters > MAX_FILE_BYTES:
                message = f"past the limit of {MAX_VALUES:,} values or 8 MB, with aliases expanded"
                raise _bad(child.at, message, "move the data to a file of its own")
        height = 1 + max((child.depth for child in children), default=0)
        written = self._written(opening, event)
        return Node(
            self._mapping(children) if is_mapping else children, written.at, written, values, characters, height
        )

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        mapping: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise _bad(key.at, "a key is not text", "put quotes around a value that starts with { or [")
            if key.value == "<<" and isinstance(node.value, dict):
                merged |= node.value
            elif key.value in mapping:
                self.findings.append(repeated_key(key.value, key.at, mapping[key.value].at))
            else:
                mapping[key.value] = node._replace(at=key.at)
        return merged | mapping


def repeated_key(key: str, at: Span, first: Span) -> Finding:
    hint = f"keep one; the first is at line {first.line}"
    return Finding("bad-front-matter", at, f"the key '{shorten(key)}' is repeated", hint)
