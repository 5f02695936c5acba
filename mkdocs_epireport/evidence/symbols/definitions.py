"""The definitions of a source file, as ast-grep parses it."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import regex

from mkdocs_epireport.evidence.symbols.languages import Language, Rule
from mkdocs_epireport.evidence.symbols.outline import OPERATOR, Definition, Name, NoOutline, Outline, name_parts
from mkdocs_epireport.model.citations import Lines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_DEPTH = 64
_PART = re.compile(rf"[#~]?[\w$][\w$-]*[?!=]?|\w+_{OPERATOR}|{OPERATOR}|operator \w+|`[^`]+`")
_SEPARATOR = re.compile(r"\s*(?:\.|::|\\)\s*")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)\s*<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>")
# In `module.exports.get = …` or `Cache.prototype.get = …`, these are no part of the name.
_NOT_OF_THE_NAME = re.compile(r"^(?:(?:module\.)?exports|this)(?:\.|$)|\.prototype\b")
_BRACKETS = {")", "]", "}"}
_NAME_LISTS = ("pattern", "pattern_list", "identifiers", "assignment_list")  # how the kinds of `a, b = …` end
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct")
_KEYS = ("pair", "shorthand_property_identifier")


class _Scope(NamedTuple):
    """A definition, or an anonymous function, that is open at some place in the file."""

    end: int
    name: Name
    aliases: tuple[Name, ...] = ()
    is_local: bool = False
    is_type: bool = False


def outline_of_code(text: str, language: Language, *, with_variables: bool = True) -> Outline | NoOutline:
    """Read the definitions of some code. Variables and fields may be left out, unless they hold a function or type."""
    outline = _parse(text, language, with_variables)
    if language.alternative and isinstance(outline, Outline) and outline.broken_lines:
        other = _parse(text, language.alternative, with_variables)
        return other if isinstance(other, Outline) and not other.broken_lines else outline
    return outline


def serve_parent() -> None:
    """Read a pickled text and its language from standard input, and write its outline to standard output."""
    pickle.dump(outline_of_code(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _parse(text: str, language: Language, with_variables: bool) -> Outline | NoOutline:
    from ast_grep_py import SgRoot

    for pattern, filler in language.masks:
        text = _masked(text, pattern, filler)
    root = SgRoot(f"{text}\n", language.name).root()
    reader = _Reader(language, len(text))
    # The parser makes up a token that is missing, as a node with no text.
    missing = [node for node in root.find_all(regex="^$") if not node.is_named()]
    broken = [node for node in missing if node.kind() in _BRACKETS] + _matching(root, language.misread)
    nodes = _matching(root, language.definitions_and_errors)  # each before those that it holds
    for node in nodes if with_variables else _without_variables(nodes, language):
        if node.kind() == "ERROR":
            broken.append(node)
        elif len(reader.scopes) > _MAX_DEPTH:
            return NoOutline(f"nests deeper than the limit of {_MAX_DEPTH} levels")
        else:
            reader.read(node)
    unexpanded = _matching(root, language.unexpanded)
    return Outline(
        reader.definitions(),
        sorted(map(_first_line, broken)),
        doubtful_lines=sorted(map(_first_line, missing)),
        unexpanded={word: _first_line(node) for node in unexpanded[::-1] for word in re.findall(r"\w+", node.text())},
        packages=reader.packages,
        signs=language.signs,
    )


def _masked(text: str, pattern: str, filler: str) -> str:
    """Overwrite each match of a pattern, and leave all else in its line and column."""
    return regex.sub(pattern, lambda found: re.sub(".", filler, found[0]), text)


def _matching(root: SgNode, rule: Rule | None) -> list[SgNode]:
    return root.find_all(**rule) if rule else []


def _without_variables(nodes: list[SgNode], language: Language) -> list[SgNode]:
    """Leave out the variables and fields that hold no function or type. `nodes` are in the order of their starts."""
    kept, next_start = [], sys.maxsize  # of the next node that is no variable or field
    for node in reversed(nodes):
        place = node.range()
        if node.kind() == "ERROR" or language.roles[node.kind()][0] != "minor":
            next_start = place.start.index
        elif place.end.index <= next_start:
            continue
        kept.append(node)
    return kept[::-1]


def _first_line(node: SgNode) -> int:
    return node.range().start.line + 1


class _Reader:
    """Collects the definitions of a file from its nodes, which it is given in the order in which they start."""

    def __init__(self, language: Language, length: int) -> None:
        self.scopes = [_Scope(length + 2, ())]
        self.packages: list[Name] = []
        self._language = language
        self._declared: list[Definition] = []
        self._assigned: list[tuple[bool, Definition]] = []  # fields set in a method, and whether it is a constructor

    def definitions(self) -> list[Definition]:
        """List the definitions. A field that is only assigned is defined by a constructor, or else the first method."""
        by_name = {each.name: each for each in self._declared}
        fields = []
        for _, each in sorted(self._assigned, key=lambda pair: not pair[0]):
            if by_name.setdefault(each.name, each) is each:
                fields.append(each)
        return sorted(self._declared + fields, key=lambda each: (each.lines[0], each.columns[0]))

    def read(self, node: SgNode) -> None:
        language, kind, place = self._language, node.kind(), node.range()
        role, path = language.roles[kind]
        while self.scopes[-1].end <= place.start.index:
            self.scopes.pop()
        outer = self.scopes[-1]
        if role == "package":
            self.packages += _names(node, path, language)
            return
        if role == "list":
            for each in _follow(node, path):
                lines, columns = _extent(each, language)
                self._declared.append(Definition((*outer.name, each.text()), lines, True, columns))
            return
        is_minor = role == "minor" and (node.is_leaf() or not _holds_function(node, language))
        if is_minor and (outer.is_local or kind in language.promoted) and kind != "impl_item":
            if kind not in _KEYS:
                self._read_fields(node, path)
            return
        names = list(_names(node, path, language))
        if receiver := role == "function" and node.field("receiver"):
            own_aliases = [outer.name + name for name in names if outer.name]
            names = [_type_name(receiver) + name for name in names]
        else:
            fields = self._fields(node, path) if outer.is_local else []
            own_aliases = [(*self._owner().name, name) for name in fields]
        for written in _written_names(node, language.qualifier):
            qualifier = name_parts(_TYPE_ARGUMENTS.sub("", written).removesuffix("."))
            own_aliases += [outer.name + each + name for each in (qualifier, qualifier[-1:]) for name in names]
        # A key that only repeats a name, or whose object has none, counts only if nothing else has that name.
        is_implied = is_minor and kind in _KEYS and (kind != "pair" or not outer.name)
        for name in names:
            aliases = (*own_aliases, *(alias + name for alias in outer.aliases))
            lines, columns = _extent(node, language)
            self._declared.append(Definition(outer.name + name, lines, is_minor, columns, aliases, is_implied))
        first, *others = names or [()]
        if language.open_scopes and node.matches(**language.open_scopes):
            others.append(())
        aliases = (*(alias + first for alias in outer.aliases), *(outer.name + name for name in others))
        is_local = role == "function" or (outer.is_local and is_minor)
        self.scopes.append(_Scope(place.end.index, outer.name + first, aliases, is_local, role == "type"))

    def _read_fields(self, node: SgNode, path: str) -> None:
        """Take in a variable of a method, if it is a field of the method's class."""
        for name in self._fields(node, path):
            is_in_constructor = any(part in _CONSTRUCTORS for part in self.scopes[-1].name[-1:])
            owner = self._owner()
            lines, columns = _extent(node, self._language)
            aliases = tuple((*alias, name) for alias in owner.aliases)
            self._assigned.append(
                (is_in_constructor, Definition((*owner.name, name), lines, True, columns, aliases, True))
            )

    def _fields(self, node: SgNode, path: str) -> list[str]:
        """List the fields that a node in a method defines, as `self.size = 0` and `constructor(private size)` do."""
        language, kind = self._language, node.kind()
        if kind in language.promoted:
            return [name[-1] for name in _names(node, path, language)]
        if language.member is None or "assignment" not in kind:
            return []
        return [found[1] for text in _written_names(node, path) if (found := re.fullmatch(language.member, text))]

    def _owner(self) -> _Scope:
        """Find what `self` or `this` stands for: the nearest type, or else the object or the function around it."""
        if not self._language.types:
            return self.scopes[0]
        inner = self.scopes[-1]
        types = (scope for scope in reversed(self.scopes) if scope.is_type)
        return next(types, _Scope(inner.end, inner.name[:-1] or inner.name))


