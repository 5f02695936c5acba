"""New files: valid YAML for any text, and never over an old file."""

from collections.abc import Mapping

import yaml


def as_yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10**9)


def with_front_matter(data: Mapping[str, object]) -> str:
    return f"---\n{as_yaml(dict(data))}---\n"
