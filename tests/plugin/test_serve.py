"""An author at work, with a real `mkdocs serve`."""

import json
import re
import shutil

from tests.serving import eventually, served
from tests.support import CLAIM, CLAIM_FILE, write

ROUTE = "records/acme/rt-rte-evict/"


def test_pages_follow_every_save(acme):
    acme.configure(strict=True)
    with served(acme.root) as site:
        epoch = re.search(r"livereload\((\d+), ", site.get(ROUTE))[1]
        acme.edit(CLAIM_FILE, "Never stale", "Always fresh")
        assert int(site.get(f"livereload/{epoch}/1")) > int(epoch)
        for url in (
            ROUTE,
            ROUTE.rstrip("/"),
            f"{ROUTE}index.html",
            "records/acme/",
            "records/index.json",
            "search/search_index.json",
            "records/epireport-assets/lookup.js",
        ):
            assert "Always fresh" in site.get(url)
        assert json.loads(site.get("search/search_index.json"))["docs"][0]["title"] == "Home"
        assert "--epi-verified" in site.get("records/epireport-assets/epireport.css")

        acme.edit("runtime.md", "(now)", "(then)")
        site.wait_for_log("runtime.md:19:1: error[quote-not-found]")
        assert "quote-not-found" in site.get(ROUTE)
        acme.edit("runtime.md", "(then)", "(now)")
        assert "quote-not-found" not in site.get(ROUTE)

        acme.write(
            {
                "new.md": CLAIM.replace("fresh", "fast").replace("status", "routes: RT-RTE-evict\nstatus"),
                "plot.png": b"png",
            }
        )
        assert "EPI-CLM-fast" in site.get(ROUTE)
        assert site.get("records/acme/plot.png") == "png"
        acme.write({"new.md": None, "plot.png": None})
        assert "EPI-CLM-fast" not in site.get(ROUTE)
        assert site.get("records/acme/epi-clm-fast/") == site.get("records/acme/plot.png") == ""
        assert site.log.count("Building documentation...") == 1

        acme.write({CLAIM_FILE: b"\xff\x00 broken"})
        assert "unreadable-file" in site.get("records/acme/")
        assert "Traceback" not in site.log


def test_the_rest_of_the_site_follows_the_records(acme):
    write(acme.root, {"docs/index.md": "[new](../records/acme/runtime.md#later)"})
    acme.configure(use_directory_urls=False, site_url="https://example.org/")
    with served(acme.root) as site:
        acme.append("runtime.md", "## Later")
        site.wait_for("", 'href="records/acme/runtime.html#later"')
        (acme.folder / "epistemic.md").rename(acme.folder / "renamed.md")
        site.wait_for("", "records/acme/renamed.html")
        assert site.get("records/acme/epistemic.html") == ""
        acme.configure({"kinds": {"RTE": {"name": "Pathway"}}})
        site.wait_for("records/acme/rt-rte-evict.html", "Pathway")
        shutil.rmtree(acme.root / "records")
        site.wait_for("records/", "no analysis yet")
        acme.add_analysis("again")
        site.wait_for("records/again/index.html", "Never stale")
        eventually(lambda: "records/again/" in site.get(""))
        write(acme.root, {"mkdocs.yml": "site_name: Without the plugin\n"})
        eventually(lambda: site.get("records/again/index.html") == "")
        assert "Traceback" not in site.log


def test_a_served_page_is_the_built_page(acme):
    built = (acme.build(site_url="http://127.0.0.1/") / ROUTE / "index.html").read_text(encoding="utf-8")
    with served(acme.root) as site:
        live = re.sub(r"(?s)<script>\s*var livereload.*</script>", "", site.get(ROUTE))
        assert live.replace(site.url, "http://127.0.0.1/") == built


def test_without_live_reload_every_page_is_built(acme):
    acme.configure(strict=True)
    acme.edit("runtime.md", "(now)", "(then)")
    with served(acme.root, "--no-livereload") as site:
        assert "quote-not-found" in site.get(ROUTE)
