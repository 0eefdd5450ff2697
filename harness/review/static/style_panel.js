// The items beside the source, and the notes inside it.

import { cost, el, figure, lineRange } from "./dom.js";
import { chooseItemToEdit, DIGITS, editItem } from "./items.js";
import { button } from "./keys.js";

function itemRow(part, item, index, marks) {
  const made = part.marks.filter((mark) => mark.item === item.key);
  const count = made.length;
  const isSuggested = !count && part.suggestions.some((each) => each.item === item.key);
  const label = [
    el(
      "span.grows",
      item.title,
      count > 1 && el("span.faint", ` in ${count} places`),
      isSuggested && el("i.hint", " suggested"),
    ),
    part.most > 0 && el("span.cost", cost(item.points)),
  ];
  return el(
    "li",
    button(label, DIGITS[index], () => marks.apply(item), { "aria-pressed": String(count > 0) }),
    count > 0 &&
      button("×", "", () => marks.remove(...made), {
        class: "off",
        title: "Take it off",
        "aria-label": `Take off ${item.title}`,
      }),
  );
}

function verdict(desk) {
  const { typed, doubt, reviewer, counted } = desk.part;
  const countThem = button(`Count the items instead (${figure(counted)})`, "I", () =>
    desk.decide("done", { by_items: true }),
  );
  return [
    doubt && el("p.advice", `Reopened: ${doubt}. The marks and points are kept.`),
    typed &&
      el(
        "p.advice",
        `${reviewer} typed these points${typed.from_sheet ? " in a sheet" : ""}, so the items take nothing. `,
        countThem,
      ),
  ];
}

export function stylePanel(desk, marks) {
  const { part } = desk;
  if (!part.lines.length)
    return [
      el("h2", "Style"),
      el("p.faint.grows", "There is no source to read."),
      button("Next ungraded", "Enter", desk.finishPart, { class: "primary" }),
    ];
  const isDone = part.status === "done";
  const state = isDone ? `by ${part.reviewer}` : part.points === null ? "not awarded yet" : "";
  return [
    el(
      "header",
      el("h2", "Style"),
      el("span.faint.grows", state),
      part.most > 0 && el("b", { id: "style-points" }, `${figure(part.points ?? part.counted)} / ${figure(part.most)}`),
    ),
    el(
      ".grows.scrolling",
      verdict(desk),
      !part.most && el("p.faint.small", `The rubric has no style points for ${part.name}, so items are only remarks.`),
      el("p.small", { id: "target" }),
      el(
        "ul.items",
        part.items.map((item, index) => itemRow(part, item, index, marks)),
      ),
      el(
        ".tools",
        button("Comment", "c", () => marks.comment()),
        part.suggestions.length > 1 &&
          button(`Take all ${part.suggestions.length}`, "A", () => marks.take(part.suggestions), {
            title: "Take every suggestion",
          }),
        button("New item", "i", () => editItem(part)),
        button("Change item", "m", () => chooseItemToEdit(part)),
        part.most > 0 && button("Type points", "=", marks.typePoints),
      ),
    ),
    button(isDone ? "Next ungraded" : "Done, and next", "Enter", desk.finishPart, { class: "primary" }),
  ];
}

function markNote(mark, part, marks) {
  const isFirst = mark === part.marks.find((each) => each.item === mark.item);
  const points = isFirst && !part.typed ? part.items.find((item) => item.key === mark.item)?.points : 0;
  const place = mark.lost_line
    ? `was at “${mark.lost_line}”, which has changed`
    : mark.first
      ? lineRange(mark.first, mark.last)
      : "whole file";
  const title = mark.title || (mark.item ? "An item that is no longer listed" : "Comment");
  const heading = el(
    "span.grows",
    el("b", title),
    points > 0 && el("b.cost", ` ${cost(points)}`),
    el("span.faint", ` ${place}, by ${mark.author}`),
    mark.editors.length > 0 && el("span.faint", `, edited by ${mark.editors.join(" and ")}`),
  );
  const tools = [
    button("Edit", "", () => marks.edit(mark), { class: "link" }),
    button("Remove", "", () => marks.remove(mark), { class: "link" }),
  ];
  return {
    line: mark.last,
    node: el(".note.mark", el("header", heading, tools), mark.comment && el("p", mark.comment)),
  };
}

function suggestionNote(finding, part, marks) {
  const item = part.items.find((each) => each.key === finding.item);
  const words = el(
    "span.grows",
    el("i.hint", "Suggested "),
    item && el("b", item.title, ". "),
    finding.message,
    el("span.faint", ` (${lineRange(finding.first, finding.last)})`),
  );
  const node = el(
    ".note.suggestion",
    el(
      "header",
      words,
      button("Take", "a", () => marks.take([finding])),
    ),
  );
  return { line: finding.first, node, finding };
}

function draftNote(draft, marks) {
  const place = draft.lines ? marks.where(draft.lines) : "lines that have changed. Select others to continue";
  const tools = [
    button("Continue", "", () => marks.resume(draft), { class: "link" }),
    button("Discard", "", () => marks.discard(draft), { class: "link" }),
  ];
  const heading = el("span.grows", el("i.hint", "Not saved"), el("span.faint", ` Your draft on ${place}`));
  const node = el(".note.draft", el("header", heading, tools), el("p", draft.comment));
  return { line: draft.lines?.[1] ?? 0, node };
}

export function targetOf(lines, marks) {
  if (!lines[0])
    return [el("b", "Click a line"), ", or drag over several, to mark them. Otherwise an item marks the whole file."];
  const all = button("Select nothing", "", marks.selectNothing, { class: "link" });
  return ["An item or a comment marks ", el("b", marks.where(lines)), ". Shift and a number give both. ", all];
}

export function notesOf(part, marks) {
  const faults = part.faults.filter((fault) => fault.line);
  return [
    ...faults.map((fault) => ({
      line: fault.line,
      node: el(".note.fault", el("b", fault.title, ": "), fault.message),
    })),
    ...part.marks.map((mark) => markNote(mark, part, marks)),
    ...marks.drafts().map((draft) => draftNote(draft, marks)),
    ...part.suggestions.map((finding) => suggestionNote(finding, part, marks)),
  ];
}
