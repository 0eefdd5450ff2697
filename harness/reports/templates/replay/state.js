// Registers and memory.

const BASES = {
  decimal: String,
  hex: (value) => `0x${(value >>> 0).toString(16).padStart(8, "0")}`,
  // In the order of their addresses, which is the least significant first.
  bytes: (value) => [0, 8, 16, 24].map((shift) => String((value >>> shift) & 255).padStart(3)).join(" "),
};

class StateView {
  constructor(panel, timeline, goToWrite) {
    Object.assign(this, { panel, timeline, goToWrite });
    this.base = panel.querySelector(".base");
    this.base.addEventListener("change", () => this.show(this.step));
    const names = timeline.program.registerNames;
    this.registers = [...names.map((_, number) => `$${number}`), "Hi", "Lo"].map((name, number) => {
      const view = this.place(registerPlace(number), name);
      view.title = names[number] ? `$${names[number]}` : name;
      return view;
    });
    panel.querySelector(".registers").append(...this.registers);
    for (const list of panel.querySelectorAll(".registers, .memory")) walkWithArrows(list);
  }

  place(place, name) {
    const view = button("", () => this.goToWrite(place, name), element("span", "name", name), element("span", "value"));
    view.dataset.place = place < 0 ? name : place;
    return view;
  }

  wordName(address) {
    const { labels, dataEnd } = this.timeline.program;
    const [start, label] = labels[countUpTo(labels, address, ([each]) => each) - 1] ?? [];
    if (!label || address >= dataEnd) return String(address);
    return `${address} ${label}${address > start ? `+${address - start}` : ""}`;
  }

  fill(view, place) {
    const { value, written } = this.stretch.read(place, this.step);
    const looks = { place: true, changed: written === this.step, read: this.uses.reads.includes(place), undefined: value === null };
    view.className = Object.keys(looks).filter((name) => looks[name]).join(" ");
    view.lastChild.textContent = value === null ? "undefined" : BASES[this.base.value](value);
    return view;
  }

  show(step) {
    const stretch = this.timeline.stretchAt(step), { addresses, wordsLeftOut } = stretch;
    const isNew = stretch !== this.stretch;
    Object.assign(this, { step, stretch, uses: this.timeline.usesAt(step) });
    if (isNew) {
      const word = (address) => this.fill(this.place(address, this.wordName(address)), address);
      this.words = new Rows(this.panel.querySelector(".memory"), addresses.length, (index) => word(addresses[index]));
      this.panel.querySelector(".words-left-out").textContent = wordsLeftOut ? `${figure(wordsLeftOut)} words unused here are left out` : "";
    }
    this.registers.forEach((view, number) => this.fill(view, registerPlace(number)));
    this.words.built.forEach((view, index) => this.fill(view, addresses[index]));
    const address = this.uses.address ?? stretch.firstGiven.get(step);
    if (address !== undefined) this.words.reveal(countUpTo(addresses, address) - 1);
  }
}
