// A link to a CSV file saves only the rows that the page shows.

async function saveShown(link) {
  const lines = await loadData(link.dataset.epiCsv);
  const rows = [...link.closest(".epi-across").querySelectorAll("[data-row]")].filter((row) => !row.closest("[hidden]"));
  const text = ["header", ...rows.map((row) => row.dataset.row)].map((key) => lines[key] ?? "").join("");
  const href = text ? URL.createObjectURL(new Blob([text], { type: "text/csv" })) : link.href;
  make("a", { href, download: link.download }).click();
}

// The click is captured, or instant navigation would follow the link first.
document.addEventListener("click", (event) => {
  const link = event.target.closest?.("[data-epi-csv]");
  if (!link) return;
  event.preventDefault();
  event.stopPropagation();
  saveShown(link);
}, { capture: true });
