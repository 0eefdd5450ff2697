// The bar above every screen, with the keys that work everywhere.

import { field, showDialog, showForm } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { button, currentBindings, keyCap } from "./keys.js";
import { grader, hidesNames, remember } from "./memory.js";
import { go, goToNextUngraded, here, reopen } from "./places.js";
import { progress, roll, share, updateRoll } from "./roll.js";
import { takeBackLastStep } from "./saving.js";

export function askForName() {
  const hint = el("p.faint", "It stands beside each of your decisions, for the other graders. Students do not see it.");
  showForm({
    title: "Who is grading?",
    children: [field("Your name", "name", { value: grader(), maxlength: 60 }), hint],
    verb: "Go on",
    save({ name }) {
      if (!name.trim()) throw new Error("Type a name.");
      remember("grader", name.trim());
      drawBar();
    },
  });
}

async function toggleNames() {
  remember("hides", !hidesNames());
  await updateRoll(true);
  await reopen();
}

async function takeBack() {
  const undone = await takeBackLastStep();
  if (undone?.handle && here.screen.name === "student") await go("student", undone.handle, undone.part);
  else await here.screen.update(true);
}

function showKeys() {
  const rows = currentBindings()
    .filter((each) => each.does)
    .map((each) => el("div", el("dt", (each.shown ?? each.keys).map(keyCap)), el("dd", each.does)));
  showDialog("Keys on this screen", "keys", el("dl", rows));
}

// The student of a selected case is not being read, and may well be the next.
const goOn = () => goToNextUngraded(here.screen.name === "student" ? here.screen.at : "");

export const EVERYWHERE = [
  { keys: ["z"], does: "Next ungraded student", run: goOn },
  { keys: ["u"], does: "Undo your last step", run: takeBack },
  { keys: ["l"], does: "Class list", run: () => go("class") },
  { keys: ["q"], does: "Queue of cases", run: () => go("cases") },
  { keys: ["f"], does: "Finish: gradebook and feedback", run: () => go("finish") },
  { keys: ["o"], does: "Log of the class", run: () => go("log") },
  { keys: ["h"], does: "Hide or show names", run: toggleNames },
  { keys: [","], does: "Change who is grading", run: askForName },
  { keys: ["?"], does: "These keys", run: showKeys },
];

let drawn = "";

export function drawBar() {
  const { done, all } = progress(share());
  const isPart = roll.filter.share || roll.filter.section;
  const others = [...new Set(roll.facts.others.map((each) => each.grader))].join(", ");
  const { title, open_cases } = roll.facts;
  const state = JSON.stringify([done, all, isPart, others, open_cases, here.screen?.name, grader(), hidesNames()]);
  if (state === drawn) return;
  drawn = state;
  const place = (name, key, label) =>
    button(label, key, () => go(name), { "aria-current": here.screen?.name === name && "page" });
  document.title = `Review: ${title}`;
  fill(
    document.getElementById("bar"),
    el("b.title", title),
    el(
      "nav",
      place("class", "l", "Class"),
      place("cases", "q", `Cases (${open_cases})`),
      place("log", "o", "Log"),
      place("finish", "f", "Finish"),
    ),
    el("progress", { value: done, max: all || 1, "aria-label": "Reviewed" }),
    el("span", { id: "progress" }, `${done} of ${all} reviewed${isPart ? " in your share" : ""}`),
    el("span.faint.grows", others && `Also here: ${others}`),
    button("Undo", "u", takeBack, { title: "Undo your last step" }),
    button(hidesNames() ? "Show names" : "Hide names", "h", toggleNames),
    button(grader() || "Your name", ",", askForName),
    button("Keys", "?", showKeys),
  );
}
