"""The names of the plugin's own files, and functions on paths with `/` and on the URLs of pages."""

import functools
import posixpath
from urllib.parse import quote

ROOT = "."  # a folder, as seen from itself
LIST_PAGE = "index.md"
LEGEND_PAGE = "epireport-legend.md"
CLAIMS_PAGE = "epireport-claims.md"
ENTRIES_PAGE = "epireport-ledger.md"
SIDES_PAGE = "epireport-compare.md"
AXES_PAGE = "epireport-axes.md"
SEARCH_PAGE = "epireport-search.md"
MODEL_FILE = "index.json"
INVENTORY = "objects.inv"
ASSETS = "epireport-assets"
MANIFEST = "ARTIFACT.yaml"
REREAD = "REREAD.yaml"
EXPORT_LIST = ".epireport-export.json"

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")


def file_name(path: str) -> str:
    """Return the last part of a path, whether it is written with slashes or with backslashes."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN)


def has_headings(path: str) -> bool:
    """Tell whether the headings of a source's file can be cited."""
    return is_markdown(path) or path.lower().endswith(".mdx")


def is_image(path: str) -> bool:
    return path.lower().endswith(_IMAGES)


@functools.lru_cache(maxsize=4096)
def join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def parent(path: str) -> str:
    return posixpath.dirname(path) or ROOT


def under(folder: str, path: str) -> str | None:
    """Return `path` relative to `folder`, or None if it is not in there. Both must be normalised."""
    if path == folder:
        return ROOT
    if folder == ROOT:
        return None if path == ".." or path.startswith(("../", "/")) else path
    return path[len(folder) + 1 :] if path.startswith(folder + "/") else None


def analysis_page(name: str) -> str:
    """Return the path of an analysis's own page, under `site_path`."""
    return join(name, "index.md")


def record_page(name: str, record_id: str) -> str:
    """Return the path of a record's page, under `site_path`."""
    return join(name, f"{record_id.lower()}.md")


def page_url(page: str, directory_urls: bool) -> str:
    """Return the URL that MkDocs gives a page or a file."""
    if not is_markdown(page):
        return quote(page)
    folder, name = posixpath.split(posixpath.splitext(page)[0])
    name = "index" if name == "README" else name
    if not directory_urls:
        return quote(posixpath.join(folder, f"{name}.html"))
    return quote(posixpath.join(folder, "" if name == "index" else f"{name}/"))


@functools.lru_cache(maxsize=4096)
def site_url(folder: str, page: str, directory_urls: bool) -> str:
    """Return the URL of a page in a folder of the site."""
    return page_url(join(folder, page), directory_urls)


@functools.lru_cache(maxsize=4096)
def url_fragment(fragment: str) -> str:
    """Encode a fragment for a URL, with its `#`. No fragment gives ""."""
    # A viewer must be able to read one such as `page=3`.
    return f"#{quote(fragment, safe=':=,')}" if fragment else ""


def relative_url(url: str, origin: str) -> str:
    """Return the link to `url` from the page at `origin`. Both start at the root of the site."""
    *folders, name = url.split("/")
    *here, _ = origin.split("/")
    shared = 0
    while shared < min(len(folders), len(here)) and folders[shared] == here[shared]:
        shared += 1
    up = [".."] * (len(here) - shared)
    return "/".join([*up, *folders[shared:], name]) or "./"
