"""The text of a search as a pattern of the `regex` library.

A POSIX extended regex is translated piece by piece, since the library reads much of it otherwise: `[\\]`, `\\<`, `a+?`
and `a{e}`. No piece matches a line feed, so a pattern finds in a whole file just what it finds line by line.
"""

import string
from collections.abc import Iterator, Sequence

import regex

from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.model.searches import Query
from mkdocs_epireport.model.wording import shorten

# The library writes counts out while it compiles, which no time limit interrupts.
MAX_EXPANDED_LENGTH = 100_000

_TOKEN = regex.compile(r"\[\^?+\]?+(?:\[([:=.]).+?\1\]|[^]])*+\]|\{[0-9]*+,[0-9]*+\}|\{[0-9]++\}|\\.|.", regex.DOTALL)
_MEMBER = regex.compile(r"\[([:=.]).+?\1\]|\\[A-Za-z<>]|\\\\|.", regex.DOTALL)
_REFERENCE = regex.compile(r"\\[1-9]")
_CLASSES = frozenset(
    ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"]
)
_CLASS_ESCAPES = (r"\d", r"\D", r"\s", r"\S", r"\w", r"\W", r"\t")
_ANCHORS = {"^": "^", "$": "$", r"\b": r"\b", r"\B": r"\B", r"\<": r"\m", r"\>": r"\M"}
_SYNTAX_HINT = r"write a POSIX extended regex, with \ before a literal ( [ { or +; or leave out 'regex'"


def compile_query(query: Query) -> regex.Pattern[str]:
    """Compile what a search looks for. Raises SearchFailed."""
    flags = regex.VERSION1 | regex.MULTILINE | (regex.IGNORECASE if query.ignores_case else 0)
    try:
        pattern = _translate(query.text, query.ignores_case) if query.is_regex else regex.escape(query.text)
        return regex.compile(f"(?-f){pattern}", flags, cache_pattern=False)  # -f: `ß` is not `ss`
    except regex.error as error:
        raise _unreadable(str(error).partition(" at position")[0]) from error
    except RecursionError as error:
        raise _unreadable("its groups nest too deeply") from error


def _translate(text: str, ignores_case: bool) -> str:
    """Translate a POSIX extended regex into a pattern of the `regex` library."""
    tokens = [found[0] for found in _TOKEN.finditer(text)]
    has_references = any(map(_REFERENCE.fullmatch, tokens))
    # For the whole regex and each open group, its pieces so far: a pattern, and its length with counts written out.
    groups: list[list[tuple[str, int]]] = [[]]
    for index, token in enumerate(tokens):
        if token == "(":
            groups.append([])
        elif token == ")" and len(groups) > 1:
            pattern, length = _joined(groups.pop())
            groups[-1].append((f"({pattern})", length + 1))
        elif _is_repeat(token):
            if index == 0 or tokens[index - 1] in ("(", "|", *_ANCHORS):
                raise _unreadable(f"{shorten(token)} has nothing to repeat")
            pattern, length = groups[-1].pop()
            least, copies = _counts(token)
            # `\w+Error` is in the same lines as `\wError`, which is found without trying each start of each word.
            is_leading = len(groups) == 1 and (not groups[0] or groups[0][-1][0] == "|") and not has_references
            repeat = f"{{{least}}}" if is_leading else token
            groups[-1].append((f"(?:{pattern}){repeat}", length * copies))
        else:
            if token in (r"\<", r"\>"):
                _require_word_edge(tokens, index)
            groups[-1].append((_piece(token, ignores_case), 1))
    if len(groups) > 1:
        raise _unreadable("a ( is not closed")
    pattern, length = _joined(groups[0])
    if length > MAX_EXPANDED_LENGTH:
        message = f"the counts of the regex multiply to more than the limit of {MAX_EXPANDED_LENGTH:,}"
        raise SearchFailed("bad-search", message, "write lower counts, or * in place of one")
    return pattern


def _joined(pieces: Sequence[tuple[str, int]]) -> tuple[str, int]:
    return "".join(pattern for pattern, _ in pieces), sum(length for _, length in pieces)


def _is_repeat(token: str) -> bool:
    return token in ("*", "+", "?") or (token.startswith("{") and token.endswith("}"))


def _counts(repeat: str) -> tuple[int, int]:
    """Return the least count of a repeat, and how often it may be written out: `{2,5}` five times, `{2,}` three."""
    bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(repeat, repeat[1:-1]).split(",")
    least = int(bounds[0] or 0)
    if bounds[-1] and int(bounds[-1]) < least:
        raise _unreadable(f"the counts of {shorten(repeat)} are reversed")
    return least, max(int(bounds[-1] or least + 1), 1)


