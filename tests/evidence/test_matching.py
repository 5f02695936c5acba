"""Where a text stands in a file, against the plainest way to tell."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.evidence.matching import MAX_PLACES, SourceText

WORDS = st.sampled_from(["a", "b", "ab", "aa", "long", "longer", "é", "x.y"])
SPACES = st.sampled_from([" ", "  ", "\n", "\r\n", "\n\n\t", "\u00a0", ""])
TEXTS = st.lists(st.tuples(WORDS, SPACES).map("".join), min_size=1, max_size=14).map("".join)


def places_by_hand(text, quoted):
    """Each character of the squeezed text is paired with its line."""
    signs = [
        (sign, number)
        for number, line in enumerate(text.split("\n"), 1)
        for word in line.split()
        for sign in f"{word} "
    ]
    whole, needle = "".join(sign for sign, _ in signs), " ".join(quoted.split())
    starts = [start for start in range(len(whole)) if needle and whole.startswith(needle, start)]
    return [(signs[start][1], signs[start + len(needle) - 1][1]) for start in starts[:MAX_PLACES]]


@settings(max_examples=400)
@given(TEXTS, TEXTS, st.integers(0, 30), st.integers(0, 30))
def test_every_place_is_found_with_its_lines(text, other, start, length):
    for quoted in (text[start : start + length], other):
        assert [place.lines for place in SourceText(text.encode()).find(quoted)] == places_by_hand(text, quoted)
