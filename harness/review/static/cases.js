// The queue of cases: the list on the left, and one case with its evidence and its decisions on the right.

import { commentField } from "./comments.js";
import { choicesFor } from "./deciding.js";
import { showForm } from "./dialogs.js";
import { clamp, el, fill, section } from "./dom.js";
import { historyList, kindOf, reportFrame, showReport } from "./facts.js";
import { act, button, isIdle } from "./keys.js";
import { pairsView } from "./pair.js";
import { go, setPlace } from "./places.js";
import { beAt, othersAt } from "./roll.js";
import { save, saveFor, saves } from "./saving.js";
import { get } from "./server.js";
import { releaseLine, zeroLine } from "./standing.js";

// A report plays its replays again, which a case that is only passed on the way down does not need.
const SECONDS_BEFORE_A_REPORT = 0.3;

// The group may have changed or been settled since the queue was read, and must not block the way past it.
async function pairsOf({ place, part }) {
  try {
    return pairsView(await get(`cases/${place}/pairs`), part);
  } catch (error) {
    if (!error.status) throw error;
    return { node: el("p.advice", `There is no evidence to show: ${error.message}`) };
  }
}

export async function openCases(place) {
  const [list, heading, evidence, others] = [
    el("aside.queue", { tabindex: -1 }),
    el(".heading"),
    el(".evidence"),
    el("span.hint"),
  ];
  const desk = { student: null, decide };
  let queue = await get("cases");
  let current = null;
  let choices = [];
  let pairs = null;

  async function decide(action, values) {
    await saveFor(desk.student, action, values);
    // It is saved, whatever becomes of this.
    await update(true).catch(() => {});
  }

  function dismissStray() {
    const send = async (values) => (await save("strays", { cases: [current.place], ...values }), update(true));
    showForm({
      title: "No action",
      children: [el("p", current.message), commentField("Note, which only staff see", { kind: "dismiss" })],
      save: send,
    });
  }

  function drawList() {
    const row = (each, index) => [
      each.kind !== queue.cases[index - 1]?.kind && el("h2", each.title),
      el(
        "p.case",
        { "aria-selected": String(each.place === current?.place), onclick: () => act(() => show(each)) },
        each.name || each.message,
        el("span.faint", ` ${each.part}`),
      ),
    ];
    fill(list, queue.cases.map(row), section("Decided lately", historyList(queue.decided)));
    list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  const openStudent = () => current?.handle && go("student", current.handle, current.part);

  async function show(wanted, keepsEvidence = false) {
    const student = wanted?.handle ? await get(`students/${wanted.handle}`) : null;
    const isSame = keepsEvidence && wanted?.place === current?.place && student?.version === desk.student?.version;
    if (!isSame) pairs = wanted?.is_shared ? await pairsOf(wanted) : null;
    [current, desk.student, screen.at] = [wanted, student, wanted?.handle];
    beAt(screen.at);
    drawList();
    if (list.isConnected) setPlace("cases", wanted?.place ?? "");
    if (isSame && wanted) return;
    choices = !wanted
      ? []
      : student
        ? choicesFor(desk, { part: wanted.part || student.parts[0].name, cases: [wanted] })
        : [{ key: "1", label: "No action", run: dismissStray }];
    if (!wanted) return (fill(heading, el("h1.good", "No case is open.")), fill(evidence));
    const files =
      student &&
      !wanted.is_shared &&
      student.attempts.map((each) => `Attempt ${each.number}: ${each.files}${each.late ? " (late)" : ""}`).join(" · ");
    fill(
      heading,
      el(
        "header",
        el("h1", wanted.name || wanted.title),
        !wanted.is_shared && el("b", student?.total),
        others,
        el("span.grows"),
        student && button("Open the student", "Enter", openStudent),
      ),
      el("p.advice", el("b", kindOf(wanted), ": "), wanted.message),
      wanted.holds && releaseLine(desk, wanted),
      student && !wanted.is_shared && zeroLine(student),
      files && el("p.faint.small", files),
      el(
        ".tools",
        choices.map((each) => button(each.label, each.key, each.run)),
      ),
    );
    fill(
      evidence,
      pairs?.node ?? null,
      !student && el("p.faint", "If it is a student's, open that student and upload it as a fix."),
    );
    if (student && !pairs)
      setTimeout(() => current?.place === wanted.place && showFrame(student), SECONDS_BEFORE_A_REPORT * 1000);
  }

  function showFrame(student) {
    const frame = reportFrame(student);
    // After a click in the report, Escape gives the keys back to the queue.
    frame.onload = () =>
      frame.contentWindow.addEventListener("keydown", (event) => event.key === "Escape" && list.focus());
    fill(evidence, frame);
  }

  const index = () => queue.cases.findIndex((each) => each.place === current?.place);
  const nearest = (wanted) => queue.cases[clamp(wanted, 0, queue.cases.length - 1)];

  async function update(isWanted, hasChanged) {
    others.textContent = current?.handle
      ? othersAt(current.handle)
          .map((name) => `${name} is here too`)
          .join(", ")
      : "";
    if (!isWanted && !hasChanged) return true;
    const before = saves;
    const fresh = await get("cases");
    if (!isWanted && (before !== saves || !isIdle() || !list.isConnected)) return false;
    const isStillOpen = (old) => fresh.cases.find((each) => each.place === old.place);
    const successor = queue.cases.slice(Math.max(0, index())).map(isStillOpen).find(Boolean) ?? fresh.cases[0];
    queue = fresh;
    // An open form stays with the case that it was opened on, even if somebody else has settled that.
    const stays = document.querySelector("dialog[open]") && isWanted === "conflict";
    const next = () => show(stays && index() < 0 ? current : successor, true);
    await (isWanted ? next() : act(next));
    return true;
  }

  const move = (step) => queue.cases.length && show(nearest(index() + step));
  const screen = {
    name: "cases",
    node: el(".cases", list, el(".detail", heading, evidence)),
    shown: () => (list.focus(), drawList(), setPlace("cases", current?.place ?? "")),
    update,
    keys: [
      { keys: ["j", "ArrowDown", "n"], does: "Next case", run: () => move(1) },
      { keys: ["k", "ArrowUp", "p"], does: "Previous case", run: () => move(-1) },
      {
        keys: [..."1234567890mLK"],
        shown: ["1", "…", "0"],
        does: "Decide",
        run: (key) => choices.find((each) => each.key === key)?.run(),
      },
      { keys: ["Enter"], does: "Open the student", run: openStudent },
      { keys: ["r"], does: "Report and replay, larger", run: () => desk.student && showReport(desk.student) },
      { keys: ["s"], does: "Next match of a similar pair", run: () => pairs?.nextMatch?.() },
      { keys: ["t"], does: "Next pair of a group", run: () => pairs?.nextPair?.() },
    ],
  };
  await show(queue.cases.find((each) => each.place === place) ?? queue.cases[0]);
  return screen;
}
