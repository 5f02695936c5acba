"""What must hold for any text."""

import pytest
import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from mkdocs_epireport.editing.new_evidence import _lines_of, _Passage, _written
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, STATUSES, Vocabulary, field_label
from mkdocs_epireport.reading.document.reader import read_document
from tests.fuzz import PIECES, assert_sound_pages
from tests.support import Acme, commit

VOCABULARY = Vocabulary(DEFAULT_KINDS)
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
words = st.from_regex(r"[a-zé]{1,8}(?:[,:]? [a-z0-9]{1,8}){0,5}\.?", fullmatch=True)


@settings(max_examples=150)
@given(
    markdown.map(str.encode) | st.binary(max_size=40),
    st.integers(0, 9),
    st.integers(0, 9),
    st.sampled_from(["a.py", "a b/`c`", "a:b.py"]),
)
def test_whatever_quote_prints_verifies(data, start, length, path):
    text = SourceText(data.replace(b"\0", b""))
    assume(text.lines)
    first = start % len(text.lines) + 1
    last = min(first + length, len(text.lines))
    lines = " ".join(text.lines[first - 1 : last]).split()
    assume(lines)
    cited = Citation("SRC-1", path, ((first, last),))
    block = _written(_Passage(_lines_of(text, cited), [text], cited)).markdown
    [quotation] = read_document("a.md", f"- A list.\n\n{block}\nProse.\n".encode(), VOCABULARY).quotations
    [place] = text.find(quotation.content, quotation.citation.ranges)
    assert (quotation.citation.path, quotation.content.split()) == (path, lines)
    assert first <= place.lines[0] <= place.lines[1] <= last


@given(
    words, st.sampled_from(list(STATUSES)), st.dictionaries(st.sampled_from(sorted(VOCABULARY.fields)), words), words
)
def test_a_record_in_either_form_gives_the_same_model(label, status, fields, text):
    body = f"Prose {text} SRC-1 `a/b.py`\n\n> {text}\n> --- `c.py`\n"
    front = yaml.safe_dump({"id": "RTE-a", "label": label, "status": {"operation": status}, **fields})
    lines = "".join(f"- {field_label(key)}: {value}\n" for key, value in fields.items())
    models = []
    for written in (
        f"---\n{front}---\n{body}",
        f"## RTE-a\nLabel: {label}\n\n- operation conclusion status: {status}\n{lines}\n{body}",
    ):
        document = read_document("a.md", written.encode(), VOCABULARY)
        [record] = document.records
        evidence = [(each.citation, each.record) for each in (*document.anchors, *document.quotations)]
        models.append(
            (
                record.id,
                record.label,
                record.status,
                {k: f.data for k, f in record.fields.items()},
                record.text.plain,
                evidence,
            )
        )
    assert models[0] == models[1]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Acme(tmp_path_factory.mktemp("shared"))


@settings(max_examples=10)
@given(markdown)
def test_a_tree_does_not_differ_from_itself(shared, text):
    commit(shared.root, {"records/acme/any.md": text, "records/acme/touched.txt": "a"})
    shared.write({"touched.txt": "b"})  # so that both sides are read
    assert shared.run("diff", "HEAD").out.startswith("No change")


@settings(max_examples=150)
@given(markdown.map(str.encode) | st.binary())
@example(b"Route ID: ---\n- Immediate return: \n")
def test_no_text_makes_reading_or_printing_raise(data):
    assert_sound_pages(data)


@pytest.mark.parametrize(
    "step",
    [
        "reading.document.body.BodyReader.read",
        "site.text.document_html.with_mkdocs_lists",
        "site.text.writer.Writer.quotation",
        "model.public.export_line",
    ],
)
def test_that_property_fails_when_a_step_raises(monkeypatch, step):
    monkeypatch.setattr(f"mkdocs_epireport.{step}", lambda *_, **__: [][0])
    with pytest.raises(IndexError):
        assert_sound_pages(b"> quoted\n> --- `a.py`\n")
