// A field for a comment, which offers the class's earlier ones.

import { field } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { get } from "./server.js";

const MOST_OFFERED = 6;

// `topic` has the kind of decision, and for a mark its item.
export function commentField(label, topic, value = "") {
  const labelled = field(label, "comment", { tag: "textarea", rows: 3, value });
  const input = labelled.lastChild;
  const list = el("ul.earlier");
  const hint = el("p.faint.small", "Shift+Enter starts a new line.");
  let earlier = [];
  let offered = [];
  let chosen = -1;
  let typed = "";

  function draw() {
    fill(
      list,
      offered.map((text, index) =>
        el("li", { "aria-selected": String(index === chosen), onclick: () => choose(index) }, text),
      ),
    );
  }

  function offer() {
    typed = input.value;
    const words = typed.toLowerCase().split(/\s+/);
    offered = earlier
      .filter((text) => text !== typed && words.every((word) => text.toLowerCase().includes(word)))
      .slice(0, MOST_OFFERED);
    chosen = -1;
    draw();
  }

  function choose(index) {
    chosen = index;
    input.value = offered[index] ?? typed;
    input.form.dispatchEvent(new Event("input"));
    input.focus();
    draw();
  }

  input.oninput = offer;
  input.onkeydown = (event) => {
    const isAtTheEnd = input.selectionEnd === input.value.length;
    const step =
      event.key === "ArrowDown" && isAtTheEnd && offered[chosen + 1]
        ? 1
        : event.key === "ArrowUp" && chosen >= 0
          ? -1
          : 0;
    if (step) (event.preventDefault(), choose(chosen + step));
  };
  get("comments", topic).then(
    (answer) => {
      earlier = answer.comments;
      if (earlier.length) hint.prepend("↓ takes an earlier comment, and typing narrows them. ");
      offer();
    },
    () => {},
  );
  return [labelled, list, hint];
}
