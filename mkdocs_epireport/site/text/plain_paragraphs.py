"""A short cut past Python-Markdown for paragraphs that hold only words, brackets and links, as most do."""

import re
from collections.abc import Callable
from itertools import groupby

from mkdocs_epireport.runtime.cache import digest

_WORDS = r"""(?:[^\x00-\x1f\x7f-\xa0\u1680\u2000-\u200f\u2028-\u202f\u205f\u3000\ufeff!$&*+<=\[\\\]^_`{|}~]++
  | (?<=[^\W_])_(?=[^\W_]) | !(?!\[) | \+(?!\+) | =(?!=))"""
_LINK = re.compile(rf"\[(?=[^\W_])({_WORDS}++)\]\((\w++)\)", re.VERBOSE)
_IN_BRACKETS = rf"\[(?=[^\W_]){_WORDS}++\](?![(\[])"
# A line opens with no sign of a block, such as "a." or "1)", and does not end in a space.
_LINE = rf"(?=[^\W_]|\[)(?!\w++[.)](?:\s|$))(?:{_WORDS}|{_LINK.pattern}|{_IN_BRACKETS})++(?<!\ )"
_PLAIN = re.compile(rf"\n*+{_LINE}(?:\n{_LINE})*+\n?", re.VERBOSE)
# Captions, CriticMarkup and the definition of a link act on other paragraphs.
_ACROSS_PARAGRAPHS = re.compile(r"///|\{[-+~=>]{2}|\[(?!\^)[^][]*+\]:")


def convert_around_plain_paragraphs(text: str, convert: Callable[[str], str]) -> str:
    """Return what `convert` would give for the text, but hand it one word for each run of plain paragraphs."""
    if _ACROSS_PARAGRAPHS.search(text):
        return convert(text)
    name = f"plain{digest(text)[:16]}n"
    blocks, runs = [], list[str]()
    for is_plain, run in groupby(text.split("\n\n"), key=lambda block: _PLAIN.fullmatch(block) is not None):
        if is_plain:
            blocks.append(f"{name}{len(runs)}")
            runs.append(_as_html(list(run)))
        else:
            blocks += run
    html, found = re.subn(rf"<p>{name}(\d+)</p>", lambda word: runs[int(word[1])], convert("\n\n".join(blocks)))
    # A word that is no paragraph stood in a fenced block, or was the term of a definition.
    return html if found == len(runs) else convert(text)


def _as_html(paragraphs: list[str]) -> str:
    html = "\n".join(f"<p>{paragraph.strip().replace('>', '&gt;')}</p>" for paragraph in paragraphs)
    return _LINK.sub(lambda link: f'<a href="{link[2]}">{link[1]}</a>', html)
