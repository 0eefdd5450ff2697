// What is still open, and the files to hand back.

import { el, fill, plural, section } from "./dom.js";
import { download } from "./downloads.js";
import { button } from "./keys.js";
import { go } from "./places.js";
import { referralList } from "./referrals.js";
import { NO_FILTER, progress, roll, setFilter, updateRoll } from "./roll.js";
import { get, post } from "./server.js";

const MOST_ROWS_UNFOLDED = 12;

// The rows are made only when they are unfolded, since there may be thousands.
function students(title, rows, unfolded) {
  const name = (row) => button(row.name, "", () => go("student", row.handle), { class: "link" });
  const line = (row) =>
    el("tr", el("td", name(row)), el("td", row.id), row.cell && el("td.number", row.cell), el("td.faint", row.why));
  const table = el("table");
  const draw = () => details.open && !table.firstChild && fill(table, rows.map(line));
  const remember = () => unfolded.set(title, !details.open);
  const summary = el("summary", { onclick: remember }, `${title}: ${plural(rows.length, "student")}`);
  const details = el("details", { ontoggle: draw }, summary, table);
  details.open = unfolded.get(title) ?? rows.length <= MOST_ROWS_UNFOLDED;
  draw();
  return details;
}

function uploadSections({ filled, left_out, warnings }, unfolded) {
  const reasons = [...Map.groupBy(left_out, (row) => row.why)];
  const withoutReason = (rows) => rows.map((row) => ({ ...row, why: "" }));
  return [
    section(
      "The gradebook will contain",
      el(".filled", students("A grade", filled, unfolded)),
      warnings.map((each) => el("p.advice", each)),
    ),
    section(
      "Left out of it, so that their cells stay as they are",
      el(
        ".left-out",
        reasons.map(([why, rows]) => students(why, withoutReason(rows), unfolded)),
        !reasons.length && el("p.good", "Nobody."),
      ),
    ),
  ];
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
  const [upload, summary, unfolded] = [el("div"), el("div"), new Map()];
  let offered = [];

  async function update(isWanted, hasChanged) {
    if (!isWanted && !hasChanged) return true;
    const found = await get("finish");
    fill(
      open,
      section("Still open", stillOpen(found)),
      section("Reviewed by", graders()),
      section("Referred", referralList(found.referred)),
    );
    fill(upload, uploadSections(found.upload, unfolded));
    return true;
  }

  // It may wait for a run of msweep class, so it has no time limit.
  const ready = post("outputs", {}, null).then(
    (found) => {
      offered = found.files;
      const row = (file, index) =>
        el(
          "li",
          button(file.name, String(index + 1), () => download(file.key), { class: index < 2 && "primary" }),
          el("span", file.words),
        );
      fill(files, section("To hand back", el("ul.files", offered.map(row))));
      fill(summary, section("Summary", found.summary && el("pre", found.summary)));
    },
    (error) => fill(files, el("p.failure", error.message)),
  );
  const byKey = async (key) => (await ready, offered[key - 1] && download(offered[key - 1].key));

  await updateRoll();
  await update(true);
  return {
    name: "finish",
    node: el(".finish", open, el("div", files, upload, summary)),
    update,
    keys: [{ keys: [..."12345"], does: "Download that file", run: byKey }],
  };
}
