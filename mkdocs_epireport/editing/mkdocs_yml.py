"""Adding the plugin or one of its options to `mkdocs.yml`, by one insertion that leaves every other character alone."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from mkdocs_epireport.editing.yaml_files import as_yaml
from mkdocs_epireport.model.spans import Edit, Span, Written

_PLUGIN = "epireport"
SHOW_SOURCE_ADVICE = "true also publishes code that no record quotes: turn it on if every source is public"


class _Insertion(NamedTuple):
    """Text to put between two offsets of `mkdocs.yml`."""

    start: int
    end: int  # past `start` only where it replaces a bare `epireport` or a `null`
    text: str


class _Alias(ScalarNode):
    """An alias, such as `*shared`, at the place where it is written."""

    def __init__(self, target: Node, event: Any) -> None:
        super().__init__("alias", f"*{event.anchor}", event.start_mark, event.end_mark)
        self.target = target


class _KeepingAliases(yaml.BaseLoader):
    """A loader that gives an alias a node of its own. PyYAML gives it that of its anchor, with the anchor's place."""

    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        node = super().compose_node(parent, index)
        return _Alias(node, event) if isinstance(event, yaml.AliasEvent) else node


def plugin_entry(lacking: Mapping[str, Any]) -> dict[str, Any]:
    """Return a new listing of the plugin, with the options that a source needs."""
    return {_PLUGIN: {"show_source": False, **lacking}}


def as_configuration(data: Any) -> str:
    """Write a part of `mkdocs.yml`, with the advice on `show_source` beside that option."""
    return re.sub(r"(?m)^ *show_source: false$", lambda line: f"{line[0]}  # {SHOW_SOURCE_ADVICE}", as_yaml(data))


def configuration_edit(file: str, text: str, lacking: Mapping[str, Any]) -> Edit | None:
    """Return the edit that adds the plugin or one option. What comes through a `<<` merge is edited where it stands.

    None where the file is written so that no one place is right, as with an alias, a tag or inherited plugins.
    """
    root = yaml.compose(text, _KeepingAliases)
    if not isinstance(root, MappingNode):
        return None
    found = _insertion(text, root, lacking)
    whole = Written(text, Span(file, 1, 1, text.count("\n") + 1))
    return Edit(whole.span(found.start, found.end), found.text) if found else None


def _insertion(text: str, root: MappingNode, lacking: Mapping[str, Any]) -> _Insertion | None:
    """Find where the plugin or its option goes, whichever way the file lists its plugins."""
    plugins = _pair(root, "plugins")
    if plugins is None or _is_null(plugins[1]):
        # Without `plugins`, MkDocs has search.
        data = {"plugins": ["search", plugin_entry(lacking)]}
        if _pair(root, "INHERIT"):
            return None
        if plugins is not None or root.flow_style:
            return _merge(text, root, data)
        end = _line_end(text, len(text[: root.end_mark.index].rstrip()))
        return _Insertion(end, end, _block(data, root.start_mark.column))
    listed = plugins[1]
    entry = _find_plugin(listed)
    options = {_PLUGIN: dict(lacking)}
    if isinstance(entry, ScalarNode):
        return _spell_out(text, entry, options)
    if isinstance(entry, MappingNode):
        return _merge(text, entry, options)
    if _has_alias(listed):  # the plugin may be listed in it
        return None
    if isinstance(listed, MappingNode):
        return _merge(text, listed, plugin_entry(lacking))
    return _append(text, listed, [plugin_entry(lacking)]) if isinstance(listed, SequenceNode) else None


def _has_alias(node: Node) -> bool:
    if isinstance(node, MappingNode):
        return any(_has_alias(value) for _, value in node.value)
    return any(map(_has_alias, node.value)) if isinstance(node, SequenceNode) else isinstance(node, _Alias)


def _holder(mapping: MappingNode, name: str) -> MappingNode | None:
    """Find the mapping in which a key is written: this one, or else one that it merges with `<<`."""
    candidates = [mapping]
    for candidate in candidates:
        if any(key.value == name for key, _ in candidate.value):
            return candidate
        for merged in (value for key, value in candidate.value if key.value == "<<"):
            listed = merged.value if isinstance(merged, SequenceNode) else [merged]
            targets = [each.target if isinstance(each, _Alias) else each for each in listed]
            candidates += [each for each in targets if isinstance(each, MappingNode) and each not in candidates]
    return None


