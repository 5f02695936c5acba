"""The figures as the Markdown of docs/speed.md."""

from typing import NamedTuple

from tests.benchmark.rows import LARGEST, MAX_MEMORY, OF_PAGEFIND, PLAIN, ROWS


class Figure(NamedTuple):
    value: float
    memory: float  # MB, at its peak
    ratio: float | None  # of a time, to the plain build


class Target(NamedTuple):
    title: str
    value: float
    limit: float
    aim: float | None = None
    unit: str = ""

    @property
    def is_missed(self):
        return self.value > self.limit


def number(value):
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"


def table(headers, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headers, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(headers) - 1), *lines[1:]]) + "\n"


def targets_of(figures):
    """`figures` go by size, and then by title."""
    for row in ROWS:
        for size, (limit, aim) in (row.targets or {}).items():
            if found := figures.get(size, {}).get(row.title):
                value, unit = (found.ratio, "") if row.unit == "s" else (found.value, f" {row.unit}")
                yield Target(f"{row.title}, at {size}", value, limit, aim, unit)
    if size := max((size for size in figures if size <= LARGEST), default=None):
        yield Target(f"Memory, at {size}", _memory(figures[size]), MAX_MEMORY, unit=" MB")


def of_targets(targets):
    def row(target):
        measured = f"{target.value:.3g}{target.unit}" + " **missed**" * target.is_missed
        return target.title, measured, f"{target.limit}{target.unit}", target.aim or ""

    return table(["Target", "Measured", "At most", "Aim"], map(row, targets))


def of_figures(figures):
    def cell(row, found):
        ratio = f" ({number(found.ratio)})" if found and found.ratio and row is not PLAIN else ""
        return f"{number(found.value)} {row.unit}{ratio}" if found else ""

    rows = [[row.title, *(cell(row, each.get(row.title)) for each in figures.values())] for row in ROWS]
    memory = [
        [
            "With Pagefind: peak of memory",
            *(f"{each[OF_PAGEFIND[0].title].memory:.0f} MB" for each in figures.values()),
        ],
        ["Without it: peak of memory", *(f"{_memory(each):.0f} MB" for each in figures.values())],
    ]
    return table(["Analyses", *figures], [*(row for row in rows if any(row[1:])), *memory])


def _memory(of_size):
    others = [row.title for row in (PLAIN, *OF_PAGEFIND)]
    return max(found.memory for title, found in of_size.items() if title not in others)
