"""Printing Material's frame once for many records changes no page."""

import pytest

from mkdocs_epireport.plugin import theme_cache
from tests.support import contents, write

FEATURES = ["navigation.path", "navigation.footer", "navigation.tabs", "content.action.edit"]
RATING = {"icon": "material/check", "name": "Yes", "data": 1, "note": "{title} {url}"}
# Each singles out one page, and not the first.
HOOKS = {
    "meta": "def on_page_markdown(markdown, page, **_):\n    if 'obj-2' in page.url: page.meta['hide'] = ['toc']",
    "toc": "def on_page_content(html, page, **_):\n    if 'obj-2' in page.url: page.toc.items[0].children.clear()",
    "url": "def on_pre_page(page, **_):\n    if 'obj-2' in page.url: page.canonical_url = 'https://example.org/b/'",
    "config": "def on_page_context(context, page, config, **_):\n    config.copyright = page.url",
}


@pytest.fixture
def compare(acme, monkeypatch):
    """Builds with the cache and without, and returns the pages that the cache gave, of which none may differ."""
    acme.append("runtime.md", "".join(f"#### OBJ-{n}\nLabel: It's <{n}> & {{more}}\n\n" for n in range(4)))
    acme.write({"own.md": "---\nid: OBJ-own\n---\n## A heading of its own\n"})
    acme.configure(
        theme={"name": "material", "features": FEATURES},
        site_url="https://example.org/a/",
        repo_url="https://github.com/a/b",
    )
    shared, print_page = [], theme_cache._Frames.print

    def noting(frames, by_theme, context):
        printed = []
        html = print_page(frames, lambda given: printed.append(given) or by_theme(given), context)
        if not any(given is context for given in printed):
            shared.append(context["page"].file.name)
        return html

    def run(**config):
        acme.configure(**config)
        monkeypatch.setattr(theme_cache._Frames, "print", noting)
        with_cache = contents(acme.build())
        monkeypatch.setattr(theme_cache, "install", lambda *_: None)
        by_theme = contents(acme.build())
        assert [name for name in with_cache | by_theme if with_cache.get(name) != by_theme.get(name)] == []
        return shared

    return run


def test_a_shared_frame_gives_the_pages_that_the_theme_would(compare):
    assert {"obj-0", "obj-3", "obj-own", "rt-rte-evict"} <= set(compare())


def test_a_theme_that_filters_titles_prints_every_page(compare):
    assert compare(extra={"analytics": {"feedback": {"title": "Good?", "ratings": [RATING]}}}) == []


@pytest.mark.parametrize("hook", HOOKS)
def test_a_page_that_a_hook_has_touched_is_printed_by_the_theme(acme, compare, hook):
    write(acme.root, {"hook.py": HOOKS[hook]})
    assert "obj-2" not in compare(hooks=["hook.py"])
