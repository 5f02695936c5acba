"""The events of a CommonMark parser, for text that is meant for MkDocs' Markdown."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

SPACE_IN_TARGET = "\ue000"

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
# Where MkDocs' Markdown differs from CommonMark, the parser is shown text of the same length that
# has MkDocs' meaning: an admonition, a tab or a definition holds blocks as a list item does, a tag at
# the start of a line does not swallow the lines below, and a link's target may have spaces.
_SPECIAL_LINE = re.compile(r"\n(?:[ ]*+[!?=:]|(?:#{1,6}+|[-*+])\xa0)")
_CONTAINER = re.compile(r"""\n[ ]*+(?:(?:!!!|\?\?\?\+?) (?=\w)|===[!+]{0,2} (?="))""")
_DEFINITION = re.compile(r"(\n[ ]*+):(?=[ ]{1,3}\S)")
_LEADING_TAG = re.compile(r"\n(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+<(?=[A-Za-z/][\w-]*+(?:[\s>]|/>)|\?|!(?!--))")
_COMMENT = re.compile(r"\n[ ]*+<!--.*?(?:(-->)(?=[ \t]*+(?:\n|\Z))|-->|\Z)", re.DOTALL)
_SPACED_TARGET = re.compile(r"\]\(([^\s()<>\"'`]++(?: [^\s()<>\"'`]+){1,20}\.\w{2,8})(?=[#)])")
# Some keyboards give a no-break space right after a "#".
_NO_BREAK_AFTER_SIGN = re.compile(r"(\n(?:#{1,6}|[-*+]))\xa0")
# Far past the limit: refused before the parser spends memory on every level.
_RUNAWAYS = re.compile(r"\n(?:[ \t]*+(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){1000}"), re.compile(r"\*\*{4000}")


class TooDeep(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


def events_of(text: str) -> tuple[str, Iterator[Any]]:
    """The text as the parser sees it, and the parser's events with their ranges in bytes."""
    masked = _mask(text)
    return masked, iter(pyromark.events_with_range(masked, options=_OPTIONS))


def _mask(text: str) -> str:
    def container(found: re.Match[str]) -> str:
        indent = found[0][: len(found[0]) - len(found[0].lstrip())]
        return f"{indent}-   ".ljust(len(found[0]), "?")

    text = "\n" + text
    for pattern in _RUNAWAYS:
        if runaway := pattern.search(text):
            raise TooDeep(runaway.start())
    if _SPECIAL_LINE.search(text):
        text = _CONTAINER.sub(container, _DEFINITION.sub(r"\1-", _NO_BREAK_AFTER_SIGN.sub(r"\1 ", text)))
    if "<" in text:
        # A comment with no end, or with text after its end, would hide that text from the checks.
        text = _COMMENT.sub(lambda found: found[0] if found[1] else found[0].replace("<!--", "?!--"), text)
        text = _LEADING_TAG.sub(lambda found: found[0][:-1] + "?", text)
    return _SPACED_TARGET.sub(lambda found: found[0].replace(" ", SPACE_IN_TARGET), text)[1:]
