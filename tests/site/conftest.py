import pytest

from tests.site.varied import varied_analysis


@pytest.fixture(scope="package")
def varied(tmp_path_factory):
    acme = varied_analysis(tmp_path_factory.mktemp("varied"))
    acme.build()
    return acme
