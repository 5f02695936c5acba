"""Adapts a piece of HTML, or a title, to the place where it is shown."""

import re
from html import escape

from mkdocs_epireport.model.wording import squeeze

TAG = r"""<(/?)([a-zA-Z][\w-]*)(?:"[^"]*"|[^>"])*+>"""

_TAG = re.compile(TAG)
_VOID = {"br", "col", "hr", "img", "input", "source", "wbr"}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ID = re.compile(r' id="([^"]*)"')
_NAMING = re.compile(r' (id="|for="|name="|href="#)([^"]*)"')


def balanced(html: str) -> str:
    """Close the tags that are left open and drop the stray closing ones, as in a piece cut out of a list."""
    unclosed: list[str] = []

    def keep(tag: re.Match[str]) -> str:
        if not tag[1]:
            if tag[2] not in _VOID and not tag[0].endswith("/>"):
                unclosed.append(tag[2])
        elif unclosed[-1:] == [tag[2]]:
            unclosed.pop()
        else:
            return ""
        return tag[0]

    return _TAG.sub(keep, html) + "".join(f"</{name}>" for name in reversed(unclosed))


def has_own_ids(html: str) -> bool:
    """Tell whether HTML has IDs, or links to those of its page, as a footnote does."""
    return ' id="' in html or 'href="#' in html


def with_own_ids(html: str, prefix: str, home: str) -> str:
    """Adapt HTML to another page: its IDs get `prefix`, and its links to the rest of its page lead to `home`."""
    present = set(_ID.findall(html))

    def rename(found: re.Match[str]) -> str:
        if found[1] == 'href="#' and found[2] not in present:
            return f' href="{home}#{found[2]}"'
        return f' {found[1]}{prefix}{found[2]}"'

    return _TAG.sub(lambda tag: _NAMING.sub(rename, tag[0]), html)


def as_title(text: str) -> str:
    """Escape a page's title, since themes print it as it is and macro plugins run it as a template."""
    return escape(squeeze(_UNPRINTABLE.sub(" ", text))).replace("{", "&#123;")
