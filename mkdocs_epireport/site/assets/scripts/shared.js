// Helpers for all the other scripts. Listeners go on the document, so that a page which instant navigation
// swaps in needs no set-up. Record text is only ever set as text.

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

// Runs for the first page, and again for each that instant navigation swaps in.
const onPage = (handle) => {
  const start = () => (window.document$ ? window.document$.subscribe(() => handle()) : handle());
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
};

// Tells whether the reader came to the present URL by a click on a link, and not by Back or Forward.
// `popstate` cannot tell: instant navigation goes to a fragment by following a link of its own, which fires that too.
let clickedUrl = null;
const cameByLink = () => clickedUrl === location.href;
document.addEventListener("click", ({ target }) => (clickedUrl = target.closest?.("a")?.href), { capture: true });
addEventListener("popstate", () => cameByLink() || (clickedUrl = null), { capture: true });

// Loads the data of a script, or `{}` if that fails. Unlike JSON, a script can be loaded on `file://`.
const loaded = new Map();
const loadData = (url) => {
  const src = new URL(url, location.href).href;
  if (!loaded.has(src)) {
    loaded.set(src, new Promise((resolve) => {
      const done = ({ target }) => (resolve(target.data ?? {}), target.remove());
      document.head.append(make("script", { src, onload: done, onerror: done }));
    }));
  }
  return loaded.get(src);
};

// Reads what was typed into a search box. In quotation marks of any kind it is a phrase, and `name()` asks for the name.
const parseQuery = (typed) => {
  const [, phrase] = typed.trim().match(/^["'`“”„‘’«»](.+)["'`“”‘’«»]$/) ?? [];
  const words = (phrase ?? typed).trim().replace(/\s+/g, " ");
  const query = words.replace(/(?<=\w)\(\)$/, "");
  return { query, isPhrase: phrase !== undefined, isCall: query !== words };
};
