// Dialogs. A form closes only once it is saved, and what was typed in it is kept until then.

import { el } from "./dom.js";
import { act, button, dropTypedAhead, keyCap } from "./keys.js";
import { browser, draftKey } from "./memory.js";

export function showDialog(title, kind, ...children) {
  const before = document.activeElement;
  const close = button("Close", "Escape", () => dialog.close(), { class: "plain", tabindex: -1 });
  const dialog = el(
    `dialog.${kind}`,
    { "aria-label": title, tabindex: -1 },
    el("header", el("h2", title), close),
    children,
  );
  dialog.onclose = () => dialog.remove();
  // The event comes too late for a key that follows at once.
  dialog.close = () => {
    HTMLDialogElement.prototype.close.call(dialog);
    dialog.remove();
    before?.focus({ preventScroll: true });
  };
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("[autofocus], input, textarea, select") ?? dialog).focus();
  return dialog;
}

// Each choice is {key, label, run}.
export function showMenu(title, choices, ...more) {
  const choose = (choice) => () => (dialog.close(), choice.run());
  const buttons = choices.map((choice) => button(choice.label, choice.key, choose(choice)));
  const dialog = showDialog(title, "menu", el(".choices", buttons), more);
  dialog.onkeydown = (event) => {
    const choice = !event.ctrlKey && !event.metaKey && choices.find((each) => each.key === event.key);
    if (choice) (event.preventDefault(), act(choose(choice), true));
  };
}

export function field(label, name, { tag = "input", value = "", options, ...attributes } = {}) {
  const choices = options?.map(([each, words]) => el("option", { value: each }, words ?? each));
  const input = el(options ? "select" : tag, { name, autocomplete: "off", ...attributes }, choices);
  if (value !== "") input.value = value;
  return el("label", el("span", label), input);
}

export const numberField = (label, name, value) => field(label, name, { value, inputmode: "decimal", class: "short" });

export function showForm({ title, draft, children, verb = "Save", save, kind = "" }) {
  const failure = el("p.failure", { role: "alert" });
  const form = el("form", children, failure, el("footer", el("button.primary", keyCap("Enter"), verb)));
  const typed = () => [...form.elements].filter((each) => each.name && each.type !== "file");
  const values = () => Object.fromEntries(typed().map((each) => [each.name, each.value]));
  const key = draft && draftKey(draft);
  const first = values();
  const kept = key ? browser.get(key, {}) : {};
  for (const each of typed()) if (each.name in kept && !each.options) each.value = kept[each.name];
  if (Object.values(kept).some(Boolean))
    form.prepend(el("p.hint.small", "This is what you typed before and did not save."));
  // A number that was typed and then given up must not come back as if it were the present one.
  form.oninput = () => {
    const now = failure.textContent ? values() : { comment: values().comment };
    const changed = Object.entries(now).filter(([name, value]) => value !== first[name]);
    if (key && changed.length) browser.set(key, Object.fromEntries(changed));
    else if (key) browser.drop(key);
  };

  const dialog = showDialog(title, `form.${kind}`, form);
  if (document.activeElement.type === "text") document.activeElement.select();
  const submit = async () => {
    if (!dialog.open) return;
    try {
      await save(values());
    } catch (error) {
      dropTypedAhead();
      failure.textContent = error.message;
      form.oninput();
      return;
    }
    if (key) browser.drop(key);
    dialog.close();
  };
  form.onsubmit = (event) => (event.preventDefault(), act(submit, true));
  form.onkeydown = (event) => {
    const isField = event.target.matches("textarea, select, input:not([type=file])");
    if (event.key !== "Enter" || !isField || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    // A held Enter would otherwise save over what a refusal has just shown.
    if (!event.repeat) form.requestSubmit();
  };
  return dialog;
}
