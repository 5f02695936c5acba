"""The Jinja environment. A template in the user's folder replaces the built-in one of that name."""

import re
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from mkdocs_epireport.model import paths, vocabulary
from mkdocs_epireport.model.citations import EVIDENCE_KINDS
from mkdocs_epireport.model.documents import Field
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import errors_first
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import LEDGER, says_nothing
from mkdocs_epireport.model.wording import MARKUP, capitalised, count, shorten, without_credentials
from mkdocs_epireport.site.analysis_index import column_title, first_cell
from mkdocs_epireport.site.cited_files import file_tree
from mkdocs_epireport.site.collection import axes_tables
from mkdocs_epireport.site.pages.cards import cards_path
from mkdocs_epireport.site.pages.maps import svg_shapes
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.text import highlight

_BUILT_IN = Path(__file__).parent.parent / "templates"


def make_environment(settings: Settings, render_options: RenderOptions) -> jinja2.Environment:
    folders = [folder for folder in (render_options.template_dir, _BUILT_IN) if folder]
    built_in = jinja2.PrefixLoader({"epireport": jinja2.FileSystemLoader(_BUILT_IN)})
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), built_in]),
        autoescape=True,
        auto_reload=False,
        cache_size=-1,
        lstrip_blocks=True,
        trim_blocks=True,
    )
    environment.filters.update(
        capitalised=capitalised,
        counted=count,
        errors_first=errors_first,
        label=_label,
        opening=_opening,
        public=without_credentials,
        says_nothing=says_nothing,
        shorten=shorten,
        status_word=_status_word,
        svg_shapes=svg_shapes,
    )
    environment.globals.update(
        ASSETS=paths.ASSETS,
        CLAIMS_PAGE=paths.CLAIMS_PAGE,
        ENTRIES_PAGE=paths.ENTRIES_PAGE,
        EVIDENCE_KINDS=EVIDENCE_KINDS,
        LEDGER=LEDGER,
        NOT_GIVEN=axes_tables.NOT_GIVEN,
        NO_VALUE=axes_tables.NO_VALUE,
        ROOT=ROOT,
        RULES=RULES,
        cards_path=cards_path,
        choices_of=axes_tables.choices_of,
        column_title=column_title,
        definitions=vocabulary,
        edit_url=render_options.edit_url,
        file_tree=file_tree,
        first_cell=first_cell,
        kinds=settings.kinds,
        # Instant navigation fails on a page that has an SVG link with a plain href.
        svg_href="xlink:href" if render_options.navigates_instantly else "href",
        surrounding_lines=highlight.surrounding,
        vocabulary=vocabulary,
    )
    return environment


def fill(environment: jinja2.Environment, template: str, context: dict[str, Any]) -> str:
    """Render a template, which gets the macros of `parts.html` as `parts`. A fault in it raises CannotRun."""
    try:
        variables = {**environment.globals, "parts": environment.get_template("parts.html").module, **context}
        # For a small template, `render` and an `import` take longer to merge the globals than it takes to run.
        return str(environment.get_template(template).make_module(variables, shared=True))
    except jinja2.TemplateError as error:
        place = f"{error.filename}:{error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise CannotRun(f"{place}: {error.message}: correct the template in custom_dir/epireport") from error


@lru_cache(maxsize=1024)
def _label(label: str) -> Markup:
    """Format a label's code and emphasis. A link is shown as its text alone, since a label often stands in a link."""

    def element(found: re.Match[str]) -> str:
        tag = found.lastgroup or ""
        inner = found[tag] if tag == "code" else MARKUP.sub(element, found[tag])
        return inner if tag == "a" else f"<{tag}>{inner}</{tag}>"

    return Markup(MARKUP.sub(element, escape(label)))


def _status_word(field: Field) -> str | None:
    """Return the status that a field states, as it is written, if it states one and nothing else."""
    word = field.value.plain.rstrip(".")
    return word if field.key.endswith("-conclusion-status") and word.lower() in vocabulary.STATUSES else None


def _opening(text: str) -> str:
    """Return the first paragraph of a text, shortened to the length of a summary."""
    return shorten(text.partition("\n")[0], 400)
