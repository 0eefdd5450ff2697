// The source with its breakpoints, and what the solver printed.

class SourceView {
  /** Each line is a list of tokens, and each token a class and its text. */
  constructor(box, lines, breakable, choices) {
    Object.assign(this, { lines, breakable, choices });
    walkWithArrows(box);
    this.rows = new Rows(box, lines.length, (index) => this.row(index + 1));
    choices.onChange(() => this.rows.built.forEach((row, index) => this.mark(row, index + 1)));
  }

  row(number) {
    const gutter = button("", () => this.choices.toggleBreakpoint(number), number);
    gutter.setAttribute("aria-label", `Breakpoint on line ${number}`);
    gutter.disabled = !this.breakable.has(number) && !this.choices.breakpoints.has(number);
    const tokens = this.lines[number - 1].map(([look, text]) => (look ? element("span", look, text) : text));
    return this.mark(element("div", "", gutter, element("span", "text", ...tokens)), number);
  }

  /** The text of a line, short enough to stand beside a message. */
  quote(number) {
    const text = lineText(this.lines[number - 1] ?? []);
    return text.length > 120 ? `${text.slice(0, 117)}...` : text;
  }

  mark(row, number) {
    const current = number === this.line;
    row.className = looksOf({ line: true, current, faulty: current && this.faulty, next: number === this.next });
    row.firstChild.setAttribute("aria-pressed", this.choices.breakpoints.has(number));
    return row;
  }

  reveal(line) {
    if (line > 0 && line <= this.rows.count) this.rows.reveal(line - 1);
  }

  /** `line` has just run, or is at fault. Of it and `next`, the one that is `inView` is sure to be seen. */
  show({ line, faulty, next, inView }) {
    const before = [this.line, this.next];
    Object.assign(this, { line, faulty, next });
    this.reveal(inView);
    for (const number of [...before, line, next]) if (this.rows.built.has(number - 1)) this.mark(this.rows.built.get(number - 1), number);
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
