// Building elements, and lists that may be too long to build whole.

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

const figure = (number) => number.toLocaleString("en-US");

const MOST_ROWS = 600;

/** A scrolling list that holds only the rows near the one last asked for. */
class Rows {
  constructor(box, count, build) {
    Object.assign(this, { box, count, build });
    this.fillAround(0);
  }

  fillAround(index) {
    const first = Math.max(0, Math.min(index - MOST_ROWS / 2, this.count - MOST_ROWS));
    const end = Math.min(this.count, first + MOST_ROWS);
    this.built = new Map();
    for (let each = first; each < end; each++) this.built.set(each, this.build(each));
    const more = (count, text, next) => (count ? [button("more", () => this.reveal(next), `${figure(count)} more ${text}`)] : []);
    this.box.replaceChildren(...more(first, "above", first - 1), ...this.built.values(), ...more(this.count - end, "below", end));
  }

  /** Scrolls the list alone, never the page. */
  reveal(index) {
    if (!this.built.has(index)) this.fillAround(index);
    const { box } = this, { offsetTop, offsetHeight } = this.built.get(index);
    const below = offsetTop - box.scrollTop;
    if (below < offsetHeight || below > box.clientHeight - 2 * offsetHeight) box.scrollTop = offsetTop - box.clientHeight / 2;
  }
}
