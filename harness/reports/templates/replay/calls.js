// The open calls, innermost first.

const MOST_CALLS = 20;

class CallsView {
  constructor(box, timeline, source) {
    Object.assign(this, { box, timeline, source });
    walkWithArrows(box);
  }

  show(step) {
    const stack = this.timeline.stretchAt(step).stackAt(step), rows = [];
    if (stack === this.stack) return;
    this.stack = stack;
    for (let call = stack.top; call && rows.length < MOST_CALLS; call = call.outer) {
      const { line } = this.timeline.program.effects[call.index];
      rows.push(button("", () => this.source.reveal(line), `line ${line}: ${this.source.quote(line)}`));
    }
    if (stack.depth > rows.length) rows.push(element("div", "none", `and ${figure(stack.depth - rows.length)} more`));
    if (this.box.contains(document.activeElement)) this.box.focus({ preventScroll: true });
    this.box.replaceChildren(...(rows.length ? rows : [element("div", "none", "No call is open.")]));
  }
}
