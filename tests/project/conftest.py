import pytest

from mkdocs_epireport.project import results


@pytest.fixture
def checked(monkeypatch):
    """The name of each analysis that this process checks, rather than take it from the store."""
    names, check_analysis = [], results.check_analysis

    def noted(layout, name, *rest):
        names.append(name)
        return check_analysis(layout, name, *rest)

    monkeypatch.setattr(results, "check_analysis", noted)
    return names
