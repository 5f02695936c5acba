"""Running git so that it never prompts, never fetches unasked and never outlives this process."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from mkdocs_epireport.model.errors import CannotRun, ErrorWithRemedy

Environment: TypeAlias = Mapping[str, str | None]  # None removes a variable

OLDEST_GIT = 2, 31

# Unless the user names a program that gives credentials, git must not look for one that would prompt.
_DEFAULTS: Environment = {"GIT_ASKPASS": ""}
_ENVIRONMENT: Environment = {
    "LANGUAGE": "C",
    "LC_ALL": "C",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_LITERAL_PATHSPECS": "1",
    # Without it, a dumb server makes git start itself again without end.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_GLOB_PATHSPECS": None,
    "GIT_ICASE_PATHSPECS": None,
    "GIT_NOGLOB_PATHSPECS": None,
    # Git sets these for a hook. They would turn every command on the user's repository.
    "GIT_ALTERNATE_OBJECT_DIRECTORIES": None,
    "GIT_COMMON_DIR": None,
    "GIT_DIR": None,
    "GIT_GRAFT_FILE": None,
    "GIT_INDEX_FILE": None,
    "GIT_NAMESPACE": None,
    "GIT_OBJECT_DIRECTORY": None,
    "GIT_PREFIX": None,
    "GIT_QUARANTINE_PATH": None,
    "GIT_SHALLOW_FILE": None,
    "GIT_WORK_TREE": None,
}


class GitUnusable(ErrorWithRemedy, CannotRun):
    """Git is not installed, or is too old."""


class GitFailed(Exception):
    """A git command failed, and printed `stderr`."""

    def __init__(self, stderr: str) -> None:
        super().__init__(stderr)
        self.stderr = stderr

    @property
    def reason(self) -> str:
        """The line of git's output that says what went wrong."""
        lines = self.stderr.strip().splitlines() or ["git failed"]
        return next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])


class GitTimedOut(GitFailed):
    """A git command did not end within its time limit."""


def require_git() -> str:
    """Find git on the PATH, or raise GitUnusable. One in the current folder, where Windows looks, is ignored."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in os.get_exec_path():
        if os.access(program := Path(folder, name), os.X_OK) and program.is_absolute() and program.is_file():
            return str(program)
    raise GitUnusable("git is not installed", "install it, and put it on PATH")


def require_recent_git() -> None:
    """Raise GitUnusable if git is older than the options that are passed to it."""
    version = _version_of(require_git())
    if version and version < OLDEST_GIT:
        raise GitUnusable("git {}.{} is too old".format(*version), "install git {}.{} or later".format(*OLDEST_GIT))


@functools.cache
def _version_of(program: str) -> tuple[int, int] | None:
    printed = subprocess.run([program, "--version"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    found = re.search(rb"(\d+)\.(\d+)", printed)
    return (int(found[1]), int(found[2])) if found else None


def git_environment(env: Environment) -> Environment:
    """Return the variables to start git with: those of this process, made safe, and then `env`."""
    return {**_DEFAULTS, **os.environ, **_ENVIRONMENT, **env}


def start_git(
    arguments: Sequence[str], env: Environment, *, stderr: int = subprocess.STDOUT, detached: bool = False
) -> subprocess.Popen[bytes]:
    """Start git with pipes. A `detached` one has no terminal, and a process group that can be ended whole."""
    return subprocess.Popen(
        [require_git(), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env={name: value for name, value in git_environment(env).items() if value is not None},
        start_new_session=detached,
    )


def run_git(
    arguments: Sequence[str],
    env: Environment,
    *,
    stdin: bytes = b"",
    timeout: float | None = None,
    statuses: Sequence[int] = (0,),
) -> bytes:
    """Run git and return what it prints. Raises GitFailed unless it exits with one of `statuses`."""
    with (
        start_git(arguments, env, stderr=subprocess.PIPE, detached=timeout is not None) as process,
        contextlib.nullcontext() if timeout is None else _ended_with_us(process),
    ):
        try:
            output, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired as error:
            raise GitTimedOut(f"no result within {timeout:g} seconds") from error
    if process.returncode not in statuses:
        require_recent_git()
        raise GitFailed(stderr.decode(errors="replace"))
    return output


@contextlib.contextmanager
def _ended_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """End a detached git and all its children when the block is left, or when this process is killed."""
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
            if process.poll() is None:
                for sent in (signal.SIGTERM, signal.SIGKILL):
                    # macOS refuses to signal a group of which only zombies are left.
                    with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                        os.killpg(process.pid, sent)
                        process.wait(2)
            guard.communicate(b"\n")
