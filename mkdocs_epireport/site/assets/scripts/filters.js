// Filters: the controls in a `data-epi-filter` element hide its `data-epi-item` elements.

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
