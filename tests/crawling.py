"""Reading a built site as a browser would."""

from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup

LEGEND = "How to read these pages"


def pages_of(site):
    files = (file for file in site.rglob("*.html") if file.name != "404.html")
    return {file.relative_to(site).as_posix(): BeautifulSoup(file.read_bytes(), "html.parser") for file in files}


def target_of(page, href):
    url = urlsplit(urljoin(f"/under/a/path/{page}", href))
    path = unquote(url.path).removeprefix("/under/a/path/")
    return path + "index.html" if path.endswith("/") or not path else path, unquote(url.fragment)


def broken_links(site):
    pages, broken = pages_of(site), []
    ids = {name: {tag["id"] for tag in page.find_all(id=True)} for name, page in pages.items()}
    for name, page in pages.items():
        own = [tag["id"] for tag in page.select(".epi [id]")]
        broken += [(name, f"repeated id {each}") for each in set(own) if own.count(each) > 1]
        for href in {tag.get("href") or tag.get("src") for tag in page.select("[href], [src]")}:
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
