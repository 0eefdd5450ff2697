// One student on one screen.

import { showDecisions } from "./deciding.js";
import { numberField, showForm } from "./dialogs.js";
import { badge, el, fill, section } from "./dom.js";
import {
  attemptsSection,
  faultsSection,
  historySection,
  kindOf,
  scoreSection,
  showReport,
  totalSection,
} from "./facts.js";
import { chooseItemToEdit, DIGITS, editItem } from "./items.js";
import { button, isIdle } from "./keys.js";
import { marking } from "./marking.js";
import { grader, tab } from "./memory.js";
import { tell } from "./notices.js";
import { go, goToNextUngraded, setPlace } from "./places.js";
import { isOpen, othersAt, round, rowOf, visit } from "./roll.js";
import { saveFor, saves } from "./saving.js";
import { get } from "./server.js";
import { sourceView } from "./source.js";
import { notesOf, stylePanel } from "./style_panel.js";

export async function openStudent(handle, partName) {
  const [header, facts, middle, panel, others] = [
    el("header"),
    el("aside.facts"),
    el(".middle"),
    el("aside.style"),
    el("span.hint.grows"),
  ];
  const desk = { student: null, part: null, view: null, decide, finishPart };
  const marks = marking(desk);
  let notes = [];
  const placeKey = () => `place ${handle} ${desk.part.name}`;

  function keepPlace() {
    if (desk.view.node.isConnected) tab.set(placeKey(), { lines: desk.view.range(), top: desk.view.node.scrollTop });
  }

  function showSelection() {
    const next = marks.nextSuggestion();
    for (const note of notes) note.node.classList.toggle("next", Boolean(next) && note.finding === next);
    const target = panel.querySelector("#target");
    if (target)
      fill(target, "A number marks ", el("b", marks.where(desk.view.range())), ". With Shift, it takes a comment.");
    keepPlace();
  }

  function restorePlace() {
    const { lines, top } = tab.get(placeKey(), { lines: [0, 0], top: 0 });
    desk.view.node.scrollTop = top;
    if (desk.part.lines.length) desk.view.select(...lines, false);
    if (!document.querySelector("dialog[open]")) desk.view.node.focus({ preventScroll: true });
    setPlace("student", handle, desk.part.name);
  }

  function drawHeader() {
    const { student } = desk;
    const rows = round(handle);
    const partTab = (part) =>
      button([el("b", part.name), part.score, badge(part.status)], "", () => show(student, part.name), {
        "aria-current": part === desk.part && "true",
        class: "tab",
      });
    fill(
      header,
      el("h1", student.name),
      el("span.faint.about", [student.id, student.section].filter(Boolean).join(" · ")),
      el("b", { id: "total" }, student.total),
      student.late && badge("late"),
      others,
      el("nav", student.parts.map(partTab)),
      button("Previous", "p", () => step(-1)),
      el("span.faint", `${rows.findIndex((row) => row.handle === handle) + 1} of ${rows.length}`),
      button("Next", "n", () => step(1)),
    );
  }

  function drawFacts() {
    const { student, part } = desk;
    const cases = student.cases.map((each) =>
      el(
        "p.advice",
        el("b", kindOf(each), ": "),
        each.message,
        " ",
        button("Open", "", () => go("cases", each.place), { class: "link" }),
      ),
    );
    fill(
      facts,
      section("Open cases", cases),
      scoreSection(part),
      faultsSection(student, part),
      totalSection(student),
      el("section", button("Decide…", "d", decideMore)),
      attemptsSection(student),
      historySection(student),
    );
  }

  function show(student, name = desk.part?.name) {
    const before = desk.part;
    desk.student = student;
    desk.part =
      student.parts.find((part) => part.name === name) ??
      student.parts.find(isOpen) ??
      student.parts.find((part) => part.lines.length) ??
      student.parts[0];
    const { part } = desk;
    const isNew = before?.name !== part.name || before.digest !== part.digest;
    if (isNew) {
      desk.view = sourceView(part.lines, showSelection);
      desk.view.node.onscroll = keepPlace;
    }
    fill(
      middle.firstChild ?? middle.appendChild(el("p.file")),
      part.file,
      part.language && el("span.faint", ` ${part.language}, ${part.lines.length} lines`),
    );
    if (isNew) fill(middle, middle.firstChild, desk.view.node);
    notes = notesOf(part, marks);
    desk.view.showNotes(notes);
    desk.view.paint(
      "marked",
      part.marks.map((mark) => [mark.first, mark.last]),
    );
    desk.view.paint(
      "suggested",
      part.suggestions.map((each) => [each.first, each.last]),
    );
    Object.assign(rowOf(handle) ?? {}, { status: student.status });
    drawHeader();
    drawFacts();
    const scrolled = panel.querySelector(".scrolling")?.scrollTop ?? 0;
    fill(panel, stylePanel(desk, marks)).querySelector(".scrolling")?.scrollTo(0, scrolled);
    if (isNew && middle.isConnected) restorePlace();
    else showSelection();
  }

  async function decide(action, values) {
    show((await saveFor(desk.student, action, { part: desk.part.name, ...values })).student);
  }

  async function finishPart() {
    const { part } = desk;
    const isDue = isOpen(part) || (part.status !== "done" && part.marks.length);
    const { student } = isDue ? await saveFor(desk.student, "done", { part: part.name }) : desk;
    const next = student.parts.find(isOpen);
    if (next) return show(student, next.name);
    // This screen is drawn again only if the next one cannot be.
    Object.assign(rowOf(handle) ?? {}, { status: student.status });
    await goToNextUngraded(handle, () => go("class")).finally(() => middle.isConnected && show(student));
  }

  function step(by) {
    const rows = round(handle);
    const next = rows[rows.findIndex((row) => row.handle === handle) + by];
    return next ? go("student", next.handle) : tell(`This is the ${by > 0 ? "last" : "first"} student of the list.`);
  }

  function nextPart() {
    const { parts } = desk.student;
    show(desk.student, parts[(parts.indexOf(desk.part) + 1) % parts.length].name);
  }

  const decideMore = () =>
    showDecisions(desk, { part: desk.part.name, cases: desk.student.cases.filter((each) => !each.is_shared) });

  function goToLine() {
    const save = ({ line }) => {
      const [, first, last] = /^\s*(\d+)(?:\D+(\d+))?\s*$/.exec(line) ?? [];
      if (!first) throw new Error("Type a line, such as 12, or lines, such as 12-20.");
      desk.view.select(Number(first), Number(last ?? first));
    };
    showForm({ title: "Select lines", children: numberField("Such as 12, or 12-20", "line"), verb: "Select", save });
  }

  async function update(isWanted, hasChanged) {
    const names = othersAt(handle);
    others.textContent = names.length ? `${names.join(" and ")} ${names[1] ? "are" : "is"} here too` : "";
    if (!isWanted && !hasChanged) return true;
    const before = saves;
    const student = await get(`students/${handle}`);
    if (!isWanted && (before !== saves || !isIdle() || !middle.isConnected)) return false;
    if (JSON.stringify(student) === JSON.stringify(desk.student)) return true;
    if (!isWanted && student.version !== desk.student.version && student.last_author !== grader())
      tell(`${student.last_author || "A run of msweep class"} has just changed this student.`);
    show(student);
    return true;
  }

  const inSource = (run) => (key) => (desk.part.lines.length ? run(key) : tell("There is no source to mark."));
  const withItem = (run) =>
    inSource((key) => {
      const item = desk.part.items[DIGITS.indexOf(key.at(-1))];
      return item ? run(item) : tell(`There is no item ${key.at(-1)}. The key i adds one.`);
    });
  const takeSome = (findings) => (findings.length ? marks.take(findings) : tell("There is no suggestion here."));

  show(await get(`students/${handle}`), partName);
  visit(handle);
  tab.set("student", handle);
  return {
    name: "student",
    at: handle,
    node: el(".student", header, facts, middle, panel),
    shown: () => (restorePlace(), update(false, false)),
    update,
    keys: [
      { keys: ["Enter"], does: "This part is done; go to the next ungraded", run: finishPart },
      { keys: DIGITS, shown: ["1", "…", "0"], does: "Apply an item, or take it off", run: withItem(marks.toggle) },
      {
        keys: DIGITS.map((digit) => `Shift+${digit}`),
        shown: ["Shift+1", "…"],
        does: "Apply an item with a comment",
        run: withItem(marks.comment),
      },
      { keys: ["c"], does: "Comment", run: inSource(() => marks.comment()) },
      {
        keys: ["a"],
        does: "Take the outlined suggestion",
        run: () => takeSome([marks.nextSuggestion()].filter(Boolean)),
      },
      { keys: ["A"], does: "Take every suggestion", run: () => takeSome(desk.part.suggestions) },
      { keys: ["s"], does: "Select the next suggestion or mark", run: inSource(marks.jump) },
      {
        keys: ["j", "ArrowDown"],
        does: "Select the line below",
        repeats: true,
        run: inSource(() => desk.view.move(1)),
      },
      { keys: ["k", "ArrowUp"], does: "Select the line above", repeats: true, run: inSource(() => desk.view.move(-1)) },
      {
        keys: ["J", "Shift+ArrowDown"],
        does: "Extend the selection down",
        repeats: true,
        run: inSource(() => desk.view.move(1, true)),
      },
      {
        keys: ["K", "Shift+ArrowUp"],
        does: "Extend the selection up",
        repeats: true,
        run: inSource(() => desk.view.move(-1, true)),
      },
      { keys: ["g"], does: "Select lines by number", run: inSource(goToLine) },
      { keys: ["Escape"], does: "Select nothing, to mark the whole file", run: () => desk.view.select(0) },
      { keys: ["e"], does: "Edit the selected or last mark", run: () => marks.withMark(marks.edit) },
      { keys: ["x"], does: "Remove the selected or last mark", run: () => marks.withMark(marks.remove) },
      { keys: ["i"], does: "New item", run: () => editItem(desk.part) },
      { keys: ["m"], does: "Change an item for everybody", run: () => chooseItemToEdit(desk.part) },
      { keys: ["="], does: "Type the style points", run: inSource(marks.typePoints) },
      {
        keys: ["I"],
        does: "Count the items, in place of typed points",
        run: inSource(() => desk.decide("done", { by_items: true })),
      },
      { keys: ["t"], does: "The other part", run: nextPart },
      { keys: ["n", "ArrowRight"], does: "Next student", run: () => step(1) },
      { keys: ["p", "ArrowLeft"], does: "Previous student", run: () => step(-1) },
      { keys: ["r"], does: "Report and replay", run: () => showReport(desk.student, desk.part) },
      { keys: ["d"], does: "Decide: file, rules, score, excuse…", run: decideMore },
    ],
  };
}
