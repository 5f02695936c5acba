// The buttons that sort a table by a column.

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
