"""Our entries in the index that the site's search plugin has written."""

import json
from collections.abc import Iterable
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from mkdocs_epireport.plugin.log import log

INDEX = "search/search_index.json"
LARGE_BYTES = 10_000_000


def merged(config: MkDocsConfig, own_pages: Iterable[Page], entries: Iterable[str]) -> bytes | None:
    """None where the site has no search."""
    file = Path(config.site_dir, INDEX)
    if not file.is_file():
        return None
    index = json.loads(file.read_bytes())
    index.pop("index", None)  # a prebuilt one lacks our entries
    # Another search plugin than the usual ones has indexed our pages from their HTML.
    own_urls = {page.url for page in own_pages}
    kept = [entry for entry in index.pop("docs") if entry["location"].partition("#")[0] not in own_urls]
    items = ",".join(filter(None, [json.dumps(kept, separators=(",", ":"))[1:-1], *entries]))
    return f"{json.dumps(index | {'docs': []}).removesuffix(']}')}{items}]}}".encode()


def advise_on(size: int) -> None:
    """Not a warning, which would fail a strict build of sound records."""
    if size > LARGE_BYTES:
        log.info(
            f"the search index has {size / 1e6:.0f} MB, which every reader's browser downloads: "
            "set 'full_text: pagefind' under epireport, and run pip install 'mkdocs-epireport[search]'"
        )
