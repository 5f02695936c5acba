import pytest

from mkdocs_epireport.project import pipeline


@pytest.fixture
def checked(monkeypatch):
    """The name of each unit that this process checks, rather than take it from the store."""
    names, check_unit = [], pipeline.check_unit

    def noted(layout, key, *rest, **options):
        names.append(key.name)
        return check_unit(layout, key, *rest, **options)

    monkeypatch.setattr(pipeline, "check_unit", noted)
    return names
