"""Which folders of the records tree are analyses, and where each file goes in the site."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from operator import attrgetter

from mkdocs_epireport.git.trees import Entry, Tree, read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, UnitKey
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.rewriting import whole_file
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import field_key
from mkdocs_epireport.model.wording import is_near_miss
from mkdocs_epireport.reading.text import salvage
from mkdocs_epireport.reading.yaml_tree import find_front_matter, parse_mapping

_PIN_KEYS = {"source", "reviewed-boundary"}
_PIN_WORD = re.compile("source|reviewed.boundary|revision", re.IGNORECASE)
_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)
# What a browser shows or saves without running it on the site's origin.
_INERT = (".txt", ".csv", ".tsv", ".json", ".yaml", ".yml", ".log", ".pdf", ".zip", ".gz")


class Layout:
    """The files of a site, as they were listed at one moment, and the analyses that they belong to.

    A folder's front matter is read only when its files are asked about.
    """

    def __init__(self, tree: Tree, settings: Settings, previous: "Layout | None" = None) -> None:
        self.tree = tree
        self.settings = settings
        self.files: Mapping[str, Entry] = self._published(tree.listing(settings.records_dir))
        self._markdown: dict[str, list[str]] = defaultdict(list)
        for path in self.files:
            if paths.is_markdown(path):
                self._markdown[paths.parent(path)].append(path)
        self._owners: dict[str, UnitKey] = {}
        self._pins: dict[tuple[str, Entry], bool] = {}
        if previous:
            self._pins = {key: pins for key, pins in previous._pins.items() if self.files.get(key[0]) == key[1]}

    @cached_property
    def docs(self) -> Mapping[str, Entry]:
        """The files of `docs_dir` that are neither records nor exported from them."""
        listing = self._published(self.tree.listing(self.settings.docs_dir, follow_symlinks=True))
        return {path: entry for path, entry in listing.items() if not self.is_ours(path)}

    @cached_property
    def pages(self) -> Mapping[str, Entry]:
        """The pages that `check_pages` lists. A file of an analysis is checked with that analysis instead."""
        listed = {path: entry for matches in self.page_matches.values() for path, entry in matches.items()}
        return {
            path: listed[path]
            for path in sorted(listed)
            if path not in self.files or self.owner(paths.parent(path)) == LOOSE_PAGES
        }

    @cached_property
    def page_matches(self) -> dict[str, dict[str, Entry]]:
        """The Markdown files that each glob of `check_pages` matches."""
        return {written: self._matching(Glob(written)) for written in self.settings.check_pages}

    def _matching(self, glob: "Glob") -> dict[str, Entry]:
        def is_in_site(path: str) -> bool:
            return any(paths.under(folder, path) for folder in (self.settings.docs_dir, self.settings.records_dir))

        others = {} if is_in_site(glob.folder) else self.tree.listing(glob.folder, depth=glob.depth)
        files = {**{path: entry for path, entry in others.items() if not is_in_site(path)}, **self.docs, **self.files}
        return {path: entry for path, entry in files.items() if paths.is_markdown(path) and glob.matches(path)}

    def entry(self, path: str) -> Entry | None:
        """Look up a file of the records, of `docs_dir` or of `check_pages`."""
        return self.files.get(path) or self.docs.get(path) or self.pages.get(path)

    def _published(self, listing: dict[str, Entry]) -> dict[str, Entry]:
        """Drop the files that the site excludes. `ARTIFACT.yaml` and `REREAD.yaml` stay, to be checked."""
        if not self.settings.excluded:
            return listing
        from pathspec import GitIgnoreSpec  # slow to load

        excluded = GitIgnoreSpec.from_lines(self.settings.excluded)
        inside = {path: paths.under(self.settings.docs_dir, path) for path in listing}
        return {
            path: listing[path]
            for path, name in inside.items()
            if not (name and excluded.match_file(name)) or posixpath.basename(path) in (paths.MANIFEST, paths.REREAD)
        }

    def is_ours(self, path: str) -> bool:
        """Tell whether a file is in the records tree, or was exported from it."""
        return self.relative(path) is not None or path in self._exported

    @cached_property
    def _exported(self) -> set[str]:
        folder = paths.join(self.settings.docs_dir, self.settings.site_path)
        try:
            return {
                paths.join(folder, name)
                for name in json.loads(self.tree.read(paths.join(folder, paths.EXPORT_LIST)))["files"]
            }
        except (OSError, ValueError, LookupError, TypeError):
            return set()

    @cached_property
    def record_units(self) -> dict[UnitKey, list[str]]:
        """The files of each unit of the records tree: the loose pages, if there are any, and the analyses."""
        units: dict[UnitKey, list[str]] = defaultdict(list)
        for path in self.files:
            units[self.owner(paths.parent(path))].append(path)
        return {key: units[key] for key in sorted(units, key=attrgetter("order"))}

    @property
    def analyses(self) -> list[UnitKey]:
        return [key for key in self.record_units if key.kind == "analysis"]

    @property
    def page_units(self) -> list[UnitKey]:
        return [UnitKey.of_page(file) for file in self.pages]

    @property
    def units(self) -> dict[UnitKey, list[str]]:
        """The files of every unit. A listed page of the records tree is one of the loose pages too."""
        return self.record_units | {key: [key.name] for key in self.page_units}

    def unit_of(self, file: str) -> UnitKey:
        """Return the unit with which a listed page, or a file of the records tree, is checked."""
        return UnitKey.of_page(file) if file in self.pages else self.owner(paths.parent(file))

    def files_of(self, key: UnitKey) -> list[str]:
        """List the files of an analysis or of the loose pages, reading no more front matter than that takes."""
        if "record_units" in self.__dict__:
            return self.record_units.get(key, [])
        inside = (path for path in self.files if paths.under(self.folder(key.name), path))
        return [path for path in inside if self.owner(paths.parent(path)) == key]

    def text_of(self, path: str) -> str | None:
        """Return a file's text, with U+FFFD for bytes that are not UTF-8. None if it cannot be read."""
        entry = self.entry(path)
        try:
            return read_bytes(self.tree, path, entry).decode(errors="replace") if entry else None
        except Unreadable:
            return None

    def as_written(self, path: str) -> Written:
        """Return a file's text with its span, for a fix to find the characters to edit."""
        return whole_file(path, self.text_of(path) or "")

    def relative(self, path: str) -> str | None:
        """Return a path relative to the records tree, or None if it is outside that tree."""
        return paths.under(self.settings.records_dir, path)

    def folder(self, name: str) -> str:
        return paths.join(self.settings.records_dir, name)

    def owner(self, folder: str) -> UnitKey:
        """Return the nearest analysis at or above a folder of the records tree, or else the loose pages."""
        if folder not in self._owners:
            name = self.relative(folder) or ROOT
            if any(self._declares_pin(path) for path in self._markdown.get(folder, ())):
                self._owners[folder] = UnitKey.of_analysis(name)
            else:
                self._owners[folder] = LOOSE_PAGES if name == ROOT else self.owner(paths.parent(folder))
        return self._owners[folder]

    def report_page(self, path: str) -> str:
        """Return a report's path under `site_path`. `README.md` is its folder's page if there is no `index.md`."""
        folder, stem = posixpath.split(posixpath.splitext(printable(self.relative(path) or path))[0])
        if stem.lower() == "readme":
            siblings = self._markdown[paths.parent(path)]
            has_index = any(posixpath.basename(other).lower().startswith("index.") for other in siblings)
            stem = "readme" if has_index else "index"
        return posixpath.join(folder, "index.md" if stem.lower() == "index" else f"{stem}.md")

    def attachment(self, path: str) -> str:
        """Return the path under `site_path` of a file that is no page. One that a browser could run gets `.txt`."""
        published = printable(self.relative(path) or path)
        is_safe = self.settings.allow_html or paths.is_image(path) or path.lower().endswith(_INERT)
        return published if is_safe else f"{published}.txt"

    def take_front_matter_from(self, other: "Layout", changed: Collection[str]) -> None:
        """Read front matter from another state of the tree instead of this one, except for the `changed` files."""
        for folder in other._markdown:
            other.owner(folder)
        for (path, _), declares_pin in other._pins.items():
            if path in self.files and path not in changed:
                self._pins[path, self.files[path]] = declares_pin

    def _declares_pin(self, path: str) -> bool:
        key = path, self.files[path]
        if key not in self._pins:
            keys = self._front_keys(path)
            self._pins[key] = "id" not in keys and bool(keys & _PIN_KEYS)
        return self._pins[key]

    def _front_keys(self, path: str) -> set[str]:
        """List the keys of a file's front matter, even if it is broken: one fault must not orphan every record."""
        entry = self.files[path]
        try:
            header = find_front_matter(salvage(read_bytes(self.tree, path, entry)[:65536]) + "\n")
        except Unreadable:
            return {"source"} if posixpath.basename(path) in ("index.md", "boundary.md") else set()
        if header is None or not _PIN_WORD.search(header.yaml):
            return set()
        try:
            keys = {field_key(key) for key in parse_mapping(header.yaml, lambda *_: Span(path), [])}
        except Unreadable:
            keys = {field_key(key) for key in _KEY.findall(header.yaml)}
        is_misspelt = "revision" in header.yaml and any(is_near_miss(key, "source") for key in keys)
        return keys | {"source"} if is_misspelt else keys


