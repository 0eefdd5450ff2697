// Where a student stands: why they are held or have a zero, their open cases, and their referrals.

import { releaseOf } from "./deciding.js";
import { el, section } from "./dom.js";
import { button } from "./keys.js";
import { go } from "./places.js";
import { referralList } from "./referrals.js";

export function releaseLine(desk, hold) {
  const step = releaseOf(desk, hold);
  return step
    ? el("p.release", "To release: ", button(step.label, "", step.run, { class: "primary" }))
    : el("p.release", `To release: read ${hold.part}, and press Done.`);
}

export const zeroLine = ({ why_zero }) => why_zero && el("p.advice.zero", el("b", "The total is zero: "), why_zero);

export function standingSections(desk) {
  const { holds, cases, referrals } = desk.student;
  const hold = (each) => el(".advice.hold", el("p", each.message), releaseLine(desk, each));
  const open = (each) => button("Open", "", () => go("cases", each.place), { class: "link" });
  const other = (each) => el("p.advice", el("b", each.kind, ": "), each.message, " ", open(each));
  return [
    section("Held, and left out of the upload", holds.map(hold)),
    zeroLine(desk.student),
    section("Open cases", cases.filter((each) => !each.holds).map(other)),
    section("Referred", referralList(referrals)),
  ];
}
