"""What `plugin/internals.py` takes from MkDocs beyond its documented API. A failure names what has changed."""

import inspect
import re
import threading

import pytest
from markdown import Extension
from mkdocs import __main__ as command_line
from mkdocs.commands import build
from mkdocs.config import load_config
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from mkdocs_epireport.plugin import internals
from tests.support import PROJECT, Site


@pytest.fixture
def config(tmp_path):
    return load_config(str(Site(tmp_path).root / "mkdocs.yml"), plugins=["search"])


@pytest.fixture
def server(tmp_path):
    with LiveReloadServer(lambda: None, "127.0.0.1", 0, str(tmp_path)) as unbound:
        yield unbound


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("_epoch_cond", threading.Condition),
        ("_rebuild_cond", threading.Condition),
        ("_visible_epoch", int),
        ("_want_rebuild", bool),
        ("_wanted_epoch", int),
    ],
)
def test_the_server_has(server, name, kind):
    assert isinstance(getattr(server, name, None), kind), f"LiveReloadServer.{name} has changed"


def test_the_server_injects_its_reload_script(server):
    html = internals.with_reload_script(server, b"<body></body>")
    assert b"livereload(%d, " % server._visible_epoch in html, "LiveReloadServer._inject_js_into_html has changed"


def test_serve_has_a_livereload_option():
    assert "livereload" in [each.name for each in command_line.serve_command.params], "its name has changed"


def test_the_handlers_of_an_event_are_a_list(config):
    [handler] = internals.handlers(config, "page_context")
    assert handler.__self__ in config.plugins.values(), "PluginCollection.events has changed"


def test_a_page_is_populated_and_known_meanwhile(config):
    seen = []

    class Looking(Extension):
        def extendMarkdown(self, md):
            seen.extend([md, internals.current_page(config)])

    config.markdown_extensions.append(Looking())
    page = Page(None, File("index.md", config.docs_dir, config.site_dir, True), config)
    assert [*inspect.signature(build._populate_page).parameters][:3] == ["page", "config", "files"]
    internals.populate(page, config, Files([page.file]))
    assert "Home" in page.content, "mkdocs.commands.build._populate_page has changed"
    assert seen[1] is page, "MkDocsConfig._current_page has changed"
    assert internals.file_being_converted(seen[0]) is page.file, "the tree processor 'relpath' has changed"


def test_no_other_module_reaches_for_a_private_attribute():
    private = re.compile(r"\w+(?<!\bself)\._(?!replace\b|asdict\b)[a-z]\w*")
    files = [file for file in (PROJECT / "mkdocs_epireport/plugin").rglob("*.py") if file.name != "internals.py"]
    assert [(file.name, use) for file in files for use in private.findall(file.read_text(encoding="utf-8"))] == []
