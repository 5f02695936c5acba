"""Windows has no relative path from one drive to another."""

import os

from tests.support import epireport


def test_a_site_on_another_drive_than_the_shell(acme, monkeypatch):
    def relpath(path, start=os.curdir, relpath=os.path.relpath):
        if (on_c := [os.path.abspath(each).startswith(str(acme.source)) for each in (path, start)])[0] != on_c[1]:  # noqa: PTH100
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", relpath)
    for arguments in (
        ["init", "second", "--repo", ".", "--configure"],
        ["new", "second", "CLM-a"],
        ["quote", "second", "README.md:3", "--append-to", "CLM-a"],
    ):
        run = epireport(acme.source, *arguments, "-f", acme.root / "mkdocs.yml")
        assert (run.status, f"{acme.root.as_posix()}/records/second/" in run.out) == (0, True), run
    assert "3 of 3 quotations" in acme.run("check").out
