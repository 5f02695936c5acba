// Analyses side by side. Those that are picked are kept in the query of the URL.

const pickers = () => [...document.querySelectorAll(".epi-sides select")];
const picked = () => [...new Set(pickers().map((picker) => picker.value).filter(Boolean))];

function showPicked() {
  const names = picked();
  for (const picker of pickers()) {
    for (const option of picker.options) option.disabled = !option.selected && names.includes(option.value);
  }
  for (const row of document.querySelectorAll(".epi-sides .epi-columns")) {
    const columns = new Map([...row.children].map((column) => [column.dataset.analysis, column]));
    for (const [name, column] of columns) column.hidden = !names.includes(name);
    row.prepend(...names.map((name) => columns.get(name)));
  }
}

function pickFromUrl() {
  const all = pickers();
  if (!all.length) return;
  const known = [...all[0].options].map((option) => option.value);
  const asked = new URLSearchParams(location.search).getAll("analysis").filter((name) => known.includes(name));
  const least = !asked.length && known.length <= all.length ? known.length : 2;
  const names = [...new Set([...asked, ...known])].slice(0, Math.max(least, new Set(asked).size));
  all.forEach((picker, index) => (picker.value = names[index] ?? ""));
  showPicked();
}

on("input", ".epi-sides select", () => {
  const url = new URL(location.href);
  url.searchParams.delete("analysis");
  for (const name of picked()) url.searchParams.append("analysis", name);
  history.replaceState(history.state, "", url);
  showPicked();
});
onPage(pickFromUrl);
for (const type of ["pageshow", "popstate"]) addEventListener(type, pickFromUrl);
