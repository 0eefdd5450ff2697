// What a grader does to one part: items, comments, suggestions and points.

import { commentField } from "./comments.js";
import { numberField, showForm } from "./dialogs.js";
import { el, figure, lineRange } from "./dom.js";
import { draftName, draftsOn, dropDraft, moveDraft } from "./drafts.js";
import { grader } from "./memory.js";
import { tell } from "./notices.js";

const overlaps = (note, [first, last]) => note.first <= last && first <= note.last;

// `desk` has the current `student`, `part` and `view`, and can `decide` and `drawNotes`.
export function marking(desk) {
  const selection = () => desk.view.range();
  const where = ([first, last]) => (first ? lineRange(first, last) : "the whole file");
  const selectNothing = () => desk.view.select(0);
  const drafts = () => draftsOn(desk.student, desk.part);
  const itemOf = (key) => desk.part.items.find((item) => item.key === key);

  // The lines are those of the source with this digest, which may have been replaced since.
  async function add(marks, source = desk.part.source) {
    await desk.decide("mark", { marks, source });
    selectNothing();
  }

  function apply(item) {
    const [first, last] = selection();
    return add([{ item: item.key, first, last }]);
  }

  // What a draft belongs to. For an edit, `number` is that of the mark.
  function subject(item, [first, last], number = 0) {
    return { source: first ? desk.part.source : "", first, last, item, number };
  }

  function write(item, lines, old = null) {
    const number = old?.number ?? 0;
    const isIt = (each) => each.about.number === number && each.about.item === item && `${each.lines}` === `${lines}`;
    const about = drafts().find(isIt)?.about ?? subject(item, lines, number);
    const { source, first, last } = about;
    const dialog = showForm({
      title: `${itemOf(item)?.title ?? "Comment"}, on ${where(lines)}`,
      kind: "low",
      draft: draftName(desk.student, desk.part, about),
      children: commentField("For the student", { kind: "mark", item }, old?.comment),
      save: ({ comment }) =>
        old ? desk.decide("edit", { number, comment }) : add([{ item, first, last, comment }], source),
    });
    dialog.addEventListener("close", desk.drawNotes);
  }

  const comment = (item = null) => write(item?.key ?? "", selection());
  const edit = (mark) => write(mark.item, [mark.first, mark.last], mark);
  const remove = (...marks) => desk.decide("remove", { numbers: marks.map((mark) => mark.number) });
  const discard = (draft) => (dropDraft(draft), desk.drawNotes());

  // A draft whose mark or item is gone goes on as a new comment, and one whose lines are gone takes the selected ones.
  function resume(draft) {
    const old = desk.part.marks.find((mark) => mark.number === draft.about.number);
    const lines = old ? [old.first, old.last] : (draft.lines ?? selection());
    const item = old?.item ?? itemOf(draft.about.item)?.key ?? "";
    moveDraft(draft, draftName(desk.student, desk.part, subject(item, lines, old?.number)));
    write(item, lines, old);
  }

  // The grader's own last mark on the selected lines, or in the file. Another's is meant only by its lines.
  function withMark(action) {
    const lines = selection();
    const marks = desk.part.marks.filter((mark) => !lines[0] || overlaps(mark, lines));
    const own = marks.filter((mark) => [mark.author, ...mark.editors].includes(grader()));
    const meant = own.length || !lines[0] ? own : marks;
    return meant.length
      ? action(meant.reduce((a, b) => (a.number > b.number ? a : b)))
      : tell(lines[0] ? `There is no mark on ${where(lines)}.` : "You have made no mark in this file.");
  }

  const take = (findings) =>
    add(
      findings.map(({ item, first, last, message }) => ({ item, first, last, comment: message, is_suggested: true })),
    );

  function nextSuggestion() {
    const lines = selection();
    const { suggestions } = desk.part;
    const isExact = (each) => each.first === lines[0] && each.last === lines[1];
    return lines[0] ? (suggestions.find(isExact) ?? suggestions.find((each) => overlaps(each, lines))) : suggestions[0];
  }

  function jump() {
    const notes = [...desk.part.suggestions, ...desk.part.marks]
      .filter((each) => each.first)
      .sort((a, b) => a.first - b.first || a.last - b.last);
    const [first, last] = selection();
    const next = notes.find((each) => each.first > first || (each.first === first && each.last > last)) ?? notes[0];
    return next ? desk.view.select(next.last, next.first) : tell("No line has a suggestion or a mark.");
  }

  function typePoints() {
    const { part } = desk;
    showForm({
      title: `Style points for ${part.name}`,
      draft: `style ${desk.student.handle} ${part.name}`,
      children: [
        numberField(`Points, of ${figure(part.most)}`, "points", figure(part.points ?? part.counted)),
        el("p.faint", "They stand in place of what the items leave."),
        commentField("For the student", { kind: "style" }, part.typed?.comment),
      ],
      save: (values) => desk.decide("style", values),
    });
  }

  return {
    ...{ apply, comment, edit, remove, withMark, take, typePoints },
    ...{ drafts, resume, discard, nextSuggestion, jump, selectNothing, where },
  };
}
