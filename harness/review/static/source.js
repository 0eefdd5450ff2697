// A coloured source, with a selection of lines and with notes under lines.

import { clamp, el } from "./dom.js";

// Lines come in blocks, which the browser lays out only when they are in sight.
const BLOCK = 200;

export function sourceView(lines, onSelect = null) {
  const rows = lines.map((tokens, index) =>
    el(
      ".line",
      { "data-line": index + 1 },
      el(
        "code",
        tokens.map(([name, text]) => (name ? el(`span.${name}`, text) : text)),
      ),
    ),
  );
  const blocks = [];
  for (let start = 0; start < rows.length; start += BLOCK)
    blocks.push(el(start > 5 * BLOCK ? ".far" : "", rows.slice(start, start + BLOCK)));
  const top = el(".top");
  const node = el(onSelect ? ".source.selectable" : ".source", { tabindex: 0, "aria-label": "Source" }, top, blocks);
  // The selection runs from the anchor to the cursor. Without an anchor there is none.
  let anchor = 0;
  let cursor = 0;

  const range = () => (anchor ? [Math.min(anchor, cursor), Math.max(anchor, cursor)] : [0, 0]);

  function paint(name, ranges) {
    for (const row of node.querySelectorAll(`.line.${name}`)) row.classList.remove(name);
    for (const [first, last] of ranges)
      if (first) rows.slice(first - 1, last).forEach((row) => row.classList.add(name));
  }

  function select(from, to = from, scrolls = true) {
    anchor = from && clamp(from, 1, rows.length);
    if (anchor) cursor = clamp(to, 1, rows.length);
    paint("selected", [range()]);
    if (anchor && scrolls) rows[cursor - 1].scrollIntoView({ block: "nearest" });
    onSelect?.();
  }

  function lineInSight() {
    const pane = node.getBoundingClientRect();
    const isInSight = (row) =>
      row.getBoundingClientRect().top >= pane.top && row.getBoundingClientRect().top < pane.bottom;
    return cursor && isInSight(rows[cursor - 1]) ? cursor : rows.findIndex(isInSight) + 1 || 1;
  }

  function move(step, extendsIt) {
    if (!anchor) select(lineInSight());
    else select(extendsIt ? anchor : cursor + step, cursor + step);
  }

  // Each note is {line, node}. Line 0 is the top of the file.
  function showNotes(notes) {
    for (const old of node.querySelectorAll(".note")) old.remove();
    top.append(...notes.filter((note) => !rows[note.line - 1]).map((note) => note.node));
    for (const note of notes.toReversed()) rows[note.line - 1]?.after(note.node);
  }

  if (onSelect) {
    const lineOf = (event) => Number(event.target.closest(".line")?.dataset.line ?? 0);
    let isDragging = false;
    node.onmousedown = (event) => {
      const line = lineOf(event);
      isDragging = Boolean(line) && event.button === 0 && event.detail < 2;
      if (!isDragging) return;
      if (event.shiftKey) event.preventDefault();
      select(event.shiftKey && anchor ? anchor : line, line, false);
    };
    node.onmouseover = (event) => {
      isDragging &&= event.buttons === 1;
      if (isDragging && lineOf(event)) select(anchor, lineOf(event), false);
    };
  }

  return { node, rows, range, select, move, paint, showNotes, cursor: () => cursor };
}
