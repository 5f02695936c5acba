// Filters: the controls in a `data-epi-filter` element hide its `data-epi-item` elements.
// Their values are kept in the query of the URL.

const valueOf = (control) => (control.type === "checkbox" && !control.checked ? "" : control.value);
const controlsOf = (list) => [...list.querySelectorAll("[data-epi-by]")];

function setValue(control, value) {
  if (control.type === "checkbox") control.checked = value === control.value;
  else control.value = value;
  if (control.selectedIndex === -1) control.value = ""; // a choice that the page no longer has
}

function passes(item, control) {
  const [key, value] = [control.dataset.epiBy, valueOf(control)];
  if ("epiOnly" in control.dataset) return item.dataset[key] === value; // picks one of several views
  if (!value) return true;
  if (key !== "text") return item.dataset[key] === value || item.dataset[key].split("|").includes(value);
  const analysis = [item.dataset.analysis, item.closest(".epi-group")?.querySelector("h2").textContent];
  const text = [item.dataset.text ?? item.textContent, ...analysis].join(" ").toLowerCase();
  return value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function filter(list) {
  const controls = controlsOf(list);
  const items = [...list.querySelectorAll("[data-epi-item]")];
  for (const item of items) item.hidden = !controls.every((control) => passes(item, control));
  const left = items.filter((item) => !item.hidden).length;
  const output = list.querySelector("output");
  if (output) output.textContent = left < items.length ? `${left} of ${items.length}` : "";
}

// Pairs each control with its name in the query: `status`, and `status2` for the second of that name on a page.
function namedControls() {
  const uses = {};
  return controlsOf(document).map((control) => {
    const key = control.dataset.epiBy;
    uses[key] = (uses[key] ?? 0) + 1;
    return [uses[key] > 1 ? key + uses[key] : key, control];
  });
}

function writeUrl({ keepFragment }) {
  const url = new URL(location.href);
  for (const [name, control] of namedControls()) {
    if (valueOf(control)) url.searchParams.set(name, valueOf(control));
    else url.searchParams.delete(name);
  }
  if (!keepFragment) url.hash = "";
  history.replaceState(history.state, "", url);
}

function readUrl() {
  const query = new URLSearchParams(location.search);
  for (const [name, control] of namedControls()) setValue(control, query.get(name) ?? "");
  document.querySelectorAll("[data-epi-filter]").forEach(filter);
}

// What a fragment names is shown, even if it is filtered out or folded, or stands in a tab. Returns that element.
function reveal(fragment) {
  const target = document.getElementById(decodeURIComponent(fragment.slice(1).replace(/%(?![\da-f]{2})/gi, "%25")));
  if (!target?.closest(".epi")) return;
  const wasHidden = !target.checkVisibility();
  const list = target.closest("[data-epi-item][hidden]")?.closest("[data-epi-filter]");
  if (list) {
    for (const control of controlsOf(list)) setValue(control, "");
    filter(list);
    writeUrl({ keepFragment: true });
  }
  for (let above = target; above; above = above.parentElement) {
    if (above.matches("details")) above.open = true;
    if (above.matches(".tabbed-block")) {
      const tabs = above.closest(".tabbed-set").querySelectorAll(":scope > input");
      tabs[[...above.parentElement.children].indexOf(above)].checked = true;
    }
  }
  if (target.matches(".epi-entry")) target.querySelector("details")?.setAttribute("open", "");
  if (wasHidden) target.scrollIntoView();
  return target;
}

function followUrl() {
  readUrl();
  return reveal(location.hash);
}

on("input", "[data-epi-filter]", (list) => {
  filter(list);
  writeUrl({ keepFragment: false }); // or a reload would undo the filter to show that element
});
// Instant navigation changes the fragment without an event.
document.addEventListener("click", ({ target }) => {
  const link = target.closest?.(".epi a[href*='#']");
  if (link?.pathname === location.pathname) reveal(link.hash);
}, { capture: true });
onPage(() => {
  const target = followUrl();
  // After a click that closely follows a scroll, instant navigation keeps the old page's position.
  if (target && cameByLink()) setTimeout(() => target.scrollIntoView());
});
for (const type of ["pageshow", "popstate", "hashchange"]) addEventListener(type, followUrl);
