"""The figures as the Markdown of docs/speed.md."""

from typing import NamedTuple

from tests.benchmark.rows import GUARDED, LARGEST, MAX_MEMORY, OF_PAGEFIND, PLAIN, ROWS


class Figure(NamedTuple):
    value: float
    memory: float  # MB, at its peak
    ratio: float | None  # of a time, to the plain build


class Guard(NamedTuple):
    title: str
    value: float
    limit: float


def number(value):
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"


def table(headers, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headers, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(headers) - 1), *lines[1:]]) + "\n"


def guards_of(figures):
    """The measured figures that have a limit. `figures` go by size, and then by title."""
    for row in ROWS:
        if row.limit and GUARDED in figures:
            yield Guard(f"{row.title}, at {GUARDED}", figures[GUARDED][row.title].ratio, row.limit)
    if size := max((size for size in figures if size <= LARGEST), default=None):
        yield Guard(f"Memory in MB, at {size}", _memory(figures[size]), MAX_MEMORY)


def of_guards(guards):
    return table(["Guard", "Measured", "At most"], ((each.title, f"{each.value:.3g}", each.limit) for each in guards))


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
