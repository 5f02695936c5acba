"""Work spread over the processors, one analysis at a time."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

N = TypeVar("N")
T = TypeVar("T")

_MIN_NAMES = 4
_MAX_WORKERS = 8
_work: Callable[[Any], Any]


def in_order(work: Callable[[N], T], names: Sequence[N]) -> Iterator[T]:
    """`map`, with the workers already started.

    Workers are forked, so `work` may hold anything. That is safe only on Linux and while this is the
    only thread; anywhere else the work is done here.
    """
    if sys.platform != "linux" or threading.active_count() > 1 or len(names) < _MIN_NAMES:
        return map(work, names)
    size = min(len(os.sched_getaffinity(0)), len(names), _MAX_WORKERS)
    if size < 2:
        return map(work, names)
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _become_worker, (work,))
    return _results(pool, pool.map(_do, names))


def _results(pool: ProcessPoolExecutor, results: Iterator[T]) -> Iterator[T]:
    try:
        yield from results
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # A model has many small objects and few cycles: looking for garbage often would take a third of the time.
    gc.freeze()
    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(name: object) -> Any:
    return _work(name)
