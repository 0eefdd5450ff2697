// Keys and clicks, one at a time and in order. A quick grader can type ahead of the server, and nothing lands on the
// wrong student: after a failure, what was typed ahead is dropped.

import { el } from "./dom.js";
import { complain } from "./notices.js";

const LABELS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const waiting = [];
let isBusy = false;
let bindings = () => [];

// Each binding is {keys, does, run}. Only one that `repeats` runs again while its key is held.
export const useBindings = (source) => (bindings = source);
export const currentBindings = () => bindings();
export const openDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
export const isIdle = () => !isBusy && !openDialog();
export const keyCap = (key) => el("kbd", key.replace(/Arrow\w+|Escape/, (name) => LABELS[name]));
export const dropTypedAhead = () => waiting.splice(0);

export async function act(action) {
  waiting.push(action);
  if (isBusy) return;
  isBusy = true;
  document.body.setAttribute("aria-busy", "true");
  while (waiting.length) {
    try {
      await waiting.shift()();
    } catch (error) {
      dropTypedAhead();
      complain(error.message);
    }
  }
  isBusy = false;
  document.body.removeAttribute("aria-busy");
}

export function button(label, key, action, attributes = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    // Otherwise the next Enter would press this button again.
    if (event.detail) event.currentTarget.blur();
    act(action);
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

function typeInto(dialog, key) {
  const field = document.activeElement;
  if (dialog.onKey?.(key)) return;
  if (key === "Escape") dialog.close();
  else if (key === "Enter") return dialog.submit?.();
  else if (field.selectionStart != null && (key.length === 1 || key === "Backspace")) {
    const erased = key === "Backspace" && field.selectionStart === field.selectionEnd ? 1 : 0;
    field.setRangeText(key.length === 1 ? key : "", Math.max(0, field.selectionStart - erased), field.selectionEnd, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function press(event) {
  const dialog = openDialog();
  if (dialog) return typeInto(dialog, event.key);
  const name = nameOf(event);
  const binding = bindingFor(name);
  if (binding && (binding.repeats || !event.repeat)) return binding.run(name);
}

function isForThePage(event) {
  if (event.target.closest?.("input, textarea, select")) return false;
  if (["Enter", " "].includes(event.key) && event.target.closest?.("button, a, summary")) return false;
  return Boolean(bindingFor(nameOf(event)));
}

document.addEventListener("keydown", (event) => {
  const isTyped = event.getModifierState("AltGraph") || !(event.ctrlKey || event.metaKey || event.altKey);
  if (!isTyped || event.isComposing || /^(F\d+|Shift|Tab)$/.test(event.key)) return;
  if (!isBusy && (openDialog() || !isForThePage(event))) return;
  event.preventDefault();
  event.stopPropagation();
  if (!(isBusy && event.repeat)) act(() => press(event));
}, true);
