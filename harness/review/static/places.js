// Moving between screens. The address holds the place, so a reload and the Back button work.

import { act, openDialog } from "./keys.js";
import { tell } from "./notices.js";
import { beAt, claimNext, isOpen, progress, rowOf, share } from "./roll.js";

// A screen is {name, node, keys, shown, update, at}. `update(isWanted, hasChanged)` shows what is new on the server,
// and says whether it did. It is wanted after a save or a conflict, and otherwise must not disturb the grader.
export const here = { screen: null };
let openers = {};
let onArrival = () => {};

export function usePlaces(screens, arrived) {
  [openers, onArrival] = [screens, arrived];
  addEventListener("popstate", () => act(() => (openDialog()?.close(), reopen())));
}

async function open(name, ...values) {
  const screen = await (Object.hasOwn(openers, name) ? openers[name] : openers.class)(...values);
  here.screen = screen;
  beAt(screen.at);
  document.getElementById("screen").replaceChildren(screen.node);
  screen.shown?.();
  onArrival();
}

export const reopen = () => open(...location.hash.slice(1).split("/"));
export const setPlace = (...place) => history.replaceState(null, "", `#${place.join("/")}`);

export async function go(...place) {
  const before = location.hash;
  await open(...place);
  // The screen may have made its place more exact meanwhile.
  const after = location.hash === before ? `#${place.join("/")}` : location.hash;
  history.replaceState(null, "", before || "#class");
  history.pushState(null, "", after);
}

export async function goToNextUngraded(current = "", lastResort = null) {
  const handle = await claimNext(current);
  if (handle) {
    await go("student", handle);
    // Somebody may have finished them a moment ago.
    return isOpen(rowOf(handle)) || goToNextUngraded(handle, lastResort);
  }
  await lastResort?.();
  tell(progress(share()).open ? "Nobody else in this list is free to read." : "Everybody here is reviewed.");
}
