// The source with its breakpoints, and what the solver printed.

class SourceView {
  constructor(box, lines, breakable) {
    this.lines = lines;
    this.breakpoints = new Set();
    walkWithArrows(box);
    this.rows = new Rows(box, lines.length, (index) => this.row(index + 1, lines[index], breakable));
  }

  row(number, text, breakable) {
    const gutter = button("", () => {
      if (!this.breakpoints.delete(number)) this.breakpoints.add(number);
      gutter.setAttribute("aria-pressed", this.breakpoints.has(number));
    }, number);
    gutter.setAttribute("aria-pressed", this.breakpoints.has(number));
    gutter.setAttribute("aria-label", `Breakpoint on line ${number}`);
    gutter.disabled = !breakable.has(number);
    return this.mark(element("div", "", gutter, element("span", "", text)), number);
  }

  /** The text of a line, short enough to stand beside a message. */
  quote(number) {
    const text = (this.lines[number - 1] ?? "").trim().replace(/\s+/g, " ");
    return text.length > 120 ? `${text.slice(0, 117)}...` : text;
  }

  mark(row, number) {
    row.className = number !== this.line ? "line" : this.faulty ? "line current faulty" : "line current";
    return row;
  }

  show(line, faulty) {
    const before = this.line;
    Object.assign(this, { line, faulty });
    if (line > 0 && line <= this.rows.count) this.rows.reveal(line - 1);
    for (const number of [before, line]) if (this.rows.built.has(number - 1)) this.mark(this.rows.built.get(number - 1), number);
  }
}

class OutputView {
  constructor(box, printed) {
    this.box = box;
    this.pieces = printed.map(([movesBefore, text, toStderr]) => ({ movesBefore, view: element("span", toStderr ? "stderr" : "", text) }));
  }

  /** A move comes with what was printed since the one before. The last step comes with all the rest. */
  show(step, isLast) {
    const shown = this.pieces.filter((piece) => isLast || piece.movesBefore < step);
    const views = document.createDocumentFragment();
    for (const { movesBefore, view } of shown) {
      view.classList.toggle("changed", movesBefore >= step - 1);
      views.append(view);
    }
    this.box.replaceChildren(views);
    this.box.scrollTop = this.box.scrollHeight;
  }
}
