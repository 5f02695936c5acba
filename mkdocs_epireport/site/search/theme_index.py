"""Our entries in the index of the theme's search, and the list in which the page's script finds whole IDs."""

import json
import re
from collections.abc import Iterable
from html import escape

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.site.contents import Contents
from mkdocs_epireport.site.search.texts import Text

_RECORD_BOOST = 2
# The theme splits only at spaces and hyphens, so it misses a word after any other sign: `expired` in `a.expired(b)`.
_INNER_WORD = re.compile(r"[^\w\s-]([^\W\d]\w{2,})")


def entries(texts: Iterable[Text], analysis_title: str | None, settings: Settings, *, as_html: bool) -> str:
    """Write the index entries as the items of a JSON list. Material's search takes HTML, and that of MkDocs text."""
    found = []
    for text in texts:
        is_brief = settings.full_text is not None and text.page.kind != "legend"
        if is_brief and text.fragment:
            continue
        url = paths.site_url(settings.site_path, text.page.path, settings.use_directory_urls)
        title, body = _title(text, analysis_title), "" if is_brief else _body(text)
        entry: dict[str, object] = {
            "location": f"{url}#{text.fragment}" if text.fragment else url,
            "title": escape(title, quote=False) if as_html else title,
            "text": escape(body, quote=False) if as_html else body,
        }
        if settings.full_text is None:
            entry["epi"] = text.page.kind  # by which the script knows our entries
        if text.page.kind == "record" and as_html:
            entry["boost"] = _RECORD_BOOST
        found.append(entry)
    return json.dumps(found, separators=(",", ":"))[1:-1]


def _title(text: Text, analysis_title: str | None) -> str:
    is_named = analysis_title is None or f"{text.title} ".startswith(f"{analysis_title} ")
    return text.title if is_named else f"{text.title} — {analysis_title}"


def _body(text: Text) -> str:
    """Join the prose, quotations, file names and inner words of a text as four lines, which `search.js` splits."""
    whole = f"{text.prose} {text.quoted} {text.files}"
    inner_words = set(_INNER_WORD.findall(whole)).difference(whole.split())
    return "\n".join([text.prose, text.quoted, text.files, " ".join(sorted(inner_words))]).rstrip()


def lookup_script(analyses: Iterable[Contents], settings: Settings) -> str:
    """Write the list in which `search.js` finds whole IDs and labels. The theme splits an ID at its hyphens."""
    known = [
        [
            contents.title,
            [
                [plan.subject if plan.kind != "analysis" else "", plan.title, _url(plan.path, settings)]
                for plan in contents.plans.values()
                if plan.kind in ("analysis", "record", "source")
            ],
        ]
        for contents in analyses
    ]
    data = {"analyses": known, "fullText": settings.full_text and _url(paths.SEARCH_PAGE, settings)}
    return f"document.currentScript.data = {json.dumps(data, separators=(',', ':'))};\n"


def _url(page: str, settings: Settings) -> str:
    return paths.page_url(page, settings.use_directory_urls)
