"""The pages of `check_pages` that a change concerns, before and after it."""

from collections.abc import Iterator

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.revisions import Revisions


def changed_pages(revisions: Revisions) -> Iterator[tuple[Checked | None, Checked | None]]:
    """A page that is gone is paired with a new one that cites mostly the same, so that its old faults are not new."""
    sides = revisions.before, revisions.after
    edited = [
        [file for file in side.pages if revisions.is_reconfigured or file in revisions.changed_files] for side in sides
    ]
    old, new = (side.check_pages(files) for side, files in zip(sides, edited, strict=True))
    added = {file: page for file, page in new.items() if file not in old}
    for file, page in old.items():
        likeness = {other: _likeness(page, added[other]) for other in added if file not in new}
        moved = max(likeness, key=likeness.__getitem__, default=None)
        now = added.pop(moved) if moved is not None and likeness[moved] >= 0.5 else new.get(file)
        if now or not _is_there(str(file), revisions.after):  # to take a page off the list fixes nothing
            yield page, now
    yield from ((None, page) for page in added.values())


def _is_there(file: str, project: Project) -> bool:
    return file in project.layout.tree.listing(paths.parent(file), depth=1)


def _likeness(old: Checked, new: Checked) -> float:
    was, now = ({item.citation for item, _ in page.evidence.results()} for page in (old, new))
    return len(was & now) / max(len(was), len(now), 1)
