"""The parts of the manual that are made from the code: `make docs`."""

import json

from mkdocs_epireport.cli.schema import front_matter_schema
from mkdocs_epireport.model.rules import LEVELS, RULES
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS
from tests.support import PROJECT, write

OPENING = """\
<!-- Do not edit: `make docs` writes this page with tests/generated_docs.py. -->
# Finding codes

An error fails `epireport check`. A warning fails it only with `--strict`. Both fail `mkdocs build --strict`.
A notice fails nothing. The [`levels` option](options.md) changes the level of any code.
"""


def generated():
    parts = [OPENING]
    for level in LEVELS:
        rows = [
            f"| `{code}` | {rule.meaning} | {rule.remedy} |\n" for code, rule in RULES.items() if rule.level == level
        ]
        parts.append(f"## {level.capitalize()}s\n\n| Code | Meaning | Remedy |\n|---|---|---|\n{''.join(rows)}")
    schema = json.dumps(front_matter_schema(DEFAULT_KINDS), indent=2)
    return {"docs/findings.md": "\n".join(parts), "docs/record.schema.json": schema + "\n"}


if __name__ == "__main__":
    write(PROJECT, generated())
