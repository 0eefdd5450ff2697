"use strict";
const table = document.getElementById("students");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const filter = document.getElementById("filter");
// Without accents, so that garcia finds García and soren finds Søren.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss" };
const plain = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter.replace(/[\u0300-\u036f]/, ""));
const texts = new Map(rows.map((row) => [row, [...row.cells].map((cell) => plain(cell.textContent))]));
const view = { column: null, direction: 1, text: "", ...history.state };

// The browser keeps this with the page's place in its history, even for a file, and gives it back after Back.
function remember(change) {
  history.replaceState(Object.assign(view, change), "");
}

function sortBy(column, direction) {
  const heading = headings[column];
  const numeric = heading.classList.contains("number");
  for (const each of headings) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const keyOf = (row) => (numeric ? row.cells[column].dataset.value : row.cells[column].textContent);
  const compare = numeric ? (first, second) => first - second : collator.compare;
  const filled = rows.filter(keyOf).sort((first, second) => direction * compare(keyOf(first), keyOf(second)));
  table.tBodies[0].replaceChildren(...filled, ...rows.filter((row) => !keyOf(row)));
}

function filterBy(text) {
  // The words may come in any order, so that "jane doe" finds "Doe, Jane".
  const words = plain(text).match(/[^\s,]+/g) ?? [];
  for (const row of rows) row.hidden = !words.every((word) => texts.get(row).some((cell) => cell.includes(word)));
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = words.length ? `${shown} of ${rows.length}` : "";
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => {
    remember({ column, direction: view.column === column ? -view.direction : 1 });
    sortBy(column, view.direction);
  }),
);
filter.addEventListener("input", () => {
  remember({ text: filter.value });
  filterBy(view.text);
});
// A link within the page makes a new place in the history.
addEventListener("hashchange", () => remember({}));

if (headings[view.column]) sortBy(view.column, view.direction);
filter.value = view.text;
filterBy(view.text);
