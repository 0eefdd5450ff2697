// The decisions about a whole student, each with its form. A key means the same decision on every screen.

import { commentField } from "./comments.js";
import { field, numberField, showForm, showMenu } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { go } from "./places.js";
import { get } from "./server.js";
import { sourceView } from "./source.js";

const FOR_THE_STUDENT = "Comment, which the student sees";
const FOR_STAFF = "Note, which only staff see";

// `desk` has the current `student` and can `decide`. `about` holds a part, and the open cases that are meant.
function form(desk, action, title, children, { note = FOR_THE_STUDENT, more = () => ({}), kind } = {}) {
  const { name, handle } = desk.student;
  showForm({
    title: `${title}: ${name}`,
    draft: `${action} ${handle}`,
    kind,
    children: [children, commentField(note, { kind: action === "upload" ? "regrade" : action })],
    save: async (values) => desk.decide(action, { part: "", ...values, ...(await more(values)) }),
  });
}

const partField = (student, part, extra = []) =>
  field("Part", "part", {
    options: [...extra, ...student.parts.map((each) => [each.name])],
    value: extra.length ? "" : part,
  });

async function pick(desk, { part }) {
  const { handle } = desk.student;
  const { files } = await get(`students/${handle}/files`);
  if (!files.length) throw new Error("This student has handed in no file to pick. Upload one instead.");
  const options = files.map((each, index) => [
    index,
    `Attempt ${each.attempt}: ${each.name}${each.graded_as ? ` (now graded as ${each.graded_as})` : ""}`,
  ]);
  const likely = Math.max(
    0,
    files.findIndex((each) => !each.graded_as && each.is_source),
  );
  const [file, parts] = [field("File", "choice", { options, value: likely }), partField(desk.student, part)];
  const preview = el(".preview");
  const chosen = () => ({
    attempt: files[file.lastChild.value].attempt,
    file: files[file.lastChild.value].place,
    part: parts.lastChild.value,
  });
  async function show() {
    const asked = chosen();
    const node = await get(`students/${handle}/file`, asked).then(
      (found) => sourceView(found.lines).node,
      (error) => el("p.advice", error.message),
    );
    if (JSON.stringify(asked) === JSON.stringify(chosen())) fill(preview, node);
  }
  file.onchange = parts.onchange = show;
  await show();
  form(desk, "pick", "Pick another file", [el(".beside", file, parts), preview], { more: chosen, kind: "wide" });
}

function upload(desk, { part }) {
  const chooser = field("File", "upload", { type: "file" });
  const read = () =>
    new Promise((resolve, reject) => {
      const [file] = chooser.lastChild.files;
      if (!file) return reject(new Error("Choose a file first."));
      const reader = Object.assign(new FileReader(), {
        onload: () =>
          resolve({
            name: file.name,
            data: reader.result
              .split("base64,")
              .at(-1)
              .replace(/^data:$/, ""),
          }),
        onerror: () => reject(new Error(`${file.name} cannot be read. Choose it again.`)),
      });
      reader.readAsDataURL(file);
    });
  chooser.onchange = () => chooser.lastChild.form.elements.comment.focus();
  const parts = partField(desk.student, part, [["", "As its name and text say"]]);
  form(desk, "upload", "Upload a fix", el(".beside", chooser, parts), { more: read });
}

function rules(desk) {
  const { rules: all, own_rules } = desk.student;
  form(
    desk,
    "rules",
    "Grade under other rules",
    field("Rules", "rules", { options: all.map((each) => [each]), value: all.find((each) => each !== own_rules) }),
  );
}

// A case that holds its student needs an answer instead.
const closable = ({ cases }) => cases.filter((each) => each.can_be_dismissed);

async function match(desk) {
  const { people } = await get(`students/${desk.student.handle}/roster`);
  if (!people.length) throw new Error("Everybody in the roster has work. Give a newer roster, or exclude this work.");
  const options = [["", "Choose a student"], ...people.map(({ key, label }) => [key, label])];
  form(desk, "match", "Match to the roster", field("The roster's students who have no work", "key", { options }), {
    note: FOR_STAFF,
    more({ key }) {
      if (!key) throw new Error("Choose a student first.");
    },
  });
}

function late(desk) {
  const label = desk.student.has_late_rule
    ? "Days, where 0 is on time, or a percent such as 10%"
    : "A percent such as 10%, or 0 for on time. No late rule prices a day";
  const amount = field(label, "late");
  form(desk, "late", "Say how late", el(".beside", amount, partField(desk.student, "", [["", "Every part"]])), {
    note: FOR_STAFF,
  });
}