def _holds_function(node: SgNode, language: Language) -> bool:
    """Tell whether a variable's value is a function or a class, as in `const get = () => …`."""
    value = node.field("value") or node.field("right") or node.field("computed_value")
    return value is not None and language.roles.get(value.kind(), ("",))[0] in ("function", "type")


def _names(node: SgNode, path: str, language: Language) -> Iterator[Name]:
    """Yield the names that a node defines: usually one, none for an anonymous function, several for Go's `var a, b`."""
    if node.kind() == "impl_item":
        yield _type_name(node.field("type"))
        return
    written = _written_names(node, path)
    if not written and path == "name" and (parent := node.parent()) and parent.kind() == "export_statement":
        written = ["default"]
    for text in dict.fromkeys(written):
        name = text.strip("'\"").removeprefix("r#").lstrip(language.signs.replace("!", ""))
        if name.isidentifier():
            yield (name,)
            continue
        name = re.sub(r"\boperator\s+(?=\W)", "operator", _TYPE_ARGUMENTS.sub("", _NOT_OF_THE_NAME.sub("", name)))
        parts = _SEPARATOR.split(name.removeprefix("::"))
        if all(map(_PART.fullmatch, parts)):
            yield tuple(part.strip("`") for part in parts)


def _written_names(node: SgNode, path: str) -> list[str]:
    """List the names that a node defines, as they are written.

    `path` leads to them, in the notation of `languages.py`.
    """
    if path.isidentifier():  # most are one step
        return [name for target in _step(node, path) for name in _bound_by(target)]
    if not path:
        return []
    for choice in path.split("|"):
        if choice.startswith("="):
            return [choice[1:]]
        if targets := [target for each in choice.split("+") for target in _follow(node, each)]:
            return [name for target in targets for name in _bound_by(target)]
    return []


