// The question before a save that would remove another grader's words, reach other students or leave a draft behind.

import { showDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { button, whileAsking } from "./keys.js";

const quoted = ({ author, about, comment }) => [
  el("p", `This removes or replaces what ${author} wrote: `, el("b", about)),
  comment && el("blockquote", comment),
];

const moved = ({ name, before, after }) =>
  el("li", el("b", name), before === after ? ` stays ${before}` : ` goes from ${before} to ${after}`);

export function confirms({ words = [], students = [], more = 0, drafts = [] }) {
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  const answer = (isYes) => (resolve(isYes), close());
  const dialog = showDialog(
    "Are you sure?",
    "question",
    words.map(quoted),
    drafts.map(({ comment }) => [
      el("p", "This comment is not saved, so the student will not see it:"),
      el("blockquote", comment),
    ]),
    students.length > 0 && [el("p", "This reaches these students:"), el("ul", students.map(moved))],
    more > 0 && el("p", `It reaches ${more} more.`),
    el(
      "footer",
      button("Go ahead", "y", () => answer(true)),
      button("Change nothing", "Enter", () => answer(false), { class: "primary", autofocus: true }),
    ),
  );
  const { close } = dialog;
  dialog.close = () => answer(false);
  dialog.addEventListener("close", () => resolve(false));
  dialog.onkeydown = (event) => {
    if (["y", "Escape"].includes(event.key)) (event.preventDefault(), answer(event.key === "y"));
  };
  return whileAsking(promise);
}
