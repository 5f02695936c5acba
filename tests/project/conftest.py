import pytest

from mkdocs_epireport.project import pipeline


@pytest.fixture
def checked(monkeypatch):
    """The name of each analysis that this process checks, rather than take it from the store."""
    names, check_analysis = [], pipeline.check_analysis

    def noted(layout, name, *rest):
        names.append(name)
        return check_analysis(layout, name, *rest)

    monkeypatch.setattr(pipeline, "check_analysis", noted)
    return names
