"""What is measured, in this order, and its targets."""

import shutil
from collections.abc import Callable, Container
from typing import NamedTuple

from tests.benchmark import editing, searching
from tests.benchmark.sites import BUILD, CHECK, Sites, megabytes, quickest

LARGEST = 240  # analyses, as in the largest known collection
MAX_MEMORY = 500  # MB, up to that size


class Row(NamedTuple):
    title: str
    measure: Callable[[Sites], float]
    # For a number of analyses: the limit, and what is aimed for. Those of a time are ratios to the plain build.
    targets: dict[int, tuple[float, float | None]] | None = None
    sizes: Container[int] | None = None  # None: all
    unit: str = "s"


def plain_build(sites):
    return quickest(sites.plain, BUILD, lambda: shutil.rmtree(sites.plain / "site", ignore_errors=True))


def size_of_site(sites):
    return megabytes(sites.ours / "site")


# It takes minutes at the largest size, where no target is a ratio.
PLAIN = Row("Plain build", plain_build, sizes=range(LARGEST))
OF_PAGEFIND = [
    Row("With Pagefind: build, after one edit", searching.build_with_pagefind),
    Row("With Pagefind: size of the site", size_of_site, {LARGEST: (750, None)}, unit="MB"),
    Row("With Pagefind: a first result", searching.download_until_first_result, {LARGEST: (5, None)}, unit="MB"),
]
ROWS = [
    PLAIN,
    Row("`check`, no cache", lambda sites: quickest(sites.ours, CHECK, sites.drop_cache), {100: (0.10, 0.05)}),
    Row("`check`, after one edit", lambda sites: quickest(sites.ours, CHECK, sites.edit), {100: (0.03, 0.01)}),
    Row("`check`, nothing changed", lambda sites: quickest(sites.ours, CHECK), {1: (0.40, 0.20)}),
    Row("Build, no cache", lambda sites: quickest(sites.ours, BUILD, sites.drop_cache), {100: (0.75, 0.50)}),
    Row("Build, after one edit", lambda sites: quickest(sites.ours, BUILD, sites.edit), {100: (0.25, 0.10)}),
    Row("Size of the site", size_of_site, {LARGEST: (750, None)}, unit="MB"),
    Row("Size of the search index", lambda sites: megabytes(sites.ours / "site/search/search_index.json"), unit="MB"),
    Row("`serve`, save to page", Sites.save_to_page, {100: (0.01, 0.003)}),
    Row("`lsp`, keystroke to findings", editing.keystroke_to_findings, {100: (0.005, None)}),
    Row("`lsp`, keystroke to completion", editing.keystroke_to_completion, {100: (0.0016, None)}),
    *OF_PAGEFIND,
]
