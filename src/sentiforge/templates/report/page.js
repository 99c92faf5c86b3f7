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
const cards = document.querySelector(".cards");

function applyFilters() {
  const menus = [...filters.querySelectorAll("select")];
  const search = filters.querySelector("input").value.trim().toLowerCase();
  let sampled = 0;
  let shown = 0;
  for (const card of cards.children) {
    const chosen = menus.every((x) => !x.selectedIndex || card.dataset[x.name] === x.value);
    card.hidden = !chosen || !card.textContent.toLowerCase().includes(search);
    sampled += chosen;
    shown += !card.hidden;
  }
  // A row holds its place in each menu, which starts with "All", and then its count.
  const total = JSON.parse(filters.dataset.counts)
    .filter((row) => menus.every((x, i) => !x.selectedIndex || row[i] === x.selectedIndex - 1))
    .reduce((sum, row) => sum + row.at(-1), 0);
  cards.hidden = !shown;
  filters.querySelector("output").value = summary(shown, sampled, total, search);
}

function summary(shown, sampled, total, search) {
  const count = (n) => n.toLocaleString("en-US");
  if (!total) return "There is no such failure.";
  if (!sampled) return `0 shown of ${count(total)}: the page had no room for an example.`;
  if (!search) return `${count(shown)} shown of ${count(total)}`;
  const found = shown ? `${count(shown)} with this text` : "None with this text";
  if (sampled === total) return `${found}, of ${count(total)}`;
  return `${found}, of the ${count(sampled)} sampled from ${count(total)}`;
}

if (filters) {
  for (const name of ["input", "change"]) filters.addEventListener(name, applyFilters);
  // Back restores the menus, which may happen only after these events and may fire no other.
  for (const name of ["pageshow", "popstate"]) {
    addEventListener(name, () => setTimeout(applyFilters));
  }
}

// A title shows only to a mouse, so one box shows them all to touch and keyboard too.
const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip" });
let described = null;
tip.hidden = true;
document.body.append(tip);

function showTip(cell) {
  described?.removeAttribute("aria-describedby");
  described = cell;
  tip.hidden = !cell;
  if (!cell) return;
  cell.setAttribute("aria-describedby", tip.id);
  const column = cell.closest("table").rows[0].cells[cell.cellIndex];
  const place = document.createElement("small");
  const name = cell.parentElement.querySelector("th");
  place.textContent = `${name.textContent} · ${column.textContent}`;
  tip.replaceChildren(place, cell.dataset.hint);
  const box = cell.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 6;
  const left = Math.max(6, Math.min(box.left + (box.width - tip.offsetWidth) / 2, room));
  const above = box.top - tip.offsetHeight - 4;
  tip.style.translate = `${left + scrollX}px ${(above < 0 ? box.bottom + 4 : above) + scrollY}px`;
}

function hinted(element) {
  return element.closest?.("td[data-hint]") ?? null;
}

function neighbour(cell, [across, down]) {
  const rows = cell.closest("table").rows;
  let [x, y] = [cell.cellIndex, cell.parentElement.rowIndex];
  let next;
  do next = rows[(y += down)]?.cells[(x += across)];
  while (next && !hinted(next));
  return next;
}

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A table's cells share one tab stop, and the arrow keys move it.
for (const table of document.querySelectorAll("table")) {
  const cells = [...table.querySelectorAll("td[title]")].filter((cell) => cell.title);
  let stop = cells[0];
  for (const cell of cells) {
    cell.dataset.hint = cell.title;
    cell.removeAttribute("title");
    cell.tabIndex = cell === stop ? 0 : -1;
  }
  if (stop) table.closest(".scroll")?.setAttribute("tabindex", "-1");
  table.addEventListener("focusin", ({ target }) => {
    if (!hinted(target)) return;
    stop.tabIndex = -1;
    stop = target;
    stop.tabIndex = 0;
    showTip(target);
  });
  table.addEventListener("focusout", () => showTip(null));
  table.addEventListener("keydown", (event) => {
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
    if (!hinted(event.target) || !STEPS[event.key] || !isPlain) return;
    event.preventDefault();
    neighbour(event.target, STEPS[event.key])?.focus();
  });
}
document.addEventListener("pointermove", ({ pointerType, target }) => {
  if (pointerType === "mouse" && hinted(target) !== described) showTip(hinted(target));
});
document.addEventListener("click", ({ target }) => showTip(hinted(target)));
document.addEventListener("keydown", ({ key }) => key === "Escape" && showTip(null));

// The names stay in view, so whatever has the focus must be scrolled clear of them.
for (const frame of document.querySelectorAll(".scroll")) {
  const names = frame.querySelector(".name");
  const markEdges = () => {
    frame.classList.toggle("more-left", frame.scrollLeft > 1);
    frame.classList.toggle("more", frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 1);
  };
  new ResizeObserver(() => {
    frame.style.scrollPaddingLeft = `${names?.offsetWidth ?? 0}px`;
    frame.classList.add("snaps");
    markEdges();
  }).observe(frame);
  frame.addEventListener("scroll", () => {
    markEdges();
    if (frame.contains(described)) showTip(isClear(described, frame, names) ? described : null);
  });
  frame.addEventListener("focusin", ({ target }) => {
    const cell = target.closest("td, th:not(.name)");
    if (!cell || isClear(cell, frame, names)) return;
    cell.scrollIntoView({ block: "nearest", inline: "start" });
    showTip(hinted(cell));
  });
}

function isClear(cell, frame, names) {
  const { left, right } = cell.getBoundingClientRect();
  const edges = [names?.getBoundingClientRect().right ?? 0, frame.getBoundingClientRect().right];
  return left > edges[0] - 2 && right < edges[1] + 2;
}
