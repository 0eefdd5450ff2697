// What a grader does to one part: items, comments, suggestions and points.

import { commentField } from "./comments.js";
import { numberField, showForm } from "./dialogs.js";
import { el, figure, lineRange } from "./dom.js";
import { tell } from "./notices.js";
import { undo } from "./saving.js";

const overlaps = (note, [first, last]) => note.first <= last && first <= note.last;

// `desk` has the current `student`, `part` and `view`, and can `decide`.
export function marking(desk) {
  const selection = () => desk.view.range();
  const where = ([first, last]) => (first ? lineRange(first, last) : "the whole file");

  async function add(marks, replaces = 0) {
    await desk.decide("mark", { marks, replaces });
    desk.view.select(0);
  }

  function toggle(item) {
    const [first, last] = selection();
    const own = desk.part.marks.filter(
      (mark) => mark.item === item.key && (!first || (mark.first === first && mark.last === last)),
    );
    return own.length ? undo(own.map((mark) => mark.number)) : add([{ item: item.key, first, last }]);
  }

  function comment(item = null, old = null) {
    const [first, last] = old ? [old.first, old.last] : selection();
    showForm({
      title: `${item?.title ?? "Comment"}, on ${where([first, last])}`,
      kind: "low",
      draft: `mark ${desk.student.handle} ${desk.part.name} ${old?.number ?? item?.key ?? ""}`,
      children: commentField("For the student", { kind: "mark", item: item?.key ?? "" }, old?.comment),
      save: (values) => add([{ item: item?.key ?? "", first, last, comment: values.comment }], old?.number),
    });
  }

  const edit = (mark) =>
    comment(
      desk.part.items.find((item) => item.key === mark.item),
      mark,
    );
  const remove = (mark) => undo([mark.number]);

  // The one on the selected lines, or without a selection the last one made.
  function withMark(action) {
    const lines = selection();
    const marks = desk.part.marks.filter((mark) => !lines[0] || overlaps(mark, lines));
    return marks.length
      ? action(marks.reduce((a, b) => (a.number > b.number ? a : b)))
      : tell(`There is no mark on ${where(lines)}.`);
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
        commentField("For the student", { kind: "style" }),
      ],
      save: (values) => desk.decide("style", values),
    });
  }

  return { toggle, comment, edit, remove, withMark, take, nextSuggestion, jump, typePoints, where };
}
