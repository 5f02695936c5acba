import pytest

from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, LAYERS, ROUTE_FUNCTIONS, STATUSES
from tests.lsp.editor import WIDE
from tests.support import CLAIM_FILE

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("completion")]

CLAIMS, ROUTES, OBJECTS = ["EPI-CLM-fresh"], ["RT-RTE-evict"], ["RT-OBJ-entry"]
EVERY_ID = [*CLAIMS, *ROUTES, *OBJECTS, "SRC-1"]
IN_SRC = ["src/", "src/evict.py", "src/store.py"]
LEDGER = "| Route ID | Route function | Architectural status | Gap | Object ID | Claim IDs | Evidence |\n|---|---|---|---|---|---|---|\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("claims: [‸", CLAIMS),
        ("claims: [EPI-CLM-fresh, EP‸]", CLAIMS),
        ("claims: [\n  EPI-CLM-fresh,\n  ‸", CLAIMS),
        ("objects:\n- ‸", OBJECTS),
        ("objects:\n  - 'RT‸", OBJECTS),
        ("part-of: ‸", [*CLAIMS, *ROUTES, *OBJECTS]),
        ("status: {implementation: ‸", STATUSES),
        ("status: {implementation: wired, operation: causally s‸}", STATUSES),
        ("status: {implementation: wired, ‸", LAYERS),
        ("status:\n  implementation: wi‸", STATUSES),
        ("implementation-conclusion-status: ‸", STATUSES),
        (f"ledger:\n  - gap: {WIDE}\n    status: ‸", ARCHITECTURAL_STATUSES),
        ("ledger:\n  - function: ‸", [*ROUTE_FUNCTIONS, "other — "]),
        (f"ledger: [{{gap: {WIDE}, claims: [], objects: [‸", OBJECTS),
        ("anchors: [README.md, src/‸", IN_SRC),
        ("anchors:\n  - SRC-1 src/store.py::‸", ["Store", "Store.put"]),
        ("evidence-limits: SRC-1 `src/e‸", ["src/evict.py"]),
        ("# claims: ‸", []),
        ("formerly: ‸", []),
    ],
)
async def test_front_matter_offers_what_its_key_takes(reader, typed, offered):
    cursor = reader.put("routes/new.md", f"---\nid: RT-RTE-new\n{typed}\n---\n")
    assert sorted(await reader.choices(cursor)) == sorted(offered)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (f"{WIDE} RT-‸", EVERY_ID),
        (f"{WIDE}, and `RT-‸`", EVERY_ID),
        ("Some wor‸", []),
        ("Part of: ‸", [*CLAIMS, *ROUTES]),
        ("- **operation conclusion status:** ‸", STATUSES),
        (f"{LEDGER}| ‸", ROUTES),
        (f"{LEDGER}| RT-RTE-evict | retention | ‸", ARCHITECTURAL_STATUSES),
        (f"{LEDGER}| a | b | c | {WIDE} \\| d | ‸ | | |", OBJECTS),
        (f"{LEDGER}| a | b | c | d | e | `‸", CLAIMS),
        (f"{LEDGER}| a | b | c | d | e | f | `src/‸", IN_SRC),
        ("| Claim ID | Implemented route IDs |\n|---|---|\n| EPI-CLM-fresh | ‸", ROUTES),
        ("| Object ID | Gap |\n|---|---|\n| ‸", OBJECTS),
        ("Route ID: ‸", ROUTES),
        ("Route ID: RT-RTE-evict\nGap: none. Claim IDs: ‸", CLAIMS),
        ("Route ID: RT-RTE-evict\nArch‸", ["Architectural status", *EVERY_ID]),
        (f"{WIDE} SRC-1 `README.md`, `src/‸`", IN_SRC),
        ("SRC-1 `STORE‸", ["src/store.py"]),
        ("SRC-1 `src/evict.py::‸", ["evict", "clear"]),
        ("SRC-1 `README.md#‸", ["cache"]),
        ("SRC-1 `src/evict.py#‸", []),
        ("SRC-1 `src/none.py::‸", []),
        ("SRC-2 `src/‸", []),
        ("> text\n> --- `src/‸", IN_SRC),
        ("> text\n> --- ‸", ["SRC-1"]),
        ("> RT-‸", []),
        ("````\n```\nRT-‸", []),
        ("```\nx\n```\nRT-‸", EVERY_ID),
        ("x" * 3000 + " RT-‸", EVERY_ID),
    ],
)
async def test_a_report_offers_what_its_field_or_column_takes(reader, typed, offered):
    assert sorted(await reader.choices(reader.append("runtime.md", typed))) == sorted(offered)


