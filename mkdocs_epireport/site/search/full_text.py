"""What Pagefind indexes: a small document for each page and section."""

from collections.abc import Iterable
from html import escape

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import SOURCE, kind_of
from mkdocs_epireport.site.search.texts import Text

FOLDER = f"{paths.ASSETS}/pagefind"

_REPORT = "report"


def kind_names(settings: Settings) -> dict[str, str]:
    """The values of the filter by kind."""
    return {key: kind.name for key, kind in settings.kinds.items()} | {SOURCE: "Source", _REPORT: "Report"}


def documents(texts: Iterable[Text], settings: Settings) -> str:
    """One on each line."""
    return "".join(_document(text, settings) for text in texts)


def _document(text: Text, settings: Settings) -> str:
    page = text.page
    url = paths.page_url(page.path, settings.use_directory_urls) + paths.url_fragment(text.fragment)
    kind = kind_of(page.subject) if page.kind in ("record", "source") else _REPORT
    filters = {} if page.analysis is None else {"analysis": page.analysis, "kind": kind}
    title = f"{page.title} › {text.title}" if text.fragment else text.title
    head = "".join(
        f'<meta data-pagefind-{use}="{key}[content]" content="{escape(value)}">'
        for use, values in (("meta", {"title": title, "page": url}), ("filter", filters))
        for key, value in values.items()
    )
    body = (
        f'<h1>{escape(text.title)}</h1><p>{escape(text.prose)}</p><p data-pagefind-weight="4">{escape(text.quoted)}</p>'
    )
    return f"<html><head>{head}</head><body>{body}</body></html>".replace("\n", "&#10;") + "\n"
