"""Where a text stands in a file, against the plainest way to tell."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.evidence.matching import MAX_PLACES, SourceText

WORDS = st.sampled_from(["a", "b", "ab", "aa", "long", "longer", "é", "x.y"])
SPACES = st.sampled_from([" ", "  ", "\n", "\r", "\r\n", "\n\n\t", "\u00a0", ""])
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
    inside = {offset for offset in range(1, len(whole)) if whole[offset - 1 : offset + 1].isalpha()}
    starts = [start for start in starts if not {start, start + len(needle)} & inside]
    return [(signs[start][1], signs[start + len(needle) - 1][1]) for start in starts[:MAX_PLACES]]


@settings(max_examples=200)
@given(TEXTS, TEXTS, st.integers(0, 30), st.integers(0, 30))
def test_every_place_is_found_with_its_lines(text, other, start, length):
    for quoted in (text[start : start + length], other):
        assert [place.lines for place in SourceText(text.encode()).find(quoted)] == places_by_hand(text, quoted)


CODE = SourceText(b"\xef\xbb\xbfone two\n\n  three\r\n \nfour five\nsix\xff\n")


def test_lines_end_at_a_line_feed():
    assert CODE.lines == ["one two", "", "  three\r", " ", "four five", "six\ufffd"]
    assert [SourceText(data).lines for data in (b"", b"\n", b"a\x0cb")] == [[], [""], ["a\x0cb"]]


def test_a_file_holds_the_ranges_from_its_first_line_to_its_last():
    ranges = [(1, 6), (6, 6), (0, 1), (6, 7), (3, 2)]
    assert [CODE.holds([(1, 1), each]) for each in ranges] == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("ranges", "text"),
    [
        ([(5, 5), (1, 1)], "one two four five"),
        ([(1, 3), (3, 5)], "one two three four five"),
        ([(1, 3), (1, 1)], "one two three"),
    ],
)
def test_ranges_are_read_in_order_and_each_line_once(ranges, text):
    assert CODE.within(ranges).text == text


@pytest.mark.parametrize(
    ("text", "quoted", "places"),
    [
        ("disallow_guests = True", "allow_guests = True", 0),
        ("not_signed", "signed", 0),
        ("WAIT = 250", "WAIT = 25", 0),
        ("WAIT = 2.5", "WAIT = 2", 0),
        ("WAIT = 2.5", "5", 0),
        ("Wait 2. Then go", "Wait 2", 1),
        ("pair(2,5)", "pair(2", 1),
        ("size = 4\nsize = 40", "size = 4", 1),
        ("aaa aa aaaa", "aa", 1),
        ("naïve", "ve", 0),
        ("cafe\u0301", "cafe", 0),
        ("किताब", "ताब", 0),
        ("нельзя", "льзя", 0),
        ("⚠\ufe0fCareful", "Careful", 1),
        (r'"Done.\nAll kept"', "All kept", 1),
        (r'"Done\tnow"', r"Done\t", 1),
        (r'"\x1bOK\u00a0go"', "OK", 1),
        (r'"\x1bOK\u00a0go"', "go", 1),
        (r'"C:\\news"', "ews", 0),
        (r"App\Users", "sers", 0),
        ("缓存不会过期", "不会", 1),
        ("これはサーバーです", "サーバ", 1),
        ("使用cache保存", "cache", 1),
        ("ภาษาไทย", "ไทย", 1),
        ("You can't undo it.", "You can", 0),
        ("YOU CAN’T UNDO IT.", "YOU CAN’", 0),
        ("You can't undo it.", "t undo it", 0),
        ("the admin's token", "the admin", 1),
        ("x in'text'", "x in", 1),
        ("up to 1,000,000 rows", "up to 1,000", 0),
        ("up to 1,000,000 rows", "000 rows", 0),
        ("up to 12,500 rows", "up to 12", 0),
        ("up to 1,000, or more", "up to 1,000", 1),
        ("alice,30,100", "alice,30", 1),
        ("range(1,1000)", "range(1", 1),
    ],
)
def test_a_match_begins_and_ends_at_the_edge_of_a_word(text, quoted, places):
    assert len(SourceText(text.encode()).find(quoted)) == places


def test_a_place_lies_only_on_the_lines_that_it_was_looked_for_in():
    ranges = [(1, 1), (5, 6)]
    [place] = CODE.find("two four", ranges)
    assert (place.lines, place.quoted_lines(ranges), place.quoted_lines([])) == ((1, 5), [(1, 1), (5, 5)], [(1, 5)])
    assert place.quoted_lines([(2, 3), (6, 6)]) == [(2, 3)]


@pytest.mark.parametrize(
    ("quoted", "line"),
    [
        ("total = price * cont", 5),
        ("def second():\nreturn value + 1", 4),
        ("def first():\nreturn value + 2", 2),
        ("def first():\nreturn value + 1\ndef second():\nreturn nothing", 4),
        ("total = PRICE * count", 5),
        ("(PRICE, count)", None),
        ("x + 2", 4),
        ("total = price * count\nquiz", None),
        ("unrelated", None),
    ],
)
def test_the_closest_line_is_where_the_quotation_departs(quoted, line):
    code = b"def first():\n  return value + 1\ndef second():\n  return value + 2\ntotal = price * count\n"
    assert SourceText(code).closest(quoted) == line
