import pytest

from tests.site.browser.support import THEME, published, violations
from tests.support import EVICT, Acme, commit

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("upkeep"))
    commit(acme.source, {"src/evict.py": EVICT.replace("import time", "import os")})
    acme.run("repin", "acme")
    acme.run("rename", "acme", "RT-RTE-evict", "RT-RTE-sweep")
    acme.configure({"show_source": True}, theme=THEME)
    with published(acme) as url:
        yield f"{url}records/acme/"


@pytest.mark.parametrize(("has_script", "fragment"), [(True, "#epi-ledger"), (False, "")])
def test_an_old_url_ends_at_the_record(visit, url, has_script, fragment):
    page = visit(f"{url}rt-rte-evict/{fragment}", java_script_enabled=has_script)
    page.wait_for_url(f"{url}rt-rte-sweep/{fragment}")
    assert page.locator(".epi h1").inner_text() == "Eviction by age"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_diff_can_be_read_by_all(visit, url, scheme):
    page = visit(f"{url}rt-rte-sweep/", color_scheme=scheme)
    assert page.locator(".epi-diff ins").inner_text() == "+import os"
    assert violations(page) == []
