"""Reading a built site as a browser would."""

from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
from bs4 import BeautifulSoup

LEGEND = "How to read these pages"


class _Pages(Mapping):
    """The pages of a site as they are now, by path. Each is parsed when it is first asked for."""

    def __init__(self, site):
        self._texts, self._parsed = _html_of(site), {}

    def __getitem__(self, name):
        if name not in self._parsed:
            self._parsed[name] = BeautifulSoup(self._texts[name], "html.parser")
        return self._parsed[name]

    def __iter__(self):
        return iter(self._texts)

    def __len__(self):
        return len(self._texts)


def _html_of(site):
    files = (file for file in site.rglob("*.html") if file.name != "404.html")
    return {file.relative_to(site).as_posix(): file.read_bytes() for file in files}


def pages_of(site):
    return _Pages(site)


def target_of(page, href):
    url = urlsplit(urljoin(f"/under/a/path/{page}", href))
    path = unquote(url.path).removeprefix("/under/a/path/")
    return path + "index.html" if path.endswith("/") or not path else path, unquote(url.fragment)


def broken_links(site):
    parser, broken = lxml.html.HTMLParser(encoding="utf-8"), []
    pages = {name: lxml.html.document_fromstring(html, parser) for name, html in _html_of(site).items()}
    ids = {name: set(page.xpath("//@id")) for name, page in pages.items()}
    for name, page in pages.items():
        own = page.xpath("//*[contains(concat(' ', @class, ' '), ' epi ')]/*//@id")
        broken += [(name, f"repeated id {each}") for each, times in Counter(own).items() if times > 1]
        for href in set(page.xpath("//@href | //@src")):
            if href and not urlsplit(href).scheme:
                path, fragment = target_of(name, href)
                is_there = not path.startswith("/") and (site / path).is_file()
                if not is_there or (fragment and fragment not in ids[path]):
                    broken.append((name, href))
    return broken


def linked_from(pages, name):
    return {target_of(name, link["href"])[0] for link in pages[name].select(".epi a[href]")}


def quoted(page):
    return [code.get_text() for code in page.select(".epi-quote > pre > code")]


def nav(site, url=""):
    """The words of the links in Material's navigation."""
    links = site.page(url).select(".md-nav--primary a.md-nav__link")
    return [" ".join(link.get_text().split()) for link in links if "#" not in link["href"]]


def words_of(element):
    return " ".join(element.get_text(" ").split())
