// The four areas of one student's screen, each drawn from the desk's student and part.

import { badge, el, fill } from "./dom.js";
import { attemptsSection, faultsSection, historySection, scoreSection, totalSection } from "./facts.js";
import { button } from "./keys.js";
import { tab } from "./memory.js";
import { setPlace } from "./places.js";
import { othersAt, round } from "./roll.js";
import { sourceView } from "./source.js";
import { standingSections } from "./standing.js";
import { notesOf, stylePanel, targetOf } from "./style_panel.js";

function headerOf(desk, others) {
  const { student } = desk;
  const rows = round(student.handle);
  const partTab = (part) =>
    button([el("b", part.name), part.score, badge(part.status)], "", () => desk.showPart(part.name), {
      "aria-current": part === desk.part && "true",
      class: "tab",
    });
  return [
    el("h1", student.name),
    el("span.faint.about", [student.id, student.section].filter(Boolean).join(" · ")),
    el("b", { id: "total" }, student.total),
    student.late && badge("late"),
    others,
    el("nav", student.parts.map(partTab)),
    button("Previous", "p", () => desk.step(-1)),
    el("span.faint", `${rows.findIndex((row) => row.handle === student.handle) + 1} of ${rows.length}`),
    button("Next", "n", () => desk.step(1)),
  ];
}

function factsOf(desk) {
  const { student, part, decideMore } = desk;
  return [
    standingSections(desk),
    scoreSection(part),
    faultsSection(student, part),
    totalSection(student),
    el("section", button("Decide…", "d", decideMore)),
    attemptsSection(student),
    historySection(student),
  ];
}

export function studentLayout(desk, marks) {
  const [header, others, facts] = [el("header"), el("span.hint.grows.others"), el("aside.facts")];
  const [middle, file, panel] = [el(".middle"), el("p.file"), el("aside.style")];
  let notes = [];
  let shownSource = "";
  const placeKey = () => `place ${desk.student.handle} ${desk.part.name}`;

  function keepPlace() {
    if (desk.view.node.isConnected) tab.set(placeKey(), { lines: desk.view.range(), top: desk.view.node.scrollTop });
  }

  function restorePlace() {
    const { lines, top } = tab.get(placeKey(), { lines: [0, 0], top: 0 });
    desk.view.node.scrollTop = top;
    if (desk.part.lines.length) desk.view.select(...lines, false);
    if (!document.querySelector("dialog[open]")) desk.view.node.focus({ preventScroll: true });
    setPlace("student", desk.student.handle, desk.part.name);
  }

  function drawSelection() {
    const next = marks.nextSuggestion();
    for (const note of notes) note.node.classList.toggle("next", Boolean(next) && note.finding === next);
    const target = panel.querySelector("#target");
    if (target) fill(target, targetOf(desk.view.range(), marks));
    keepPlace();
  }

  function drawNotes() {
    const linesOf = (some) => some.map((each) => [each.first, each.last]);
    notes = notesOf(desk.part, marks);
    desk.view.showNotes(notes);
    desk.view.paint("marked", linesOf(desk.part.marks));
    desk.view.paint("suggested", linesOf(desk.part.suggestions));
    drawSelection();
  }

  function drawOthers() {
    const names = othersAt(desk.student.handle);
    others.textContent = names.length ? `${names.join(" and ")} ${names[1] ? "are" : "is"} here too` : "";
  }

  function draw() {
    const { part } = desk;
    fill(header, headerOf(desk, others));
    fill(facts, factsOf(desk));
    fill(file, part.file, part.language && el("span.faint", ` ${part.language}, ${part.lines.length} lines`));
    const scrolled = panel.querySelector(".scrolling")?.scrollTop;
    fill(panel, stylePanel(desk, marks));
    if (scrolled) panel.querySelector(".scrolling")?.scrollTo(0, scrolled);
    if (shownSource !== `${part.name} ${part.digest}`) {
      const wasShown = middle.isConnected;
      const place = tab.get(placeKey(), { lines: [0, 0], top: 0 });
      // The same numbers would be other lines in a new file.
      if (shownSource.startsWith(`${part.name} `)) place.lines = [0, 0];
      shownSource = `${part.name} ${part.digest}`;
      desk.view = sourceView(part.lines, drawSelection);
      drawNotes();
      desk.view.node.onscroll = keepPlace;
      fill(middle, file, desk.view.node);
      tab.set(placeKey(), place);
      if (wasShown) restorePlace();
    } else drawNotes();
  }

  return { node: el(".student", header, facts, middle, panel), draw, drawNotes, drawOthers, restorePlace };
}