def _follow(node: SgNode, path: str) -> list[SgNode]:
    nodes = [node]
    for step in path.split("/"):
        nodes = [found for each in nodes for found in _step(each, step)]
    return nodes


def _step(node: SgNode, step: str) -> list[SgNode]:
    if step == ".":
        return [node]
    if step == "..":
        return [parent] if (parent := node.parent()) else []
    name = step.removesuffix("[0]")
    found = node.field_children(name) or [child for child in node.children() if child.kind() == name]
    return found if name == step else found[:1]


def _bound_by(target: SgNode) -> Iterator[str]:
    """Yield the names in a target: several in `a, b = …` or `const {a, b} = …`, and `get` in C's `*get(int key)`."""
    pending = [target]
    while pending:
        node = pending.pop()
        kind = node.kind()
        if kind == "operator_cast" or (kind == "qualified_identifier" and node.find(kind="operator_cast")):
            yield node.text().partition("(")[0].strip()
        elif kind.endswith("declarator"):
            inner = (each for each in node.children() if each.kind().endswith(("declarator", "identifier", "_name")))
            pending += filter(None, [node.field("declarator") or next(inner, None)])
        elif kind.endswith(_NAME_LISTS) and not node.is_leaf():
            inside = node.field("value") or node.field("left")
            parts = [inside] if inside else [each for each in node.children() if each.is_named()]
            pending += [each for each in reversed(parts) if each.kind() != "value_binding_pattern"]
        else:
            yield node.text()


def _type_name(node: SgNode | None) -> Name:
    """Find the type's name, `Cache`, in Rust's `impl<T> crate::Cache<T>` or in Go's receiver `(c *Cache[T])`."""
    named = node and (node.find(kind="type_identifier") or node)
    return (named.text().removeprefix("&"),) if named else ()


def _extent(node: SgNode, language: Language) -> tuple[Lines, tuple[int, int]]:
    """Find the lines and the columns of a definition, which takes in its decorators, attributes and `export`."""
    while (parent := node.parent()) and parent.kind() in language.wrappers and not _shares_statement(node):
        node = parent
    first = last = node
    before = node.prev() if language.prefixes else None
    while before and ((is_prefix := before.kind() in language.prefixes) or "comment" in before.kind()):
        first, before = before if is_prefix else first, before.prev()
    after = node.next() if language.suffixes else None
    while after and ((is_suffix := after.kind() in language.suffixes) or "comment" in after.kind()):
        last, after = after if is_suffix else last, after.next()
    start, end = first.range().start, last.range().end
    last_line, last_column = (end.line + 1, end.column) if end.column else (end.line, sys.maxsize)
    return (start.line + 1, last_line), (start.column, last_column)


def _shares_statement(node: SgNode) -> bool:
    """Tell whether a node shares its statement with another, as in `const a = 1, b = 2`."""
    return any(sibling and sibling.kind() == "," for sibling in (node.prev(), node.next()))