function settle(action, title, words) {
  return (desk, about) => {
    const cases = closable(about);
    const listed = el(
      "ul",
      cases.map((each) => el("li", each.message)),
    );
    form(desk, action, title, [listed, el("p.faint", words)], {
      note: FOR_STAFF,
      more: () => ({ cases: cases.map((each) => each.place) }),
    });
  };
}

const DECISIONS = [
  {
    key: "1",
    label: "No action",
    needsACase: true,
    open: settle("dismiss", "No action", "The case is closed, and no grade changes."),
  },
  { key: "2", action: "pick", label: "Pick another file", open: pick },
  { key: "3", action: "upload", label: "Upload a fix", open: upload },
  { key: "4", action: "rules", label: "Other rules", open: rules },
  {
    key: "5",
    action: "extend",
    label: "Extend",
    open: (desk) => form(desk, "extend", "Extend", numberField("Days", "days")),
  },
  {
    key: "6",
    action: "score",
    label: "Set the score",
    open: (desk) =>
      form(desk, "score", "Set the score", numberField(`Total, which is now ${desk.student.total}`, "points")),
  },
  {
    key: "7",
    action: "adjust",
    label: "Add or take points",
    open: (desk, { part }) =>
      form(
        desk,
        "adjust",
        "Add or take points",
        el(
          ".beside",
          numberField("Points, such as 2 or -5", "points"),
          partField(desk.student, part, [["", "The total"]]),
        ),
      ),
  },
  {
    key: "8",
    action: "excuse",
    label: "Excuse",
    open: (desk) =>
      form(desk, "excuse", "Excuse", el("p.faint", "The gradebook shows them as excused, with no score.")),
  },
  {
    key: "9",
    action: "exclude",
    label: "Exclude",
    open: (desk) =>
      form(
        desk,
        "exclude",
        "Exclude",
        el("p.faint", "They are left out of the gradebook, the feedback and the fastest."),
        { note: FOR_STAFF },
      ),
  },
  {
    key: "0",
    label: "Refer",
    needsACase: true,
    open: settle(
      "refer",
      "Refer",
      "The case is closed, and kept with its evidence under Finish. No grade changes, and the student is not told.",
    ),
  },
  { key: "m", action: "match", label: "Match to the roster", open: match },
  { key: "L", action: "late", label: "Say how late", open: late },
  {
    key: "K",
    action: "keep",
    label: "Keep as it is",
    open: (desk) =>
      form(desk, "keep", "Keep as it is", el("p.faint", "The work counts as it is, with the decisions so far."), {
        note: FOR_STAFF,
      }),
  },
];

export function choicesFor(desk, about) {
  // A case about several students is only closed here. What follows for one of them is decided on their own screen.
  const isShared = about.cases.some((each) => each.is_shared);
  const fitting = DECISIONS.filter((each) =>
    each.needsACase ? closable(about).length : !isShared && desk.student.offered.includes(each.action),
  );
  const label = (each) =>
    each.open === rules
      ? `Grade under the ${desk.student.rules.find((name) => name !== desk.student.own_rules)} rules`
      : each.label;
  return fitting.map((each) => ({ key: each.key, label: label(each), run: () => each.open(desk, about) }));
}

// The key of the decision that answers each kind of case that holds a student. Style is answered by reading.
const RELEASES = {
  late: "L",
  "which attempt": "2",
  arithmetic: "4",
  "newer attempt": "K",
  "other assignment": "K",
  penalty: "K",
};

async function goToWorkWithoutAnOwner() {
  const { cases } = await get("cases");
  await go("cases", cases.find((each) => ["unmatched", "nobody's file"].includes(each.kind))?.place ?? "");
}

export function releaseOf(desk, hold) {
  if (hold.kind === "held") return { label: "Say whose that work is", run: goToWorkWithoutAnOwner };
  const about = { part: hold.part || desk.student.parts[0].name, cases: [hold] };
  return choicesFor(desk, about).find((each) => each.key === RELEASES[hold.kind]);
}

export function showDecisions(desk, about) {
  const comment = {
    key: "c",
    label: "Comment on the whole submission",
    run: () => form(desk, "comment", "Comment", null),
  };
  showMenu(`Decide about ${desk.student.name}`, [...choicesFor(desk, about), comment]);
}
