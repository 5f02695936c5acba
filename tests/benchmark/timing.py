"""The time and the memory of one command."""

import contextlib
import sys
import tempfile
import threading
import time

import psutil


def timed(site, *command):
    """Seconds, and the peak of the memory that the process and its workers hold together, in MB.

    Memory is sampled twice a second, since each look takes processor time from the command.
    """
    peak, started = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen([sys.executable, "-m", *command], cwd=site, stdout=log, stderr=log)
        done = threading.Event()

        def sample():
            nonlocal peak
            while not done.wait(0.5):
                with contextlib.suppress(psutil.Error):
                    family = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
                    peak = max(peak, sum(getattr(memory, "pss", memory.rss) for memory in family))

        threading.Thread(target=sample).start()
        process.communicate()
        seconds = time.perf_counter() - started
        done.set()
        log.seek(0)
        output = log.read().decode(errors="replace")
    # A real set may have findings, but a run that checked nothing is no measurement.
    if process.returncode and " verified: " not in output.strip().rpartition("\n")[2]:
        sys.exit(f"{' '.join(command)} failed:\n{output[-2000:]}")
    return seconds, peak / 1e6, output
