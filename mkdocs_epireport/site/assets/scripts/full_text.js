// The page that searches all text with Pagefind. The query and the filters are kept in the URL.

const AT_ONCE = 10;
const FILTERS = ["analysis", "kind"];
let pagefind = null;
let current = null; // the search whose results the page shows

const part = (selector) => document.querySelector(`.epi-full-text ${selector}`);

// An excerpt is HTML. Only its text and its marks are taken over.
function excerptOf(html) {
  const nodes = [...make("template", { innerHTML: html }).content.childNodes];
  return nodes.map((node) => (node.nodeName === "MARK" ? make("mark", {}, node.textContent) : node.textContent));
}

function hitFor({ meta, filters, excerpt }) {
  const named = (key) => [...part(`[name=${key}]`).options].find(({ value }) => value === filters[key]?.[0])?.text;
  return make("li", {},
    make("a", { className: "epi-title", href: new URL(`../${meta.page}`, assets) }, meta.title),
    make("p", { className: "epi-quiet" }, FILTERS.map(named).filter(Boolean).join(" · ")),
    make("p", {}, ...excerptOf(excerpt)));
}

async function showMore(search) {
  const found = await Promise.all(search.left.splice(0, AT_ONCE).map((result) => result.data()));
  if (search !== current || !search.list.isConnected) return [];
  const hits = found.map(hitFor);
  search.list.append(...hits);
  part("button").hidden = !search.left.length;
  return hits;
}

async function find() {
  const { elements } = part("form");
  const { query, isPhrase } = parseQuery(elements.query.value);
  const status = part("output");
  const search = (current = { list: part("ul") });
  search.list.replaceChildren();
  part("button").hidden = true;
  status.textContent = query && "Searching…";
  if (!query) return;
  const filters = Object.fromEntries(FILTERS.map((key) => [key, elements[key].value]).filter(([, value]) => value));
  try {
    pagefind ??= await import(new URL("pagefind/pagefind.js", assets));
    const found = await pagefind.debouncedSearch(isPhrase ? `"${query}"` : query, { filters }, 200);
    if (search !== current || !found) return;
    const total = found.results.length;
    search.left = [...found.results];
    await showMore(search);
    if (search === current) status.textContent = total === 1 ? "1 result" : `${total || "No"} results`;
  } catch {
    status.textContent = "The index could not be loaded. This search works only on a site that is served over HTTP.";
  }
}

function findFromUrl() {
  if (!part("form")) return;
  const asked = new URLSearchParams(location.search);
  for (const control of part("form").querySelectorAll("[name]")) {
    control.value = asked.get(control.name) ?? "";
    if (control.selectedIndex === -1) control.value = "";
  }
  find();
}

on("input", ".epi-full-text form", (form) => {
  const url = new URL(location.href);
  url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(history.state, "", url);
  find();
});
on("submit", ".epi-full-text form", (_, event) => event.preventDefault());
on("click", ".epi-full-text button", async () => (await showMore(current))[0]?.querySelector("a").focus());
onPage(findFromUrl);
