"""New files: valid YAML for any text, and never over an old file."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.reading.layout import printable


def as_yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10**9)


def with_front_matter(data: Mapping[str, object]) -> str:
    return f"---\n{as_yaml(dict(data))}---\n"


def create(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(printable(text))
    except FileExistsError as error:
        raise CannotRun(f"{file} is there already: edit it, or choose another name") from error
