// Registers, memory and watchpoints.

const BASES = {
  decimal: String,
  hex: (value) => `0x${(value >>> 0).toString(16).padStart(8, "0")}`,
  // In the order of their addresses, which is the least significant first.
  bytes: (value) => [0, 8, 16, 24].map((shift) => String((value >>> shift) & 255).padStart(3)).join(" "),
};
const DEFINED_FROM_THE_START = [0, 29, 31], PREVIEWED_WORDS = 8;

class StateView {
  constructor(box, timeline, names, choices, goToWrite) {
    Object.assign(this, { box, timeline, names, choices, goToWrite });
    this.base = box.querySelector(".base");
    this.base.addEventListener("change", () => this.show(this.step));
    this.moveTo(0);
    // Leaving out the registers that the program never names makes room for memory.
    const used = new Set([...DEFINED_FROM_THE_START, ...timeline.program.effects.flatMap(({ reads, writes }) => [...reads, ...writes])]);
    this.registers = [...used].sort((first, second) => first - second).map((number) => this.view(wholePlace(registerPlace(number))));
    box.querySelector(".registers").append(...this.registers);
    box.querySelector(".registers").style.setProperty("--rows", Math.ceil(used.size / 2));
    this.memory = new MemoryView(box, this);
    for (const list of box.querySelectorAll(".registers, .memory, .watches")) walkWithArrows(list);
  }

  /** A cell of a grid has no room for its name. */
  view(watch, isCell = false) {
    const name = this.names.inFull(watch), spellings = this.names.spellings[registerPlace(watch.place)];
    const press = (event) => (event.shiftKey ? this.choices.toggleWatch(watch) : this.goToWrite(watch));
    const view = Object.assign(button("", press, element("span", "name", name), element("span", "value")), { watch, isCell });
    view.title = spellings?.join(" or ") ?? name;
    view.dataset.place = spellings?.[0] ?? watch.place + (watch.byte ?? 0);
    return this.fill(view);
  }

  inWords(value, { isCell, watch }) {
    if (value === undefined) return isCell ? "?" : "not kept";
    if (value === null) return isCell ? "·" : "undefined";
    if (watch.byte === null) return BASES[this.base.value](value);
    return this.base.value === "hex" ? value.toString(16).padStart(2, "0") : String(value);
  }

  fill(view) {
    const places = placesOf(view.watch), held = places.map(({ place, byte }) => this.stretch.read(place, this.step, byte));
    const { value } = held[0], changed = held.some((each) => each.changed);
    const read = places.some(({ place, byte }) => this.uses.reads.includes(place) && (place < 0 || overlap(byte, this.uses.byte)));
    const looks = looksOf({ place: true, changed, read, undefined: !held.some((each) => Number.isInteger(each.value)), watched: !view.isListed && this.choices.covers(view.watch) });
    const texts = held.slice(0, PREVIEWED_WORDS).map((each) => this.inWords(each.value, view));
    const text = view.watch.words ? `[${texts.join(", ")}${held.length > texts.length ? ", …" : ""}]` : texts[0];
    // A grid has thousands of cells, and the browser lays out again each one that is touched.
    if (view.className === looks && view.lastChild.textContent === text) return view;
    view.className = looks;
    view.lastChild.textContent = text;
    if (view.isCell) view.ariaLabel = `${view.title}: ${value ?? "undefined"}`;
    return view;
  }

  moveTo(step) {
    Object.assign(this, { step, stretch: this.timeline.stretchAt(step), uses: this.timeline.usesAt(step) });
  }

  showWatches() {
    const list = this.box.querySelector(".watches"), { watches } = this.choices;
    if (watches !== this.listed) {
      const row = (watch) => {
        const name = element("span", "name", `✕ ${watch.byte === null ? "" : "byte "}${this.names.ofWatch(watch)}`);
        const view = button("", () => this.choices.toggleWatch(watch), name, element("span", "value"));
        return Object.assign(view, { watch, isListed: true, title: "Remove this watchpoint" });
      };
      if (list.contains(document.activeElement)) list.focus({ preventScroll: true });
      list.replaceChildren(...(watches.length ? watches.map(row) : [element("div", "none", "A write stops Play and B.")]));
      this.listed = watches;
    }
    for (const view of list.querySelectorAll("button")) this.fill(view);
  }

  show(step) {
    this.moveTo(step);
    const { stretch, uses, timeline } = this, { wordsLeftOut } = stretch, next = timeline.nextIndexAt(step);
    const address = timeline.program.textStart + 4 * next;
    this.box.querySelector(".pc").textContent = next === null ? "" : `PC ${this.base.value === "hex" ? BASES.hex(address) : address}`;
    this.box.querySelector(".words-left-out").textContent = wordsLeftOut ? `${figure(wordsLeftOut)} words unused here are left out` : "";
    for (const view of this.registers) this.fill(view);
    this.memory.show(stretch, uses.address === null ? stretch.firstGiven.get(step) : uses.address + (uses.byte ?? 0));
    this.showWatches();
  }
}
