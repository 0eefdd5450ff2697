// Keys and clicks, one at a time and in order. A quick grader can type ahead of the server, and nothing lands on the
// wrong student: after a failure, what was typed ahead is dropped.

import { el } from "./dom.js";
import { complain, tell } from "./notices.js";

const LABELS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const FIELDS = "input, textarea, select";
const waiting = [];
let isBusy = false;
let isAsking = false;
let bindings = () => [];

// Each binding is {keys, does, run}. Only one that `repeats` runs again while its key is held.
export const useBindings = (source) => (bindings = source);
export const currentBindings = () => bindings();
export const openDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
export const isIdle = () => !isBusy && !openDialog();
export const keyCap = (key) =>
  el(
    "kbd",
    key.replace(/Arrow\w+|Escape/, (name) => LABELS[name]),
  );
export const dropTypedAhead = () => waiting.splice(0);

// What a typed-ahead key sets off comes before the keys behind it.
export async function act(action, isNext = false) {
  if (isNext) waiting.unshift(action);
  else waiting.push(action);
  if (isBusy) return;
  isBusy = true;
  document.body.setAttribute("aria-busy", "true");
  while (waiting.length) {
    try {
      await waiting.shift()();
    } catch (error) {
      dropTypedAhead();
      (error.isDeclined ? tell : complain)(error.message);
    }
  }
  isBusy = false;
  document.body.removeAttribute("aria-busy");
}

// An action waits for the grader's answer. Nothing that was typed before the question can answer it.
export async function whileAsking(answer) {
  dropTypedAhead();
  isAsking = true;
  document.body.removeAttribute("aria-busy");
  const given = await answer;
  isAsking = false;
  if (isBusy) document.body.setAttribute("aria-busy", "true");
  return given;
}

// The second click of a double click would land on whatever the first one has put there.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("button") && (event.preventDefault(), event.stopPropagation()),
  true,
);

export function button(label, key, action, attributes = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    // Otherwise the next Enter would press this button again.
    if (event.detail) event.currentTarget.blur();
    if (isAsking) return action();
    // A click on a screen is meant for the student and the part that it showed then.
    const place = event.currentTarget.closest("#screen") && location.hash;
    act(() => (!place || place === location.hash) && action());
  };
  return el("button", { type: "button", onclick, ...attributes }, key && keyCap(key), label);
}

function nameOf(event) {
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  // On some keyboards a plain digit needs Shift, and on others Shift and a digit give a key of ours, such as "=".
  if (digit && event.shiftKey && !/^\d$/.test(event.key) && !bindingFor(event.key)) return `Shift+${digit}`;
  if (/^[a-z]$/i.test(event.key)) return event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  return event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
}

const bindingFor = (name) => bindings().find((each) => each.keys.includes(name));

// A key that was typed before its field was there does what it would have done in it.
function typeInto(field, { key, shiftKey }) {
  const typed = key === "Enter" && shiftKey ? "\n" : key;
  if (key === "Tab") {
    const fields = [...(field.form?.elements ?? [])];
    const next = fields[fields.indexOf(field) + (shiftKey ? -1 : 1)];
    next?.focus();
    if (next?.type === "text") next.select();
  } else if (field.selectionStart != null && (typed.length === 1 || key === "Backspace")) {
    const erased = key === "Backspace" && field.selectionStart === field.selectionEnd ? 1 : 0;
    field.setRangeText(
      typed.length === 1 ? typed : "",
      Math.max(0, field.selectionStart - erased),
      field.selectionEnd,
      "end",
    );
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } else field.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

function press(event) {
  const [dialog, focused] = [openDialog(), document.activeElement];
  if (dialog && event.key === "Escape") return dialog.close();
  if (dialog || focused.matches(FIELDS)) return typeInto(focused, event);
  const name = nameOf(event);
  const binding = bindingFor(name);
  if (binding && (binding.repeats || !event.repeat)) return binding.run(name);
}

function isForThePage(event) {
  if (event.target.closest?.(FIELDS)) return false;
  if (["Enter", " "].includes(event.key) && event.target.closest?.("button, a, summary")) return false;
  return Boolean(bindingFor(nameOf(event)));
}

document.addEventListener(
  "keydown",
  (event) => {
    const isTyped = event.getModifierState("AltGraph") || !(event.ctrlKey || event.metaKey || event.altKey);
    if (isAsking || !isTyped || !event.isTrusted || event.isComposing || /^(F\d+|Shift)$/.test(event.key)) return;
    if (!isBusy && (openDialog() || !isForThePage(event))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!(isBusy && event.repeat)) act(() => press(event));
  },
  true,
);
