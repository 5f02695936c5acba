"""Hover, go to definition, references and symbols."""

import pytest
from lsprotocol import types

from mkdocs_epireport.model.vocabulary import FIELDS, KEYS, LEDGER_COLUMNS, REPORT_KEYS, SECTIONS, STATUSES
from tests.lsp.editor import WIDE
from tests.support import CLAIM_FILE, COMPACT_LEDGER, EVICT, IDENTITY, INDEX

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("answers")]

HOME, OTHER = "../../docs/index.md", "../other/index.md"
ROUTE = [("runtime.md", "RT-RTE-evict")]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (
            "RT-RTE-ev‸ict",
            [
                "**Eviction by age**",
                "Route",
                "implementation: wired",
                "Immediate return: nothing",
                "acts-on RT-OBJ-entry",
            ],
        ),
        ("[the cl‸aim](claims/EPI-CLM-fresh.md)", ["Never stale", "The README promises it."]),
        ("SRC‸-1", [IDENTITY]),
        (
            "SRC-1 `src/st‸ore.py:2,3`",
            ["verified", "```py\n    def put(self, key, value):\n        self.items[key] = value\n```"],
        ),
        ("SRC-1 `src/evict.py::cle‸ar`", ["src/evict.py:11-13", "```py\ndef clear(self):"]),
        ("SRC-1 `src/ev‸ict.py`", ["import time", "and 1 more line"]),
        ("SRC-1 `src/lo‸st.py`", ["missing-path"]),
        ("SRC-1 `sr‸c/`", ["verified"]),
        ("\n\n> import time\n> --- `src/ev‸ict.py`", ["src/evict.py:1`", "```py\nimport time\n```"]),
        ("\n\n> text\n> --- https://example.invalid/a‸", ["unverified"]),
    ],
)
async def test_hover_shows_a_card_or_the_cited_lines(reader, typed, shown):
    hover = await reader.hover(reader.append("epistemic.md", f"{WIDE} {typed}\n"))
    assert [part for part in shown if part not in hover] == []


@pytest.mark.parametrize(
    ("name", "marked", "meaning"),
    [
        ("runtime.md", "- Later re‸ad-back", FIELDS["later-read-back"]),
        ("runtime.md", "conclusion sta‸tus", KEYS["status"]),
        ("runtime.md", "status: wi‸red", STATUSES["wired"]),
        (CLAIM_FILE, "‸label", KEYS["label"]),
        (CLAIM_FILE, "doctrine: claim‸ed", STATUSES["claimed"]),
        ("index.md", "sou‸rce:", REPORT_KEYS["source"]),
        ("index.md", "revi‸sion", KEYS["revision"]),
        ("epistemic.md", "| Mismatch ma‸rker", LEDGER_COLUMNS["mismatch"]),
        ("epistemic.md", "## Bounded con‸clusion", SECTIONS["Bounded conclusion"]),
        ("compact.md", "Activation a‸nd timing", LEDGER_COLUMNS["timing"]),
    ],
)
async def test_hover_defines_a_field(reader, name, marked, meaning):
    reader.put("compact.md", COMPACT_LEDGER)
    assert meaning in await reader.hover(reader.at(name, marked))


@pytest.mark.parametrize("typed", ["Some pr‸ose.", "RT-RTE-un‸known", "```\nRT-RTE-ev‸ict\n```", "- Label: its va‸lue"])
async def test_other_text_has_no_hover_and_no_definition(reader, typed):
    cursor = reader.append("runtime.md", typed)
    assert (await reader.hover(cursor), await reader.definition(cursor), await reader.references(cursor)) == (
        None,
        [],
        [],
    )


async def test_a_label_is_text_in_a_card(reader):
    reader.edit(CLAIM_FILE, "Never stale", "'<img src=y.png> [x]'")
    assert r"\<img src=y.png\> \[x\]" in await reader.hover(reader.at("epistemic.md", "EPI-CLM-fr‸esh"))


