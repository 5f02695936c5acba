"""The named parts of a file, and finding one by its name."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Lines, Position

Name: TypeAlias = tuple[str, ...]  # from the outermost scope in

OPERATOR = r"(?:operator\(\)|(?:operator)?[-+*/%^&|~!=<>\[\]][-+*/%^&|~!=<>\[\]:@]*+)"  # a pattern for its name

_COMPARED_NAMES = 2000
_ENDS_IN_OPERATOR = re.compile(rf"(?:(.+)(?:\.|::|#))?({OPERATOR})(?:\([^()]*+\))?")
_SIGNS = re.compile(r"(?<=[\w?!>])\([^()]*+\)$|[(*)]|<[^<>]*+>|\[[^][]*+\]|\br#")
_FORGE_PREFIX = re.compile("^(?:user-content|markdown-header)-")
_NOT_OF_THE_NAME = re.compile(r"^(?:crate|self|this|(?:module\.)?exports)(?:\.|::)|^\\|\.prototype(?=\.)")


class Definition(NamedTuple):
    """One place where a name is defined."""

    name: Name
    lines: Lines
    is_minor: bool = False  # a variable, a field or an `impl` block, which yields to a function or type of its name
    columns: tuple[int, int] = (0, 0)  # where it starts in its first line, and where it ends in its last
    aliases: tuple[Name, ...] = ()  # such as the name of a struct's field by way of the struct's `typedef`
    is_implied: bool = False  # by an assignment in a method, or the like; it yields to any other definition


class Symbol(NamedTuple):
    """All the definitions that have one name, such as the overloads of a method."""

    name: str
    ranges: tuple[Lines, ...]


class NoOutline(NamedTuple):
    """The reason why a file cannot be outlined."""

    reason: str  # it follows the name of the file


def name_parts(written: str) -> Name:
    """Split a name as its language writes it: `get(int)`, `(*Cache).Get`, `Cache<T>::get`, `Cache#get`, `Cache#<<`."""
    if found := _ENDS_IN_OPERATOR.fullmatch(written):
        return (*(_split(found[1]) if found[1] else ()), found[2])
    return _split(written)


def _split(written: str) -> Name:
    return tuple(re.split(r"\.|::|->|\\|(?<=\w)#", _NOT_OF_THE_NAME.sub("", _SIGNS.sub("", written))))


class Outline:
    """The definitions of one file, in the order in which they start."""

    def __init__(
        self,
        definitions: Sequence[Definition],
        broken_lines: Sequence[int] = (),
        *,
        doubtful_lines: Sequence[int] = (),
        unexpanded: Mapping[str, int] | None = None,
        packages: Sequence[Name] = (),
        signs: str = "",
    ) -> None:
        self.definitions = definitions
        self.broken_lines = broken_lines  # where the file does not parse
        self.doubtful_lines = doubtful_lines  # where it parses only with a token added, such as a semicolon
        self.unexpanded = unexpanded or {}  # the words in macros and the like, each with the line where that starts
        self._packages = [(), ("default",), *packages, tuple(part for package in packages for part in package)]
        self._signs = signs
        self._by_last_part = defaultdict(list)
        for definition in definitions:
            self._by_last_part[definition.name[-1]].append(definition)

    def find(self, written: str) -> list[Symbol]:
        """Find the definitions that have this whole name, or else those whose name ends with it."""
        parts = tuple(part.strip(self._signs) for part in name_parts(written))
        named = self._by_last_part.get(parts[-1], ())
        ending = [each for each in named if self._answers_to(each, parts)]

        def rank(each: Definition) -> tuple[bool, ...]:
            is_constructor = each.name[-2:] == (parts[-1], parts[-1])
            return each.is_implied, each.name != parts, each.is_minor, is_constructor

        best = min(map(rank, ending), default=None)
        ranges = defaultdict(list)
        for each in ending:
            if rank(each) == best:
                ranges[".".join(each.name)].append(each.lines)
        return [Symbol(name, tuple(dict.fromkeys(lines))) for name, lines in ranges.items()]

    def _answers_to(self, definition: Definition, parts: Name) -> bool:
        names = (definition.name, *definition.aliases)
        return any((package + name)[-len(parts) :] == parts for name in names for package in self._packages)

    def find_fragment(self, fragment: str) -> list[Symbol]:
        """Find a heading by its fragment, which may have the prefix that a forge puts before it."""
        bare = _FORGE_PREFIX.sub("", fragment)
        names = (fragment, fragment.lower(), bare, bare.lower())
        found = next((self._by_last_part[name] for name in names if name in self._by_last_part), [])
        return [Symbol(each.name[0], (each.lines,)) for each in found]

    def names(self) -> list[str]:
        return list(dict.fromkeys(".".join(each.name) for each in self.definitions))

    def closest(self, written: str) -> list[str]:
        """Suggest up to three names that resemble a misspelt one, as a whole or in their last part."""
        names, written = self.names()[:_COMPARED_NAMES], written.replace("::", ".")[:200]
        ends = difflib.get_close_matches(written.rpartition(".")[2], {name.rpartition(".")[2] for name in names})
        alike = difflib.get_close_matches(written, names) + [name for name in names if name.rpartition(".")[2] in ends]
        return list(dict.fromkeys(alike))[:3]

    def around(self, start: Position, end: Position) -> str | None:
        """Name the innermost function or type that holds the text from `start` to `end`."""
        major = [each for each in self.definitions if not each.is_minor]
        for each in reversed(major):
            first, last = each.lines
            opening, closing = (first, each.columns[0]), (last, each.columns[1])
            if not (first <= start.line and end.line <= last and start < closing and opening < end):
                continue
            # The rest of its lines, such as a semicolon or a comment, counts as its own if it has them to itself.
            shared_lines = ({first, last} & set(other.lines) for other in major if other is not each)
            if (opening <= start and end <= closing) or not any(shared_lines):
                # What does not parse may hide a definition around this one, or give this one the wrong end.
                return None if any(line <= last for line in self.broken_lines) else ".".join(each.name)
        return None
