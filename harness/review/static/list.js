// The class list. Only the rows in sight are on the page, so its size does not matter.

import { field } from "./dialogs.js";
import { badge, clamp, el, fill, plural } from "./dom.js";
import { act, button } from "./keys.js";
import { tab } from "./memory.js";
import { go, goToNextUngraded } from "./places.js";
import { listed, NO_FILTER, othersAt, roll, setFilter, updateRoll } from "./roll.js";

const ROW_HEIGHT = 34;
const SPARE_ROWS = 10;
const MOST_GRADERS = 12;
const STATUSES = [
  ["", "Any"],
  ["open", "Ungraded"],
  ["reopened", "Reopened"],
  ["done", "Done"],
  ["cases", "With a case"],
  ["held", "Held"],
  ["nothing to read", "Nothing to read"],
];

const distinct = (values) =>
  [...new Set(values)].filter(Boolean).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

function shares() {
  const options = [["", "Everybody"]];
  for (let of = 2; of <= MOST_GRADERS; of++) {
    for (let which = 1; which <= of; which++) options.push([`${which}/${of}`, `${which} of ${of}`]);
  }
  return options;
}

function filters(changed) {
  const choice = (label, name, options) => field(label, name, { options, value: roll.filter[name] });
  const among = (name, values) => [["", "Any"], ...distinct([...values, roll.filter[name]]).map((each) => [each])];
  const sections = among(
    "section",
    roll.rows.map((row) => row.section),
  );
  const form = el(
    "form.filters",
    field("Find", "search", { type: "search", value: roll.filter.search, placeholder: "Name or id ( / )" }),
    choice("Status", "status", STATUSES),
    sections.length > 1 && choice("Section", "section", sections),
    choice("Share", "share", shares()),
    choice(
      "Reviewed by",
      "reviewer",
      among(
        "reviewer",
        roll.rows.flatMap((row) => row.reviewers),
      ),
    ),
    el("span.grows"),
    button("Grade the next ungraded", "z", () => goToNextUngraded(), { class: "primary" }),
  );
  form.oninput = (event) => (setFilter({ [event.target.name]: event.target.value }), changed());
  form.onsubmit = (event) => event.preventDefault();
  return form;
}

export async function openList() {
  await updateRoll();
  let rows = listed();
  let others = "";
  let chosen = Math.max(
    0,
    rows.findIndex((row) => row.handle === tab.get("student")),
  );
  const body = el("tbody");
  const count = el("p.faint.count");
  const titles = ["Student", "Id", "Section", `Total of ${roll.facts.out_of}`, "Review", "By", "Open cases"];
  const pane = el(
    ".pane",
    { tabindex: 0, onscroll: draw },
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          titles.map((each) => el("th", each)),
        ),
      ),
      body,
    ),
  );
  const form = filters(() => ((rows = listed()), choose(0)));
  const openChosen = () => rows[chosen] && go("student", rows[chosen].handle);

  function rowNode(row, index) {
    const reading = othersAt(row.handle).map((name) => el("i.faint", ` ${name} is here`));
    const cells = [
      row.name,
      row.id,
      row.section,
      row.total,
      badge(row.status),
      [row.reviewers.join(", "), reading],
      [row.cases.join(", "), row.why_zero && `Zero: ${row.why_zero}`].filter(Boolean).join(" · "),
    ];
    const onclick = () => act(() => go("student", row.handle));
    return el(
      "tr.row",
      { "aria-selected": String(index === chosen), onclick },
      cells.map((cell) => el("td", el("div", { title: typeof cell === "string" && cell }, cell))),
    );
  }

  function gap(size) {
    const node = el("tr");
    node.style.height = `${size * ROW_HEIGHT}px`;
    return node;
  }

  function draw() {
    const first = clamp(Math.floor(pane.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0, rows.length);
    const end = Math.min(rows.length, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    fill(
      body,
      gap(first),
      rows.slice(first, end).map((row, index) => rowNode(row, first + index)),
      gap(rows.length - end),
    );
    const isAll = rows.length === roll.rows.length;
    const showAll = () => (setFilter(NO_FILTER), go("class"));
    fill(
      count,
      isAll
        ? plural(rows.length, "student")
        : [
            `${rows.length} of ${plural(roll.rows.length, "student")} `,
            button("Show all", "", showAll, { class: "link" }),
          ],
    );
  }

  function choose(index) {
    chosen = clamp(index, 0, Math.max(0, rows.length - 1));
    draw();
    pane.scrollTop = clamp(pane.scrollTop, (chosen + 2) * ROW_HEIGHT - pane.clientHeight + 2, chosen * ROW_HEIGHT);
    draw();
  }

  form.onkeydown = (event) => {
    const isSearch = event.target.name === "search";
    if (!["Enter", "Escape", isSearch && "ArrowDown"].includes(event.key) || event.target.matches("button")) return;
    event.preventDefault();
    pane.focus();
    if (isSearch && event.key === "Enter") act(openChosen, true);
  };

  return {
    name: "class",
    node: el(".list", form, roll.facts.advice && el("p.advice", roll.facts.advice), pane, count),
    shown: () => (choose(chosen), pane.focus()),
    update(isWanted, hasChanged) {
      const before = others;
      others = JSON.stringify(roll.facts.others);
      if (!isWanted && !hasChanged && others === before) return true;
      const handle = rows[chosen]?.handle;
      rows = listed();
      chosen = Math.max(
        0,
        rows.findIndex((row) => row.handle === handle),
      );
      draw();
      return true;
    },
    keys: [
      { keys: ["j", "ArrowDown"], does: "Down", repeats: true, run: () => choose(chosen + 1) },
      { keys: ["k", "ArrowUp"], does: "Up", repeats: true, run: () => choose(chosen - 1) },
      { keys: ["Enter"], does: "Open this student", run: openChosen },
      { keys: ["/"], does: "Find a student; Tab leads on to the filters", run: () => form.elements.search.select() },
    ],
  };
}
