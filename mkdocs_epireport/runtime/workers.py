"""Worker processes, which spread the work on many analyses over the processors."""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

N = TypeVar("N")
T = TypeVar("T")

# With fewer names, starting the workers takes longer than they save.
MIN_NAMES = {"fork": 4, "spawn": 12}

_MAX_WORKERS = 8
_work: Callable[[Any], Any]


def in_order(work: Callable[[N], T], names: Sequence[N]) -> Iterator[T]:
    """Like `map`, but start the work at once in worker processes, where they are available and worth starting."""
    size = min(processors(), len(names), _MAX_WORKERS)
    if processors() < 2 or len(names) < min(MIN_NAMES.values()):
        return map(work, names)
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork is safe only on Linux, and while this is the only thread.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    method = "fork" if may_fork and multiprocessing.get_start_method(allow_none=True) != "spawn" else "spawn"
    if (
        len(names) < MIN_NAMES[method]
        or multiprocessing.parent_process()
        or not (method == "fork" or _can_be_pickled(work))
    ):
        return map(work, names)
    try:
        pool = ProcessPoolExecutor(size, multiprocessing.get_context(method), _become_worker, (work,))
    except (NotImplementedError, OSError):  # a system without semaphores
        return map(work, names)
    with _without_main_module():
        return _results(pool, pool.map(_do_work, names))


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Raise the collector's threshold. A model has many objects and few cycles, and collecting would slow it a lot."""
    gc.set_threshold(200_000)


def _can_be_pickled(work: object) -> bool:
    """Whether `work` can go to a spawned worker. A site's Markdown extensions may hold a lambda from a hook."""
    import pickle

    try:
        pickle.loads(pickle.dumps(work))
    except Exception:
        return False
    return True


@contextlib.contextmanager
def _without_main_module() -> Iterator[None]:
    """Hide `__main__` while workers start, since a spawned worker would run the user's script again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _results(pool: "ProcessPoolExecutor", results: Iterator[T]) -> Iterator[T]:
    try:
        yield from results
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """End this worker when its parent ends, even by SIGKILL. Otherwise it would wait for work for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do_work(name: object) -> Any:
    return _work(name)
