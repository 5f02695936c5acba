"""Other sites link to records: one made with Sphinx, and one with mkdocstrings."""

import io

import pytest
from bs4 import BeautifulSoup
from mkdocstrings import Inventory

from tests.support import Site, run_mkdocs, run_module, write

BASE = "https://example.org/records/"


def names_in(file):
    return {name: item.uri for name, item in Inventory.parse_sphinx(io.BytesIO(file.read_bytes())).items()}


@pytest.mark.parametrize(("directory_urls", "url"), [(True, "acme/rt-rte-evict/"), (False, "acme/rt-rte-evict.html")])
def test_sphinx_links_to_a_record(acme, tmp_path, directory_urls, url):
    acme.add_analysis("café two")
    acme.configure(use_directory_urls=directory_urls)
    mapping = {"audits": (BASE, str(acme.build() / "records/objects.inv"))}
    conf = f"extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {mapping}\n"
    index = "Title\n=====\n\n:external+audits:ref:`acme/RT-RTE-evict` and :ref:`café two/SRC-1`\n"
    write(tmp_path / "sphinx", {"conf.py": conf, "index.rst": index})
    run = run_module(tmp_path / "sphinx", "sphinx", "-nWq", ".", "out")
    assert run.status == 0, run.err
    links = BeautifulSoup((tmp_path / "sphinx/out/index.html").read_bytes(), "html.parser").select("a.external")
    assert (links[0].get_text(), links[0]["href"]) == ("Eviction by age", BASE + url)
    assert links[1]["href"].startswith(f"{BASE}caf%C3%A9%20two/src-1")


def test_mkdocstrings_links_to_a_record(acme, tmp_path):
    inventory = {"url": (acme.build() / "records/objects.inv").as_uri(), "base_url": BASE, "domains": ["std"]}
    other = Site(tmp_path / "other")
    config = {
        "site_name": "Other",
        "plugins": [{"mkdocstrings": {"handlers": {"python": {"inventories": [inventory]}}}}],
    }
    write(other.root, {"docs/index.md": "[the sweep][acme/RT-RTE-evict]", "mkdocs.yml": str(config)})
    run = run_mkdocs(other.root, "build", "--strict", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert run.status == 0, run.err
    assert other.page("").find("a", string="the sweep")["href"] == f"{BASE}acme/rt-rte-evict/"


def test_at_the_root_it_joins_that_of_mkdocstrings(acme):
    write(acme.root, {"docs/index.md": None, "docs/api.md": "::: cache", "cache.py": '"""A cache."""'})
    acme.plugins = ["mkdocstrings"]
    acme.configure({"site_path": "."})
    assert run_mkdocs(acme.root, "build", "--strict").status == 0
    assert names_in(acme.root / "site/objects.inv") == {
        "cache": "api/#cache",
        "acme": "acme/",
        **{
            f"acme/{name}": f"acme/{name.lower()}/"
            for name in ("SRC-1", "RT-RTE-evict", "RT-OBJ-entry", "EPI-CLM-fresh")
        },
    }


def test_another_file_of_that_name_is_kept(acme):
    write(acme.root, {"docs/records/objects.inv": "mine"})
    assert (acme.build(strict=True) / "records/objects.inv").read_bytes() == b"mine"
