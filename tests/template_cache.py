"""Keeps Jinja from compiling and listing the same templates in every build, which takes most of a small build's time.

Run as a script, it is the `mkdocs` command with that cache. The manual's recipes and our own site run without it.
"""

import functools
import os
import sysconfig
from pathlib import Path

import jinja2

FOLDER_VARIABLE = "EPIREPORT_TEST_TEMPLATE_CACHE"
_INSTALLED = Path(sysconfig.get_path("purelib"))
_make_environment, _list_templates = jinja2.Environment.__init__, jinja2.FileSystemLoader.list_templates


def install():
    cache = jinja2.FileSystemBytecodeCache(os.environ[FOLDER_VARIABLE])
    jinja2.Environment.__init__ = functools.partialmethod(_make_environment, bytecode_cache=cache)
    jinja2.FileSystemLoader.list_templates = _templates_of


def _templates_of(loader):
    names = set()
    for folder in map(Path, loader.searchpath):
        is_installed = folder.is_relative_to(_INSTALLED)
        names.update(_without_icons(folder) if is_installed else _list_templates(jinja2.FileSystemLoader(folder)))
    return sorted(names)


@functools.cache
def _without_icons(folder):
    """List an installed theme's files. MkDocs would drop Material's thousands of icons from the list one by one."""
    tops = [top for top in folder.iterdir() if top.name != ".icons"]
    return [file.relative_to(folder).as_posix() for top in tops for file in (top, *top.rglob("*")) if file.is_file()]


if __name__ == "__main__":
    from mkdocs.__main__ import cli

    install()
    cli(prog_name="mkdocs")
