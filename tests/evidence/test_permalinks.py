"""Links to lines at the pin, written and read back."""

from pathlib import Path

import pytest

from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.forges import FORGES, Forge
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


@pytest.mark.parametrize(
    ("home", "rest", "place"),
    [
        (IDENTITY, "/blame/PIN/src/a.py#L3", "src/a.py:3"),
        (IDENTITY, "/raw/PIN/src/a.py", "src/a.py"),
        (IDENTITY, "/blob/PIN/src/a.py/#L3", "src/a.py:3"),
        (IDENTITY, "/blob/PIN/a.md/#usage", "a.md#usage"),
        (IDENTITY, "/blob/PIN/./docs/../src//a.py", "src/a.py"),
        (IDENTITY, "/blob/PIN/../a.py", "../a.py"),
        (IDENTITY, "/blob/PIN/a.py#L20-#L30", "a.py:20-30"),
        (IDENTITY, "/blob/PIN/a.py#LL13C23-L14C2", "a.py:13-14"),
        (IDENTITY, "/blob/PIN/a.py#L7:~:text=x", "a.py:7:~:text=x"),
        (IDENTITY, "/blob/PIN/a.md#caf%C3%A9", "a.md#café"),
        (IDENTITY, "/blob/PIN/a.md#readme", "a.md"),
        ("https://gitlab.com/a/b", "/-/blame/PIN/src/c/a.py#L3-4", "src/c/a.py:3-4"),
        ("https://gitlab.com/a/b", "/-/raw/PIN/a.py?inline=false", "a.py"),
        ("https://codeberg.org/a/b", "/blame/commit/PIN/a.py", "a.py"),
        ("https://codeberg.org/a/b", "/raw/commit/PIN/a.py", "a.py"),
        ("https://bitbucket.org/a/b", "/annotate/PIN/src/a.py?at=main#a.py-70:72", "src/a.py:70-72"),
        ("https://bitbucket.org/a/b", "/src/PIN/a.md#a.md-7,9", "a.md:7,9"),
        ("https://git.sr.ht/~a/b", "/tree/PIN/item/src/a.py#L3-9", "src/a.py:3-9"),
        ("https://git.sr.ht/~a/b", "/blob/PIN/item/a.py", "item/a.py"),
    ],
)
def test_the_forms_of_the_forges(home, rest, place):
    read = links(home).read(home + rest.replace("PIN", PIN))
    assert (str(read), read.revision) == (place, PIN)


@pytest.mark.parametrize(
    ("rest", "path"),
    [
        ("?path=/src/a.py&version=GCPIN&line=3", "src/a.py"),
        ("?version=GCPIN&path=%2Fsrc%2Fa.py", "src/a.py"),
        ("/+/PIN/src/a.py#3", "src/a.py"),
        (".git/tree/src/a.py?id=PIN#n3", "src/a.py"),
        ("/+/main/src/a.py", None),
        ("/+/PIN/", None),
        ("/+archive/PIN/src.tar.gz", None),
        ("/-/archive/PIN/b-PIN.zip", None),
        ("/commit/PIN?path=/src/a.py", None),
        ("/pull/1/commits/PIN", None),
        ("-fork/+/PIN/src/a.py", None),
    ],
)
def test_the_path_in_a_url_of_another_form(rest, path):
    home = "https://git.example/a/b"
    assert links(home).path_in_other_form(home + rest.replace("PIN", PIN)) == path


def test_a_template_does_not_drop_another_fragment():
    own = links("https://git.example/a", permalinks={"git.example": "{repo}/+/{revision}/{path}#{first}"})
    assert own.read(own.url("a.py") + "#main").unchecked == "#main"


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


@pytest.mark.parametrize(
    ("path", "lines", "ending"),
    [
        ("a.py", (3, 4), "a.py#line-3..4"),
        ("a.py", (3, 3), "a.py#line-3"),
        ("a.md", (3, 4), "a.md?view=text#line-3..4"),
    ],
)
def test_one_entry_is_enough_to_write_and_read_the_links_of_a_new_forge(monkeypatch, path, lines, ending):
    forge = Forge("{repo}/file/{revision}/{path}#line-{first}..{last}", "line-{first}", plain_view="?view=text")
    monkeypatch.setitem(FORGES, "anvil", forge)
    anvil = links("https://anvil.example/a/b", permalinks={"anvil.example": "anvil"})
    url = anvil.url(path, lines)
    assert url == f"https://anvil.example/a/b/file/{PIN}/{ending}"
    assert anvil.read(url) == Citation("SRC-1", path, (lines,), PIN)
