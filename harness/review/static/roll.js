// The class as this tab knows it, and the part of it that the grader has chosen to go through.

import { browser, grader, hidesNames, remember, tab } from "./memory.js";
import { get, post } from "./server.js";

const TAB = String(Math.random());
export const NO_FILTER = { search: "", section: "", status: "", reviewer: "", share: "" };
export const roll = { rows: [], facts: null, filter: NO_FILTER };
const byHandle = new Map();
// These stay in the grader's round once they are done, so that "previous" finds them.
const visited = new Set(tab.get("visited", []));
let version = 0;
// What the other graders are told: the student who is open here, and a count of the claims so far.
let [at, turn] = ["", 0];

export const beAt = (handle = "") => (at = handle);
export const rowOf = (handle) => byHandle.get(handle);
export const isOpen = (row) => row.status === "to do" || row.status === "reopened";
export const othersAt = (handle) => [...new Set(roll.facts.others.filter((o) => o.at === handle).map((o) => o.grader))];

export async function updateRoll(afresh = false) {
  const hides = hidesNames();
  const answer = await get("class", { since: afresh ? 0 : version, tab: TAB, turn, at });
  if (hides !== hidesNames() || answer.version < version) return;
  if (!roll.facts)
    roll.filter = tab.get(`filter ${answer.folder}`) ?? browser.get(`filter ${answer.folder}`, NO_FILTER);
  ({ version } = roll.facts = answer);
  if (!answer.is_whole) return answer.rows.forEach((row) => Object.assign(byHandle.get(row.handle), row));
  byHandle.clear();
  roll.rows = answer.rows;
  roll.rows.forEach((row) => byHandle.set(row.handle, row));
  // Shares are cut from the order of handles, which a late student or a new name hardly moves.
  [...byHandle.keys()].sort().forEach((handle, rank) => (byHandle.get(handle).rank = rank));
}

export function setFilter(changes) {
  roll.filter = { ...roll.filter, ...changes };
  remember(`filter ${roll.facts.folder}`, { ...roll.filter, search: "" });
  visited.clear();
  tab.drop("visited");
}

export function visit(handle) {
  tab.set("visited", [...visited.add(handle)]);
}

function isInShare(row) {
  const { section, share } = roll.filter;
  const [which, of] = share.split("/").map(Number);
  return (
    (!section || row.section === section) && (!share || Math.floor((row.rank * of) / roll.rows.length) + 1 === which)
  );
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function hasStatus(row) {
  const { status, reviewer } = roll.filter;
  const special = { "": true, open: isOpen(row), cases: row.cases.length > 0, held: row.is_held };
  const fits = special[status] ?? row.status === status;
  return fits && (!reviewer || row.reviewers.includes(reviewer));
}

export const share = () => roll.rows.filter(isInShare);

export function listed() {
  const words = folded(roll.filter.search)
    .split(/[\s,]+/)
    .filter(Boolean);
  return share().filter(
    (row) => hasStatus(row) && words.every((word) => folded(`${row.name} ${row.id}`).includes(word)),
  );
}

export const round = (current) =>
  roll.rows.filter((row) => row.handle === current || (isInShare(row) && (hasStatus(row) || visited.has(row.handle))));

// The next student to read whom no other grader has open, or "" if there is none.
export async function claimNext(current) {
  // A decision of a moment ago may have reopened somebody.
  if (!round(current).some((row) => row.handle !== current && isOpen(row))) await updateRoll();
  const rows = round(current);
  const place = rows.findIndex((row) => row.handle === current);
  const open = [...rows.slice(place + 1), ...rows.slice(0, Math.max(place, 0))].filter(isOpen);
  const { handle } = await post("claim", { tab: TAB, turn: turn + 1, candidates: open.map((row) => row.handle) });
  [at, turn] = [handle || at, turn + 1];
  return handle;
}

export function progress(rows) {
  const open = rows.filter(isOpen).length;
  const done = rows.filter((row) => row.status === "done");
  return {
    open,
    done: done.length,
    all: open + done.length,
    mine: done.filter((row) => row.reviewers.includes(grader())).length,
  };
}
