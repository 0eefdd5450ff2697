// Builds each replay when it first shows, and gives the keys to the one in use.

const unpacked = new Map();
const players = [];

function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

async function build(box) {
  const { from, game } = box.dataset;
  if (!unpacked.has(from)) unpacked.set(from, unpack(from));
  const part = await unpacked.get(from);
  part.choices ??= new Choices(part);
  players.push(new Player(box, part, part.games[game]));
}

function isInView({ box }) {
  const { top, bottom } = box.getBoundingClientRect();
  return box.closest("details")?.open !== false && bottom > 0 && top < innerHeight;
}

for (const box of document.querySelectorAll(".replay")) {
  const folder = box.closest("details:not([open])");
  if (folder) folder.addEventListener("toggle", () => build(box), { once: true });
  else build(box);
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input:not(.scrub)")) return;
  if (event.key === " " && target.matches("button, summary, select")) return;
  const inView = players.filter(isInView);
  // On a grade's long page, the keys that scroll go to a replay only once it has the focus.
  const scrolls = [" ", "Home", "End"].includes(event.key) && document.querySelector("details");
  const player = inView.find(({ box }) => box.parentElement.contains(target)) ?? (scrolls ? null : inView[0]);
  if (player?.press(event)) event.preventDefault();
});
