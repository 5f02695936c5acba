"""Reports text that a reader would take for evidence, but that is not read as evidence."""

import re
from collections.abc import Mapping, Sequence

from mkdocs_epireport.model.citations import Anchor, Citation, PossibleQuotation
from mkdocs_epireport.reading.document.block_quotes import DASHES, BlockQuote, opens_with_path, read_attribution
from mkdocs_epireport.reading.document.cited_paths import looks_like_path, read_place
from mkdocs_epireport.reading.document.inlines import Scanner
from mkdocs_epireport.reading.markdown import Block

QUOTATION_FORM = "start each quoted line with '> ', and end with a line such as: > --- `src/file.py`"

_LEAD_IN = r"(?:(?:SRC-\d++|(?i:from|in|see|source|file))[:,]?\s){0,2}(?:[\[(*_\"“]|<\w++>){0,4}"
_PATH = rf"{_LEAD_IN}(?:`{{1,3}}+(?P<span>[^`]++)`++|(?P<word>[\w./-]++(?::[\d,-]++)?))"
_LEAD_OUT = r"(?:\]\(\S*+|\]\[[^\]]*+\]|[\])*_\"”]|</\w++>){0,4}"
_POSSIBLE_ENDINGS = [
    re.compile(rf"(?:\n *+|(?<!\S)[*_]*+(?:[-–—~]++\s?|\(|(?i:source|from|file):[*_]*+\s)){_PATH}{_LEAD_OUT}\W*+$"),
    re.compile(rf"(?:(?<!\S)|(?<=<br>)){DASHES}\s*+{_PATH}(?(three)|{_LEAD_OUT}\.? *+(?:\n|\(|\Z))"),
]
# A link that ends the text, after a sign or a label that sets it apart. A remark in brackets may follow.
_LINK_ENDING = re.compile(
    r"""(?: \n\ *+ (?:(?:[-*+–—~]++|\d\.)\s*+)? (?:[*_]*+[^\W\d][\w\ ]{0,30}[*_]*+:[*_]*+\s++)?
           | (?<!\S)[*_]*+ (?:[-–—~]++\s?|(?=\()|(?i:source|from|file):[*_]*+\s++) )
    (?:(?:`?SRC-\d++`?|(?i:from|in|see|via|source|file))[:,]?\s++){0,2} (?:[(*_"“]|<\w++>){0,4}
    (?P<link> [<`]?https?://\S++ | \[[^\]]*+\] (?:\([^\n]*\)|\[[^\]]*+\])? )
    (?:</\w++>)? (?:,?\s++(?:\([^()]*+\)|(?i:lines?)\s[\d\s,–-]++))? \W*+$""",
    re.VERBOSE,
)
_LONGEST_ENDING = 600
_DASH_SIGNS = ("--", "—", "–", "―", "&")  # quicker to look for than an attribution
_STRAY = re.compile(
    rf"(?:^|<(?:br|cite|footer) ?/?>)[ \t\\>]*+{DASHES}[ \t]*+(?P<rest>(?:[^<\n]|<(?=http))++)", re.MULTILINE
)
_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)")
_SWALLOWED = re.compile(r"^[ \t]*+(?:> ?(?:--|—)|#{2,6} [A-Z]++-)|SRC-\d", re.MULTILINE)


def check_endings(quotes: Sequence[BlockQuote], scanner: Scanner) -> None:
    """Note each block quote that has no attribution, but ends by naming a path or by linking to something."""
    links = {each.at[:3]: each for each in scanner.collector.anchors if each.standing == "url"} if quotes else {}
    for quote in quotes:
        if ending := _link_ending(quote, scanner, links) or _path_ending(quote, scanner):
            scanner.collector.possible_quotations.append(ending)


def _link_ending(
    quote: BlockQuote, scanner: Scanner, links: Mapping[tuple[str, int, int], Anchor]
) -> PossibleQuotation | None:
    text, start = quote.visible()
    for found in _LINK_ENDING.finditer(text, max(len(text) - _LONGEST_ENDING, 0)):
        first = start + found.start("link")
        link = links.get(scanner.locate(first, first)[:3])
        if link and text[: found.start()].strip():  # a link alone attributes nothing
            return PossibleQuotation(link.citation, link.at)
    return None


def _path_ending(quote: BlockQuote, scanner: Scanner) -> PossibleQuotation | None:
    text, start = quote.visible()
    places = []
    for form in _POSSIBLE_ENDINGS:
        for found in form.finditer(text, max(len(text) - _LONGEST_ENDING, 0)):
            first, last = found.span("span" if found["span"] else "word")
            place = read_place(found["span"] or found["word"].rstrip("."), None)
            places.append((place, scanner.locate(start + first, start + last)))
    return PossibleQuotation(*max(places, key=lambda each: looks_like_path(each[0]))) if places else None


def check_stray_attribution(block: Block, above: Block | None, scanner: Scanner) -> None:
    """Report an attribution that is outside any block quote, in a paragraph or in indented code."""
    written = scanner.text[block.start : block.end]
    if block.quote or not any(map(written.__contains__, _DASH_SIGNS)):
        return
    follows_quoted = above is not None and (above.quote is not None or above.kind in ("fence", "code"))
    for line in _STRAY.finditer(written):
        rest = line["rest"].rstrip()
        is_placed = (follows_quoted and line.start() == 0) or ">" in written[line.start() : line.start("rest")]
        citation = read_attribution(rest)
        cites_file = opens_with_path(rest) or (citation and (citation.source or "/blob/" in rest))
        cites = cites_file or (line["three"] and isinstance(citation, Citation))
        if cites and (is_placed or (line["three"] and citation)):
            at = scanner.locate(block.start + line.start("rest"), block.start + line.start("rest") + len(rest))
            if block.kind == "code":
                message = "this quotation is indented so far that it is code, and is not checked"
                scanner.collector.report(
                    "unread-evidence", at, message, "indent it less, or fence it if it is an example"
                )
            else:
                message = "the attribution is outside the block quote, so nothing is checked"
                scanner.collector.report("bad-attribution", at, message, QUOTATION_FORM)


def has_attribution(text: str) -> bool:
    """Tell whether a text has a line that reads as an attribution."""
    return any(line["three"] and read_attribution(line["rest"].rstrip()) for line in _STRAY.finditer(text))


def is_unclosed(fence: Block, text: str) -> bool:
    """Tell whether a fence is never closed, or only by the end of a later fence after it has swallowed evidence."""
    first, _, rest = text[fence.start : fence.end].rstrip().partition("\n")
    opening = _FENCE.match(first)
    if opening is None or fence.quote:  # a block quote ends it
        return False
    inside, _, last = rest.rpartition("\n")
    if not re.fullmatch(rf"[ \t]*+{opening[1]}+", last):
        return True
    reopening = re.search(rf"(?m)^ {{0,3}}{opening[1]}+ ?\w", inside)
    return bool(reopening and _SWALLOWED.search(inside, 0, reopening.start()))