@pytest.mark.parametrize(
    ("name", "old", "new", "chosen", "result"),
    [
        ("runtime.md", "A value", f"{WIDE} RT-R‸TE-x,", "RT-RTE-evict", f"{WIDE} RT-RTE-evict, with"),
        ("runtime.md", "A value", f"{WIDE} `ev‸`", "src/evict.py", f"{WIDE} `src/evict.py` with"),
        ("runtime.md", "A value", "`src/store.py::St‸`", "Store.put", "`src/store.py::Store.put` with"),
        ("runtime.md", "status: wired", "status: causally s‸", "causally supported", "status: causally supported\n"),
        ("runtime.md", "- Immediate return: ", "- imm‸", "Immediate return", "- Immediate return: nothing"),
        (CLAIM_FILE, "status:", "ro‸\nstatus:", "routes", "\nroutes: \n"),
        (CLAIM_FILE, "label:", "la‸b:", "label", "\nlabel: Never"),
        ("index.md", "  identity:", "  ‸\n  identity:", "kind", "  kind: \n"),
        ("index.md", "system:", "‸\nsystem:", "description", "\ndescription: \n"),
    ],
)
async def test_a_choice_replaces_what_is_typed_of_it(reader, name, old, new, chosen, result):
    choices = await reader.choices(reader.edit(name, old, new))
    assert result in reader.edited(name, [choices[chosen].text_edit])


@pytest.mark.parametrize(
    ("typed", "has", "lacks"),
    [
        ("id: RT-RTE-new\n‸", "immediate-return", "routes"),
        ("‸\nid: CLM-new", "comparison", "immediate-return"),
        ("id: SRC-2\n‸", "identity", "status"),
        ("id: RT-RTE-new\nledger:\n  - ‸", "objects", "route"),
        ("id: CLM-new\ncomparison:\n  ‸", "conclusion", "claim"),
    ],
)
async def test_keys_are_those_of_the_kind_and_have_their_definitions(reader, typed, has, lacks):
    choices = await reader.choices(reader.put("new.md", f"---\n{typed}\n---\n"))
    assert choices[has].detail
    assert lacks not in choices


async def test_an_id_is_offered_as_soon_as_it_is_declared(reader):
    reader.put("runtime.md")
    await reader.shows("runtime.md")
    choices = await reader.choices(reader.append("runtime.md", "#### RT-CMP-timer\nLabel: The timer\n\nSee RT-‸"))
    assert choices["RT-CMP-timer"].detail == "The timer"


async def test_broken_front_matter_elsewhere_hides_no_id_and_no_path(reader):
    reader.put("index.md")
    await reader.hover(reader.put("runtime.md"))
    reader.edit(CLAIM_FILE, "label: Never", "label: [Never")
    reader.edit("index.md", "system: Acme", "system: [Acme")
    await reader.shows("index.md", "bad-front-matter")
    assert "EPI-CLM-fresh" in await reader.choices(reader.append("runtime.md", "EPI‸"))
    assert "src/evict.py" in await reader.choices(reader.append("runtime.md", "SRC-1 `‸"))


@pytest.mark.parametrize(("typed", "sign"), [("-‸", "-"), ("Note:‸", ":"), ("#‸", "#"), ("`a`‸", "`")])
async def test_a_sign_of_prose_opens_no_list(reader, typed, sign):
    assert not await reader.choices(reader.append("runtime.md", typed), sign)
