"""The time of one command, and the memory of all that the benchmark has started."""

import contextlib
import subprocess
import sys
import threading
import time

import psutil


def timed(site, *command):
    """Seconds, and the last line that it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=site, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    seconds, last_line = time.perf_counter() - started, done.stdout.strip().rpartition("\n")[2]
    # A real set may have findings, but a run that checked nothing is no measurement.
    if done.returncode and " verified: " not in last_line:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}")
    return seconds, last_line


def with_memory(measure):
    """Its result, and the peak of the memory that its processes hold together, in MB.

    Memory is sampled twice a second, since each look takes processor time from them.
    """
    peaks, done = [0], threading.Event()

    def sample():
        while not done.wait(0.5):
            with contextlib.suppress(psutil.Error):
                family = [each.memory_full_info() for each in psutil.Process().children(recursive=True)]
                peaks.append(sum(getattr(memory, "pss", memory.rss) for memory in family))

    threading.Thread(target=sample).start()
    try:
        return measure(), max(peaks) / 1e6
    finally:
        done.set()
