// What is known of a student: scores, faults, attempts and history.

import { showDialog } from "./dialogs.js";
import { el, moment, section } from "./dom.js";
import { button, openDialog } from "./keys.js";
import { undo } from "./saving.js";
import { address } from "./server.js";

const table = (rows) =>
  rows.length > 0 &&
  el(
    "table",
    rows.map(([title, points]) => el("tr", el("td", title), el("td.number", points))),
  );

export const kindOf = ({ kind, holds }) => (holds && kind !== "held" ? `held, ${kind}` : kind);

export const reportFrame = (student, place = "") =>
  el("iframe", { src: `${address(`students/${student.handle}/report`)}${place}`, title: "Report and replay" });

export function showReport(student, part) {
  const number = student.parts.indexOf(part) + 1;
  const frame = reportFrame(student, part?.faults.length ? `#${part.faults[0].target}-${number}` : "");
  const dialog = showDialog(`Report and replay, as ${student.name} sees them`, "large", frame);
  frame.onload = () => {
    frame.contentWindow.addEventListener("keydown", (event) => event.key === "Escape" && dialog.close());
    frame.focus();
    const replay = frame.contentDocument.querySelector(`#part-${number} .replay`);
    replay?.scrollIntoView();
    replay?.querySelector(".player")?.focus({ preventScroll: true });
  };
}

export function historyList(entries) {
  const undoButton = (verb, number, entry) =>
    button(verb, "", () => (openDialog()?.close(), undo([number])), {
      class: "link",
      "aria-label": `${verb} ${entry.words}`,
    });
  const row = (entry) =>
    el(
      entry.undone_by ? "li.undone" : "li",
      el("span.words", entry.name && el("b", entry.name, ": "), entry.words),
      entry.comment && el("q", entry.comment),
      el(
        "span.faint.small",
        `${entry.author}${entry.from_sheet ? "'s sheet" : ""}, ${moment(entry.time)} `,
        entry.undone_by ? `· undone by ${entry.undone_by} ` : undoButton("Undo", entry.number, entry),
        entry.restore > 0 && undoButton("Restore", entry.restore, entry),
      ),
    );
  return entries.length > 0 && el("ul.history", entries.map(row));
}

export const scoreSection = (part) =>
  section(
    `Score of ${part.name}`,
    table(part.rows),
    part.remarks.map((each) => el("p.faint", each)),
  );
export const totalSection = (student) =>
  section("Total", student.summary.length > student.parts.length && table(student.summary));

export function faultsSection(student, part) {
  const faults = part.faults.map((fault) =>
    el("p.fault", el("b", fault.title, fault.line && ` at line ${fault.line}`, ": "), fault.message),
  );
  return el(
    "section",
    faults.length > 0 && el("h2", "Faults"),
    faults,
    button(faults.length ? "Report and replay" : "Report", "r", () => showReport(student, part)),
  );
}

export function attemptsSection(student) {
  const row = (attempt) =>
    el(
      "li",
      el("b", `${attempt.number}. `),
      attempt.files,
      el("span.faint.small", attempt.time && ` ${moment(attempt.time)}`),
      attempt.late && el("span.hint", " late"),
    );
  return section("Attempts", student.attempts.length > 0 && el("ul", student.attempts.toReversed().map(row)));
}

export const historySection = (student) => section("History", historyList(student.history));
