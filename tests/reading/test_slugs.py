"""A link to a heading is judged by the slug that the site gives it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown.extensions import toc

from mkdocs_epireport.model.vocabulary import SlugStyle
from mkdocs_epireport.reading.slugs import slugify

TOC_OPTIONS = {
    "separator: _": "groe_of_a_b",
    "slugify: !!python/name:markdown.extensions.toc.slugify_unicode ''": "größe-of-a-b",
    "slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: none}}": "Größe-of-A-B",
}


@given(st.text(max_size=12), st.sampled_from("-_."))
def test_the_rule_is_that_of_python_markdown(words, separator):
    assert slugify(words, SlugStyle(separator)) == toc.slugify(words, separator)
    assert slugify(words, SlugStyle(separator, "unicode")) == toc.slugify_unicode(words, separator)


@pytest.mark.parametrize(("option", "slug"), TOC_OPTIONS.items())
def test_the_commands_and_the_build_follow_the_site(acme, option, slug):
    with (acme.root / "mkdocs.yml").open("a", encoding="utf-8") as file:
        file.write(f"markdown_extensions:\n  - toc:\n      {option}\n")
    acme.write({"a.md": "## Größe of A B\n", "../../docs/b.md": "## Größe of A B\n"})
    acme.write({"z.md": f"[Here](a.md#{slug}), [there](../../docs/b.md#{slug})\n"})
    assert acme.codes() == []
    acme.build(strict=True)
    assert acme.page("records/acme/a").select_one("h2")["id"] == acme.page("b").select_one("h2")["id"] == slug
    acme.edit("z.md", slug, f"{slug}x")
    assert acme.codes() == ["broken-link"]
