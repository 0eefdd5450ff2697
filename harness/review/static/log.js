// The class's log, newest first. Each entry shows the totals that it moved, and can be undone.

import { el, fill, moment, plural } from "./dom.js";
import { button } from "./keys.js";
import { go } from "./places.js";
import { save } from "./saving.js";
import { get } from "./server.js";

export async function openLog(before = "") {
  const node = el(".log", { tabindex: -1 });
  const undo = async (entry) => (await save("log/undo", { entry: entry.number }), go("log"));

  function row(entry) {
    const undone = `${entry.can_be_undone ? "partly undone" : "undone"} by ${entry.undone_by.join(", ")}`;
    return el(
      entry.undone_by.length && !entry.can_be_undone ? "li.undone" : "li",
      el("b", `${entry.number}.`),
      el(
        "div",
        el("p.words", entry.name && el("b", entry.name, ": "), entry.words),
        el("p.faint.small", `${entry.author}, ${moment(entry.time)}`, entry.undone_by.length > 0 && ` · ${undone}`),
        entry.moves.map((move) => el("p.small", `${move.name}: ${move.from} → ${move.to || "not listed under this id"}`)),
        entry.more_moves > 0 && el("p.small", `and ${plural(entry.more_moves, "more total")}`),
      ),
      entry.can_be_undone && button("Undo", "", () => undo(entry), { "aria-label": `Undo entry ${entry.number}` }),
    );
  }

  // New entries would move another Undo under the pointer, so they wait until they are asked for.
  const news = el("span");
  const showNews = button("Show the new entries", "", () => update(true), { class: "link" });
  let newest = 0;

  async function update(isWanted, hasChanged) {
    if (!isWanted && (!hasChanged || before)) return true;
    const { entries, has_older } = await get("log", { before });
    if (!isWanted) {
      if (entries[0].number !== newest && !news.firstChild) fill(news, showNews);
      return true;
    }
    newest = entries[0]?.number;
    fill(
      node,
      el("header", el("h1", "Log"), fill(news)),
      el("p.faint", "An undo is an entry too, so undoing it puts things back."),
      el("ol", entries.map(row)),
      el(
        ".tools",
        before && button("Newest", "", () => go("log")),
        has_older && button("Older", "", () => go("log", entries.at(-1).number)),
      ),
    );
    return true;
  }

  await update(true);
  return { name: "log", node, update, shown: () => node.focus(), keys: [] };
}
