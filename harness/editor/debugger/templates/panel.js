// Shows each position that the adapter sends, and asks it to move when the user clicks.

const editor = acquireVsCodeApi();
const find = (selector) => document.querySelector(selector);
let position;

// All that a drawing asks of the replay's timeline.
const timeline = { game, program: true, faultsAt: () => position.faults, usesAt: () => position };
const [Drawing] = Object.values(DRAWINGS);
const drawing = Drawing && new Drawing(find(".board"), timeline, (square) => editor.postMessage({ square }));

find(".scrub").addEventListener("change", ({ target }) => editor.postMessage({ step: Number(target.value) }));

addEventListener("message", ({ data }) => {
  position = data;
  const { step, moves, faults } = position;
  find(".board").hidden = false;
  drawing?.show(step, moves);
  const move = moves.length ? drawing.moveInWords(moves.at(-1)) : "";
  find(".where").textContent = `${figure(step)} of ${figure(game.steps)} instructions have run.`;
  find(".scrub").value = step;
  find(".move").textContent = faults[0]?.message ?? move;
  find(".move").classList.toggle("faulty", faults.length > 0);
});

// A panel that was hidden is loaded anew, and must be told where the debugger stands.
editor.postMessage({ isReady: true });
