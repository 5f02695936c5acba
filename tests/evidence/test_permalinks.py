"""Links to lines at the pin, written and read back."""

from pathlib import Path

import pytest

from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from tests.support import IDENTITY

PIN = "a" * 40


def links(identity, **settings):
    return Permalinks(Source("SRC-1", "git", identity, PIN, Span("index.md")), Settings(Path(), Path(), **settings))


@pytest.mark.parametrize("path", ["a.rst", "a.mdx", "a.ipynb", "A.CSV", "a.adoc", "a.svg"])
def test_a_file_that_a_forge_renders_is_linked_in_the_plain_view(path):
    assert links(IDENTITY).url(path, (3, 4)).endswith(f"/{path}?plain=1#L3-L4")
    assert links("https://codeberg.org/a/b").url(path, (3, 3)).endswith(f"/{path}?display=source#L3")
    assert links(IDENTITY).url(path).endswith(path)


def test_bitbucket_keeps_every_range():
    bitbucket = links("https://bitbucket.org/a/b")
    url = bitbucket.url("a.py", (1, 1), (4, 6))
    assert (url.partition("#")[2], bitbucket.read(url).ranges) == ("lines-1,4:6", ((1, 1), (4, 6)))
    assert links(IDENTITY).url("a.py", (1, 1), (4, 6)).endswith("#L1-L6")


@pytest.mark.parametrize(
    ("home", "rest"),
    [
        (IDENTITY, "/tree/main/docs"),
        (IDENTITY, "/blob/main/README.md"),
        (IDENTITY, "?tab=readme"),
        ("https://github.com/tree/tree", "/tree/main/"),
        ("https://gitlab.com/a/src/c", "/-/tree/main/docs"),
        ("https://codeberg.org/a/b", "/src/branch/main/docs"),
        ("https://bitbucket.org/a/b", "/src/main/"),
    ],
)
def test_a_repo_url_that_names_a_page_of_the_repository(home, rest):
    assert links(".", repo_url=home + rest).url("a.py") == links(home).url("a.py")


@pytest.mark.parametrize(
    "template",
    [
        "{repo}/tree/{path}?id={revision}#n{first}",
        "https://view.example/{revision}/{path}?from={first}&to={last}",
        "{repo}?path=/{path}&version=GC{revision}&line={first}&lineEnd={last}",
        "{repo}/+/{revision}/{path}#{first}-{last}",
        "{repo}/{revision}/{path}?raw={path}#L{first}",
    ],
)
def test_a_url_of_the_users_template_is_read_back(template):
    own = links("https://git.example/a", permalinks={"git.example": template})
    read = own.read(own.url("src/a b.py", (6, 7)), 2)
    assert (read.path, read.ranges, read.revision) == ("src/a b.py", ((6, 7),), PIN)
    assert own.read(own.url("src/a.py")).path == "src/a.py"
    assert own.read(own.url("src/a.py").replace(".example", ".invalid")) is None
