"use strict";
const table = document.getElementById("students");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function sortBy(column) {
  const heading = headings[column];
  const numeric = heading.classList.contains("number");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const each of headings) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const keyOf = (row) => (numeric ? row.cells[column].dataset.value : row.cells[column].textContent);
  const compare = numeric ? (first, second) => first - second : collator.compare;
  const filled = rows.filter(keyOf).sort((first, second) => direction * compare(keyOf(first), keyOf(second)));
  table.tBodies[0].replaceChildren(...filled, ...rows.filter((row) => !keyOf(row)));
}

function filterBy(text) {
  const wanted = text.trim().toLowerCase();
  for (const row of rows) row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = wanted ? `${shown} of ${rows.length}` : "";
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
document.getElementById("filter").addEventListener("input", (event) => filterBy(event.target.value));
