"""An author at work, with a real `mkdocs serve`."""

import json
import re
import shutil

import pytest
import yaml

from tests.git_server import GitServer, publish
from tests.serving import eventually, served
from tests.support import CLAIM, CLAIM_FILE, QUOTATION, write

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
        assert site.answer(f"records/{'long' * 100}/")[0] == 404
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
    acme.configure({"show_source": True})  # without it, only the server shows the lines around a quotation
    built = (acme.build(site_url="http://127.0.0.1/") / ROUTE / "index.html").read_text(encoding="utf-8")
    with served(acme.root) as site:
        live = re.sub(r"(?s)<script>\s*var livereload.*</script>", "", site.get(ROUTE))
        assert live.replace(site.url, "http://127.0.0.1/") == built


def test_without_live_reload_every_page_is_built(acme):
    acme.configure(strict=True)
    acme.edit("runtime.md", "(now)", "(then)")
    with served(acme.root, "--no-livereload") as site:
        assert "quote-not-found" in site.get(ROUTE)


def test_the_summary_after_a_save_counts_the_whole_site(acme):
    acme.add_analysis("other")
    write(acme.root, {"docs/index.md": "[it](../records/acme/gone.md)"})
    with served(acme.root) as site:
        acme.edit("runtime.md", "(now)", "(then)")
        site.wait_for_log(acme.run("check").out.splitlines()[-1])
        assert "2 analyses, 6 records, 3 of 4 quotations" in site.log


def test_a_nav_entry_comes_alive_with_its_record(acme):
    acme.configure(nav=["index.md", {"Fast": "records/acme/epi-clm-fast.md"}, "records/acme/slow.md"])
    with served(acme.root) as site:
        for _ in range(2):
            acme.write({"fast.md": CLAIM.replace("fresh", "fast"), "slow.md": CLAIM.replace("fresh", "slow")})
            site.wait_for("", 'href="records/acme/epi-clm-fast/"')
            site.wait_for("", 'href="records/acme/epi-clm-slow/"')
            acme.write({"fast.md": None, "slow.md": None})
            site.wait_for("", 'href="records/acme/epi-clm-fast.md"')


def test_dirty_keeps_no_old_link(acme):
    write(acme.root, {"docs/index.md": "[it](../records/acme/runtime.md#later)", "docs/other.md": "Old."})
    with served(acme.root, "--dirty") as site:
        write(acme.root, {"docs/other.md": "New."})
        site.wait_for("other/", "New.")
        acme.append("runtime.md", "## Later")
        site.wait_for("", 'href="records/acme/runtime/#later"')
        acme.folder.rename(acme.root / "records/renamed")
        site.wait_for("", 'href="records/renamed/runtime/"')
        assert 'href="records/acme/' not in site.get("")


@pytest.mark.parametrize(("directory_urls", "urls"), [(True, ["a.html/", "a.html"]), (False, ["a.html.html"])])
def test_a_report_named_like_an_html_file(acme, directory_urls, urls):
    acme.write({"a.html.md": "# Odd name"})
    acme.configure(use_directory_urls=directory_urls, site_url="https://example.org/")
    with served(acme.root) as site:
        assert [url for url in urls if "Odd name" not in site.get(f"records/acme/{url}")] == []


def test_other_plugins_act_on_a_served_page(acme):
    hook = "def on_page_content(html, **_):\n    return html.replace('timer', 'clock')\n"
    write(acme.root, {"hook.py": hook + "def on_post_page(output, **_):\n    return output + 'The end'\n"})
    plugins = [{"redirects": {"redirect_maps": {"old.md": "records/acme/rt-rte-evict.md"}}}]
    plugins += [{"group": {"enabled": True, "plugins": [{"epireport": acme.options}]}}]
    write(acme.root, {"mkdocs.yml": yaml.safe_dump(acme.config | {"plugins": plugins, "hooks": ["hook.py"]})})
    with served(acme.root) as site:
        assert f"url=../{ROUTE}" in site.get("old/")
        write(acme.root, {"docs/index.md": "Rebuilt."})
        site.wait_for("", "Rebuilt.")
        acme.edit("runtime.md", "on a timer", "by a timer")
        assert all(words in site.get(ROUTE) for words in ("by a clock", "The end"))


def test_with_a_plugin_that_needs_every_page_each_save_builds_them(acme):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    acme.plugins.append({"i18n": {"languages": languages}})
    acme.configure()
    with served(acme.root) as site:
        acme.edit(CLAIM_FILE, "Never stale", "Always fresh")
        site.wait_for(f"fr/{ROUTE}", "Always fresh")


def test_a_faulty_template_is_named_on_the_page(acme):
    acme.configure(theme={"name": "material", "custom_dir": "theme"})
    write(acme.root, {"theme/epireport/record.html": "\n{% if %}"})
    with served(acme.root) as site:
        status, text = site.answer(ROUTE)
        assert (status, "record.html:2" in text, "livereload(" in text) == (500, True, True)
        write(acme.root, {"theme/epireport/record.html": "Mended"})
        site.wait_for(ROUTE, "Mended")


def test_a_stalled_source_holds_up_no_save(acme, tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    server = GitServer(tmp_path / "served")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    publish(acme, server)
    server.mode = "stall"
    try:
        with served(acme.root) as site:
            eventually(lambda: server.requests)
            acme.append("runtime.md", f"Saved meanwhile.\n\n{QUOTATION}")
            page = site.get("records/acme/runtime/")
            assert ("Saved meanwhile." in page, "being fetched" in page, "epi-verified" in page) == (True, True, False)
            server.mode = "smart"
            server.stopping.set()
            site.wait_for_log("3 of 3 quotations")
            assert "being fetched" not in site.get("records/acme/runtime/")
    finally:
        server.stop()
