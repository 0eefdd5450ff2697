// One student on one screen: which student and part it shows, and keeping that in step with the server.

import { showDecisions } from "./deciding.js";
import { draftsOn, followDrafts } from "./drafts.js";
import { dropTypedAhead, isIdle } from "./keys.js";
import { marking } from "./marking.js";
import { grader, tab } from "./memory.js";
import { tell } from "./notices.js";
import { go, goToNextUngraded } from "./places.js";
import { confirms } from "./questions.js";
import { isOpen, round, rowOf, visit } from "./roll.js";
import { saveFor, saves } from "./saving.js";
import { get } from "./server.js";
import { studentKeys } from "./student_keys.js";
import { studentLayout } from "./student_layout.js";

export async function openStudent(handle, partName) {
  const desk = {
    ...{ student: null, part: null, view: null, decide, decideMore, finishPart, step },
    showPart: (name) => show(desk.student, name),
    drawNotes: () => layout.drawNotes(),
  };
  const marks = marking(desk);
  const layout = studentLayout(desk, marks);
  const fetchStudent = async () => followDrafts(await get(`students/${handle}`));

  function show(student, name = desk.part?.name) {
    desk.student = student;
    desk.part =
      student.parts.find((part) => part.name === name) ??
      student.parts.find(isOpen) ??
      student.parts.find((part) => part.lines.length) ??
      student.parts[0];
    Object.assign(rowOf(handle) ?? {}, { status: student.status });
    layout.draw();
  }

  async function decide(action, values) {
    const { name, source } = desk.part;
    const { student } = await saveFor(desk.student, action, { part: name, ...values });
    show(await followDrafts(student));
    // An Enter that was typed ahead must not pass a file that has only just appeared.
    if (desk.part.source !== source) dropTypedAhead();
  }

  function decideMore() {
    return showDecisions(desk, { part: desk.part.name, cases: desk.student.cases.filter((each) => !each.is_shared) });
  }

  async function finishPart() {
    const { part } = desk;
    const drafts = draftsOn(desk.student, part);
    if (drafts.length && !(await confirms({ drafts }))) return;
    const isDue = isOpen(part) || (part.status !== "done" && part.marks.length);
    const { student } = isDue ? await saveFor(desk.student, "done", { part: part.name }) : desk;
    const next = student.parts.find(isOpen);
    if (next) return show(student, next.name);
    // This screen is drawn again only if the next one cannot be.
    Object.assign(rowOf(handle) ?? {}, { status: student.status });
    await goToNextUngraded(handle, () => go("class")).finally(() => layout.node.isConnected && show(student));
  }

  function step(by) {
    const rows = round(handle);
    const next = rows[rows.findIndex((row) => row.handle === handle) + by];
    return next ? go("student", next.handle) : tell(`This is the ${by > 0 ? "last" : "first"} student of the list.`);
  }

  async function update(isWanted, hasChanged) {
    layout.drawOthers();
    if (!isWanted && !hasChanged) return true;
    const before = saves;
    const student = await fetchStudent();
    if (!isWanted && (before !== saves || !isIdle() || !layout.node.isConnected)) return false;
    if (JSON.stringify(student) === JSON.stringify(desk.student)) return true;
    if (!isWanted && student.version !== desk.student.version && student.last_author !== grader())
      tell(`${student.last_author || "A run of msweep class"} has just changed ${student.name}.`);
    show(student);
    return true;
  }

  show(await fetchStudent(), partName);
  visit(handle);
  tab.set("student", handle);
  return {
    name: "student",
    at: handle,
    node: layout.node,
    shown: () => (layout.restorePlace(), update(false, false)),
    update,
    keys: studentKeys(desk, marks),
  };
}
