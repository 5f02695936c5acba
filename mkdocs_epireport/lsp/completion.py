"""Completion of keys, values, IDs, paths and symbols.

It waits for no check: the sources are those of the last one, and the IDs are read from the text as it is typed.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Icon

from mkdocs_epireport.evidence.symbols.lookup import outline_of
from mkdocs_epireport.evidence.symbols.outline import Outline
from mkdocs_epireport.lsp import slots
from mkdocs_epireport.lsp.open_site import declarations
from mkdocs_epireport.lsp.pinned_files import cited_text, tree_at_pin
from mkdocs_epireport.lsp.slots import Slot, key_within, rest_of_line, slot_at
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.analysis import LoosePages
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.paths import has_headings
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, SOURCE, kind_of

TRIGGERS = ["`", "/", ":", "#", "-"]
MAX_PATHS = 200

_BASIC_ICONS: dict[int | None, Icon] = {Icon.Folder: Icon.File, Icon.EnumMember: Icon.Value}  # every editor has these
_SOURCE = re.compile(r"\bSRC-\d+\b")
_NAMED = re.compile(r"(.+?)(::|#)(\S*)")


class _Choice(NamedTuple):
    text: str
    icon: Icon
    detail: str | None = None
    ending: str = ""


def complete(page: Page, position: types.Position, *, is_asked_for: bool, all_kinds: bool) -> types.CompletionList:
    """List the completions at a position.

    Unless `is_asked_for`, a trigger character has set this off, and since that may be prose, fewer are offered.
    """
    found = _Completion(page, position).choices(is_asked_for)
    if not all_kinds:
        for item in found.items:
            item.kind = _BASIC_ICONS.get(item.kind, item.kind)
    return found


class _Completion:
    """The completions for one position of the cursor."""

    def __init__(self, page: Page, position: types.Position) -> None:
        self._page = page
        self._positions = page.site.positions(page.path)
        self._text, self._cursor = self._positions.text, self._positions.offset(position)
        self._unit = page.checked.unit
        self._kinds = page.site.project.settings.kinds

    def choices(self, is_asked_for: bool) -> types.CompletionList:
        slot = slot_at(self._text, self._cursor)
        if slot is None:
            return self._list(self._cursor, [])
        typed = self._text[slot.start : self._cursor]
        word = re.split(r"[^\w-]", typed)[-1]
        if slot.role == "value" and (values := slots.values(slot.keys)):
            choices = (_Choice(value, Icon.EnumMember, meaning) for value, meaning in values.items())
            return self._list(slot.code_start or slot.start, choices)
        if slot.keys == ("anchors",) and slot.code_start is None:
            prefix = re.match(r"(?:SRC-\d+[:,]?\s+)?", typed)
            return self._places(slot.start + len(prefix[0] if prefix else ""))
        if slot.code_start is not None and self._is_path(slot, word):
            return self._places(slot.code_start)
        if not (is_asked_for or word[:1].isupper()):
            return self._list(self._cursor, [])
        if slot.role == "key":
            return self._list(slot.start, self._keys(slot), rest=r"[\w-]*")
        labels = self._list(slot.start, self._labels(slot) if slot.role == "label" else [])
        takes_ids = slots.named_kind(slot.keys) or slots.is_relation(slot.keys) or not word[:1].islower()
        ids = self._list(self._cursor - len(word), self._ids(slot) if takes_ids else [], rest=r"[\w-]*")
        return types.CompletionList(is_incomplete=False, items=[*labels.items, *ids.items])

    def _is_path(self, slot: Slot, word: str) -> bool:
        """Tell whether the open code span is a path, and not an ID."""
        typed = self._text[slot.code_start : self._cursor]
        is_id = word == typed and re.match(r"[A-Z][A-Z0-9]*-", word)
        return not is_id and slots.named_kind(slot.keys) in (None, SOURCE)

    @cached_property
    def _documents(self) -> Mapping[str, Document]:
        return self._page.site.documents_as_typed(self._page.owner)

    @cached_property
    def _own_id(self) -> str | None:
        """The ID of the record in whose text the cursor is."""
        # By a pattern, since front matter that is being typed in seldom parses.
        if written := re.match(r"(?s)\W*?---(?:(?!\n---).)*?\nid: *[\"']?([\w-]+)", self._text):
            return written[1]
        line, document = self._positions.span(self._cursor, self._cursor).line, self._documents.get(self._page.path)
        above = [each for each in document.headings if each.text.at.line <= line] if document else []
        level = 7
        for heading in reversed(above):
            if heading.level < level and heading.declares:
                return heading.declares
            level = min(level, heading.level)
        return None

    def _keys(self, slot: Slot) -> Iterable[_Choice]:
        has_colon = re.match(r"[\w-]*:", rest_of_line(self._text, self._cursor))
        for key in slots.front_keys(slot.keys, self._own_id and kind_of(self._own_id), self._kinds):
            meaning = slots.definition(slot.keys, key_within(slot.keys, key))
            yield _Choice(key, Icon.Property, meaning, "" if has_colon else ": ")

    def _labels(self, slot: Slot) -> Iterable[_Choice]:
        typed = self._text[slot.start : self._cursor].lower()
        for label in slots.line_labels(slot.keys, self._own_id and kind_of(self._own_id), self._kinds):
            if label.lower().startswith(typed):
                yield _Choice(label, Icon.Property, slots.definition(slot.keys, key_within(slot.keys, label)), ": ")

    def _ids(self, slot: Slot) -> Iterable[_Choice]:
        if isinstance(self._unit, LoosePages) or slot.keys in (("id",), ("formerly",)):
            return
        documents = self._documents.values()
        labels = {source.id: source.identity for each in documents for source in each.sources}
        labels |= {record.id: record.label for each in documents for record in each.records}
        # A file that does not parse just now still declares its records.
        unread = {name for each in documents for name in each.unread_ids or ()}
        earlier = declarations(self._page.site.last_parsed(self._page.owner)).values()
        labels = {name: label for name, label, _ in earlier if name in unread} | labels
        kind = SOURCE if slot.role == "attribution" else slots.named_kind(slot.keys)
        for name, label in labels.items():
            if slots.is_relation(slot.keys) and (name == self._own_id or kind_of(name) == SOURCE):
                continue
            if kind in (None, kind_of(name)):
                yield _Choice(name, Icon.Reference, label or None)

    def _places(self, start: int) -> types.CompletionList:
        """List the paths at the pin that have the typed text or, after `::` or `#`, the names in a file."""
        typed = self._text[start : self._cursor]
        line = re.split(r"[\r\n|]", self._text[max(start - 2000, 0) : start])[-1]
        source = [MAIN_SOURCE, *_SOURCE.findall(line)][-1]
        if named := _NAMED.fullmatch(typed):
            return self._list(
                start + named.start(3), self._names(Citation(source, named[1]), named[2]), rest=r"[\w.-]*"
            )
        tree, wanted = tree_at_pin(self._page, source), typed.lower()
        found = [path if entry.is_file else f"{path}/" for path, entry in tree.items() if wanted in f"{path.lower()}/"]
        found.sort(key=lambda path: (not path.lower().startswith(wanted), path.rstrip("/").count("/"), path))
        choices = (_Choice(path, Icon.Folder if path.endswith("/") else Icon.File) for path in found[:MAX_PATHS])
        return self._list(start, choices, rest=r"[\w./-]*", is_incomplete=True)

    def _names(self, cited: Citation, sign: str) -> Iterable[_Choice]:
        """Yield the symbols of a file after `::`, or its headings after `#`."""
        text = cited_text(self._page, cited) if (sign == "#") == has_headings(cited.path) else None
        if text and isinstance(outline := outline_of(cited.path, text), Outline):
            yield from (_Choice(name, Icon.Function) for name in outline.names())

    def _list(
        self, start: int, choices: Iterable[_Choice], *, rest: str = "", is_incomplete: bool = False
    ) -> types.CompletionList:
        """Make a list whose items replace the text from `start` to the cursor, and what matches `rest` after it."""
        after = re.match(rest, rest_of_line(self._text, self._cursor))
        replaced = types.Range(*map(self._positions.position, (start, self._cursor + (after.end() if after else 0))))
        items = [
            types.CompletionItem(text, kind=icon, detail=detail, text_edit=types.TextEdit(replaced, text + ending))
            for text, icon, detail, ending in choices
        ]
        return types.CompletionList(is_incomplete=is_incomplete, items=items)
