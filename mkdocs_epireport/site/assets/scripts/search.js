// Adds to the theme's search. Whole IDs and labels go first, a record that cites the query is among the first three hits,
// and each hit of ours shows a passage. Its index is described in `search/theme_index.py`.

const CITING = 3;
const WITH_PHRASE = 10; // the theme knows no phrases, so it adds no good hits to these
const PASSAGE = { before: 70, length: 230 };
const LOOKS_LIKE_CODE = /^\S*(?:[_./:(]|\p{Ll}\p{Lu})\S*$/u;

const THEMES = {
  '[data-md-component="search-query"]': {
    list: ".md-search-result__list",
    takesHtml: true,
    hit(href, title, score) {
      const article = make("article", { className: "md-search-result__article md-typeset" },
        make("div", { className: "md-search-result__icon md-icon" }), make("h1", {}, title));
      article.dataset.mdScore = score; // Enter follows the highest
      return make("li", { className: "md-search-result__item" },
        make("a", { className: "md-search-result__link", href, tabIndex: -1 }, article));
    },
    clearNoResults: () => (document.querySelector(".md-search-result__meta").textContent = "Matching documents"),
  },
  "#mkdocs-search-query": {
    list: "#mkdocs-search-results",
    hit: (href, title) => make("article", {}, make("h3", {}, make("a", { href }, title))),
    clearNoResults: (list) => list.querySelector(":scope > p")?.remove(),
  },
};
// The base is read at once, since it is relative to the first page, which instant navigation replaces.
const materialBase = JSON.parse(document.getElementById("__config")?.textContent ?? "{}").base;
const firstPage = location.href;

const plain = (text) => text.trim().toLowerCase().replace(/\s+/g, " ");
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const unescaped = (html) => html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const placeOf = (href) => href.replace(/\?[^#]*/, "");
const placeOfHit = (hit) => placeOf((hit.closest("a") ?? hit.querySelector("a"))?.href ?? "");
let entries = null;

// Returns our entries of the theme's index, by their URLs. The theme has downloaded the index already.
async function loadEntries(theme) {
  const root = new URL(`${materialBase ?? window.base_url ?? "."}/`.replace(/\/\/$/, "/"), firstPage);
  const download = () => fetch(new URL("search/search_index.json", root)).then((response) => response.json());
  const index = window.__index ?? (await download().catch(() => ({ docs: [] })));
  const read = theme.takesHtml ? unescaped : String;
  return new Map(index.docs.filter((entry) => entry.epi).map(({ location, title, text, epi }) => {
    const [prose, quoted = "", files = ""] = read(text).split("\n");
    const href = new URL(location, root).href;
    return [href, { href, title: read(title), prose, quoted, files, isRecord: epi === "record" }];
  }));
}

function exactHits(analyses, query) {
  return analyses.flatMap(([analysis, pages]) => pages
    .filter(([id, label]) => plain(id) === plain(query) || plain(label) === plain(query))
    .map(([id, label, url]) => ({
      href: new URL(`../${url}`, assets).href,
      title: id ? `${label === id ? id : `${id} ${label}`} — ${analysis}` : label,
    })));
}

// A place that is not inside a word.
const EDGE = "(?:(?<![\\p{L}\\p{N}_])|(?![\\p{L}\\p{N}_]))";
const whole = (query, flags = "") => new RegExp(EDGE + literal(query) + EDGE, `u${flags}`);

// Ranks the entries that cite the query: records before reports, quotations before cited files, and the exact
// spelling before others.
function citingHits(known, { query, isPhrase, isCall }) {
  const [exactly, anyCase, somewhere] = [whole(query), whole(query, "i"), new RegExp(literal(query), "i")];
  const isLiteral = isPhrase || isCall || LOOKS_LIKE_CODE.test(query);
  const rank = ({ prose, quoted, files, isRecord }) => {
    const texts = [quoted, query.includes(".") ? files : "", isLiteral ? prose : ""];
    const ranks = texts.map((text, index) => {
      if (!somewhere.test(text) || !anyCase.test(text)) return 0;
      return (index === 2 ? 1 : 8 - index) + 2 * exactly.test(text) + 6 * isRecord * (index < 2) + isRecord;
    });
    return Math.max(...ranks);
  };
  const ranked = [...known.values()].map((entry) => [rank(entry), entry]).filter(([value]) => value);
  return ranked.sort((a, b) => b[0] - a[0]).map(([, entry]) => entry);
}

function passageOf({ prose, quoted }, query) {
  const words = new RegExp(`(${[query, ...query.split(/[\s-]+/).filter((word) => word[1])].map(literal).join("|")})`, "i");
  const [text, pattern] = [[quoted, whole(query, "i")], [prose, new RegExp(literal(query), "i")], [prose, words], [quoted, words]]
    .find(([text, pattern]) => pattern.test(text)) ?? [prose || quoted, /^/];
  const at = text.search(pattern);
  const space = text.indexOf(" ", at - PASSAGE.before);
  const start = at <= PASSAGE.before ? 0 : space >= 0 && space < at ? space + 1 : at;
  const isCut = start + PASSAGE.length < text.length;
  const shown = text.slice(start, start + PASSAGE.length).replace(isCut ? / \S{0,30}$/ : /$/, "");
  const pieces = shown.split(words).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
  return make("p", { className: "epi-excerpt" }, start ? "… " : "", ...pieces, isCut ? " …" : "");
}

function showPassages(list, known, query) {
  for (const article of list.querySelectorAll("article:not(:has(.epi-excerpt))")) {
    const entry = known.get(placeOfHit(article));
    const heading = article.querySelector(":scope > :is(h1, h2, h3)");
    const text = [...article.childNodes].slice([...article.childNodes].indexOf(heading) + 1);
    // Material shows only the title of a page under which it lists sections.
    if (!entry || (!text.length && !article.closest("[data-epi-query]"))) continue;
    for (const node of text) if (!node.matches?.(".md-search-result__terms")) node.remove();
    heading.after(passageOf(entry, query));
  }
}

function addHits(theme, list, typed, lookup, known) {
  const asked = parseQuery(typed);
  const { query } = asked;
  const hitFor = ({ href, title }, score) => {
    const hit = theme.hit(href, title, score);
    hit.dataset.epiQuery = typed;
    return hit;
  };
  const exact = exactHits(lookup.analyses ?? [], query);
  const isNew = ({ href }) => !exact.some((other) => other.href === href);
  const citing = citingHits(known, asked).slice(0, asked.isPhrase ? WITH_PHRASE : CITING).filter(isNew);
  const places = [...exact, ...citing].map(({ href }) => href);
  const theirs = [...list.children].filter((hit) => placeOfHit(hit));
  if (places.length && !theirs.length) theme.clearNoResults(list);
  // A page that has the query in its title stays ahead of those that only cite it.
  const isTitled = (hit) => whole(query, "i").test(hit.querySelector("h1, h3").textContent);
  const ahead = theirs.filter((hit) => !places.includes(placeOfHit(hit))).slice(0, Math.max(0, 2 - exact.length)).filter(isTitled);
  const first = [...exact.map((hit) => hitFor(hit, 1e12)), ...ahead, ...citing.map((hit) => hitFor(hit, ahead.length ? 0 : 1e11))];
  if (places.length) list.prepend(...first);
  if (lookup.fullText) {
    const href = new URL(`../${lookup.fullText}?${new URLSearchParams({ query: typed })}`, assets).href;
    const hit = hitFor({ href, title: `Search all text for “${query}”` }, 0);
    if (!theirs.length && !places.length) theme.clearNoResults(list);
    list.insertBefore(hit, list.children[3] ?? null);
  }
}

async function improve(theme, input, list) {
  const removeOurs = (keep) => {
    for (const hit of list.querySelectorAll("[data-epi-query]")) if (hit.dataset.epiQuery !== keep) hit.remove();
  };
  if (!input.value.trim()) return removeOurs();
  const lookup = await loadData(new URL("lookup.js", assets));
  const known = lookup.fullText ? new Map() : await (entries ??= loadEntries(theme));
  const typed = input.value.trim();
  const { query } = parseQuery(typed);
  removeOurs(typed);
  if (!query) return;
  if (!list.querySelector("[data-epi-query]")) addHits(theme, list, typed, lookup, known);
  const ours = [...list.querySelectorAll("[data-epi-query]")].map(placeOfHit);
  for (const hit of [...list.children]) if (!hit.dataset.epiQuery && ours.includes(placeOfHit(hit))) hit.remove();
  showPassages(list, known, query);
}

function watchSearch() {
  for (const [selector, theme] of Object.entries(THEMES)) {
    const [input, list] = [selector, theme.list].map((each) => document.querySelector(each));
    if (!input || !list) continue;
    // A theme that finds nothing twice in a row leaves its list as it is.
    input.addEventListener("input", () => list.querySelector(":scope > :not([data-epi-query])") || improve(theme, input, list));
    new MutationObserver(() => improve(theme, input, list)).observe(list, { childList: true });
  }
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watchSearch);
else watchSearch();
