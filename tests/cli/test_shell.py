"""What helps at a prompt: completion, and the example in each command's help."""

import re
import shlex

import click
import pytest

from mkdocs_epireport.cli import main
from tests.recipes import manual, shell
from tests.support import CLAIM_FILE, contents, epireport, write


def offered(folder, line, monkeypatch):
    words = ["epireport", *line.split(" ")]
    monkeypatch.setenv("_EPIREPORT_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", " ".join(words))
    monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
    run = epireport(folder)
    assert (run.status, run.err) == (0, "")
    return " ".join(line.removeprefix("plain,") for line in run.out.split())


def commands(group=main, words=()):
    yield words, group
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from commands(group.get_command(None, name), (*words, name))


def test_completion(acme, monkeypatch):
    acme.add_analysis("other")
    acme.write({f"../other/{CLAIM_FILE}": None})
    before = contents(acme.root)
    offers = {
        "sh": "show",
        "show ": "acme other",
        "show acme ": "EPI-CLM-fresh RT-RTE-evict RT-OBJ-entry",
        "show other ": "RT-RTE-evict RT-OBJ-entry",
        "show acme rt-r": "RT-RTE-evict",
        "show nowhere ": "",
        "list acme o": "other",
        "list --kind R": "RTE",
        "list --status wi": "wired",
        "check a": "acme",
        "check records/": "file,records/",
        "drift acme --source ": "SRC-1",
        "new acme CLM-2 --route ": "RT-RTE-evict",
        "quote acme src/evict.py:1 --append-to E": "EPI-CLM-fresh",
    }
    assert {line: offered(acme.root, line, monkeypatch) for line in offers} == offers
    assert offered(acme.folder, "show o", monkeypatch) == "other"
    assert offered(acme.source, "show -f ../site/mkdocs.yml acme E", monkeypatch) == "EPI-CLM-fresh"
    assert contents(acme.root) == before
    write(acme.root, {"mkdocs.yml": "plugins: ["})
    assert offered(acme.root, "show ", monkeypatch) == ""


def test_completion_in_bash(acme):
    set_up = re.search(r"(?m)^eval .*bash_source.*$", manual("commands.md"))[0]
    press_tab = 'COMP_WORDS=(epireport show acme RT-R) COMP_CWORD=3; _epireport_completion epireport; echo "$COMPREPLY"'
    assert shell(f"{set_up}\n{press_tab}", acme.root).stdout == "RT-RTE-evict\n"


@pytest.mark.parametrize("words", [words for words, _ in commands()], ids=" ".join)
def test_each_help_has_an_example_that_the_command_takes(words, tmp_path):
    example = re.search(r"Example: epireport (.*)", epireport(tmp_path, *words, "--help").out)[1]
    arguments = shlex.split(example)
    assert tuple(arguments[: len(words)]) == words
    path, command = max(
        (each for each in commands() if tuple(arguments[: len(each[0])]) == each[0]), key=lambda each: len(each[0])
    )
    command.make_context("epireport", arguments[len(path) :])
