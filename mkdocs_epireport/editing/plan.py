"""Plans of edits, the files as they are before them, and the bytes that result. Nothing is written here."""

import codecs
import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from mkdocs_epireport.git.trees import UnsavedTree, read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.errors import CannotRun, Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.rewriting import whole_file
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import Layout

# The findings that mean that a part of a file was not read.
_HIDING_CODES = ("unreadable-file", "bad-front-matter", "unclosed-fence")


@dataclass(frozen=True)
class Plan:
    """The edits, moves, new files and deletions that a command means to make.

    Paths start at the folder of `mkdocs.yml`. An edit names its file as it is called before any move.
    """

    edits: tuple[Edit, ...] = ()
    moves: Mapping[str, str] = field(default_factory=dict)  # old path → new path
    new_files: Mapping[str, str] = field(default_factory=dict)  # path → text
    deleted: tuple[str, ...] = ()

    def __add__(self, other: "Plan") -> "Plan":
        return Plan(
            self.edits + other.edits,
            {**self.moves, **other.moves},
            {**self.new_files, **other.new_files},
            self.deleted + other.deleted,
        )


class FileChange(NamedTuple):
    """The bytes of one file before and after a plan."""

    path: str
    before: bytes | None  # None: a new file
    after: bytes | None  # None: it is deleted
    moved_to: str | None = None


def edited(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits to the bytes of a file. A line break in an edit is written as the file's first one is."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    text = data.removeprefix(bom).decode(errors="surrogateescape")
    line_starts = [0, *map(re.Match.end, re.finditer("\n", text)), len(text)]
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    parts, done = [], 0
    for at, new in sorted(dict.fromkeys(edits), key=lambda edit: edit.at):
        start = line_starts[at.line - 1] + at.column - 1
        if start < done:
            raise CannotRun(f"{at}: two edits overlap, so no file was changed: make this one by hand")
        parts += [text[done:start], new.replace("\n", newline)]
        done = line_starts[at.end_line - 1] + at.end_column - 1
    return bom + "".join([*parts, text[done:]]).encode(errors="surrogateescape")


def file_changes(layout: Layout, plan: Plan) -> list[FileChange]:
    """Work out the bytes of each file that a plan changes."""
    edits: dict[str, list[Edit]] = defaultdict(list)
    for edit in plan.edits:
        edits[edit.at.file].append(edit)
    changes = [FileChange(path, None, text.encode()) for path, text in plan.new_files.items()]
    originals = {path: as_listed(layout, path) for path in sorted({*edits, *plan.moves, *plan.deleted})}
    _require_as_listed(layout, originals)
    for path, before in originals.items():
        after = None if path in plan.deleted else edited(before, edits[path])
        changes.append(FileChange(path, before, after, plan.moves.get(path)))
    return [change for change in changes if change.moved_to or change.after != change.before]


def preview(project: Project, changes: Iterable[FileChange]) -> Project:
    """Return the project as it would be after changes that move no file. A deleted file is left empty."""
    tree = UnsavedTree(project.layout.tree)
    for change in changes:
        tree.put(change.path, change.after or b"")
    return Project(replace(project.settings, use_store=False), tree, project.pins)


def as_listed(layout: Layout, path: str) -> bytes:
    """Read a file of the layout. One that cannot be read stops the command."""
    entry = layout.entry(path)
    assert entry, "only a file that was listed can have been read"
    try:
        return read_bytes(layout.tree, path, entry)
    except Unreadable as error:
        raise unreadable(error.finding) from error


def original(layout: Layout, path: str) -> Written:
    """Return the whole text of a file as it is before any edit."""
    return whole_file(path, as_listed(layout, path).decode(errors="surrogateescape"))


def require_readable(unit: Unit) -> None:
    """Refuse an analysis with text that could not be read, since an edit would pass over that text."""
    for finding in unit.findings:
        if finding.code in _HIDING_CODES:
            raise unreadable(finding)


def _require_as_listed(layout: Layout, files: Iterable[str]) -> None:
    """Refuse a file that changed after it was listed, since the spans of the edits may be from its earlier text."""
    listing = cache(layout.tree.listing)
    for path in files:
        is_followed = path not in layout.files and path in layout.docs
        if listing(paths.parent(path), follow_symlinks=is_followed, depth=1).get(path) != layout.entry(path):
            raise changed_meanwhile(path)


def unreadable(finding: Finding) -> CannotRun:
    """Make the error that stops an edit because a file cannot be read."""
    return CannotRun(f"{finding.at}: {finding.message}, so no file was changed: {finding.hint}")


def changed_meanwhile(path: str) -> CannotRun:
    """Make the error that stops an edit because a file changed after it was read."""
    return CannotRun(f"{path} changed after it was read, so no file was changed: run the command again")


def unified_diff(changes: Iterable[FileChange]) -> bytes:
    """Write changes as a patch that `git apply` takes."""
    lines = []
    for path, before, after, moved_to in changes:
        old, new = _diff_name("a/", path), _diff_name("b/", moved_to or path)
        lines.append(b"diff --git %b %b\n" % (old, new))
        if moved_to:
            lines.append(b"rename from %b\nrename to %b\n" % (_diff_name("", path), _diff_name("", moved_to)))
        if before is None:
            old = b"/dev/null"
            lines.append(b"new file mode 100644\n")
        if after is None:
            new = b"/dev/null"
            lines.append(b"deleted file mode 100644\n")
        for line in difflib.diff_bytes(difflib.unified_diff, _lines(before or b""), _lines(after or b""), old, new):
            lines.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _diff_name(prefix: str, path: str) -> bytes:
    """Write a path for the header of a patch, quoted as git quotes it."""
    name = (prefix + path).encode(errors="surrogateescape")
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
