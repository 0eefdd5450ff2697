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
  // These come by the dozen, so the arrow keys reach them and the Tab key does not.
  made.tabIndex = -1;
  return made;
}

/** Gives the keys back to the replay. */
const leave = (input) => input.closest(".player").focus({ preventScroll: true });

/** `accepts` gets the text, and says whether the box may be emptied. */
function onEnter(input, accepts) {
  input.addEventListener("input", () => input.setCustomValidity(""));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") leave(input);
    if (event.key === "Enter" && input.value.trim() && accepts(input.value)) input.value = "";
  });
}

/** Makes a list one stop for the Tab key. The up and down arrows go through its buttons, from the marked one. */
function walkWithArrows(box) {
  box.tabIndex = 0;
  box.addEventListener("keydown", (event) => {
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key], buttons = [...box.querySelectorAll("button:enabled")];
    if (!way || !buttons.length) return;
    event.preventDefault();
    const marked = box.querySelector(".current button:enabled, button.changed") ?? box.querySelector(".next button:enabled") ?? buttons[0];
    (event.target === box ? marked : buttons[buttons.indexOf(event.target) + way])?.focus();
  });
}

/** A class name, from the looks that are true. */
const looksOf = (looks) => Object.keys(looks).filter((name) => looks[name]).join(" ");

const figure = (number) => number.toLocaleString("en-US");

const MOST_ROWS = 600;

/** A scrolling list that holds only the rows near the one last asked for. */
class Rows {
  constructor(box, count, build, most = MOST_ROWS) {
    Object.assign(this, { box, count, build, most });
    this.fillAround(0);
  }

  fillAround(index) {
    const first = Math.max(0, Math.min(index - (this.most >> 1), this.count - this.most));
    const end = Math.min(this.count, first + this.most);
    this.built = new Map();
    for (let each = first; each < end; each++) this.built.set(each, this.build(each));
    const more = (count, text, next) => (count ? [button("more", () => this.turnTo(next), `${figure(count)} more ${text}`)] : []);
    if (this.box.contains(document.activeElement)) this.box.focus({ preventScroll: true });
    this.box.replaceChildren(...more(first, "above", first - 1), ...this.built.values(), ...more(this.count - end, "below", end));
  }

  turnTo(index) {
    this.reveal(index);
    const row = this.built.get(index), isAfter = (each) => row.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING;
    [...this.box.querySelectorAll("button:enabled")].find((each) => each === row || isAfter(each))?.focus({ preventScroll: true });
  }

  /** Scrolls the list alone, never the page. */
  reveal(index) {
    if (!this.built.has(index)) this.fillAround(index);
    const { box } = this, { offsetTop, offsetHeight } = this.built.get(index);
    const below = offsetTop - box.scrollTop;
    if (below < offsetHeight || below > box.clientHeight - 2 * offsetHeight) box.scrollTop = offsetTop - box.clientHeight / 2;
  }
}
