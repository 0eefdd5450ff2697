// What the browser remembers. Losing it loses no decision.

function shelf(storage) {
  return {
    get: (key, otherwise) => JSON.parse(storage.getItem(key)) ?? otherwise,
    set: (key, value) => storage.setItem(key, JSON.stringify(value)),
    drop: (key) => storage.removeItem(key),
    keys: () => Object.keys(storage),
  };
}

// This tab's place, across a reload.
export const tab = shelf(sessionStorage);
// The grader's settings and unsaved drafts, across a restart of the server too.
export const browser = shelf(localStorage);

export const grader = () => tab.get("grader") ?? browser.get("grader", "");
export const hidesNames = () => tab.get("hides") ?? browser.get("hides", false);

// Where a form's unsaved text is kept.
export const draftKey = (name) => `draft ${document.body.dataset.folder} ${name}`;

export function remember(key, value) {
  tab.set(key, value);
  browser.set(key, value);
}
