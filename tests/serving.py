"""A real `mkdocs serve` on a free port of this machine."""

import contextlib
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from tests.support import mkdocs_command

_ON_WINDOWS = sys.platform == "win32"
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, patience=60, explain=str):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, port, log, patience):
        self.url, self._log, self._patience = f"http://127.0.0.1:{port}/", log, patience

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def answer(self, path):
        """The status and the text."""
        try:
            response = _direct.open(self.url + path, timeout=self._patience)
        except urllib.error.HTTPError as error:
            response = error
        except urllib.error.URLError:
            return None, ""
        with response:
            return response.status, response.read().decode(errors="replace")

    def get(self, path):
        """The page, or nothing where there is none."""
        status, text = self.answer(path)
        return text if status == 200 else ""

    def wait_for(self, path, text):
        eventually(lambda: text in self.get(path), self._patience, lambda: self.log)

    def wait_for_log(self, text):
        eventually(lambda: text in self.log, self._patience, lambda: self.log)


@contextlib.contextmanager
def served(site, *arguments, patience=60):
    port = free_port()
    command = [*mkdocs_command(), "serve", "-a", f"127.0.0.1:{port}", *arguments]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=site, stdout=log, stderr=log, preexec_fn=None if _ON_WINDOWS else _heed_interrupts
        )
        server = Server(port, Path(log.name), patience)
        try:
            eventually(lambda: process.poll() is not None or server.get("sitemap.xml"), patience, lambda: server.log)
            assert process.poll() is None, server.log
            yield server
        finally:
            process.send_signal(signal.SIGTERM if _ON_WINDOWS else signal.SIGINT)
            process.wait(patience)


def _heed_interrupts():
    """A background job inherits them as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
