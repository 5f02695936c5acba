"""Printing Material's frame once for many records changes no page."""

import pytest

from mkdocs_epireport.plugin import frames, nav
from tests.support import contents, run_module, write

FEATURES = ["navigation.path", "navigation.footer", "navigation.tabs", "content.action.edit"]
RATING = {"icon": "material/check", "name": "Yes", "data": 1, "note": "{title} {url}"}
# Each singles out one page, and not the first.
HOOKS = {
    "meta": "def on_page_markdown(markdown, page, **_):\n    if 'obj-2' in page.url: page.meta['hide'] = ['toc']",
    "toc": "def on_page_content(html, page, **_):\n    if 'obj-2' in page.url: page.toc.items[0].children.append(type(page.toc.items[0])('Mine', 'mine', 2))",
    "url": "def on_pre_page(page, **_):\n    if 'obj-2' in page.url: page.canonical_url = 'https://example.org/b/'",
    "config": "def on_page_context(context, page, config, **_):\n    config.copyright = str('obj-2' in page.url)",
}
SEEN_IN = {
    "meta": ".md-sidebar--secondary[hidden]",
    "toc": ".md-sidebar--secondary a",
    "url": "link[rel=canonical]",
    "config": ".md-copyright",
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
    shared, print_page, is_alike = [], frames.FramePrinter.print, frames._prints_pages_alike
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")

    def noting(printer, by_theme, context):
        printed = []
        html = print_page(printer, lambda given: printed.append(given) or by_theme(given), context)
        if not any(given is context for given in printed):
            shared.append(context["page"].file.name)
        return html

    def run(**config):
        acme.configure(**config)
        shared.clear()
        monkeypatch.setattr(frames, "_prints_pages_alike", is_alike)
        monkeypatch.setattr(frames.FramePrinter, "print", noting)
        with_cache = contents(acme.build())
        monkeypatch.setattr(frames, "_prints_pages_alike", lambda _: False)
        by_theme = contents(acme.build())
        assert [name for name in with_cache | by_theme if with_cache.get(name) != by_theme.get(name)] == []
        return shared

    return run


@pytest.mark.parametrize("analyses", [1, 4])  # the second is enough for a worker
def test_a_shared_frame_gives_the_pages_that_the_theme_would(acme, compare, analyses):
    for number in range(1, analyses):
        acme.add_analysis(f"a{number}")
    assert {"obj-0", "obj-3", "obj-own", "rt-rte-evict", "runtime", "index"} <= set(compare())


@pytest.mark.parametrize("features", [[], ["toc.integrate"]])
def test_each_record_keeps_its_own_table_of_contents(acme, compare, features):
    acme.append("runtime.md", "#### OBJ-4\n\n#### OBJ-5\nSee OBJ-4.\n")
    assert {"obj-3", "obj-4", "obj-5"} <= set(compare(theme={"name": "material", "features": features}))


def test_past_twenty_analyses_too(acme, compare, monkeypatch):
    monkeypatch.setattr(nav, "MAX_LISTED", 1)
    acme.add_analysis("other")
    assert {"obj-0", "runtime"} <= set(compare(nav=["index.md", "records/", "records/acme/obj-1.md"]))


def test_frames_are_stored_for_as_long_as_the_theme_would_print_the_same(acme, compare, monkeypatch):
    """The first pages of a build are compared with the theme's own, so each edit concerns a later one alone."""
    monkeypatch.setattr(nav, "MAX_LISTED", 1)
    acme.add_analysis("other")
    made, frames_of = [], frames.FrameMaker.frames_of

    def noting(maker, pages):
        made.append(pages[0].info.unit)
        return frames_of(maker, pages)

    def made_again(**config):
        made.clear()
        assert "rt-rte-evict" in compare(**config)
        return {unit.name for unit in made if unit}

    monkeypatch.setattr(frames.FrameMaker, "frames_of", noting)
    assert made_again() == {"acme", "other"}
    acme.append("../other/runtime.md", "More words.")
    assert made_again() == set()
    acme.append("../other/runtime.md", "## Another heading")
    assert made_again() == {"other"}
    write(acme.root, {"docs/index.md": "---\nicon: material/check\n---\n# Home\n"})
    assert made_again() == {"acme", "other"}
    assert made_again(extra={"generator": False}) == {"acme", "other"}


def test_another_process_finds_all_that_was_stored(acme):
    """A result that is made again is written to a new file. No key may depend on the order of a set, which varies."""

    def stored_files(hash_seed):
        assert run_module(acme.root, "mkdocs", "build", env={"PYTHONHASHSEED": hash_seed}).status == 0
        return {file.name: file.stat().st_ino for file in (acme.root / ".cache").rglob("*.msgpack")}

    first = stored_files("1")
    assert first and [stored_files("2"), stored_files("3")] == [first, first]


def test_indentation_goes_only_where_it_means_nothing(acme):
    acme.configure(copyright="<pre>a\n  b</pre>\n  c")
    page = (acme.build() / "records/acme/rt-rte-evict/index.html").read_text(encoding="utf-8")
    assert "<pre>a\n  b</pre>\nc" in page
    assert (
        "\n            del self.items[key]" in acme.page("records/acme/rt-rte-evict").select_one(".epi-quote pre").text
    )


def test_a_theme_that_filters_titles_prints_every_record(compare):
    assert "obj-2" not in compare(extra={"analytics": {"feedback": {"title": "Good?", "ratings": [RATING]}}})


@pytest.mark.parametrize("hook", HOOKS)
def test_what_a_hook_does_to_one_page_is_shown(acme, compare, hook):
    write(acme.root, {"hook.py": HOOKS[hook]})
    compare(hooks=["hook.py"])
    one, other = (acme.page(f"records/acme/obj-{number}") for number in (2, 3))
    seen = SEEN_IN[hook]
    assert str(one.select(seen)).replace("obj-2", "obj-3") != str(other.select(seen))
