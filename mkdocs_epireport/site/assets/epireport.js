// Cards, filters, sorting, copying and exact search. Every listener is on the document, so that a page
// which instant navigation swaps in needs no set-up. Record text is only ever set as text.
(() => {
  if (document.documentElement.classList.contains("epi-js")) return;
  document.documentElement.classList.add("epi-js");
  const assets = new URL(".", document.currentScript.src);

  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    });

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  // Cards

  const cardsOfPage = new WeakMap();
  let shown = null;

  function hideCard() {
    shown?.card.remove();
    shown?.link.removeAttribute("aria-describedby");
    for (const edge of document.querySelectorAll(".epi-lit")) edge.classList.remove("epi-lit");
    shown = null;
  }

  function placeCard() {
    if (!shown) return;
    const { card, link } = shown;
    const box = link.getClientRects()[0];
    if (!box) return hideCard();
    const fitsBelow = box.bottom + card.offsetHeight + 12 < innerHeight;
    card.style.top = `${fitsBelow ? box.bottom + 6 : box.top - card.offsetHeight - 6}px`;
    card.style.left = `${Math.max(8, Math.min(box.left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
  }

  function showCard(link) {
    if (shown?.link === link) return;
    hideCard();
    const page = link.closest("[data-epi-cards]");
    if (!cardsOfPage.has(page)) cardsOfPage.set(page, JSON.parse(page.dataset.epiCards));
    const id = link.dataset.epiId;
    const lines = cardsOfPage.get(page)[id].map((text) => make("div", {}, text));
    const card = make("div", { className: "epi-card", id: "epi-card" }, ...lines);
    card.setAttribute("role", "tooltip");
    link.setAttribute("aria-describedby", card.id);
    document.body.append(card);
    shown = { card, link };
    placeCard();
    for (const edge of link.closest("svg")?.querySelectorAll(`[data-ends~="${id}"]`) ?? []) edge.classList.add("epi-lit");
  }

  const ID = "[data-epi-cards] [data-epi-id]";
  on("mouseover", ID, showCard);
  on("focusin", ID, showCard);
  on("mouseout", ID, (link, event) => link.contains(event.relatedTarget) || hideCard());
  on("focusout", ID, hideCard);
  on("click", ID, hideCard);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideCard());
  document.addEventListener("scroll", placeCard, { capture: true, passive: true });
  addEventListener("popstate", hideCard);

  // Filters and sorting

  function passes(item, control) {
    const key = control.dataset.epiBy;
    if (control.type === "checkbox" ? !control.checked : !control.value) return true;
    if (key !== "text") return item.dataset[key] === control.value || item.dataset[key].split("|").includes(control.value);
    const text = item.textContent.toLowerCase();
    return control.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }

  function filter(list) {
    const controls = [...list.querySelectorAll("[data-epi-by]")];
    const items = [...list.querySelectorAll("[data-epi-item]")];
    for (const item of items) item.hidden = !controls.every((control) => passes(item, control));
    const left = items.filter((item) => !item.hidden).length;
    const output = list.querySelector("output");
    if (output) output.textContent = left < items.length ? `${left} of ${items.length}` : "";
  }

  on("input", "[data-epi-filter]", filter);
  // The browser restores the controls when the reader comes back.
  addEventListener("pageshow", () => document.querySelectorAll("[data-epi-filter]").forEach(filter));

  on("click", "[data-epi-sort]", (button) => {
    const header = button.closest("th");
    const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const value = (row) => row.cells[header.cellIndex].dataset.sort ?? row.cells[header.cellIndex].textContent;
    const order = new Intl.Collator(undefined, { numeric: true });
    const body = header.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => direction * order.compare(value(a), value(b))));
  });

  // Copying

  on("click", "[data-epi-copy]", async (button) => {
    const code = button.closest(".epi-quote").querySelector("pre > code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is not served securely has no clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });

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
})();
