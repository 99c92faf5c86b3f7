"use strict";

function sortKey(cell) {
  const value = cell.dataset.value;
  return value === undefined ? cell.textContent : value === "" ? null : Number(value);
}

function sortBy(heading) {
  const flipped = { ascending: "descending", descending: "ascending" };
  const order = flipped[heading.getAttribute("aria-sort")] || heading.dataset.first;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one, other].map((row) => sortKey(row.cells[heading.cellIndex]));
    // Empty cells go last in either order.
    if (a === null || b === null) return (a === null) - (b === null);
    const gap = typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b;
    return order === "ascending" ? gap : -gap;
  });
  body.append(...rows);
}

for (const heading of document.querySelectorAll(".sortable th[data-first]")) {
  heading.addEventListener("click", () => sortBy(heading));
}

const filters = document.querySelector(".filters");
filters?.addEventListener("input", () => {
  const choices = [...filters.querySelectorAll("select")].filter((each) => each.value);
  const search = filters.querySelector("input").value.toLowerCase();
  let shown = 0;
  for (const card of document.querySelectorAll(".cards > li")) {
    card.hidden =
      choices.some((each) => card.dataset[each.name] !== each.value) ||
      !card.textContent.toLowerCase().includes(search);
    shown += !card.hidden;
  }
  filters.querySelector("output").value = `${shown} shown`;
});
