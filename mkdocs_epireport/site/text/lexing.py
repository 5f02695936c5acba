"""The tokens that a Pygments lexer gives, found sooner.

At each place Pygments tries the rules of a state one by one. Here neighbouring rules are one pattern.
It reads `_tokens`, the table that Pygments makes of a lexer's rules.
"""

import functools
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple, TypeAlias

from pygments import token
from pygments.lexer import Lexer, RegexLexer

# In a larger pattern, these would refer to another group or act on other rules.
_STANDS_ALONE = re.compile(r"\\[1-9]|\(\?(?:[P(]|[a-z]+\))")
_LONGEST_JOINED = 1000  # a class of all Unicode letters is slow to compile again

_Match: TypeAlias = Callable[[str, int], re.Match[str] | None]


class _Rule(NamedTuple):
    match: Any  # a method of its pattern
    action: Any  # a kind of token, a function that gives tokens, or None
    next_state: int | str | tuple[str, ...] | None


def tokens(lexer: Lexer, text: str) -> Iterator[tuple[token._TokenType, str]]:
    if type(lexer).get_tokens_unprocessed is not RegexLexer.get_tokens_unprocessed:
        yield from ((kind, value) for _, kind, value in lexer.get_tokens_unprocessed(text))
        return
    states, offset = ["root"], 0
    patterns = _patterns(lexer, "root")
    while offset < len(text):
        for match, rules in patterns:
            if found := match(text, offset):
                own_match, action, next_state = rules[(found.lastindex or 0) if len(rules) > 1 else 0]
                if type(action) is token._TokenType:
                    yield action, found[0]
                elif action:
                    yield from ((kind, value) for _, kind, value in action(lexer, own_match(text, offset)))
                if next_state is not None:
                    _change_state(states, next_state)
                    patterns = _patterns(lexer, states[-1])
                offset = found.end()
                break
        else:
            if text[offset] == "\n":
                states, patterns = ["root"], _patterns(lexer, "root")
            yield token.Whitespace if text[offset] == "\n" else token.Error, text[offset]
            offset += 1


def _change_state(states: list[str], next_state: int | str | tuple[str, ...]) -> None:
    """A number is how many states to leave, below zero. The first is never left."""
    for step in next_state if isinstance(next_state, tuple) else (next_state,):
        if isinstance(step, int) or step == "#pop":
            del states[max(len(states) + (step if isinstance(step, int) else -1), 1) :]
        else:
            states.append(states[-1] if step == "#push" else step)


@functools.lru_cache(maxsize=1024)
def _patterns(lexer: Any, state: str) -> list[tuple[_Match, dict[int, _Rule]]]:
    """Each with its rules, by the number of the empty group that ends a rule's part of it."""
    patterns: list[tuple[_Match, dict[int, _Rule]]] = []
    for can_join, neighbours in groupby(map(_Rule._make, lexer._tokens[state]), key=_can_join):
        rules = list(neighbours)
        if can_join and len(rules) > 1:
            own = [rule.match.__self__ for rule in rules]
            joined = re.compile("|".join(f"(?:{each.pattern})()" for each in own), lexer.flags)
            patterns.append((joined.match, dict(zip(accumulate(each.groups + 1 for each in own), rules, strict=True))))
        else:
            patterns += [(rule.match, {0: rule}) for rule in rules]
    return patterns


def _can_join(rule: _Rule) -> bool:
    own: re.Pattern[str] = rule.match.__self__
    return len(own.pattern) <= _LONGEST_JOINED and not (own.flags & re.VERBOSE or _STANDS_ALONE.search(own.pattern))
