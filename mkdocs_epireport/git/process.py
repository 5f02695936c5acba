"""Running git so that it never prompts, never fetches unasked and never outlives this process."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mkdocs_epireport.model.errors import CannotRun

_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    # Without it, a dumb server makes git start itself again without end.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
# A hook's variables would turn every command on the user's repository.
_HOOK_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_environment_lock = threading.Lock()


class GitMissing(CannotRun):
    def __init__(self) -> None:
        super().__init__("git is not installed: install it, and put it on PATH")


class GitFailed(Exception):
    def __init__(self, said: str, output: bytes = b"") -> None:
        super().__init__(said)
        self.said = said
        self.output = output

    @property
    def last_words(self) -> str:
        lines = self.said.strip().splitlines() or ["git failed"]
        return next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])


class GitTimedOut(GitFailed):
    pass


def gitpython() -> Any:
    """Imported late: it is slow to load, and fails where there is no git."""
    try:
        import git
    except ImportError as error:
        raise GitMissing from error
    return git


def run_git(
    arguments: Sequence[str], *, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float | None = None
) -> bytes:
    """With a `timeout` git may use the network, and runs in a process group that can be ended whole."""
    git = gitpython()
    with _without_hook_variables():
        running = git.Git().execute(
            [git.Git.GIT_PYTHON_GIT_EXECUTABLE or "git", *arguments],
            as_process=True,
            istream=subprocess.PIPE,
            env={**_ENVIRONMENT, **(env or {})},
            start_new_session=timeout is not None,
        )
    process: subprocess.Popen[bytes] = running.proc
    with _ended_with_us(process) if timeout else contextlib.nullcontext():
        try:
            output, said = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired as error:
            raise GitTimedOut(f"no result within {timeout:g} seconds") from error
    if process.returncode:
        raise GitFailed(said.decode(errors="replace"), output)
    return output


@contextlib.contextmanager
def _without_hook_variables() -> Iterator[None]:
    """GitPython can add to the environment but not take from it."""
    with _environment_lock:
        leaked = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
        try:
            yield
        finally:
            os.environ.update(leaked)


@contextlib.contextmanager
def _ended_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    if sys.platform == "win32":  # pragma: no cover
        try:
            yield
        finally:
            process.kill()
        return
    # The shell's input closes when this process ends, even by SIGKILL, and then it ends git's group.
    script = 'read _ || kill -s TERM -- "-$0"'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, str(process.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        try:
            yield
        finally:
            for sent in (signal.SIGTERM, signal.SIGKILL) if process.poll() is None else ():
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, sent)
                    process.wait(2)
            guard.communicate(b"\n")
