// Decisions on their way to the record, and the way back.

import { tab } from "./memory.js";
import { tell } from "./notices.js";
import { here } from "./places.js";
import { confirms } from "./questions.js";
import { post } from "./server.js";

let inFlight = 0;
// Grows with each save, so that an answer that was asked for earlier can be known as old.
export let saves = 0;

addEventListener("beforeunload", (event) => inFlight && event.preventDefault());

// A save keeps its id until it is answered, so the server knows a second try from a second decision.
function idOf(path, values) {
  const gist = JSON.stringify([path, { ...values, version: "", data: values.data?.length }]);
  if (tab.get("unanswered")?.gist !== gist) tab.set("unanswered", { gist, id: crypto.randomUUID() });
  return tab.get("unanswered").id;
}

async function deliver(path, values) {
  try {
    return await post(path, values).catch((error) => (error.status ? Promise.reject(error) : post(path, values)));
  } catch (error) {
    if (error.status !== 428) throw error;
    const question = JSON.parse(error.message);
    if (await confirms(question)) return deliver(path, { ...values, confirmed: question.token });
    throw Object.assign(new Error("Nothing was changed."), { isDeclined: true });
  }
}

async function send(path, values) {
  inFlight += 1;
  try {
    const answer = await deliver(path, { ...values, request: idOf(path, values) });
    tab.drop("unanswered");
    return answer;
  } catch (error) {
    if (error.isDeclined) throw error;
    if (error.status === 409) {
      tab.drop("unanswered");
      await here.screen.update("conflict").catch(() => {});
    }
    // Without an answer, it may have been saved all the same.
    const isRefused = error.status && error.status !== 500;
    throw Object.assign(new Error(`${isRefused ? "Not saved:" : "Not known to be saved."} ${error.message}`), {
      status: error.status,
    });
  } finally {
    inFlight -= 1;
    saves += 1;
    dispatchEvent(new Event("decided"));
  }
}

export async function save(path, values) {
  const answer = await send(path, values);
  // What was in force already makes no step.
  if (answer.step) tab.set("steps", [...tab.get("steps", []).slice(-99), answer.step]);
  tell(`Saved: ${answer.words}. ${answer.effect}`, "saved");
  return answer;
}

export const saveFor = (student, action, values) =>
  save(`students/${student.handle}`, { action, version: student.version, ...values });

export async function undo(numbers) {
  await save("undo", { numbers });
  await here.screen.update(true);
}

// The answer says which student and part it was about.
export async function takeBackLastStep() {
  const steps = tab.get("steps", []);
  if (!steps.length) return tell("There is nothing to undo in this tab. The history has a button for each decision.");
  const answer = await send("take-back", { step: steps.at(-1) }).catch((error) => {
    if (error.status === 409) tab.set("steps", steps.slice(0, -1));
    throw error;
  });
  tab.set("steps", steps.slice(0, -1));
  tell(`Undone: ${answer.words}. ${answer.effect}`, "saved");
  return answer;
}
