// What is still open, and the files to hand back.

import { el, fill, plural, section } from "./dom.js";
import { historyList } from "./facts.js";
import { button } from "./keys.js";
import { tell } from "./notices.js";
import { go } from "./places.js";
import { NO_FILTER, progress, roll, setFilter } from "./roll.js";
import { answerTo, get, post } from "./server.js";

async function download(file) {
  tell("Bringing the file up to date…");
  const address = URL.createObjectURL(await (await answerTo(`download/${file.key}`)).blob());
  el("a", { href: address, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  tell(`Downloaded ${file.name}`, "saved");
}

function stillOpen(found) {
  const { open } = progress(roll.rows);
  const showUngraded = () => (setFilter({ ...NO_FILTER, status: "open" }), go("class"));
  const link = (words, action) => button(words, "", action, { class: "link" });
  const lines = [
    open > 0 && [link(plural(open, "student"), showUngraded), " to review."],
    found.held > 0 && `${plural(found.held, "student")} held: the gradebook and the feedback leave them out for now.`,
    ...found.cases.map(({ title, count, place }) => [
      link(plural(count, "case"), () => go("cases", place)),
      `: ${title}`,
    ]),
  ].filter(Boolean);
  return lines.length
    ? el(
        "ul",
        lines.map((line) => el("li", line)),
      )
    : el("p.good", "Nothing is open.");
}

function graders() {
  const counts = new Map();
  for (const name of roll.rows.flatMap((row) => row.reviewers)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (
    counts.size > 0 && el("p", [...counts].map(([name, count]) => `${name}: ${plural(count, "student")}`).join(" · "))
  );
}

export async function openFinish() {
  const [open, files] = [el("div"), el("div", el("p.faint", "Bringing the gradebook and the feedback up to date…"))];
  let offered = [];

  async function update(isWanted, hasChanged) {
    if (!isWanted && !hasChanged) return true;
    const found = await get("finish");
    fill(
      open,
      section("Still open", stillOpen(found)),
      section("Reviewed by", graders()),
      section("Referred", historyList(found.referred)),
    );
    return true;
  }

  // It may wait for a run of msweep class, so it has no time limit.
  const ready = post("outputs", {}, null).then(
    (found) => {
      offered = found.files;
      const row = (file, index) =>
        el(
          "li",
          button(file.name, String(index + 1), () => download(file), { class: index < 2 && "primary" }),
          el("span", file.words),
        );
      fill(
        files,
        section("To hand back", el("ul.files", offered.map(row))),
        section("Summary", found.summary && el("pre", found.summary)),
      );
    },
    (error) => fill(files, el("p.failure", error.message)),
  );
  const byKey = async (key) => (await ready, offered[key - 1] && download(offered[key - 1]));

  await update(true);
  return {
    name: "finish",
    node: el(".finish", open, files),
    update,
    keys: [{ keys: [..."12345"], does: "Download that file", run: byKey }],
  };
}
