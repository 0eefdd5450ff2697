// Referrals, with their evidence as it was.

import { showDialog } from "./dialogs.js";
import { el, moment } from "./dom.js";
import { download } from "./downloads.js";
import { button } from "./keys.js";
import { pairsView } from "./pair.js";
import { get } from "./server.js";

async function showEvidence(referral, path) {
  const pairs = pairsView(await get(path));
  const dialog = showDialog(`As referred on ${moment(referral.time)}: ${referral.name}`, "large", pairs.node);
  dialog.onkeydown = ({ key }) => ({ s: pairs.nextMatch, t: pairs.nextPair })[key]?.();
}

function evidenceButtons(referral, { has_pairs }, place) {
  const path = `referrals/${referral.number}/${place}`;
  return el(
    ".tools",
    has_pairs && button("Open the evidence", "", () => showEvidence(referral, path)),
    button("Download", "", () => download(path)),
  );
}

export function referralList(referrals) {
  const row = (referral) =>
    el(
      "li",
      el("span", el("b", referral.name, ": "), referral.words),
      referral.comment && el("q", referral.comment),
      el("span.faint.small", `${referral.author}, ${moment(referral.time)}`),
      referral.evidence.map((each, place) => evidenceButtons(referral, each, place)),
    );
  return referrals.length > 0 && el("ul.history.referrals", referrals.map(row));
}