@pytest.mark.parametrize(
    ("name", "typed", "declared"),
    [
        ("epistemic.md", "RT-RTE-evict‸", ROUTE),
        ("epistemic.md", "`‸EPI-CLM-fresh`", [(CLAIM_FILE, "EPI-CLM-fresh")]),
        ("epistemic.md", "[a rou‸te](runtime.md#rt-rte-evict)", ROUTE),
        ("epistemic.md", "[a pa‸rt](runtime.md#records)", [("runtime.md", "Records")]),
        ("epistemic.md", "[ho‸me](../../docs/index.md)", [(HOME, "")]),
        (OTHER, "[a rou‸te](../acme/runtime.md#rt-rte-evict)", ROUTE),
        (HOME, "[a rou‸te](../records/acme/runtime.md#rt-rte-evict)", ROUTE),
        (HOME, "[a rou‸te](records/acme/rt-rte-evict.md)", ROUTE),
        (HOME, "[a rou‸te](records/acme/runtime.md#rt-rte-evict)", ROUTE),
        (HOME, "[no‸ne](records/none/index.md)", []),
        (HOME, "RT-RTE-ev‸ict", []),
    ],
)
async def test_definition_is_the_declaration(reader, name, typed, declared):
    reader.put(OTHER, INDEX.format(identity=IDENTITY, pin="0" * 40))
    assert await reader.definition(reader.append(name, f"{WIDE} {typed}")) == declared


async def test_definition_of_evidence_is_a_read_only_copy_at_the_pin(reader):
    (reader.base / "../../../source/src/evict.py").write_text("changed since\n")
    [(name, lines)] = await reader.definition(reader.at("runtime.md", "> --- `src/ev‸ict.py`"))
    assert name.endswith("src/evict.py")
    assert lines.split() == ["if", "entry.expired(now):", "del", "self.items[key]"]
    assert reader.text(name) == EVICT
    assert not (reader.base / name).stat().st_mode & 0o222
    assert await reader.definition(reader.at("runtime.md", "SRC-1 `src/ev‸ict.py`")) == [(name, "")]


async def test_references_come_from_every_analysis_and_from_docs(reader):
    link = "[it](../acme/runtime.md#rt-rte-evict)"
    reader.put(OTHER, INDEX.format(identity=IDENTITY, pin="0" * 40) + f"Not our RT-RTE-evict, but {link}.")
    reader.append(HOME, "[it](records/acme/rt-rte-evict.md), [not it](../records/acme/runtime.md), [nor](index.md)")
    reader.append(CLAIM_FILE, f"{WIDE} RT-RTE-evict\n\n```\nRT-RTE-evict\n```")
    cursor = reader.at("runtime.md", "#### RT-RTE-ev‸ict")
    uses = [
        (HOME, "[it](records/acme/rt-rte-evict.md)"),
        (CLAIM_FILE, "RT-RTE-evict"),
        ("epistemic.md", "RT-RTE-evict"),
        ("epistemic.md", "[RT-RTE-evict](runtime.md#rt-rte-evict)"),
        (OTHER, link),
    ]
    assert await reader.references(cursor) == uses
    assert await reader.references(cursor, declaration=True) == ROUTE + uses


async def test_the_outline_has_records_under_their_headings(reader):
    def names(symbols):
        return {symbol.name: names(symbol.children or ()) for symbol in symbols}

    async def outline(name):
        params = types.DocumentSymbolParams(reader.put(name)["text_document"])
        return await reader.client.text_document_document_symbol_async(params)

    report = await outline("runtime.md")
    assert names(report) == {"Runtime": {"Records": {"RT-RTE-evict": {}, "RT-OBJ-entry": {}}}}
    route = report[0].children[0].children[0]
    assert route.detail == "Eviction by age"
    assert reader.within("runtime.md", route.range).endswith("> --- `src/evict.py`\n\n")
    reader.append(CLAIM_FILE, "## Notes\n")
    assert names(await outline(CLAIM_FILE)) == {"EPI-CLM-fresh": {"Notes": {}}}
    assert await outline(HOME) is None


async def test_workspace_symbols_are_found_by_id_or_label(reader):
    assert await reader.symbols("rte-ev") == [("acme", "RT-RTE-evict")]
    assert await reader.symbols("STALE never") == [("acme", "EPI-CLM-fresh")]
    assert len(await reader.symbols("")) == 4
