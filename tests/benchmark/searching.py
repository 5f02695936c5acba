"""What `full_text: pagefind` costs a build, and saves a reader."""

import json
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.benchmark.sites import BUILD, megabytes, quickest
from tests.benchmark.timing import timed
from tests.site.browser.support import hosted, launch


def build_with_pagefind(sites):
    """After one edit. The site stays for the rows that follow."""
    sites.configure(full_text="pagefind")
    timed(sites.ours, *BUILD)
    seconds = quickest(sites.ours, BUILD, sites.edit)
    sites.configure()
    return seconds


def download_until_first_result(sites):
    """In MB, uncompressed: all that a first visit to the search page loads, for a word of a quotation."""
    quotation = json.loads((sites.ours / "site/records/index.json").read_bytes())["analyses"][0]["quotations"][0]
    word, files = quotation["text"].split()[1], []
    with hosted(sites.ours / "site") as url, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.context.on("request", lambda request: files.append(urlsplit(request.url).path.lstrip("/")))
        page.goto(f"{url}records/epireport-search/?query={word}")
        page.locator(".epi-full-text li").first.wait_for()
        page.wait_for_load_state("networkidle")
    paths = (sites.ours / "site" / file for file in files)
    return sum(megabytes(path / "index.html" if path.is_dir() else path) for path in paths)