def _piece(token: str, ignores_case: bool = False) -> str:
    """Translate a token that is neither a repeat nor the edge of a group."""
    if token in ("[", "{", "\\"):
        raise _unreadable({"[": "a [ is not closed", "{": "a { starts no count", "\\": "it ends in a backslash"}[token])
    if token in (".", "|"):
        return token
    if token in _ANCHORS:
        return _ANCHORS[token]
    if token in _CLASS_ESCAPES:
        return f"[{token}--\\n]"
    if token.startswith("["):
        return _bracket(token, ignores_case)
    if _REFERENCE.fullmatch(token):
        return f"\\g<{token[1]}>"
    if regex.fullmatch(r"\\[A-Za-z0]", token):
        raise _unknown_escape(token)
    return regex.escape(token[-1], special_only=False)


def _bracket(token: str, ignores_case: bool) -> str:
    """Translate `[…]`, in which a backslash is itself unless a letter or an angle bracket follows."""
    if token[1] == token[-2] == ":" and token[2:-2] in _CLASSES:
        raise _unreadable(f"a class needs brackets of its own, as in [{token}]")
    is_negated = token.startswith("[^")
    members = [found[0] for found in _MEMBER.finditer(token[2 if is_negated else 1 : -1])]
    for line_end in (r"\n", r"\r"):
        if line_end in members and not is_negated:
            raise _unknown_escape(line_end)
    inside = "".join(_members(members, ignores_case))
    return f"[^{inside}\\n]" if is_negated else f"[[{inside}]--\\n]"


def _members(members: Sequence[str], ignores_case: bool) -> Iterator[str]:
    """Translate the characters, ranges and classes of a bracket."""
    is_class = [member in _CLASS_ESCAPES or member.startswith("[:") for member in members]
    for index, member in enumerate(members):
        if member == "-" and 0 < index < len(members) - 1 and not (is_class[index - 1] or is_class[index + 1]):
            yield "-" if index < 2 or members[index - 1] != "-" else r"\-"  # `[+--]` ends its range with a hyphen
        elif member.startswith("[:"):
            if member[2:-2] not in _CLASSES:
                raise _unreadable(f"there is no class {shorten(member)}")
            yield "[:alpha:]" if ignores_case and member in ("[:upper:]", "[:lower:]") else member
        elif member in (*_CLASS_ESCAPES, r"\n", r"\r"):
            yield member
        elif regex.fullmatch(r"\\[A-Za-z]", member):
            raise _unknown_escape(member)
        else:
            character = member[2:-2] if member.startswith(("[=", "[.")) else member[-1]
            if len(character) > 1:
                raise _unreadable(f"{shorten(member)} is not one character")
            yield f"\\U{ord(character):08x}"


def _require_word_edge(tokens: Sequence[str], index: int) -> None:
    r"""Refuse a `\<` or `\>` where no word can start or end, as in `List\<T\>`: the sign itself was meant."""
    before = next((token for token in reversed(tokens[:index]) if not _is_repeat(token)), "^")
    after = next((token for token in tokens[index + 1 :] if not _is_repeat(token)), "$")
    word, outside, group_edge = (after, before, "(") if tokens[index] == r"\<" else (before, after, ")")
    characters = string.printable + "".join(tokens)

    def matches(token: str, kind: str) -> bool:
        is_one_character = token not in ("(", ")", "|", *_ANCHORS) and not _REFERENCE.fullmatch(token)
        return is_one_character and bool(regex.search(f"(?V1)(?={kind}){_piece(token)}", characters))

    has_word = word == group_edge or matches(word, r"\w")
    if not (has_word and (outside in (group_edge, "|", "^", "$") or matches(outside, r"\W"))):
        message = f"{tokens[index]} is the edge of a word, and stands where there may be none"
        raise SearchFailed("bad-search", message, rf"write {tokens[index][1]} for the sign itself, or \b for the edge")


def _unknown_escape(escape: str) -> SearchFailed:
    if escape in (r"\n", r"\r"):
        message = f"{escape} matches nothing, since each line is searched without its ending"
        return SearchFailed("bad-search", message, rf"write $ for the end of a line, or \{escape} for those two signs")
    hint = rf"use \d, \s, \w, \b, \t or a class such as [[:alpha:]]; write \{escape} for those two signs"
    return SearchFailed("bad-search", f"{escape} has no meaning in a search", hint)


def _unreadable(reason: str) -> SearchFailed:
    return SearchFailed("bad-search", f"the regex cannot be read: {reason}", _SYNTAX_HINT)
