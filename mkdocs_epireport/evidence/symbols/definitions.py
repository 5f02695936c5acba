"""The definitions of a source file, as ast-grep parses it."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mkdocs_epireport.evidence.symbols.languages import Language
from mkdocs_epireport.evidence.symbols.outline import Definition, NoOutline, Outline

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_DEPTH = 64
_NAME = re.compile(r"#?[\w$]+(?:\.#?[\w$]+)*")
# In `module.exports.get = …` or `Cache.prototype.get = …`, these are no part of the name.
_NOT_OF_THE_NAME = re.compile(r"^(?:(?:module\.)?exports|this)(?:\.|$)|\.prototype\b")
_NAME_FIELDS = {
    "assignment": "left",
    "assignment_expression": "left",
    "type_alias_statement": "left",
    "field_definition": "property",
    "pair": "key",
}
_BRACKETS = {")", "]", "}"}
# TypeScript's grammar fails on `import("./a").Type[]`, so the parser is given a name in its place.
_INLINE_IMPORT = re.compile(r"""import(?<!\wimport)\((?:"[^"\n]*+"|'[^'\n]*+')\)(?=\.)""")
_BOUND_NAME = {"identifier", "shorthand_property_identifier_pattern"}


class _Scope(NamedTuple):
    end: int
    name: tuple[str, ...]
    is_local: bool


def outline_of_code(text: str, language: Language) -> Outline | NoOutline:
    from ast_grep_py import SgRoot

    root = SgRoot(_INLINE_IMPORT.sub(lambda found: "_" * len(found[0]), text), language.name).root()
    kinds = sorted(language.functions | language.types | language.minor | {"ERROR"})
    definitions = []
    # The parser makes up a bracket that is missing, as a node with no text.
    broken_lines = [node.range().start.line + 1 for node in root.find_all(regex="^$") if node.kind() in _BRACKETS]
    scopes = [_Scope(len(text) + 1, (), False)]
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):  # each before those that it holds
        kind, place = node.kind(), node.range()
        while scopes[-1].end <= place.start.index:
            scopes.pop()
        outer = scopes[-1]
        if len(scopes) > _MAX_DEPTH:
            return NoOutline(f"nests deeper than the limit of {_MAX_DEPTH} levels")
        if kind == "ERROR":
            broken_lines.append(place.start.line + 1)
            continue
        if kind == "enum_body":
            members = node.field_children("name")
            definitions += [_definition((*outer.name, each.text()), each, language, True) for each in members]
            continue
        is_minor = kind in language.minor and not _holds_function(node, language)
        is_hidden = is_minor and ((outer.is_local and kind != "impl_item") or (kind == "pair" and not outer.name))
        names = [] if is_hidden else list(_names(node, kind, language))
        definitions += [_definition(outer.name + name, node, language, is_minor) for name in names]
        is_local = kind in language.functions or (outer.is_local and is_minor)
        scopes.append(_Scope(place.end.index, outer.name + (names[0] if names else ()), is_local))
    return Outline(definitions, sorted(broken_lines))


def serve_parent() -> None:
    """Read a pickled text and its language from standard input, and write its outline to standard output."""
    pickle.dump(outline_of_code(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _holds_function(node: SgNode, language: Language) -> bool:
    """Tell whether a variable's value is a function or a class, as in `const get = () => …`."""
    value = node.field("value") or node.field("right")
    return value is not None and (value.kind() in language.functions or value.kind() in language.types)


def _names(node: SgNode, kind: str, language: Language) -> Iterator[tuple[str, ...]]:
    """Yield the names that a node defines: usually one, none for an anonymous function, several for Go's `var a, b`."""
    if kind == "impl_item":
        yield _type_name(node.field("type"))
        return
    owner = _type_name(receiver) if language.name == "go" and (receiver := node.field("receiver")) else ()
    written = [name for each in node.field_children(_NAME_FIELDS.get(kind, "name")) for name in _bound_by(each)]
    if not written and (parent := node.parent()) and parent.kind() == "export_statement":
        written = ["default"]
    for text in written:
        name = text.strip("'\"").removeprefix("r#")
        if _NAME.fullmatch(name := _NOT_OF_THE_NAME.sub("", name) if "." in name else name):
            yield (*owner, *name.split("."))


def _bound_by(target: SgNode) -> list[str]:
    """List the names on the left of an assignment, which are several in `a, b = …` or `const {a, b} = …`."""
    if "pattern" not in target.kind():
        return [target.text()]
    parts = (part.field("value") or part.field("left") or part for part in target.children())
    return [part.text() for part in parts if part.kind() in _BOUND_NAME]


def _type_name(node: SgNode | None) -> tuple[str, ...]:
    """Find the type's name, `Cache`, in Rust's `impl<T> crate::Cache<T>` or in Go's receiver `(c *Cache[T])`."""
    named = node and (node.find(kind="type_identifier") or node)
    return (named.text().removeprefix("&"),) if named else ()


def _definition(name: tuple[str, ...], node: SgNode, language: Language, is_minor: bool) -> Definition:
    """Make the definition of a node, which takes in its decorators, its attributes and its `export`."""
    while (parent := node.parent()) and parent.kind() in language.wrappers and not _shares_statement(node):
        node = parent
    first = node
    before = node.prev() if language.prefixes else None
    while before and ((is_prefix := before.kind() in language.prefixes) or "comment" in before.kind()):
        first, before = before if is_prefix else first, before.prev()
    start, end = first.range().start, node.range().end
    last_line, last_column = (end.line + 1, end.column) if end.column else (end.line, sys.maxsize)
    return Definition(name, (start.line + 1, last_line), is_minor, (start.column, last_column))


def _shares_statement(node: SgNode) -> bool:
    """Tell whether a node shares its statement with another, as in `const a = 1, b = 2`."""
    return any(sibling and sibling.kind() == "," for sibling in (node.prev(), node.next()))
