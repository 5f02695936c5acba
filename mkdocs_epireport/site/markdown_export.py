"""Writes the pages as plain Markdown files, for a generator that runs no plugins."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.site.assets import SCRIPT, STYLESHEET, asset
from mkdocs_epireport.site.contents import PageInfo, Rendered
from mkdocs_epireport.site.pages import site_pages
from mkdocs_epireport.site.text.fragments import TAG, as_title
from mkdocs_epireport.site.text.page_links import Urls

_TAG_OR_BREAK = re.compile(rf"{TAG}|\n")


def export_markdown(
    pages: site_pages.SitePages, read: Callable[[str], bytes], folder: Path, check: Callable[[list[Path]], None]
) -> int:
    """Write every file, remove those of the last export that are stale, and return how many there are now.

    `check` is given all the files that would change, before any does, and refuses by raising.
    """
    files = dict(_files(pages, read))
    earlier = {name for name in _earlier_export(folder) if _is_inside(folder, folder / name)}
    check([folder / name for name in (paths.EXPORT_LIST, *files, *sorted(earlier))])
    _refuse_other_files(folder, [paths.EXPORT_LIST, *files], {paths.EXPORT_LIST, *earlier})
    # Listed before they are written, so that an export which is cut short can be run again.
    _write(folder / paths.EXPORT_LIST, _manifest({*earlier, *files}))
    for name in sorted(earlier - files.keys()):
        _remove(folder, folder / name)
    for name, content in files.items():
        _write(folder / name, content)
    _write(folder / paths.EXPORT_LIST, _manifest(set(files)))
    return len(files)


def _refuse_other_files(folder: Path, names: list[str], earlier: set[str]) -> None:
    # Where letter case does not count, the file of a page that was renamed by case alone is there already.
    by_folded_name = {name.casefold(): folder / name for name in earlier if (folder / name).exists()}
    for name in names:
        target, old_file = folder / name, by_folded_name.get(name.casefold())
        is_free = name in earlier or not target.exists() or (old_file is not None and target.samefile(old_file))
        if not is_free or not _is_inside(folder, target):
            raise CannotRun(f"{target} is not from an earlier export: move it away, or choose another folder")


def _is_inside(folder: Path, file: Path) -> bool:
    return file.resolve().is_relative_to(folder.resolve())


def _files(pages: site_pages.SitePages, read: Callable[[str], bytes]) -> Iterator[tuple[str, bytes]]:
    yield from (_page(pages, plan, pages.render(plan)) for plan in pages.plans())
    yield paths.MODEL_FILE, pages.model().encode()
    yield site_pages.LOOKUP_SCRIPT, pages.lookup_script().encode()
    yield from ((path, make().encode(errors="replace")) for path, make in pages.data_files().items())
    if pages.has_pages:
        yield paths.INVENTORY, pages.inventory()
    yield from pages.full_text_index().items()
    yield from ((path, asset(path)) for path in (STYLESHEET, SCRIPT))
    for path, file in pages.attachments().items():
        yield path, pages.attachment(path, read(file))


def _page(pages: site_pages.SitePages, plan: PageInfo, rendered: Rendered) -> tuple[str, bytes]:
    """Return the path and the content of a page's file.

    The body is one line of HTML, in which no Markdown extension or macro finds anything to change.
    """
    urls = Urls(pages.settings, plan.path)
    html = (
        f'<div><link rel="stylesheet" href="{urls.to(STYLESHEET)}">{rendered.html}'
        f'<script src="{urls.to(SCRIPT)}"></script></div>'
    )
    html = _TAG_OR_BREAK.sub(lambda found: found[0].replace("\n", " " if found[2] else "&#10;"), html)
    html = html.translate({ord("{"): "&#123;", ord("\t"): "&#9;", ord("\r"): "&#13;"})
    text = f"---\ntitle: {json.dumps(as_title(plan.title), ensure_ascii=False)}\n---\n\n{html}\n"
    # Where a file is at its own URL, a link is right whether or not the generator rewrites it.
    stem = posixpath.splitext(plan.path)[0]
    is_moved = pages.settings.use_directory_urls and posixpath.basename(stem) != "index"
    return f"{stem}/index.md" if is_moved else plan.path, text.encode(errors="replace")


def _earlier_export(folder: Path) -> set[str]:
    if not (folder / paths.EXPORT_LIST).exists():
        return set()
    try:
        return {str(name) for name in json.loads((folder / paths.EXPORT_LIST).read_bytes())["files"]}
    except (ValueError, LookupError, TypeError) as error:
        raise CannotRun(
            f"{folder / paths.EXPORT_LIST} is damaged: delete the exported files, and export again"
        ) from error


def _manifest(names: set[str]) -> bytes:
    return json.dumps({"version": 1, "files": sorted(names)}, indent=1).encode() + b"\n"


def _write(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.is_file() or target.read_bytes() != content:
        target.write_bytes(content)


def _remove(folder: Path, target: Path) -> None:
    if target.is_file():
        target.unlink()
        while (target := target.parent) != folder and not target.is_symlink() and not any(target.iterdir()):
            target.rmdir()