def _pair(mapping: MappingNode, name: str) -> tuple[Node, Node] | None:
    """Find a key and its value in a mapping, or in one that it merges."""
    pairs = (_holder(mapping, name) or mapping).value
    return next(((key, value) for key, value in pairs if key.value == name), None)


def _is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value in ("", "~", "null")


def _find_plugin(plugins: Node) -> Node | None:
    """Find the plugin's bare name, or the mapping that has it as a key. It may be in Material's `group`."""
    entries: list[Node] = plugins.value if isinstance(plugins, SequenceNode) else [plugins]
    for entry in entries:
        if entry.value == _PLUGIN:
            return entry
        if not isinstance(entry, MappingNode):
            continue
        if _pair(entry, _PLUGIN):
            return entry
        for key, group in entry.value:
            if key.value.endswith("group") and isinstance(group, MappingNode):
                inner = _pair(group, "plugins")
                if inner and (found := _find_plugin(inner[1])):
                    return found
    return None


def _spell_out(text: str, name: ScalarNode, options: Mapping[str, Any]) -> _Insertion:
    """Give options to a plugin that is listed by its bare name."""
    start, end = name.start_mark.index, name.end_mark.index
    if not text[:start].rstrip().endswith("-"):  # in a list in brackets
        return _Insertion(start, end, _flow(options))
    line_end = _line_end(text, end)
    return _Insertion(end, line_end, ":" + text[end:line_end] + _block(options[_PLUGIN], name.start_mark.column + 2))


def _merge(text: str, mapping: MappingNode, data: Mapping[str, Any]) -> _Insertion | None:
    """Add `data` to a mapping. It has one key at each level that the file has already."""
    [(name, inner)] = data.items()
    mapping = _holder(mapping, name) or mapping
    pair = _pair(mapping, name)
    if pair is None:
        return _append(text, mapping, data)
    key, value = pair
    if isinstance(value, MappingNode):
        return _merge(text, value, inner)
    if isinstance(value, SequenceNode) and isinstance(inner, list):
        return _append(text, value, [item for item in inner if item not in [each.value for each in value.value]])
    if not _is_null(value):
        return None
    if value.value or mapping.flow_style:
        return _Insertion(value.start_mark.index, value.end_mark.index, ("" if value.value else " ") + _flow(inner))
    end = _line_end(text, key.end_mark.index)
    return _Insertion(end, end, _block(inner, key.start_mark.column + 2))


def _append(text: str, collection: CollectionNode, data: Any) -> _Insertion:
    """Add `data` after the last entry of a list or a mapping, in its style."""
    if collection.flow_style:
        end = _last(collection).end_mark.index if collection.value else collection.end_mark.index - 1
        return _Insertion(end, end, (", " if collection.value else "") + _flow(data)[1:-1])
    last = _last(collection)
    while isinstance(last, CollectionNode) and not last.flow_style:
        last = _last(last)
    end = _line_end(text, len(text[: last.end_mark.index].rstrip()))
    first = collection.value[0]
    if isinstance(collection, MappingNode):
        return _Insertion(end, end, _block(data, first[0].start_mark.column))
    dash = text.rindex("-", 0, first.start_mark.index)
    return _Insertion(end, end, _block(data, dash - text.rfind("\n", 0, dash) - 1))


def _last(collection: CollectionNode) -> Node:
    last: Node = collection.value[-1][1] if isinstance(collection, MappingNode) else collection.value[-1]
    return last


def _line_end(text: str, offset: int) -> int:
    return offset + len(text[offset:].partition("\n")[0].removesuffix("\r"))


def _block(data: Any, indent: int) -> str:
    """Write `data` as indented lines of YAML, to be inserted at the end of a line."""
    return "\n" + textwrap.indent(as_configuration(data), " " * indent).rstrip("\n")


def _flow(data: Any) -> str:
    """Write `data` as YAML on one line, in brackets."""
    return json.dumps(data, ensure_ascii=False)
