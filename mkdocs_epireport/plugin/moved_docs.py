"""Links from records to the pages of `docs_dir` that another plugin, such as a blog, has given other URLs."""

import re
from urllib.parse import urljoin

from mkdocs.structure.files import Files

from mkdocs_epireport.model import paths

_LINK = re.compile(r'(<a href=")([^"#:]+)')


class MovedDocs:
    def __init__(self, files: Files, directory_urls: bool) -> None:
        pages = (file for file in files.documentation_pages() if file.src_dir)
        urls = ((paths.page_url(file.src_uri, directory_urls), file.url.removeprefix("./")) for file in pages)
        self._urls = {usual: actual for usual, actual in urls if usual != actual}

    def followed(self, html: str, origin: str) -> str:
        def follow(link: re.Match[str]) -> str:
            actual = self._urls.get(urljoin(f"/{origin}", link[2])[1:])
            return link[0] if actual is None else link[1] + paths.relative_url(actual, origin.removeprefix("./"))

        return _LINK.sub(follow, html) if self._urls else html
