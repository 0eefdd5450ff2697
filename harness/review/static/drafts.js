// Comments that were typed and not saved. Each belongs to a student, a part and lines, and follows those lines.

import { browser, draftKey } from "./memory.js";
import { get } from "./server.js";

// By a draft's key and the digest of a newer source: where its lines are in that, or null if they are gone.
const followed = new Map();

const prefixOf = (student, part) => `lines ${student.handle} ${part.name} `;

// `about` is {source, first, last, item, number}, where the source is the digest of the file that has those lines.
export const draftName = (student, part, about) => prefixOf(student, part) + JSON.stringify(about);

export function draftsOn(student, part) {
  const prefix = draftKey(prefixOf(student, part));
  const draftAt = (key) => {
    const about = JSON.parse(key.slice(prefix.length));
    const isInPlace = !about.first || about.source === part.source;
    const lines = isInPlace ? [about.first, about.last] : followed.get(key + part.source);
    return { key, about, lines, comment: browser.get(key, {}).comment };
  };
  return browser
    .keys()
    .filter((key) => key.startsWith(prefix))
    .map(draftAt)
    .filter((draft) => draft.comment);
}

export async function followDrafts(student) {
  for (const part of student.parts)
    for (const { key, about } of draftsOn(student, part).filter((draft) => draft.lines === undefined))
      await get(`students/${student.handle}/lines`, { part: part.name, ...about }).then(
        ({ lines }) => followed.set(key + part.source, lines),
        () => {},
      );
  return student;
}

export const dropDraft = (draft) => browser.drop(draft.key);

// It joins any draft that is there already.
export function moveDraft(draft, name) {
  dropDraft(draft);
  const there = browser.get(draftKey(name), {}).comment;
  browser.set(draftKey(name), { comment: there ? `${there}\n${draft.comment}` : draft.comment });
}
