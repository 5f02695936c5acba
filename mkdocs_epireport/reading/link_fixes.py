"""The fixes for faulty references: a former ID, a link to the wrong file for its ID, and a misspelt path."""

import posixpath
from collections import defaultdict
from functools import cache
from urllib.parse import quote, unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Target, Unit, UnitKey
from mkdocs_epireport.model.documents import Record, Reference
from mkdocs_epireport.model.rewriting import link_target, replaced, text_edits
from mkdocs_epireport.model.spans import Edit
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_unit
from mkdocs_epireport.reading.targets import linked_path


class LinkFixer:
    """Makes the fixes for faulty references. `own` is the analysis that holds them, or None for `docs_dir`."""

    def __init__(self, layout: Layout, own: Unit | None = None) -> None:
        self._layout = layout
        self._own = own
        self._file = cache(layout.as_written)
        self._corrections: dict[UnitKey, _Corrections] = {}

    def fix(self, reference: Reference, target: Target) -> tuple[Edit, ...]:
        """Return the edits that correct a reference's ID and its link, where there is one right answer."""
        corrections = self._corrections_for(reference)
        if corrections is None:
            return ()
        edits, named, file = [], reference.id, reference.at.file
        if reference.href and target.broken:
            written = link_target(self._file(file), reference.at, reference.href)
            if written and (href := corrections.href(reference, written.text)):
                edits += replaced(written, href)
        if named and (now := corrections.former_ids.get(named)):
            edits += text_edits(self._file(file), reference, named, now)
        return tuple(edits)

    def _corrections_for(self, reference: Reference) -> "_Corrections | None":
        """Choose the analysis that a reference's ID belongs to: the one that its link leads into, or else its own."""
        layout, own = self._layout, self._own
        path = linked_path(reference.at.file, (reference.href or "").replace("\\", "/"))
        if path and layout.relative(path) is not None:
            key = layout.owner(paths.parent(path))
        elif own:
            key = own.key
        else:
            return None
        if key not in self._corrections:
            unit = own if own and own.key == key else read_unit(layout, key)
            self._corrections[key] = _Corrections(unit, layout)
        return self._corrections[key]


class _Corrections:
    """Finds what the faulty references into one analysis were meant to name."""

    def __init__(self, unit: Unit, layout: Layout) -> None:
        self._unit = unit
        self._layout = layout
        self.former_ids = unit.former_ids
        records = unit.records
        self._by_name = {old.lower(): records[new] for old, new in self.former_ids.items()}
        self._by_name |= {name.lower(): record for name, record in records.items()}
        self._by_folded_path: dict[str, list[str]] = defaultdict(list)
        for path in layout.files_of(unit.key):
            self._by_folded_path[path.casefold()].append(path)

    def href(self, reference: Reference, written: str) -> str | None:
        """Return the target that a broken link was meant to have, if only one fits."""
        return self._respelt(reference, written) or self._to_record(reference, written)

    def _respelt(self, reference: Reference, href: str) -> str | None:
        """Correct the backslashes or the letter case of a link's path."""
        written, sign, fragment = href.partition("#")
        folder, forward = paths.parent(reference.at.file), written.replace("\\", "/")
        path = paths.join(folder, unquote(forward))
        if path in self._layout.files or path in self._layout.docs:
            return forward + sign + fragment if forward != written else None
        alike = self._by_folded_path.get(path.casefold(), [])
        return quote(posixpath.relpath(alike[0], folder)) + sign + fragment if len(alike) == 1 else None

    def _to_record(self, reference: Reference, href: str) -> str | None:
        """Lead a link to where its record is declared, if its text, file name and fragment name just one."""
        written, _, fragment = href.partition("#")
        origin = reference.at.file
        path = paths.join(paths.parent(origin), unquote(written)) if written else origin
        if not (paths.is_markdown(path) and self._is_in_unit(path)):
            return None
        stem = posixpath.splitext(posixpath.basename(path))[0] if written else ""
        named = (self._by_name.get(name.lower()) for name in (reference.id or "", stem, fragment))
        meant = {record.id: record for record in named if record}
        if len(meant) != 1 or (reference.id and reference.id.lower() not in self._by_name):
            return None
        [record] = meant.values()
        if fragment and fragment.lower() not in self._by_name:  # a section of the record's file, perhaps
            is_moved = path not in self._unit.documents and stem.lower() in self._by_name
            return f"{_path_to(record, origin)}#{fragment}" if is_moved else None
        is_own_file = self._unit.documents[record.at.file].record_id == record.id
        if is_own_file:
            return _path_to(record, origin)
        return f"{_path_to(record, origin) if record.at.file != origin else ''}#{record.text.slug}"

    def _is_in_unit(self, path: str) -> bool:
        is_below = paths.under(self._unit.folder, path) is not None
        return is_below and self._layout.owner(paths.parent(path)) == self._unit.key


def _path_to(record: Record, origin: str) -> str:
    return quote(posixpath.relpath(record.at.file, paths.parent(origin)))
