"""Whether a passage is the same code in two versions of a file: by its words, its nesting and its surroundings."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols.languages import language_of
from mkdocs_epireport.evidence.symbols.lookup import outline_of
from mkdocs_epireport.evidence.symbols.outline import Outline
from mkdocs_epireport.model.citations import Lines

_WORD_OR_SIGN = re.compile(r"\w+|\S")
# A comment, or a line that goes on with a statement above it, neither ends a block nor starts one.
_NO_STATEMENT = ("#", "//", ")", "]", "}", "{")
_MAY_OPEN_PYTHON_BLOCK = re.compile(r"[:(\[{\\]")

_Name = tuple[str, ...]


class FileVersion:
    """A file at one commit, with the blocks and definitions that its lines lie in."""

    def __init__(self, path: str, text: SourceText) -> None:
        self.path = path
        self.text = text
        language = language_of(path)
        self.language = language.name if language else None

    def passage(self, ranges: Sequence[Lines]) -> "CodePassage":
        return CodePassage(self, ranges)

    def line(self, number: int) -> str:
        return self.text.lines[number - 1]

    def words(self, number: int) -> list[str]:
        return _WORD_OR_SIGN.findall(self.line(number))

    def is_blank(self, number: int) -> bool:
        """Tell whether the file has this line, with nothing on it."""
        return 0 < number <= len(self.text.lines) and not self.words(number)

    def openers(self, number: int) -> Iterator[int]:
        """Yield the lines that a line is indented under, innermost first."""
        while number := self._parents.get(number, 0):
            yield number

    def definition_at(self, number: int) -> _Name:
        """Name the innermost definition or section at a line. With no outline, the lines it is indented under do."""
        if self._outline is None:
            return tuple(self.line(opener).strip() for opener in self.openers(number))
        declared = (each for each in self._outline.definitions if not each.is_implied)
        holding = [each for each in declared if each.lines[0] <= number <= each.lines[1]]
        return min(holding, key=lambda each: each.lines[1] - each.lines[0]).name if holding else ()

    def defines(self, name: _Name) -> bool:
        if self._outline is None:
            return set(name) <= {line.strip() for line in self.text.lines}
        return any(each.name == name for each in self._outline.definitions)

    @cached_property
    def _outline(self) -> Outline | None:
        """The outline, unless the file does not parse: it may then lack a definition, or misplace one."""
        outline = outline_of(self.path, self.text)
        if isinstance(outline, Outline) and not (outline.broken_lines or outline.doubtful_lines):
            return outline
        return None

    @cached_property
    def _parents(self) -> dict[int, int]:
        parents = {}
        blocks = [(-1, 0)]  # the indentation and the number of each line that is open
        for number, line in enumerate(self.text.lines, 1):
            if code := line.lstrip():
                width = len(line[: -len(code)].expandtabs())
                parents[number] = next(opener for outer, opener in reversed(blocks) if outer < width)
                if not code.startswith(_NO_STATEMENT):
                    while blocks[-1][0] >= width:
                        blocks.pop()
                    if self.language != "python" or _MAY_OPEN_PYTHON_BLOCK.search(code):
                        blocks.append((width, number))
        return parents


class CodePassage:
    """Some lines of a file at one commit. Blank lines are no part of it."""

    def __init__(self, file: FileVersion, ranges: Sequence[Lines]) -> None:
        self._file = file
        self.words: list[str] = []  # and signs
        self._starts: dict[int, int] = {}  # the number of each line, by how many words come before it
        for number in sorted({number for first, last in ranges for number in range(first, last + 1)}):
            if words := file.words(number):
                self._starts[len(self.words)] = number
                self.words += words
        self._numbers = list(self._starts.values())

    @property
    def lines(self) -> Lines | None:
        """Its first and its last line, unless all were blank."""
        return (self._numbers[0], self._numbers[-1]) if self._numbers else None

    def is_nested_like(self, other: "CodePassage") -> bool:
        """Say whether each line is nested as deeply as in a passage with the same words.

        Only lines that start at the same word in both are compared, so that wrapping a long line changes nothing.
        """
        shared = sorted(self._starts.keys() & other._starts.keys())
        if self._depths(shared) == other._depths(shared):
            return True
        nests_by_braces = self._file.language not in (None, "python", "ruby", "bash", "scala")
        return nests_by_braces and self._open_braces() == other._open_braces()

    def is_placed_like(self, other: "CodePassage") -> bool:
        """Say whether both have the same neighbouring lines, or lie in definitions of the same name."""
        if self._neighbours == other._neighbours:
            return True
        return bool(self._definitions) and self._definitions == other._definitions

    def has_changed_definition(self, later: "CodePassage") -> bool:
        """Say whether the later passage lies in another definition, rather than in the same one under a new name."""
        if self.is_placed_like(later):
            return False
        left, entered = self._definitions - later._definitions, later._definitions - self._definitions
        return any(map(later._file.defines, left)) or any(map(self._file.defines, entered))

    def _depths(self, starts: Collection[int]) -> list[int]:
        compared = [self._starts[start] for start in starts]
        wrapped = set(self._numbers).difference(compared)
        return [sum(opener not in wrapped for opener in self._file.openers(number)) for number in compared]

    def _open_braces(self) -> int:
        above = "".join(self._file.text.lines[: self._numbers[0] - 1])
        return above.count("{") - above.count("}")

    @cached_property
    def _neighbours(self) -> list[list[str]]:
        """The words of the nearest line above and of the nearest below that is not blank."""
        if not self._numbers:
            return []
        sides = range(self._numbers[0] - 1, 0, -1), range(self._numbers[-1] + 1, len(self._file.text.lines) + 1)
        return [next(filter(None, map(self._file.words, side)), []) for side in sides]

    @cached_property
    def _definitions(self) -> set[_Name]:
        """The definitions in which it starts and ends."""
        return {self._file.definition_at(number) for number in self._numbers[:1] + self._numbers[-1:]} - {()}
