// The keys of one student's screen.

import { numberField, showForm } from "./dialogs.js";
import { showReport } from "./facts.js";
import { chooseItemToEdit, DIGITS, editItem } from "./items.js";
import { tell } from "./notices.js";

export function studentKeys(desk, marks) {
  function nextPart() {
    const { parts } = desk.student;
    desk.showPart(parts[(parts.indexOf(desk.part) + 1) % parts.length].name);
  }

  function goToLine() {
    const save = ({ line }) => {
      const [, first, last] = /^\s*(\d+)(?:\D+(\d+))?\s*$/.exec(line) ?? [];
      if (!first) throw new Error("Type a line, such as 12, or lines, such as 12-20.");
      desk.view.select(Number(first), Number(last ?? first));
    };
    showForm({ title: "Select lines", children: numberField("Such as 12, or 12-20", "line"), verb: "Select", save });
  }

  const inSource = (run) => (key) => (desk.part.lines.length ? run(key) : tell("There is no source to mark."));
  const withItem = (run) =>
    inSource((key) => {
      const item = desk.part.items[DIGITS.indexOf(key.at(-1))];
      return item ? run(item) : tell(`There is no item ${key.at(-1)}. The key i adds one.`);
    });
  const takeSome = (findings) => (findings.length ? marks.take(findings) : tell("There is no suggestion here."));

  return [
    { keys: ["Enter"], does: "This part is done; go to the next ungraded", run: desk.finishPart },
    { keys: DIGITS, shown: ["1", "…", "0"], does: "Apply an item", run: withItem(marks.apply) },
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
    { keys: ["Escape"], does: "Select nothing, to mark the whole file", run: marks.selectNothing },
    { keys: ["e"], does: "Edit the selected mark, or your last", run: () => marks.withMark(marks.edit) },
    { keys: ["x"], does: "Remove the selected mark, or your last", run: () => marks.withMark(marks.remove) },
    { keys: ["i"], does: "New item", run: () => editItem(desk.part) },
    { keys: ["m"], does: "Change an item for everybody", run: () => chooseItemToEdit(desk.part) },
    { keys: ["="], does: "Type the style points", run: inSource(marks.typePoints) },
    {
      keys: ["I"],
      does: "Count the items, in place of typed points",
      run: inSource(() => desk.decide("done", { by_items: true })),
    },
    { keys: ["t"], does: "The other part", run: nextPart },
    { keys: ["n", "ArrowRight"], does: "Next student", run: () => desk.step(1) },
    { keys: ["p", "ArrowLeft"], does: "Previous student", run: () => desk.step(-1) },
    { keys: ["r"], does: "Report and replay", run: () => showReport(desk.student, desk.part) },
    { keys: ["d"], does: "Decide: file, rules, score, excuse…", run: desk.decideMore },
  ];
}
