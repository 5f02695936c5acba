import pytest

from mkdocs_epireport.site.render_options import EditLinks

REPO = "https://forge.example/a/b"


@pytest.mark.parametrize(
    ("template", "docs_dir", "file", "url"),
    [
        ("edit/main/docs/{path}", "docs", "records/a b#.md", "/edit/main/records/a%20b%23.md"),
        ("edit/main/docs/{path}", "docs", "docs/records/a.md", "/edit/main/docs/records/a.md"),
        ("edit/main/web/en/docs/{path}", "en/docs", "records/a.md", "/edit/main/web/records/a.md"),
        ("edit/main/web/docs/{path}", "docs", "../records/a.md", "/edit/main/records/a.md"),
        ("edit/main/docs/{path}", "../docs", "../records/a.md", "/edit/main/records/a.md"),
        ("edit/master/docs/{path}", "manual/src", "records/a.md", "/edit/master/records/a.md"),
        ("edit/main/manual/{path}", "docs", "records/a.md", "/edit/main/records/a.md"),
        ("blob/main/docs/{path}?plain=1", "docs", "records/a.md", "/blob/main/records/a.md?plain=1"),
        ("?path=/docs/{path}", "docs", "records/a.md", "?path=/records/a.md"),
        ("-/edit?file=docs%2F{path!q}&x", "docs", "records/a.md", "/-/edit?file=records%2Fa.md&x"),
        ("-/edit?file=docs/{path!q}", "docs", "records/a.md", "/-/edit?file=records%2Fa.md"),
        ("docs/{path_noext}/_edit", "docs", "records/a.md", "/records/a/_edit"),
        ("issues/new", "docs", "records/a.md", "/issues/new"),
        ("edit/main/{path}", "docs", "records/a.md", None),
        ("{path_noext}/_edit", "wiki", "records/a.md", None),
    ],
)
def test_the_url_names_the_file(template, docs_dir, file, url):
    assert EditLinks(template, REPO, "/clone/web", docs_dir)(file) == (url and REPO + url)


def test_a_full_url_needs_no_repository_and_loses_its_credentials():
    links = EditLinks("https://me:secret@forge.example/edit/main/docs/{path}", None, "/clone", "docs")
    assert links("records/a.md") == "https://forge.example/edit/main/records/a.md"
