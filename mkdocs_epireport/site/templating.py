"""The Jinja environment. A template in the user's folder replaces the built-in one of that name."""

import re
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from mkdocs_epireport import vocabulary
from mkdocs_epireport.errors import CannotRun
from mkdocs_epireport.findings import RULES, errors_first
from mkdocs_epireport.model import LOOSE, ROOT
from mkdocs_epireport.reading.columns import LEDGER
from mkdocs_epireport.reading.relations import says_nothing
from mkdocs_epireport.settings import Settings
from mkdocs_epireport.site.dossier import column_title, first_cell
from mkdocs_epireport.site.look import Look
from mkdocs_epireport.wording import count, shorten, without_credentials

_BUILT_IN = Path(__file__).parent / "templates"


def make_environment(settings: Settings, look: Look) -> jinja2.Environment:
    folders = [folder for folder in (look.template_dir, _BUILT_IN) if folder]
    built_in = jinja2.PrefixLoader({"epireport": jinja2.FileSystemLoader(_BUILT_IN)})
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), built_in]),
        autoescape=True,
        auto_reload=False,
        lstrip_blocks=True,
        trim_blocks=True,
    )
    environment.filters.update(
        counted=count,
        errors_first=errors_first,
        label=_with_code_spans,
        public=without_credentials,
        says_nothing=says_nothing,
        shorten=shorten,
    )
    environment.globals.update(
        LEDGER=LEDGER,
        LOOSE=LOOSE,
        ROOT=ROOT,
        RULES=RULES,
        column_title=column_title,
        edit_url=look.edit_url,
        first_cell=first_cell,
        kinds=settings.kinds,
        # Instant navigation fails on a page that has an SVG link with a plain href.
        svg_href="xlink:href" if look.navigates_instantly else "href",
        vocabulary=vocabulary,
    )
    environment.make_globals = lambda _own: environment.globals  # type: ignore[method-assign, assignment]  # a chain of mappings is slow to copy
    return environment


def fill(environment: jinja2.Environment, template: str, context: dict[str, Any]) -> str:
    try:
        return environment.get_template(template).render(context)
    except jinja2.TemplateError as error:
        place = f"{error.filename}:{error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise CannotRun(f"{place}: {error.message}: correct the template in custom_dir/epireport") from error


def _with_code_spans(label: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(label)))
