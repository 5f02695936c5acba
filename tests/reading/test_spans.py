"""The text at each span is the thing that was read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document
from tests.conftest import CORPUS

PIN = "0123456789" * 4
FRONT = """\
---
id: RT-RTE-own
label: § and §
formerly: [RT-RTE-old, "RT-RTE-older"]
claims: ["CLM-a",   CLM-b]
note: "§ SRC-1 `src/a.py:1-2` § OBJ-c"
folded: >
  § OBJ-c §
  SRC-1 `src/b.py`
anchors: ['src/§.py:3', src/c.py:4-5]
ledger:
  - {function: retention, gap: §, objects: [OBJ-c], evidence: "§ `src/d.py:6`"}
---
"""
SOURCE = f"---\nsystem: §\nsource: {{identity: 'https://example.org/§', revision: '{PIN}'}}\n---\n"
BLOCKS = [
    "§ RT-RTE-a, `OBJ-c` § [§](a.md#b) and [CLM-a](b.md).",
    f"§ SRC-1 `src/§.py:7-8` @ `{PIN}`, `src/e.py`:9.",
    f"SRC-1 `` src/§.py:1 ``, `:2-3` and `:5` @ `{PIN}`.",
    f"- SRC-1 `src/§.py:4 @\n  {PIN}`",
    f"> §\n> --- SRC-2\n> `src/§.py`:2-3 @\n> `{PIN}`",
    "## RT-RTE-h\nLabel: §",
    "### OBJ-c — § CLM-a\nFormerly: OBJ-d\n\n- Immediate return: § CLM-b §\n  and §\n- Evidence limits: §",
    "| § | Evidence |\n|-|-|\n| § \\| OBJ-c | § `src/f.py:1` |",
    "| Route ID | Function | Claim IDs |\n|-|-|-|\n|RT-RTE-a| § |  CLM-a, § CLM-b|",
    "Route ID: RT-RTE-a\nRoute function: §. Claim IDs: CLM-a",
    f"> §\n> --- `src/§.py:2-3` @ `{PIN}`",
    "- §\n\n  > § --- SRC-2 `src/g.py:4`",
    "```\n§\n```",
    "<!-- § -->",
]


def text_at(data, span):
    lines = data.decode("utf-8-sig").replace("\r\n", "\n").split("\n")[span.line - 1 : span.end_line]
    lines[-1] = lines[-1][: span.end_column - 1]
    return "\n".join(lines)[span.column - 1 :]


def things_read(document):
    """Each span, with the text that it should cover."""
    for record in document.records:
        yield record.id_at, record.id
        yield from ((former.at, former.text) for former in record.former_ids)
        yield from ((f.value.at, f.value.text) for f in record.fields.values() if f.key not in document.front)
    yield from ((each.at, each.id) for each in document.references if each.form == "id" and not each.href)
    yield from ((source.revision_at, source.revision) for source in document.sources if source.revision_at)
    for table in document.tables[len(document.front_tables) :]:
        yield from ((cell.at, cell.text) for row in table.rows for cell in row.cells.values())
    for cited in (*document.anchors, *document.quotations):
        if isinstance(citation := cited.citation, Citation):
            path, ranges, revision = (part and cited.written.span(*part) for part in cited.parts)
            if not cited.written.text.startswith("`:"):
                yield path, citation.path
            if citation.ranges:
                yield ranges, str(citation).removeprefix(f"{citation.path}:")
            if citation.revision:
                yield revision, citation.revision


def check_spans(data):
    pairs = list(things_read(read_document("a.md", data, Vocabulary(DEFAULT_KINDS))))
    for span, text in pairs:
        assert text_at(data, span).strip("`").replace(", ", ",") == text.strip("`").replace(", ", ","), span
    return len(pairs)


@settings(max_examples=60)
@given(
    st.sampled_from([FRONT, SOURCE]),
    st.lists(st.sampled_from(BLOCKS), max_size=8),
    st.text("aé漢😀𝒳", min_size=1, max_size=4),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_in_any_file(front, blocks, filler, bom, line_end):
    text = front + "\n\n".join(blocks) + "\n"
    assert check_spans((bom + text.replace("§", filler).replace("\n", line_end)).encode())


def test_in_real_reports():
    if not (files := list(CORPUS.glob("*/*.md"))):
        pytest.skip("there is no corpus: name its folder in EPIREPORT_CORPUS")
    assert sum(check_spans(file.read_bytes().replace(b"\n", b"\r\n")) for file in files) > 2000
