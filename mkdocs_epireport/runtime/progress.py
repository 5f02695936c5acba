"""A progress bar on standard error, shown only on a terminal."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

from mkdocs_epireport.model.wording import inert

_display = threading.Lock()


@contextlib.contextmanager
def progress(activity: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar, and yield the function that counts one step. A single step or a nested bar shows nothing."""
    if total in (0, 1) or not sys.stderr.isatty() or _is_worker() or not _display.acquire(blocking=False):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(inert(activity), total=total)
            yield lambda: bar.advance(task)
    finally:
        _display.release()


def _is_worker() -> bool:
    import multiprocessing  # slow to load

    return multiprocessing.parent_process() is not None
