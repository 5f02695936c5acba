// Search: the records whose whole ID or label is the query go above the theme's own results.

const SEARCHES = {
  '[data-md-component="search-query"]': {
    list: ".md-search-result__list",
    item: (href, title, text) => {
      const article = make("article", { className: "md-search-result__article md-typeset" },
        make("div", { className: "md-search-result__icon md-icon" }), make("h1", {}, title), make("p", {}, text));
      article.dataset.mdScore = "1e12"; // Enter follows the highest score
      return make("li", { className: "md-search-result__item" },
        make("a", { className: "md-search-result__link", href, tabIndex: -1 }, article));
    },
  },
  "#mkdocs-search-query": {
    list: "#mkdocs-search-results",
    item: (href, title, text) => make("article", {}, make("h3", {}, make("a", { href }, title)), make("p", {}, text)),
  },
};
const plain = (text) => text.trim().toLowerCase().replace(/\s+/g, " ");
let lookup = null;

function loadLookup() {
  lookup ??= new Promise((resolve) => {
    const done = () => resolve(window.epireportLookup ?? []);
    document.head.append(make("script", { src: new URL("lookup.js", assets), onload: done, onerror: done }));
  });
  return lookup;
}

async function putExactFirst(input, list, item) {
  if (!input.value) return;
  const known = await loadLookup();
  const query = plain(input.value);
  const exact = known.filter(([id, label]) => plain(id) === query || plain(label) === query);
  const hrefs = exact.map((record) => new URL(`../${record[2]}`, assets).href);
  const hrefOf = (result) => result.querySelector("a")?.href.split(/[?#]/)[0];
  const results = [...list.children];
  for (const result of results) {
    if (result.dataset.epiExact ? !hrefs.includes(hrefOf(result)) : results.indexOf(result) >= hrefs.length && hrefs.includes(hrefOf(result))) result.remove();
  }
  const top = [...list.children].slice(0, hrefs.length).map(hrefOf);
  if (hrefs.every((href) => top.includes(href))) return;
  for (const result of [...list.children]) if (hrefs.includes(hrefOf(result))) result.remove();
  list.prepend(...exact.map(([id, label, , analysis], index) => {
    const result = item(hrefs[index], label === id ? id : `${id} ${label}`, analysis);
    result.dataset.epiExact = "yes";
    return result;
  }));
}

function watchSearch() {
  for (const [selector, { list: results, item }] of Object.entries(SEARCHES)) {
    const input = document.querySelector(selector);
    const list = document.querySelector(results);
    if (input && list) new MutationObserver(() => putExactFirst(input, list, item)).observe(list, { childList: true });
  }
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watchSearch);
else watchSearch();
