"""Which copies of a file's lines verify, which differ and where, and which are no excerpts at all."""

import pytest

from mkdocs_epireport.evidence.excerpt_matching import Copy
from mkdocs_epireport.evidence.matching import SourceText

QUEUE = """\
class Queue:
    def push(self, job):
        if job.urgent:
            self.log("two  spaces")
            self.jobs.insert(0, job)
        self.size += 1

        return self.size

    def drain(
        self,
    ):
# a comment at the margin
        self.jobs.clear()
        return self.size
"""
TEXT = SourceText(QUEUE.encode())


def verdict(written, *linked, text=TEXT):
    copy = Copy(written, "src/queue.py", text)
    if place := copy.at_link(linked):
        return list(place.pieces)
    return (copy.difference.cause, copy.difference.position) if copy.is_of_file else None


@pytest.mark.parametrize(
    ("written", "pieces"),
    [
        ("self.size += 1\nreturn self.size", [(6, 8)]),
        ("\n  self.size  +=\t1  \n\n\n  return self.size\n", [(6, 8)]),
        ("def push(self, job):\n\tif job.urgent:", [(2, 3)]),
        ("self.jobs.insert(0, job)\n        self.size += 1", [(5, 6)]),
        ("def push(self, job):\n  # ...\n  return self.size\n…", [(2, 2), (8, 8)]),
        ("def drain(\n    /* ... */\n    self.jobs.clear()", [(10, 10), (14, 14)]),
        ("self.size += 1\n...\nself.jobs.clear()", [(6, 6), (14, 14)]),
        ("6: self.size += 1\n7:\n8: return self.size", [(6, 8)]),
        ("8         return self.size\n9\n10    def drain(", [(8, 10)]),
        (" 8 |     return self.size\n10 | def drain(", [(8, 10)]),
        ("15: return self.size", [(15, 15)]),
        ("    self.size += 1\n@>  return self.size", [(6, 8)]),
        ("self.size += 1\n@> return self.size", [(6, 8)]),
        ("    self.size += 1\n@audit>    return self.size", [(6, 8)]),
        ("self.size += 1  # <-- @audit\n>> return self.size <<@", [(6, 8)]),
        ("File: src/queue.py\n6:     self.size += 1\n8:@>   return self.size", [(6, 8)]),
        ("# queue.py\nself.size += 1", [(6, 6)]),
        ("// https://example.org/src/queue.py\nself.size += 1", [(6, 6)]),
        ('if job.urgent:\n@> self.log("two  spaces")\n            self.jobs.insert(0, job)', [(3, 5)]),
    ],
)
def test_a_true_copy_verifies(written, pieces):
    assert verdict(written) == pieces


@pytest.mark.parametrize(
    ("written", "cause", "line"),
    [
        ('def push(self, job):\n  if job.urgent:\n    self.log("two spaces")', "text", 2),
        ("self.size -= 1\nreturn self.size\ndef drain(", "text", 0),
        ("self.size += 1\nreturn self.size\ndef drain", "text", 2),
        ("self.size += 1  # never\nreturn self.size\ndef drain(", "text", 0),
        ("# self.size += 1\nreturn self.size\ndef drain(", "text", 0),
        ("# other.py\nself.size += 1\nreturn self.size", "text", 0),
        ("self.size += 1\nreturn self.size\nhttps://example.org/jobs", "text", 2),
        (f"self.size += 1\nreturn self.size\nsource: https://example.org/archive/{'a' * 40}.zip", "text", 2),
        ("# ueue.py\nself.size += 1\nreturn self.size", "text", 0),
        ("self.jobs.insert(0, job)\nself.size += 1\n  > return self.size", "text", 2),
        ("6: self.size += 1\n5:\n8: return self.size", "text", 1),
        ("if job.urgent:\n    self.jobs.insert(0, job)", "not-next", 1),
        ("self.size += 1\n...\nif job.urgent:", "order", 2),
        ("self.jobs.clear()\nreturn self.size\nself.size += 1", "order", 2),
        ("6: self.size += 1\n7: return self.size", "number", 1),
        ('if job.urgent:\n  self.log("two  spaces")\n  self.jobs.insert(0, job)\n  self.size += 1', "nesting", 3),
        ('if job.urgent:\n  self.log("two  spaces")\nself.jobs.insert(0, job)', "nesting", 2),
        ("class Queue:\ndef push(self, job):", "nesting", 1),
        ("    self.size += 1\nreturn self.size", "nesting", 1),
        ('if job.urgent:\n    self.log("two  spaces")\n@> self.jobs.insert(0, job)', "nesting", 2),
        ("def push(self, job):\n    ...\n    self.jobs.clear()", "nesting", 2),
    ],
)
def test_a_copy_that_says_something_else_differs(written, cause, line):
    assert verdict(written) == (cause, line)


@pytest.mark.parametrize(
    "written",
    [
        "pytest -k queue",
        "...",
        "self.size += 1\nself.save()",
        "):\n):\nself.save()",
        "self.size += 1\n+self.save()\nreturn self.size",
        "-self.size += 1\nreturn self.size\ndef drain(",
    ],
)
def test_another_block_is_no_excerpt(written):
    assert verdict(written) is None


def test_the_linked_lines_pick_the_place():
    assert [verdict("return self.size", lines) for lines in ((7, 8), (15, 15))] == [[(8, 8)], [(15, 15)]]
    assert verdict("class Queue:\n  ...\n  return self.size", (15, 15)) == [(1, 1), (15, 15)]
    assert verdict("return self.size", (1, 7)) == ("elsewhere", 0)


def test_a_line_of_the_file_is_code_whatever_it_looks_like():
    text = SourceText(b"\xef\xbb\xbfqueue.py\r\n1: one\r\n> two\r\n")
    assert verdict("queue.py\n1: one\n> two", text=text) == [(1, 3)]


def test_a_copy_with_endless_places_is_given_up():
    assert verdict("x\n...\n" * 50 + "y", text=SourceText(b"x\n" * 5000)) == ("too-common", 0)
