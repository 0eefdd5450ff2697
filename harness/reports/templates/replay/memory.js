// Memory: every word in a list, or one label's data in rows of a chosen width.

const WIDEST_ROW = 64, MOST_CELLS = 2400, USUAL_WIDTH = 8;

class MemoryView {
  /** `state` makes the view of a place, and fills it. */
  constructor(box, state) {
    Object.assign(this, { state, names: state.names, choices: state.choices });
    for (const name of ["memory", "label", "unit", "width"]) this[`${name}Box`] = box.querySelector(`.state .${name}`);
    this.labelBox.append(...this.names.labels.map(({ name }) => new Option(name)));
    this.labelBox.addEventListener("change", () => this.choices.showLabel(this.labelBox.value, this.shapeOf(this.labelBox.value)));
    const reshape = () => {
      const width = Math.min(WIDEST_ROW, Math.floor(this.widthBox.value));
      if (width > 0) this.choices.showLabel(this.labelBox.value, { unit: this.unitBox.value, width });
    };
    this.unitBox.addEventListener("change", reshape);
    this.widthBox.addEventListener("input", reshape);
    onEnter(this.widthBox, () => leave(this.widthBox));
  }

  /** Until the reader chooses, a label is in bytes if the program loads or stores single bytes there. */
  shapeOf(name) {
    const isByteOfLabel = (stretch) => (address, offset) => stretch.effects[offset].isByte && this.names.labelOver(address)?.name === name;
    const hasBytes = () => this.state.timeline.stretches.some((stretch) => stretch.accessed.some(isByteOfLabel(stretch)));
    return this.choices.shapes.get(name) ?? { unit: hasBytes() ? "bytes" : "words", width: USUAL_WIDTH };
  }

  buildList({ addresses }) {
    this.rows = new Rows(this.memoryBox, addresses.length, (index) => this.state.view(wholePlace(addresses[index])));
    this.rowOf = (address) => countUpTo(addresses, address) - 1;
  }

  buildGrid({ start, end }, { unit, width }) {
    // A label that starts or ends inside a word has only bytes.
    if (start % 4 || end % 4) unit = "bytes";
    const size = unit === "bytes" ? 1 : 4, rowBytes = size * width;
    const row = (index) => {
      const first = start + index * rowBytes, count = Math.min(width, (end - first) / size);
      const cells = Array.from({ length: count }, (_, column) => this.state.view((size === 1 ? bytePlace : wholePlace)(first + column * size), true));
      return element("div", "grid-row", element("span", "", `+${first - start}`), ...cells);
    };
    this.rows = new Rows(this.memoryBox, Math.ceil((end - start) / rowBytes), row, Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / width)));
    this.rowOf = (address) => (address >= start && address < end ? Math.floor((address - start) / rowBytes) : -1);
    this.memoryBox.style.setProperty("--offsets", `${String(end - start).length + 1}ch`);
    this.unitBox.value = unit;
    if (Number(this.widthBox.value) !== width) this.widthBox.value = width;
  }

  /** `address` is the one that the step used, if any. */
  show(stretch, address) {
    const label = this.names.labels.find(({ name }) => name === this.choices.label), shape = label && this.shapeOf(label.name);
    const layout = label ? `${label.name} ${shape.unit} ${shape.width}` : stretch;
    if (layout !== this.layout) {
      this.layout = layout;
      this.labelBox.value = label?.name ?? "";
      this.unitBox.parentElement.hidden = !label;
      if (label) this.buildGrid(label, shape);
      else this.buildList(stretch);
    }
    if (address !== undefined && this.rowOf(address) >= 0) this.rows.reveal(this.rowOf(address));
    const views = [...this.memoryBox.querySelectorAll(".place")].map((view) => this.state.fill(view));
    if (label) this.memoryBox.style.setProperty("--cell", `${Math.max(2, ...views.map((view) => view.lastChild.textContent.length))}ch`);
  }
}
