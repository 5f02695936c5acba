"""Marks the changed words in the HTML of a record, and folds the parts that are unchanged."""

import difflib
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mkdocs_epireport.model.wording import and_list, count
from mkdocs_epireport.review.html_tree import Element, parse
from mkdocs_epireport.review.pairing import Pairs, matched, share_of

_BLOCKS = {
    *("blockquote", "dd", "details", "div", "dl", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p"),
    *("pre", "section", "summary", "table", "tbody", "td", "th", "thead", "tr", "ul"),
}
# What a page adds to the words of a record. It may differ where the record does not, so it is not compared.
_ADDITIONS = (
    "epi-unmarked",
    "epi-unquoted",
    "epi-caption",
    "epi-context",
    "epi-note",
    "epi-place",
    "epi-tag",
    "epi-verdict",
    "epi-why",
)
_EVIDENCE = ("epi-quote", "epi-search")
_NEVER_FOLDED = ("epi-chips", "epi-lead", "epi-over")
_FAULTS = ("epi-flaw", "epi-note", "epi-stale", "epi-unverified")
_FEW_QUOTATIONS = 3  # of a record, which are shown even where they are unchanged
_NOUNS = {"dl": "field", "p": "paragraph", "ol": "list", "ul": "list"}
_WORD = re.compile(r"\w+(?:[-'’./]\w+)*|\S")
_MAX_WORDS = 4000  # comparing more takes too long, so they are marked as one change
_MIN_SIMILARITY = 0.3


class Marked(NamedTuple):
    html: str
    has_marks: bool


def marked(old: str, new: str, *, folds: bool) -> Marked:
    """Return the new HTML with what was added in `ins`, and what was removed in `del`."""
    before, after = (_in_small_parts(_with_whole_excerpts(parse(html))) for html in (old, new))
    before.remove(lambda each: each.has_class("epi-context", "epi-note", "epi-why"))
    has_marks = _content(before) != _content(after)
    _mark(before, after, folds=folds)
    return Marked(after.html(), has_marks)


def marked_apart(old: str, new: str) -> tuple[str, str]:
    """Return both versions of some HTML: the old with what was removed marked, and the new with what was added."""
    before, after = parse(old), parse(new)
    _mark_apart(before, after)
    return before.html(), after.html()


def _mark_apart(old: Element, new: Element) -> None:
    edits = list(_edits(_text(old), _text(new)))
    _insert_marks(old, [_Mark("del", *edit.old) for edit in edits])
    _insert_marks(new, [_Mark("ins", *edit.new) for edit in edits])


def _with_whole_excerpts(root: Element) -> Element:
    """Put each excerpt and the caption below it into one block, which is then treated as a quotation is."""
    for each in list(root.walk()):
        for code, caption in pairwise(each.elements):
            if caption.has_class("epi-excerpt-caption"):
                whole = Element("div", {"class": " ".join(["epi-quote", *caption.classes[1:]])}, [code, caption])
                each.children = [whole if child is code else child for child in each.children if child is not caption]
    return root


def _in_small_parts(root: Element) -> Element:
    """Give each field a list of its own, so that any run of fields can be folded. Put spaces between chips."""

    def split(child: Element | str) -> Sequence[Element | str]:
        if isinstance(child, Element) and child.has_class("epi-fields"):
            return [Element("dl", dict(child.attributes), [field]) for field in child.elements]
        if isinstance(child, Element) and child.has_class("epi-chips"):
            child.children = [part for chip in child.children for part in (chip, " ")]
        return [child]

    for each in list(root.walk()):
        each.children = [part for child in each.children for part in split(child)]
    return root


def _text(element: Element) -> str:
    if element.has_class(*_ADDITIONS):
        return ""
    return "".join(child if isinstance(child, str) else _text(child) for child in element.children)


def _content(element: Element) -> Hashable:
    """Return what an element says, whatever its wrapping and emphasis. A quotation's lines may shift in its file."""
    files = (_text(each).partition(":")[0] for each in element.walk() if each.has_class("epi-source"))
    return *_WORD.findall(_text(element)), *files


def _holds_blocks(element: Element) -> bool:
    return all(not each.strip() if isinstance(each, str) else each.tag in _BLOCKS for each in element.children)


def _mark(old: Element, new: Element, *, folds: bool) -> None:
    """Edit `new` to show how it differs from `old`."""
    if new.tag == "details":
        new.attributes["open"] = ""
    if not (_holds_blocks(old) and _holds_blocks(new)):
        _mark_words(old, new)
        return
    folds_evidence = sum(each.has_class(*_EVIDENCE) for each in new.walk()) > _FEW_QUOTATIONS
    blocks: list[tuple[Element, bool]] = []  # each with whether it may be folded
    for was, now in _paired(old.elements, new.elements):
        if was and now and _content(was) == _content(now):
            blocks.append((now, _may_fold(now, folds_evidence=folds_evidence)))
        elif was and now and not now.has_class(*_EVIDENCE):
            _mark(was, now, folds=folds)
            blocks.append((now, False))
        else:
            blocks += [(each, False) for each in _replaced(was, now)]
    can_fold = folds and new.tag in ("", "details", "div", "section")
    new.children = []
    for may_fold, run in groupby(blocks, key=lambda block: can_fold and block[1]):
        elements = [element for element, _ in run]
        new.children += [_folded(elements)] if may_fold else elements


def _replaced(old: Element | None, new: Element | None) -> Iterator[Element]:
    """Yield a removed block and an added one.

    Edited evidence is shown as both, so that no verdict stands beside words that it does not cover.
    """
    if old and new:
        _mark_apart(old, new)
    for element, name in ((old, "epi-removed"), (new, "epi-added")):
        if element:
            if not element.has_class(*_ADDITIONS):
                element.add_class(name)
            yield element


def _paired(old: list[Element], new: list[Element]) -> Pairs[Element]:
    """Pair the blocks of two versions, in the order in which they are to be shown."""
    matcher = difflib.SequenceMatcher(None, list(map(_content, old)), list(map(_content, new)), autojunk=False)
    pairs: Pairs[Element] = []
    for step, i, j, k, m in matcher.get_opcodes():
        if step == "equal":
            pairs += zip(old[i:j], new[k:m], strict=True)
            continue
        is_in_place = j - i == m - k == 1 and old[i].tag == new[k].tag and old[i].tag in ("dd", "td", "th")
        found = [(old[i], new[k])] if is_in_place else matched(old[i:j], new[k:m], [_name], _similarity)
        partners = {now: was for was, now in found if now}
        pairs += [pair for pair in found if pair[1] is None]
        pairs += [(partners[now], now) for now in new[k:m]]
    return pairs


def _name(block: Element) -> Hashable:
    """Return the name of a field, or that which the template gave a part of the record."""
    if block.has_class("epi-fields") or (block.elements[:1] and block.elements[0].tag == "dt"):
        return next(_text(each) for each in block.walk() if each.tag == "dt")
    return block.attributes.get("data-name")


def _similarity(a: Element, b: Element) -> float:
    if (a.tag, a.classes[:1], _name(a)) != (b.tag, b.classes[:1], _name(b)):
        return 0
    share = share_of(*(set(_WORD.findall(_text(each))) for each in (a, b)))
    return share if share >= _MIN_SIMILARITY else 0


def _may_fold(block: Element, *, folds_evidence: bool) -> bool:
    if block.tag in ("dd", "dt", "summary") or block.has_class(*_NEVER_FOLDED):
        return False
    evidence = [each for each in block.walk() if each.has_class(*_EVIDENCE)]
    if evidence and not (folds_evidence and all(each.has_class("epi-verified") for each in evidence)):
        return False
    return not any(each.has_class(*_FAULTS) for each in block.walk())


def _folded(blocks: list[Element]) -> Element:
    if len(blocks) == 1 and blocks[0].tag == "details":
        return blocks[0]
    nouns = Counter(_noun(each) for each in blocks if "data-name" not in each.attributes)
    names = [each.attributes["data-name"] for each in blocks if "data-name" in each.attributes]
    summary = f"Unchanged: {and_list([*(count(number, *noun) for noun, number in nouns.items()), *names])}"
    return Element("details", {"class": "epi-fold epi-unchanged"}, [Element("summary", {}, [summary]), *blocks])


def _noun(block: Element) -> tuple[str, str]:
    """Return the word for a kind of block, in the singular and the plural."""
    if block.has_class("epi-search"):
        return "verified search", "verified searches"
    noun = "verified quotation" if block.has_class("epi-quote") else _NOUNS.get(block.tag, "other part")
    return noun, f"{noun}s"


class _Edit(NamedTuple):
    """The offsets of some words in the old text, and of those that replace them in the new one."""

    old: tuple[int, int]
    new: tuple[int, int]


class _Mark(NamedTuple):
    """A stretch of text to put into a tag, after the removed words that it replaces."""

    tag: str
    start: int
    end: int
    removed: str = ""


def _edits(old: str, new: str) -> Iterator[_Edit]:
    """Compare two texts by their words. Two edits with a single word between them are easier to read as one."""
    before, after = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    if max(len(before), len(after)) > _MAX_WORDS:
        yield _Edit((0, len(old)), (0, len(new)))
        return
    steps = difflib.SequenceMatcher(None, [word[0] for word in before], [word[0] for word in after]).get_opcodes()
    runs: list[tuple[int, int, int, int]] = []
    for i, j, k, m in (step[1:] for step in steps if step[0] != "equal"):
        if runs and i - runs[-1][1] <= 1:
            i, _, k, _ = runs.pop()
        runs.append((i, j, k, m))
    for i, j, k, m in runs:
        yield _Edit(_offsets(before, i, j), _offsets(after, k, m))


def _offsets(words: list[re.Match[str]], first: int, end: int) -> tuple[int, int]:
    if first < end:
        return words[first].start(), words[end - 1].end()
    gap = words[first - 1].end() if first else 0
    return gap, gap


def _mark_words(old: Element, new: Element) -> None:
    was = _text(old)
    marks = [_Mark("ins", *edit.new, was[slice(*edit.old)]) for edit in _edits(was, _text(new))]
    new.children.append("")  # to hold the removed words, if none are left
    _insert_marks(new, marks)


def _insert_marks(root: Element, marks: list[_Mark]) -> None:
    """Put marks, whose offsets count in `_text(root)`, into the tree. One may span several elements."""
    waiting, offset = marks[::-1], 0

    def pieces(text: str) -> Iterator[Element | str]:
        nonlocal offset
        first, done = offset, 0
        offset += len(text)
        while waiting and (waiting[-1].start < offset or waiting[-1].end == offset):
            tag, start, end, removed = waiting.pop()
            yield text[done : start - first]
            if removed:
                yield Element("del", {}, [removed])
            if words := text[start - first : end - first]:
                yield Element(tag, {}, [words]) if words.strip() else words
            done = end - first
            if end > offset:
                waiting.append(_Mark(tag, offset, end))
        yield text[done:]

    def visit(element: Element) -> None:
        children: list[Element | str] = []
        for child in element.children:
            if isinstance(child, Element) and not child.has_class(*_ADDITIONS):
                visit(child)
            children += pieces(child) if isinstance(child, str) else [child]
        element.children = children

    visit(root)
