"""Where the cited paths that a commit lacks have gone. The commits may be in separate shallow clones."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.snapshot import Snapshot

_MAX_CANDIDATES = 300
_SIMILAR = 0.5  # git's own threshold


def find_renames(
    cited: Collection[str], old: Snapshot, new: Snapshot, load: Callable[[Snapshot, list[str]], Snapshot]
) -> dict[str, str]:
    """`load` gives the same commit again with the content of some files."""
    missing = [path for path in cited if path in old.entries and path not in new.entries]
    added = [path for path in new.entries if path not in old.entries]
    renames = {}
    for path in missing:
        copies = [other for other in added if new.entries[other].oid == old.entries[path].oid]
        if copies:
            renames[path] = max(copies, key=lambda other: posixpath.basename(other) == posixpath.basename(path))
    edited = [path for path in missing if path not in renames and old.entries[path].is_file]
    names, types = {posixpath.basename(path) for path in edited}, {posixpath.splitext(path)[1] for path in edited}
    files = sorted(
        (path for path in added if new.entries[path].is_file),
        key=lambda path: (posixpath.basename(path) not in names, posixpath.splitext(path)[1] not in types),
    )[:_MAX_CANDIDATES]
    if edited and files:
        old, new = load(old, edited), load(new, files)
        candidates = {path: _lines(new.text(path)) for path in files}
        for path in edited:
            lines = _lines(old.text(path))
            score, best = max(
                ((lines & other).total() / max(lines.total(), other.total(), 1), name)
                for name, other in candidates.items()
            )
            if score >= _SIMILAR:
                renames[path] = best
    return renames


def _lines(text: SourceText | None) -> Counter[str]:
    """Each line weighs as much as it is long."""
    weights: Counter[str] = Counter()
    for line in map(str.strip, text.lines if text else ()):
        weights[line] += len(line)
    return weights
