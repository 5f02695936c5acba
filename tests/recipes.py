"""Running what the manual and the action tell a shell to run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support import PROJECT, unmeasured

BIN = Path(sys.executable).parent


def manual(name):
    return (PROJECT / "docs" / name).read_text(encoding="utf-8")


def recipe(page, opening):
    """The block of YAML in a page of the manual that starts with these words."""
    return yaml.safe_load(re.search(rf"(?s)```yaml\n({re.escape(opening)}.*?)```", manual(page))[1])


def shell(script, folder, **env):
    environment = unmeasured(PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}") | env
    command = [shutil.which("bash"), "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
