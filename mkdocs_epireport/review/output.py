"""Output for a person, as text for a terminal or as Markdown for a forge. Record text stays text in both."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import quote

from mkdocs_epireport.model.wording import count, inert, shorten, without_credentials

# A forge takes a comment of 65,536 characters, and the same text serves as a job summary.
MAX_MARKDOWN_BYTES = 60_000

_SPAN_CHARACTERS = 1500
_CONTEXT_WORDS = 8
_COMPARED_WORDS = 4000


class Styled(NamedTuple):
    style: Literal["code", "strong", "old", "new", "plain"]
    text: str
    url: str | None = None  # where it leads in Markdown


Line: TypeAlias = Sequence[str | Styled]


class Item(NamedTuple):
    line: Line
    details: Sequence[Line] = ()


class Part(NamedTuple):
    title: str
    items: Sequence[Item]
    is_folded: bool = False


class Outline(NamedTuple):
    """A summary and titled lists, which can be written as text or as Markdown."""

    title: str
    summary: str
    parts: Sequence[Part]


def code(text: str, url: str | None = None) -> Styled:
    return Styled("code", text, url)


def named(record_id: str, title: str | None, url: str | None = None) -> Line:
    return [code(record_id, url)] if title is None else [code(record_id, url), f" {title}"]


def word_diff(old: str, new: str) -> list[str | Styled]:
    """Mark the words that were removed and added, with a few unchanged words around each place."""
    before, after = old.split(), new.split()
    head = next(
        (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), min(len(before), len(after))
    )
    steps = [("equal", 0, head, 0, head)] if head else []
    if max(len(before), len(after)) - head > _COMPARED_WORDS:
        steps.append(("replace", head, len(before), head, len(after)))
    else:
        found = difflib.SequenceMatcher(None, before[head:], after[head:]).get_opcodes()
        steps += [(step, i + head, j + head, k + head, m + head) for step, i, j, k, m in found]
    spans: list[str | Styled] = []
    for index, (step, i, j, k, m) in enumerate(steps):
        if step == "equal":
            opening = before[i : i + _CONTEXT_WORDS] if index else []
            closing = before[max(i, j - _CONTEXT_WORDS) : j] if index + 1 < len(steps) else []
            spans.append(
                " ".join(before[i:j] if len(opening) + len(closing) + 1 >= j - i else [*opening, "…", *closing])
            )
        else:
            spans += [
                span
                for span in (Styled("old", " ".join(before[i:j])), Styled("new", " ".join(after[k:m])))
                if span.text
            ]
    return [part for span in spans for part in (" ", span)][1:]


def spans_of(line: Line) -> Iterator[tuple[str, str, str | None]]:
    """Yield the style, the text and the URL of each span, with the text made fit to be shown."""
    for span in line:
        style, text, url = ("", span, None) if isinstance(span, str) else span
        yield style, inert(shorten(without_credentials(text), _SPAN_CHARACTERS)), url


def as_text(outline: Outline) -> str:
    marks = {"old": "[-{}-]", "new": "{{+{}+}}"}

    def show(indent: int, line: Line) -> str:
        return inert(" " * indent + "".join(marks.get(style, "{}").format(text) for style, text, _ in spans_of(line)))

    lines = []
    for part in outline.parts:
        if part.items:
            rows = (row for item in part.items for row in (show(2, item.line), *(show(4, d) for d in item.details)))
            lines += [show(0, [part.title]), *rows, ""]
    return "\n".join([*lines, inert(outline.summary)])


def _escaped(text: str) -> str:
    """Escape text for Markdown.

    A forge finds mentions, references and addresses after it has rendered, so an unseen space breaks them up.
    """
    text = re.sub(r"(?<=@)(?=\S)|(?<=#)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=GH-)(?=\d)", "\u200b", text)
    signs = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    return re.sub(
        r"[&<>\\`*\[\]~$|{]|(?<![^\W_])_|_(?![^\W_])", lambda sign: signs.get(sign[0], f"&#{ord(sign[0])};"), text
    )


def _markdown_span(style: str, text: str, url: str | None) -> str:
    tags = {"code": "<code>{}</code>", "strong": "<b>{}</b>", "old": "<del>{}</del>", "new": "<ins>{}</ins>"}
    is_plain_code = style == "code" and re.fullmatch(r"[\w./:-]+", text)
    shown = f"`{text}`" if is_plain_code else tags.get(style, "{}").format(_escaped(text))
    return f"[{shown}]({quote(url, safe=':/?#=&%+,;')})" if url else shown


def _markdown_line(line: Line) -> str:
    shown = "".join(_markdown_span(*span) for span in spans_of(line))
    return re.sub(r"^(\d*)([-+#.)=\s])", lambda sign: f"{sign[1]}&#{ord(sign[2])};", shown)


def as_markdown(outline: Outline) -> str:
    """Write an outline within a forge's size limit. A long part leaves room for those after it."""
    pieces = [f"## {outline.title}\n\n{_escaped(inert(outline.summary))}\n"]
    parts = [(part, list(map(_markdown_item, part.items))) for part in outline.parts if part.items]
    room, wanted = MAX_MARKDOWN_BYTES - 1000, sum(len(item.encode()) for _, items in parts for item in items)
    left_out = 0
    for part, items in parts:
        title = _escaped(inert(shorten(part.title)))
        frame = (
            f"\n<details><summary>{title}</summary>\n\n{{}}\n</details>\n"
            if part.is_folded
            else f"\n### {title}\n\n{{}}"
        )
        wanted -= sum(len(item.encode()) for item in items)
        share, kept = room - min(wanted, room // 2) - len(frame.encode()), []
        for item in items:
            if (share := share - len(item.encode())) < 0:
                break
            kept.append(item)
        left_out += len(items) - len(kept)
        if kept:
            pieces.append(frame.format("".join(kept)))
            room -= len(pieces[-1].encode())
    if left_out:
        pieces.append(
            f"\n**{count(left_out, 'more item')} left out** to fit the size limit. `--format text` shows all.\n"
        )
    return "".join(pieces).rstrip("\n")


def _markdown_item(item: Item) -> str:
    lines, size = [f"- {_markdown_line(item.line)}\n"], 0
    for index, detail in enumerate(item.details):
        line = f"  - {_markdown_line(detail)}\n"
        if (size := size + len(line.encode())) > MAX_MARKDOWN_BYTES // 5:
            return "".join([*lines, f"  - … and {len(item.details) - index} more, left out\n"])
        lines.append(line)
    return "".join(lines)
