"""The language server, while an author types in a report."""

import asyncio
import statistics
import time

from lsprotocol import types

from tests.lsp.editor import CURSOR, started

KEYSTROKES = 15
PAUSE = 0.4


def keystroke_to_findings(sites):
    """The median time from a change until the editor has the finding that it causes."""

    async def keystroke(editor, name, number):
        mention = f"RT-RTE-typed{number}"
        _type(editor, name, f"{mention}.")
        while not any(mention in each.message for each in editor.client.diagnostics.get(editor.uri(name), ())):
            await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    return asyncio.run(_medians(sites.ours, sites.report, keystroke))[0]


def keystroke_to_completion(sites):
    """The median time from a change until the editor has the list: that of IDs or of paths, whichever is slower."""

    def completion_of(typed):
        async def keystroke(editor, name, number):
            assert await editor.choices(_type(editor, name, f"Edit {number}. {typed}{CURSOR}"))

        return keystroke

    return max(asyncio.run(_medians(sites.ours, sites.report, completion_of("RT-RTE-"), completion_of("SRC-1 `src/"))))


def _type(editor, name, line):
    """In place of the last line."""
    return editor.put(name, editor.text(name).rpartition("\n")[0] + f"\n{line}")


async def _medians(site, report, *keystrokes):
    name, times = report.relative_to(site).as_posix(), {keystroke: [] for keystroke in keystrokes}
    async with started(site) as editor:
        editor.append(name, "")
        await editor.symbols("")  # answered once every analysis is checked
        for keystroke in keystrokes:
            for number in range(KEYSTROKES):
                await asyncio.sleep(PAUSE)
                begun = time.perf_counter()
                await keystroke(editor, name, number)
                times[keystroke].append(time.perf_counter() - begun)
    return [statistics.median(each) for each in times.values()]
