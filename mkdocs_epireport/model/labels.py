"""The Markdown that a label may have: code, emphasis and links."""

import re

# A group that is named for an HTML element holds that element's text.
MARKUP = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|\*\*(?=\S)(?P<strong>(?:[^*]|\*[^*]{1,200}\*){1,400}?)(?<=\S)\*\*"
    r"|(?<![\w*\\])(?P<sign>[*_])(?![\s*_])(?P<em>[^*]{1,400}?)(?<![\s_])(?P=sign)(?![\w*])"
    r"|\[(?P<a>[^\[\]]{1,400})\]\([^()]{0,2000}\)"
)


def plain_label(label: str) -> str:
    """The words that a reader sees."""
    return MARKUP.sub(lambda found: found["code"] or plain_label(found[found.lastgroup or 0]), label)
