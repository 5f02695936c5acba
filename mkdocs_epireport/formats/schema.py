"""A JSON Schema for the front matter of records, for editors."""

from collections.abc import Mapping
from typing import Any

from mkdocs_epireport.model.vocabulary import SEARCHED, STATUSES, Kind, Vocabulary, field_label
from mkdocs_epireport.reading.document.front_matter import RELATION_KEYS


def front_matter_schema(kinds: Mapping[str, Kind]) -> dict[str, Any]:
    """Nothing is required, since a field may stand in the body, and unknown keys are kept as fields."""
    vocabulary = Vocabulary(kinds)
    # The plugin keeps every scalar as text, but an editor's YAML may make a number of it.
    text = {"type": ["string", "number", "boolean", "null"]}
    texts = {"anyOf": [text, {"type": "array", "items": text}]}
    link = {"type": ["string", "null"], "pattern": rf"(?:{vocabulary.id_pattern})|\.md(?:#|$)|^(?:[Nn]one)?$"}
    source = {
        "kind": {"enum": ["git", "capture"], "description": "A git repository, unless it is a saved document."},
        "identity": {"type": "string", "description": "An https URL, or '.' for the repository of the records."},
        "revision": {**text, "description": "The full commit, or the label of a capture."},
        "sha256": {**text, "description": "The digest of a capture."},
    }
    properties = {
        "id": {"type": "string", "pattern": f"^(?:{vocabulary.id_pattern})$", "description": "[PREFIX-]KIND-name"},
        "label": {**text, "description": "The record's title."},
        "status": {
            "type": ["object", "null"],
            "additionalProperties": {"enum": list(STATUSES)},
            "description": "For each layer, such as implementation or operation, what was concluded.",
        },
        "anchors": {
            **texts,
            "description": "Paths at the pin, or parts of them: a.py:10-14, a.py::Cache.get, a.md#use",
        },
        SEARCHED: {**texts, "description": "Searches of the pin: '`retry(` in `src/` except `**/tests/**`: no hits'"},
        **{
            key: {"anyOf": [link, {"type": "array", "items": link}], "description": f"IDs, in the relation {relation}."}
            for key, relation in RELATION_KEYS.items()
        },
        **{key: {"description": field_label(key)} for key in sorted(vocabulary.fields - {"label", *RELATION_KEYS})},
    }
    pinned = {"type": "object", "properties": source, "required": ["identity", "revision"]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Front matter of an epireport record",
        "type": "object",
        "properties": properties,
        "allOf": [
            {"if": {"required": ["id"]}, "else": {"properties": {"source": pinned}}},
            {"if": {"required": ["id"], "properties": {"id": {"pattern": "^SRC-"}}}, "then": pinned},
        ],
    }
