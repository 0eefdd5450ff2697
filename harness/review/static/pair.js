// Two similar programs side by side. Matching regions share a colour and a number.

import { el, fill } from "./dom.js";
import { button, openDialog } from "./keys.js";
import { go } from "./places.js";
import { sourceView } from "./source.js";

const COLOURS = 6;

function sideOf(side, part) {
  const view = sourceView(side.lines);
  side.regions.forEach(([first, last], index) => {
    view.rows.slice(first - 1, last).forEach((row) => (row.dataset.colour = index % COLOURS));
    view.rows[first - 1]?.setAttribute("data-match", index + 1);
  });
  view.paint(
    "discounted",
    side.discounted.map((line) => [line, line]),
  );
  const name = side.handle
    ? button(side.name, "", () => (openDialog()?.close(), go("student", side.handle, part)), { class: "link" })
    : side.name;
  return {
    view,
    regions: side.regions,
    node: el(".side", el("p.file", el("b", name), " ", el("span.faint", side.file)), view.node),
  };
}

export function pairsView({ pairs }, part = "") {
  const node = el(".pair");
  const counter = el("span");
  let [shown, match, sides] = [0, -1, []];

  function nextMatch() {
    const count = sides[0].regions.length;
    if (!count) return;
    match = (match + 1) % count;
    counter.textContent = `Match ${match + 1} of ${count}`;
    for (const { view, regions } of sides) {
      view.select(regions[match][1], regions[match][0], false);
      view.node.scrollTop +=
        view.rows[regions[match][0] - 1].getBoundingClientRect().top - view.node.getBoundingClientRect().top - 20;
    }
  }

  function show(index) {
    [shown, match] = [index % pairs.length, -1];
    const pair = pairs[shown];
    sides = pair.sides.map((side) => sideOf(side, part));
    counter.textContent = "Next match";
    const tools = [
      button(counter, "s", nextMatch),
      pairs.length > 1 && button(`Pair ${shown + 1} of ${pairs.length}`, "t", () => show(shown + 1)),
    ];
    const legend = el("span.faint.small.legend", "Grey lines counted for little: starter or common code.");
    fill(
      node,
      el(
        "ul.reasons",
        pair.reasons.map((each) => el("li", each)),
      ),
      el("header", el("b", `Similarity ${pair.score}`), legend, tools),
      el(
        ".sides",
        sides.map((side) => side.node),
      ),
    );
  }

  show(0);
  return { node, nextMatch, nextPair: () => show(shown + 1) };
}
