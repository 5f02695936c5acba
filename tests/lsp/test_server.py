"""Starting, finding the site, fetching, and what is never run."""

import subprocess
import sys

import pytest
from lsprotocol import types

from mkdocs_epireport.cli import lsp as command
from tests.lsp.editor import started, until
from tests.support import Acme, commit, git, write


def test_without_the_extra_the_command_says_what_to_install(acme, monkeypatch):
    monkeypatch.setattr(command, "find_spec", lambda _name: None)
    run = acme.run("lsp")
    assert (run.status, run.out) == (2, "")
    assert "pip install 'pygls>=2.1'" in run.err


def test_a_mistyped_configuration_stops_the_command(acme):
    run = acme.run("lsp", "-f", "lost.yml")
    assert (run.status, "there is no file lost.yml" in run.err) == (2, True)


def test_it_ends_with_its_input():
    done = subprocess.run([sys.executable, "-m", "mkdocs_epireport", "lsp", "--stdio"], input=b"", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")


@pytest.mark.asyncio
async def test_the_site_is_found_from_an_open_file_or_an_added_folder(acme, tmp_path):
    second = Acme(tmp_path / "second")
    second.append("runtime.md", "RT-RTE-lost")
    async with started(None, base=acme.folder) as editor:
        assert "Cache entry" in await editor.hover(editor.at("runtime.md", "RT-OBJ-en‸try"))
        added = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(second.root.parent.as_uri(), "second")], [])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
        await editor.shows(second.folder / "runtime.md", "unknown-mention")


@pytest.mark.asyncio
async def test_records_need_no_configuration_and_one_can_be_named(acme):
    (acme.root / "mkdocs.yml").rename(acme.root / "other.yml")
    async with started(None, "--offline", base=acme.folder) as editor:
        editor.put("index.md")
        await editor.shows("index.md", "source-unavailable")
    async with started(None, "-f", "other.yml", base=acme.folder, cwd=acme.root) as editor:
        editor.put("index.md")
        await editor.shows("index.md")


@pytest.mark.asyncio
async def test_opening_a_folder_runs_no_code_from_it(acme):
    ran = acme.root / "ran"
    code = f"open({str(ran)!r}, 'w').close()\ndef slugify(*_): pass\n"
    write(acme.root, {"hook.py": code, "plugin.py": code, "extension.py": code, "slugs.py": code})
    with (acme.root / "mkdocs.yml").open("a") as config:
        config.write(
            "- plugin\nhooks: [hook.py]\nmarkdown_extensions:\n- extension\n"
            "- toc: {slugify: !!python/name:slugs.slugify ''}\n"
            f"extra:\n  a: !!python/object/apply:os.mkdir ['{ran}']\n  b: !!python/module:hook ''\n"
        )
    acme.add_analysis("unopened")
    commit(acme.root)
    assert acme.run("check").status == 0
    # An archive of a folder can bring this setting.
    git(acme.root, "config", "core.fsmonitor", f"touch '{ran}'; false")
    async with started(acme.root, base=acme.folder, cwd=acme.root) as editor:
        editor.append("runtime.md", "RT-RTE-lost")
        await editor.shows("runtime.md", "unknown-mention")
        assert await editor.symbols("evict")
    assert not ran.exists()


@pytest.mark.asyncio
async def test_it_answers_and_ends_while_a_fetch_is_stalled(remote, server):
    server.mode = "stall"
    async with started(remote.root, base=remote.folder) as editor:
        editor.put("runtime.md")
        [notice] = await editor.shows("index.md", "source-unavailable")
        assert ("is being fetched" in notice.message, notice.severity) == (True, types.DiagnosticSeverity.Information)
        await until(lambda: server.requests)
        assert "RT-OBJ-entry" in await editor.choices(editor.append("runtime.md", "RT-RTE-lost RT-‸"))
        await editor.shows("runtime.md", "unknown-mention")
        assert await editor.choices(editor.append("runtime.md", "SRC-1 `src/‸")) == {}
        assert "unverified" in await editor.hover(editor.at("runtime.md", "src/sto‸re.py"))


@pytest.mark.asyncio
async def test_findings_follow_a_fetch_and_a_save_retries_a_failed_one(remote, server):
    server.mode = "credentials"
    async with started(remote.root, base=remote.folder) as editor:
        editor.edit("runtime.md", "if entry.expired", "if entry.stale")
        shown = editor.client.diagnostics
        await until(lambda: any("cannot be had" in each.message for each in shown.get(editor.uri("index.md"), ())))
        server.mode = "smart"
        editor.save("runtime.md")
        await editor.shows("runtime.md", "quote-not-found")
        await editor.shows("index.md")


@pytest.mark.asyncio
async def test_a_file_that_no_record_quotes_is_fetched_for_an_answer(remote, server):
    remote.edit("runtime.md", "store.py:2-3", "store.py")
    remote.run("check")
    async with started(remote.root, base=remote.folder) as editor:
        cursor = editor.at("runtime.md", "src/sto‸re.py")
        for _ in range(30):  # an answer waits only so long
            if hover := await editor.hover(cursor):
                break
        assert "class Store" in hover


@pytest.mark.asyncio
async def test_a_half_typed_identity_is_not_fetched_from(remote, server):
    async with started(remote.root, base=remote.folder) as editor:
        editor.edit("index.md", "/acme/cache", "/acme/cac")
        [notice] = await editor.shows("index.md", "source-unavailable")
        assert "once this is saved" in notice.message
        editor.edit("index.md", "/acme/cac", "/acme/cache")
        await editor.shows("index.md")
    assert all(path.startswith("/acme/cache/") for path in server.requests)
