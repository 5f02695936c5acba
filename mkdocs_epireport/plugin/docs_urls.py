"""Links from records to the files of `docs_dir`, which other plugins may move, as a blog does, or leave out."""

import re
from collections.abc import Iterable
from urllib.parse import urljoin

from mkdocs.structure.files import Files, InclusionLevel

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings

_LINK = re.compile(r'( (?:href|src)=")([^"#:]+)([^"]*")')
_TAG = re.compile(r"<(?:a|img) [^<>]*>")


class DocsUrls:
    def __init__(self, docs: Iterable[str], files: Files, settings: Settings, language_folder: str) -> None:
        """`docs` are the files to which a record may link, relative to the folder of `mkdocs.yml`."""
        self.dead: dict[tuple[str, str], None] = {}  # a record's file, and the unpublished file that it links to
        self._language_folder = language_folder
        self._has_directory_urls = settings.use_directory_urls
        self._moved: dict[str, str] = {}  # the usual URL → the actual one
        self._left_out: dict[str, str] = {}  # the usual URL → the file
        for path in docs:
            name = paths.under(settings.docs_dir, path) or path
            usual, file = paths.page_url(name, settings.use_directory_urls), files.get_file_from_path(name)
            if file is None or file.inclusion is InclusionLevel.EXCLUDED:
                self._left_out[usual] = path
            elif (actual := file.url.removeprefix("./")) != language_folder + usual:
                self._moved[usual] = actual

    def is_published(self, name: str) -> bool:
        """`name` is a path under `docs_dir`."""
        return paths.page_url(name, self._has_directory_urls) not in self._left_out

    def followed(self, html: str, page_url: str, record_file: str) -> str:
        """The HTML of the page at `page_url`, with its links leading to where the files are."""
        if not self._moved and not self._left_out:
            return html
        page_url = page_url.removeprefix("./")
        usual_url = "/" + page_url.removeprefix(self._language_folder)

        def follow(link: re.Match[str]) -> str:
            target = urljoin(usual_url, link[2])[1:]
            if target in self._left_out:
                self.dead[record_file, self._left_out[target]] = None
                return ""
            actual = self._moved.get(target)
            return link[0] if actual is None else link[1] + paths.relative_url(actual, page_url) + link[3]

        return _TAG.sub(lambda tag: _LINK.sub(follow, tag[0]), html)
