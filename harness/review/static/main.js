// Starts the app, and keeps it in step with the other graders.

import { askForName, drawBar, EVERYWHERE } from "./bar.js";
import { openCases } from "./cases.js";
import { openFinish } from "./finish.js";
import { act, isIdle, useBindings } from "./keys.js";
import { openList } from "./list.js";
import { openLog } from "./log.js";
import { grader } from "./memory.js";
import { complain, forgive, showTrouble } from "./notices.js";
import { go, here, reopen, usePlaces } from "./places.js";
import { roll, updateRoll } from "./roll.js";
import { openStudent } from "./student.js";

const SECONDS_BETWEEN_POLLS = 2;
// The next key often follows at once, and should have the server to itself.
const SECONDS_AFTER_A_KEY = 0.3;
let timer;
let isPolling = false;
let shownVersion = 0;

function pollIn(seconds) {
  clearTimeout(timer);
  timer = setTimeout(poll, seconds * 1000);
}

async function poll() {
  if (isPolling) return pollIn(SECONDS_AFTER_A_KEY);
  isPolling = true;
  pollIn(SECONDS_BETWEEN_POLLS);
  try {
    await updateRoll();
    showTrouble(roll.facts.trouble);
    drawBar();
    // An open form keeps the version that it was opened on, so that saving it cannot replace what came meanwhile.
    if (isIdle()) {
      const { version } = roll.facts;
      if (await here.screen.update(false, version !== shownVersion)) shownVersion = version;
    }
  } catch (error) {
    showTrouble(error.message);
  }
  isPolling = false;
}

useBindings(() => [...(here.screen?.keys ?? []), ...EVERYWHERE]);
usePlaces(
  { class: openList, student: openStudent, cases: openCases, log: openLog, finish: openFinish },
  () => (forgive(), drawBar(), pollIn(SECONDS_AFTER_A_KEY)),
);
// A student's screen is drawn from the answer to its save, so the usual poll is soon enough there.
addEventListener("decided", () => here.screen.name !== "student" && pollIn(SECONDS_AFTER_A_KEY));

act(async () => {
  await updateRoll();
  shownVersion = roll.facts.version;
  document.body.dataset.folder = roll.facts.folder;
  await reopen().catch(async (error) => (await go("class"), complain(error.message)));
  if (!grader()) askForName();
});
