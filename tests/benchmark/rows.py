"""What is measured, in this order, and the limits that guard against a step back."""

import shutil
from collections.abc import Callable, Container
from typing import NamedTuple

from tests.benchmark import editing, searching
from tests.benchmark.sites import BUILD, CHECK, Sites, megabytes, quickest

GUARDED = 100  # analyses, at which the limits of time hold
LARGEST = 240  # analyses, as in the largest known collection
MAX_MEMORY = 500  # MB, up to that size


class Row(NamedTuple):
    title: str
    measure: Callable[[Sites], float]
    limit: float | None = None  # as a ratio to the plain build, at GUARDED analyses
    sizes: Container[int] | None = None  # None: all
    unit: str = "s"


def plain_build(sites):
    return quickest(sites.plain, BUILD, lambda: shutil.rmtree(sites.plain / "site", ignore_errors=True))


def size_of_site(sites):
    return megabytes(sites.ours / "site")


# It takes minutes at the largest size, where no time has a limit.
PLAIN = Row("Plain build", plain_build, sizes=range(LARGEST))
OF_PAGEFIND = [
    Row("With Pagefind: build, after one edit", searching.build_with_pagefind),
    Row("With Pagefind: size of the site", size_of_site, unit="MB"),
    Row("With Pagefind: a first result", searching.download_until_first_result, unit="MB"),
]
ROWS = [
    PLAIN,
    Row("`check`, no cache", lambda sites: quickest(sites.ours, CHECK, sites.drop_cache), limit=0.19),
    Row("`check`, after one edit", lambda sites: quickest(sites.ours, CHECK, sites.edit), limit=0.03),
    Row("`check`, nothing changed", lambda sites: quickest(sites.ours, CHECK)),
    Row("`diff`, after one edit", Sites.diff_after_one_edit),
    Row("Build, no cache", lambda sites: quickest(sites.ours, BUILD, sites.drop_cache), limit=0.9),
    Row("Build, after one edit", lambda sites: quickest(sites.ours, BUILD, sites.edit), limit=0.25),
    Row("Size of the site", size_of_site, unit="MB"),
    Row("Size of the search index", lambda sites: megabytes(sites.ours / "site/search/search_index.json"), unit="MB"),
    Row("`serve`, save to page", Sites.save_to_page, limit=0.01),
    Row("`lsp`, keystroke to findings", editing.keystroke_to_findings),
    Row("`lsp`, keystroke to completion", editing.keystroke_to_completion),
    *OF_PAGEFIND,
]
