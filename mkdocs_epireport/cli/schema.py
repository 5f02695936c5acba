"""`epireport schema`: a JSON Schema of a record's front matter, for editors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli.flags import always_offline_option, config_option
from mkdocs_epireport.model.vocabulary import (
    ARCHITECTURAL_STATUSES,
    COMPARISON_COLUMNS,
    FIELDS,
    FORMERLY,
    KEYS,
    LEDGER_COLUMNS,
    ROUTE_FUNCTIONS,
    SEARCHED,
    STATUSES,
    Kind,
    Vocabulary,
    field_label,
)
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.reading.document.front_matter import RELATION_KEYS


@click.command()
@config_option
@always_offline_option
def schema(config_file: Path | None) -> None:
    """Print a JSON Schema of a record's front matter, for editors.

    \b
    Example: epireport schema -f mkdocs.yml
    """
    click.echo(json.dumps(front_matter_schema(load_settings(config_file).kinds), indent=2))


def front_matter_schema(kinds: Mapping[str, Kind]) -> dict[str, Any]:
    """Build the schema. It requires no field, since one may stand in the body, and it allows unknown keys."""
    vocabulary = Vocabulary(kinds)
    # The plugin keeps every scalar as text, but an editor's YAML may make a number of it.
    text = {"type": ["string", "number", "boolean", "null"]}
    texts = {"anyOf": [text, {"type": "array", "items": text}]}
    link = {"type": ["string", "null"], "pattern": rf"(?:{vocabulary.id_pattern})|\.md(?:#|$)|^(?:[Nn]one)?$"}
    source = {
        "kind": {"enum": ["git", "capture"], "description": "A git repository, unless it is a saved document."},
        "identity": {"type": "string", "description": KEYS["identity"]},
        "revision": {**text, "description": KEYS["revision"]},
        "sha256": {**text, "description": "The digest of a capture."},
    }
    links = {"anyOf": [link, {"type": "array", "items": link}]}
    entry = _row(LEDGER_COLUMNS | {"objects": LEDGER_COLUMNS["object"]})
    entry["properties"]["function"]["examples"] = list(ROUTE_FUNCTIONS)
    entry["properties"]["status"]["examples"] = list(ARCHITECTURAL_STATUSES)
    status = {
        "anyOf": [{"enum": list(STATUSES)}, {"type": "string", "pattern": f"^(?:{'|'.join(STATUSES)}) ?[.;,:(—–-]"}]
    }
    shapes: dict[str, dict[str, Any]] = {
        "id": {"type": "string", "pattern": f"^(?:{vocabulary.id_pattern})$"},
        "label": text,
        "status": {"type": ["object", "null"], "additionalProperties": status},
        "anchors": texts,
        SEARCHED: texts,
        FORMERLY: {},
        **dict.fromkeys(RELATION_KEYS, links),
        # With no type: a value of another shape is a field of the author's own.
        "absences": {},
        "ledger": {"items": entry},
        "comparison": _row(COMPARISON_COLUMNS),
    }
    properties = {key: shape | {"description": KEYS[key]} for key, shape in shapes.items()} | {
        key: {"description": FIELDS.get(key, field_label(key))} for key in sorted(vocabulary.fields - shapes.keys())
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


def _row(columns: Mapping[str, str]) -> dict[str, Any]:
    """Describe a table's row as a mapping. Its first column is left out, since that is the record itself."""
    return {"properties": {key: {"description": asked} for key, asked in list(columns.items())[1:]}}