class Glob:
    """A pattern of `check_pages`, with the folder and the depth that must be listed to find its matches."""

    def __init__(self, written: str) -> None:
        # `docs/**.md` is meant as `docs/**/*.md`.
        self._segments = re.sub(r"\*\*(?=[^/*])", "**/*", written).split("/")
        fixed = next((i for i, segment in enumerate(self._segments) if re.search(r"[*?\[]", segment)), None)
        if fixed is None and not paths.is_markdown(written):  # a folder
            self._segments = ["**"] if written == paths.ROOT else [*self._segments, "**"]
        start = len(self._segments) - 1 if fixed is None else fixed
        self.folder = "/".join(self._segments[:start]) or paths.ROOT  # that holds every match
        self.depth = None if "**" in self._segments else len(self._segments) - start

    def matches(self, path: str) -> bool:
        names = path.split("/")
        reached = {0}  # how many of the names the segments so far can cover
        for segment in self._segments:
            if segment == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {
                    n + 1 for n in reached if n < len(names) and (names[n] == segment or fnmatchcase(names[n], segment))
                }
        return len(names) in reached


def printable(path: str) -> str:
    """Replace the bytes of a file name that are not UTF-8, so that it can be printed or be part of a URL."""
    return path.encode(errors="replace").decode()
