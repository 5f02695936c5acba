"""Where the cited paths that a commit lacks have gone. The commits may be in separate shallow clones."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.git.repository import blob_id

_MAX_CANDIDATES = 300
_SIMILAR = 0.5  # git's own threshold


def find_renames(
    cited: Collection[str], old: Snapshot, new: Snapshot, load: Callable[[Snapshot, list[str]], Snapshot]
) -> dict[str, str]:
    """`load` gives the same commit again with the content of some files."""
    missing = [path for path in cited if path in old.entries and path not in new.entries]
    added = [path for path in new.entries if path not in old.entries]
    copies = defaultdict(list)
    for path in added:
        copies[new.entries[path].oid].append(path)
    # One empty file is like any other.
    copies.pop(blob_id(b"", len(old.commit)), None)
    new_folder = cache(partial(_new_folder, old=old, new=new, copies=copies))  # many files may share one
    renames = {}
    for path in missing:
        folder, name = posixpath.split(path)
        if same := copies.get(old.entries[path].oid):
            renames[path] = max(same, key=lambda other: posixpath.basename(other) == name)
        elif old.entries[path].is_folder and (found := new_folder(path)):
            renames[path] = found
        elif (found := new_folder(folder)) and f"{found}/{name}" in new.entries:
            renames[path] = f"{found}/{name}"
    edited = [path for path in missing if path not in renames and old.entries[path].is_file]
    names = {posixpath.basename(path) for path in edited}
    parts = {part for path in edited for part in _name_parts(path)}
    files = sorted(
        (path for path in added if new.entries[path].is_file and not parts.isdisjoint(_name_parts(path))),
        key=lambda path: posixpath.basename(path) not in names,
    )[:_MAX_CANDIDATES]
    if files:
        renames |= _most_alike(edited, files, load(old, edited), load(new, files))
    return renames


def _new_folder(folder: str, old: Snapshot, new: Snapshot, copies: Mapping[str, list[str]]) -> str | None:
    """Of a folder that is gone: where some of its files now stand unchanged, and most of them by name."""
    if not folder or folder in new.entries:
        return None
    inside = [path.removeprefix(folder) for path in old.entries if path.startswith(f"{folder}/")]
    votes = Counter(
        copy.removesuffix(rest)
        for rest in inside
        for copy in copies.get(old.entries[folder + rest].oid, ())
        if copy.endswith(rest)
    )
    best = max(votes, key=votes.__getitem__, default=None)
    return best if best and sum(best + rest in new.entries for rest in inside) >= _SIMILAR * len(inside) else None


def _most_alike(edited: list[str], files: list[str], old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    candidates = {path: _lines(new.text(path)) for path in files}
    for path in edited:
        lines, parts = _lines(old.text(path)), _name_parts(path)
        scores = (
            ((lines & other).total() / max(lines.total(), other.total(), 1), name)
            for name, other in candidates.items()
            if parts & _name_parts(name)
        )
        score, best = max(scores, default=(0, ""))
        if score >= _SIMILAR:
            yield path, best


def _name_parts(path: str) -> set[str]:
    """A file that keeps neither its stem nor its type has only boilerplate in common with the old one."""
    return set(posixpath.splitext(posixpath.basename(path)))


def _lines(text: SourceText | None) -> Counter[str]:
    """Each line weighs as much as it is long."""
    weights: Counter[str] = Counter()
    for line in map(str.strip, text.lines if text else ()):
        weights[line] += len(line)
    return weights
